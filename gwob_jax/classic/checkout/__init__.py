"""Checkout-v0: the shop, and then a form."""
