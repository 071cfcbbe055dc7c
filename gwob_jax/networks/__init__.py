"""The shipped networks, and the parts that a network of your own can use."""
