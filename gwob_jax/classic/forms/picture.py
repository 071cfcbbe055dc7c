"""A form's page as a picture. It draws whole blocks, so it looks the same from either view."""

import itertools
from collections.abc import Sequence

from PIL import Image

from gwob_jax.classic.dom.nodes import Block, Content, Node
from gwob_jax.classic.dom.snapshot import CHECKABLE, Element, Snapshot
from gwob_jax.classic.forms.design.frames import FORM, LAST_PAGE, PAGE
from gwob_jax.page.window import PagePicture
from gwob_jax.render import PAGE_WIDTH, Box
from gwob_jax.render.canvas import INK, LINE, LINK, MUTED, PAPER, SHADE, Canvas

_DARK, _PHOTO = "#343a40", "#cfd8e3"
_GAP = 12
_TEXT_SIZES = {"h4": 18, "h5": 15, "h6": 13, "small": 9}


def draw_pages(pages: Sequence[Sequence[Block]]) -> Image.Image:
    """Each page's blocks, as they are before anything is entered."""
    drawn = [_stacked(page) for page in pages]
    sheet = Image.new(
        "RGB", (_GAP + len(pages) * (PAGE_WIDTH + _GAP), max(page.height for page in drawn) + 2 * _GAP), SHADE
    )
    for number, page in enumerate(drawn):
        sheet.paste(page, (_GAP + number * (PAGE_WIDTH + _GAP), _GAP))
    return sheet


def _stacked(blocks: Sequence[Block]) -> Image.Image:
    canvas, top = Canvas(PAGE_WIDTH, int(sum(sum(b.margins) + b.root.box[3] for b in blocks)) + _GAP), 0.0
    for block in blocks:
        top += block.margins[0]
        for node, _ in block.root.walk():
            _draw_node(
                canvas,
                node,
                (node.box[0], top + node.box[1], *node.box[2:]),
                None,
                block.field.initial if block.field else "",
            )
        top += block.root.box[3] + block.margins[1]
    return canvas.image


def draw_form(shot: Snapshot, num_pages: int) -> PagePicture:
    boxes = {element.index: (element.left, element.top, element.width, element.height) for element in shot.elements}
    bottom = max(
        element.top + element.height for element in shot.elements if element.tag != "body" and element.id != "wrap"
    )
    canvas = Canvas(PAGE_WIDTH, int(bottom) + 16)
    menu_is_open = any(element.origin.node.classes == "nav-link" for element in shot.elements)
    placed = [e for e in shot.elements if e.origin.node.narrowing[2] and e.origin.node.box[2]]
    narrow = not placed or placed[0].width < placed[0].origin.node.box[2]
    for block, group in itertools.groupby(shot.elements, lambda element: element.origin.block):
        if block not in (PAGE, LAST_PAGE, FORM):
            _draw_block(canvas, block, list(group), narrow, menu_is_open)
    return PagePicture(canvas, boxes, f"page {shot.state.page + 1} of {num_pages}", shows_its_end=True)


def _draw_block(canvas: Canvas, block: Block, elements: list[Element], narrow: bool, menu_is_open: bool) -> None:
    def box_of(node: Node) -> list[float]:
        return [edge + narrow * change for edge, change in zip(node.box, node.narrowing, strict=True)]

    block_top = elements[0].top - box_of(elements[0].origin.node)[1]
    live = {(element.origin.node.id, element.origin.node.box): element for element in elements}
    for node, _ in block.root.walk():
        left, top, width, height = box_of(node)
        box = (left, block_top + top, width, height + node.growth * menu_is_open)
        _draw_node(canvas, node, box, live.get((node.id, node.box)))


def _draw_node(canvas: Canvas, node: Node, box: Box, element: Element | None, initial: str = "") -> None:
    left, top, width, height = box
    first_value = initial if node.tag == "select" else ""
    classes, value = node.classes.split(), element.value if element else first_value
    if node.tag in CHECKABLE:
        radius = 7 if node.tag == "input_radio" else 2
        if node.tag == "input_radio":
            left -= 20
        canvas.box((left, top + (4 if radius == 7 else 0), 13, 13), LINK if value else PAPER, MUTED, radius)
        if value:
            canvas.text(
                "✓" if radius == 2 else "•",
                (left, top + (4 if radius == 7 else 0), 14, 13),
                11,
                PAPER,
                centred=True,
            )
    elif node.content_kind == Content.VALUE:
        canvas.box(box, PAPER, LINE)
        text = "•" * len(str(value)) if node.tag == "input_password" and value else str(value or "")
        canvas.text(text or node.placeholder, (left + 10, top, width - 30, height), 13, INK if text else "#98a1aa")
        if node.tag == "select":
            canvas.text("▾", (left + width - 22, top, 16, height), 13, MUTED)
    elif "navbar-toggler" in classes:
        canvas.box(box, outline=MUTED)
        canvas.text("☰", box, 20, LINE, centred=True)
    elif node.tag == "button":
        canvas.box(box, MUTED)
        canvas.text(node.text, box, 13, PAPER, centred=True)
    elif node.tag == "img":
        canvas.box(box, _PHOTO, radius=0)
        canvas.text("◢◣", box, 40, "#aebbcc", centred=True)
    elif node.tag == "nav":
        canvas.box(box, _DARK, radius=0)
    elif {"card", "list-group-item", "card-footer"}.intersection(classes):
        canvas.box(box, SHADE if "card-footer" in classes else PAPER, LINE)
    elif text := (element.text or "" if element and node.content_kind == Content.TEXT else node.text):
        on_dark = node.classes.startswith("nav")
        colour = MUTED if "text-muted" in classes else INK
        if on_dark or node.tag == "a":
            colour = PAPER if on_dark else LINK
        size = 17 if "navbar-brand" in classes else _TEXT_SIZES.get(node.tag, 12)
        is_title = node.tag.startswith("h")
        canvas.text(text, (left, top, PAGE_WIDTH - left, height), size, colour, is_title, centred="mb-1" in classes)
