"""The one page format: its tables, its observation, the page on the host, and its picture."""
