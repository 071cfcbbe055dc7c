"""What a shop sells: products, goals, their files, a generator, instructions, search and WebShop's score."""
