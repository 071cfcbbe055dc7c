"""Saved pages as site designs. No script is run, and nothing is fetched."""
