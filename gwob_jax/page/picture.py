"""A site's page as a picture: at its own boxes if it has any, and else one element under another."""

import itertools

from gwob_jax.page.plain import IN_A_ROW
from gwob_jax.page.secrets import MASK, masked
from gwob_jax.page.seen import BOX_ROLES, TICK_ROLES, Element, Seen
from gwob_jax.page.tables import Role, SiteFlag
from gwob_jax.page.window import PagePicture
from gwob_jax.render import PAGE_WIDTH, Box
from gwob_jax.render.canvas import BAD, INK, LINE, LINK, MUTED, PAPER, SHADE, Canvas, text_width

_BUTTON_ROLES = (Role.BUTTON, Role.TAB, Role.DISCLOSURE, Role.MENU)
_MARGIN, _INDENT, _GAP, _LINE, _CONTROL = 12, 6, 6, 18, 26
_ZOOM = 2.2  # of a page that has its own boxes, which is 160 pixels wide


def _caption(element: Element) -> str:
    look = element.look
    text = look.label or look.near or ("" if look.placeholder or look.role == Role.GROUP else element.caption)
    marks = {Role.DISCLOSURE: "▾ " if SiteFlag.SELECTED in element.flags else "▸ ", Role.MENU: "☰ "}
    return (
        marks.get(look.role, "")
        + text
        + (" *" if look.required and look.role != Role.RADIO and "*" not in text else "")
    )


def _side_by_side(cells: list[Element], top: float) -> dict[int, Box]:
    """A row of a list. A tick takes little room."""
    shares = [1 if cell.look.role in TICK_ROLES else 3 for cell in cells]
    unit = (PAGE_WIDTH - 2 * _MARGIN) / sum(shares)
    places = zip(cells, itertools.accumulate(shares, initial=0), shares, strict=False)
    return {cell.slot: (_MARGIN + unit * start, top, unit * share - 2, _LINE) for cell, start, share in places}


def _flow(elements: list[Element]) -> tuple[dict[int, Box], float]:
    """Each element's box, and the page's height. Buttons and links share a line, and a box stands under its caption."""
    boxes: dict[int, Box] = {}
    top, right, last = float(_MARGIN), 0.0, None
    for index, element in enumerate(elements):
        if element.look.tag == IN_A_ROW:
            if element.slot not in boxes:
                row = itertools.takewhile(lambda each: each.look.tag == IN_A_ROW, elements[index:])
                boxes |= _side_by_side(list(row), top)
                top, last = top + _LINE + _GAP, None
            continue
        role, caption = element.look.role, _caption(element)
        left = float(_MARGIN + _INDENT * min(element.look.depth, 8))
        width = PAGE_WIDTH - left - _MARGIN
        height = _LINE if caption or role in TICK_ROLES else 0
        if role in BOX_ROLES + _BUTTON_ROLES:
            height = _CONTROL
        line = None  # elements share a line while this stays the same
        if role in (*_BUTTON_ROLES, Role.LINK) and role != Role.DISCLOSURE:
            line = (element.look.depth, role == Role.TAB or len(caption) == 1)
            height, width = _CONTROL, min(text_width(caption, 12, True) + 20, width)
            if last == line and right + width < PAGE_WIDTH - _MARGIN:
                left, top = right + _GAP, top - _CONTROL - _GAP
        if role in BOX_ROLES and caption:
            top += _LINE
        elif role == Role.DIALOG:
            top += 2 * _GAP
        boxes[element.slot] = (left, top, width, height)
        top, right, last = top + height + (_GAP if height else 0), left + width, line
    return boxes, top + _MARGIN


def _draw_element(canvas: Canvas, element: Element, box: Box, caption: str) -> None:
    (left, top, width, height), look, role = box, element.look, element.look.role
    is_off, is_on = SiteFlag.DISABLED in element.flags, SiteFlag.SELECTED in element.flags
    ink = LINE if is_off else INK
    if role in BOX_ROLES:
        canvas.text(caption, (left, top - _LINE, width, _LINE), 11, LINE if is_off else MUTED)
        canvas.box(
            box, SHADE if is_off or look.read_only else PAPER, BAD if SiteFlag.INVALID in element.flags else LINE
        )
        held = MASK if element.content and role == Role.PASSWORD_BOX else element.content
        canvas.text(held or look.placeholder, (left + 6, top, max(width - 26, 8), height), 12, ink if held else MUTED)
        canvas.text("▾" if role == Role.SELECT else "", (left + width - 18, top, 16, height), 12, MUTED)
    elif role in TICK_ROLES:
        canvas.box((left, top + 2, 14, 14), LINK if element.content else PAPER, MUTED, 7 if role == Role.RADIO else 3)
        canvas.text(caption, (left + 22, top, max(width - 22, 8), height), 12, ink)
    elif role in _BUTTON_ROLES:
        canvas.box(box, "#d0ebff" if is_on else SHADE, LINE)
        canvas.text(caption, (left + 4, top, width - 8, height), 12, ink, is_on, centred=role != Role.DISCLOSURE)
    else:
        colour = {Role.LINK: LINK, Role.ALERT: BAD}.get(role, INK)
        is_title = role in (Role.HEADING, Role.GROUP, Role.DIALOG)
        canvas.text(caption, box, 15 if role == Role.HEADING else 12, LINE if is_off else colour, is_title)


def _draw_at_boxes(elements: list[Element]) -> tuple[Canvas, dict[int, Box]]:
    zoomed = {element.slot: [side * _ZOOM for side in element.box] for element in elements}
    boxes = {slot: (left + 8, top + 8, width, height) for slot, (left, top, width, height) in zoomed.items()}
    canvas = Canvas(PAGE_WIDTH, int(max(top + height for _, top, _, height in boxes.values())) + _MARGIN)
    for element, following in zip(elements, [*elements[1:], None], strict=True):
        look, box = element.look, boxes[element.slot]
        is_leaf = following is None or following.look.depth <= look.depth
        if look.background & 0xFF and look.tag != "t":
            canvas.box(box, f"#{look.background:08x}", LINE if is_leaf else None, 0)
        if look.role in BOX_ROLES + TICK_ROLES + _BUTTON_ROLES:
            _draw_element(canvas, element, box, element.content if look.role in _BUTTON_ROLES and is_leaf else "")
        elif element.content:
            canvas.paragraph(element.content, box[0], box[1], max(box[2], 30) + 12, 13, f"#{look.colour >> 8:06x}")
        elif is_leaf and box[2] > 0 and not look.background & 0xFF:  # an icon, named by its class
            canvas.box(box, outline=LINE)
            canvas.text((look.classes or look.id).removeprefix("SVG_CLASS"), box, 7, MUTED, centred=True)
    return canvas, boxes


def draw_page(seen: Seen, address: str) -> PagePicture:
    secrets = seen.secrets
    seen = seen._replace(elements=[each._replace(content=masked(each.content, secrets)) for each in seen.elements])
    if any(element.box[2] for element in seen.elements):
        return PagePicture(*_draw_at_boxes(seen.elements), address, masked(seen.instruction, secrets))
    boxes, height = _flow(seen.elements)
    canvas = Canvas(PAGE_WIDTH, int(height))
    for element in seen.elements:
        if element.look.role == Role.DIALOG:
            top = boxes[element.slot][1] - _GAP
            canvas.box((_GAP, top, PAGE_WIDTH - 2 * _GAP, height - top - _GAP), PAPER, INK, 6, 2)
        _draw_element(canvas, element, boxes[element.slot], _caption(element))
    return PagePicture(canvas, boxes, address, masked(seen.instruction, secrets))
