"""Site designs: what people write, and what the generator and the HTML reader give."""
