"""Primitives, design files, and the generators of the bundled sets."""
