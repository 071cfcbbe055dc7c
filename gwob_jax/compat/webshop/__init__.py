"""WebShop's text protocol, for shops and forms."""
