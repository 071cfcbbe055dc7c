"""Shop-v1 and Checkout-v1: the shop's rules, seen as a site is, with nothing marked."""
