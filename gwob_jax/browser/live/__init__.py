"""Any live application: reading its page, acting on it, and guarding what it sends."""
