"""A trained policy on real pages."""
