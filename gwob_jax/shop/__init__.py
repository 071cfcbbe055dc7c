"""The shop: catalogue, search, requests, verifier and rules, and its view as Shop-v1 and Checkout-v1."""
