"""Designs and catalogues to fixed-size tables."""
