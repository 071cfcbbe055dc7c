"""Text sessions over HTTP."""
