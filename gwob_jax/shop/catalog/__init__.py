"""Products, goals, instructions, search, and WebShop's score."""
