"""A rough layout: blocks stack, and the rest flows in lines. It is for pictures, and is not the browser's."""

from collections.abc import Sequence

from gwob_jax.sites.blueprint import Node

WIDTH, _LINE, _LETTER = 160, 12, 5.5
_INLINE = {"t", "span", "a", "b", "label", "button", "td", "th", "select"}
_SIZES: dict[str, tuple[float, float]] = {
    "input_checkbox": (12, 12),
    "input_radio": (12, 12),
    "textarea": (150, 30),
    "select": (150, 18),
}


def _own_size(node: Node, most: float) -> tuple[float, float]:
    tag = node.look.tag
    if tag in _SIZES or tag.startswith("input"):
        width, height = _SIZES.get(tag, (100, 18))
        return min(width, most), height
    width = _LETTER * len(node.text) + (14 if tag == "button" or not node.text else 0)
    return min(width, most), 20 if tag == "button" else _LINE * max(-(-width // max(most, 1)), 1)


def place(nodes: Sequence[Node], left: float, top: float, width: float) -> tuple[float, float]:
    """Gives each its box, unless it has one, and returns the size of all. Nodes of different pages overlap."""
    x, y, line, widest, overlaid = 0.0, 0.0, 0.0, 0.0, None
    for node in nodes:
        if node.box[2]:
            place(node.children, *node.box[:3])
            continue
        tag = node.look.tag
        is_inline = (
            tag in _INLINE
            or tag.startswith("input")
            or "page-item" in node.look.classes
            or "ui-tab" in node.look.classes.split()
        )
        room = width / len(nodes) if tag in ("td", "th") else width
        size = _own_size(node, room)
        if not is_inline or (x and x + size[0] > width + 1):
            x, y, line = 0, y + line, 0
        if node.pages and not is_inline:
            y = overlaid = y if overlaid is None else overlaid
        if node.children:
            inset = 8 if tag == "ul" and not node.look.classes else 0
            size = place(node.children, left + x + inset, top + y, max(room - inset, 12))
        size = (room if tag in ("td", "th") or not is_inline else size[0], size[1])
        node.box = (left + x, top + y, max(size[0], 2), size[1])
        x, line = x + size[0] + (2 if tag not in ("td", "th") else 0), max(line, size[1] + 1)
        widest = max(widest, x)
    return min(widest, width), y + line
