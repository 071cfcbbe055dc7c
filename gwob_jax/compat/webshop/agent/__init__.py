"""The verifier as a text agent, and its demonstrations."""
