"""Real pages in Chromium."""
