"""The general engine: any site as tables. Designs, real HTML and MiniWoB++'s tasks all compile to it."""
