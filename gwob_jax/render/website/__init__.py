"""Tasks as self-contained websites that a person can use."""
