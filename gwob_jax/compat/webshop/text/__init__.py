"""WebShop's protocol of replies, and the pages of forms and sites in it."""
