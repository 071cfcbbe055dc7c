"""States to pictures, text and HTML. Renderers hold no rules."""
