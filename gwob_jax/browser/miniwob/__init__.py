"""The real MiniWoB++: its observation as ours, and its pages in Chromium."""
