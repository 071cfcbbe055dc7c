"""What the pictures of every family share: a canvas, episodes and plots."""

Box = tuple[float, float, float, float]  # left, top, width and height in px

PAGE_WIDTH = 375
BODY_WIDTH = 765
WINDOW_HEIGHT = 667
