"""Any env as text."""
