"""The one reading layer: bytes to text, text to records, and cells to numbers and names."""
