"""MiniWoB++'s tasks as generators of sites. The rules are all the general engine's."""
