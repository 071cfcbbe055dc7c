"""Stepping from Python: what the stateful interfaces share."""
