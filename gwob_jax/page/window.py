"""Any state as a picture: the page in a window, the last action, and the verifier's checklist."""

from typing import Any, NamedTuple

import numpy as np
from jax.typing import ArrayLike
from PIL import Image, ImageOps

from gwob_jax.core.rows import Verdict
from gwob_jax.core.state import Outcome
from gwob_jax.render import PAGE_WIDTH, WINDOW_HEIGHT, Box
from gwob_jax.render.canvas import BAD, GOOD, INK, LINE, MARK, MUTED, PAPER, SHADE, Canvas

Checks = list[tuple[str, Verdict]]

_MARGIN, _BAR, _PANEL, _CHECK = 12, 26, 300, 22
_SYMBOLS = {Verdict.MET: ("✓", GOOD), Verdict.FAILED: ("✗", BAD), Verdict.PENDING: ("○", MUTED)}


class PagePicture(NamedTuple):
    """A family's drawing of one page."""

    canvas: Canvas
    boxes: dict[int, Box]  # by element
    address: str
    instruction: str = ""
    shows_its_end: bool = False  # when no element is of interest


class View(NamedTuple):
    """All that a window shows of a state."""

    picture: PagePicture
    state: Any
    checks: Checks
    elements: int  # E

    @property
    def height(self) -> int:
        """The least that holds the page and the checklist, up to a whole window."""
        page = (ImageOps.invert(self.picture.canvas.image.convert("RGB")).getbbox() or (0,) * 4)[3] + _MARGIN
        panel = 96 + 16 * -(-len(self.picture.instruction[:600]) // 40) + _CHECK * len(self.checks)
        return min(max(page, panel), WINDOW_HEIGHT)


def draw_viewport(
    view: View, marked: int | None, probabilities: ArrayLike | None, height: int, marks: bool = True
) -> Image.Image:
    """The page alone, scrolled to the element of interest."""
    picture, drawn, boxes = view.picture, view.picture.canvas, view.picture.boxes
    page = Canvas(PAGE_WIDTH, max(drawn.image.height if view.height == WINDOW_HEIGHT else 0, height))
    page.image.paste(drawn.image)
    focus = marked
    if probabilities is not None:
        per_element = np.asarray(probabilities).reshape(-1, view.elements).sum(axis=0)
        _overlay(page, boxes, per_element)
        focus = int(per_element.argmax())
    if marks and marked in boxes:
        left, top, width, tall = boxes[marked]
        page.box((left - 3, top - 3, width + 6, tall + 6), outline=MARK, line=3)

    # Scroll to the element of interest, or else to the end of the page, where its form is.
    hidden = page.image.height - height
    wanted = boxes[focus][1] - height / 2 if focus in boxes else hidden * picture.shows_its_end
    scroll, shown = int(min(max(wanted, 0), hidden)), height / page.image.height
    if hidden:
        page.box((PAGE_WIDTH - 9, scroll + scroll * shown, 5, height * shown - 2), LINE)
    return page.image.crop((0, scroll, PAGE_WIDTH, scroll + height))


def draw_window(
    view: View, marked: int | None, probabilities: ArrayLike | None = None, height: int = WINDOW_HEIGHT
) -> Image.Image:
    canvas = Canvas(PAGE_WIDTH + _PANEL + 3 * _MARGIN, height + _BAR + 2 * _MARGIN, SHADE)
    canvas.box((_MARGIN - 1, _MARGIN, PAGE_WIDTH + 1, height + _BAR), "#dee2e6", LINE)
    canvas.text(f"● ● ●   {view.picture.address}", (2 * _MARGIN, _MARGIN, PAGE_WIDTH, _BAR), 11, MUTED)
    canvas.image.paste(draw_viewport(view, marked, probabilities, height), (_MARGIN, _MARGIN + _BAR))
    _checklist(canvas, view.state, view.checks, view.picture.instruction, height)
    return canvas.image


def _overlay(page: Canvas, boxes: dict[int, Box], probabilities: np.ndarray) -> None:
    for index, box in boxes.items():
        if (chance := float(probabilities[index])) >= 0.01:
            page.box(box, f"#7048e8{int(40 + 130 * min(chance, 1)):02x}")
            right = box[0] + box[2] if box[2] >= 36 else PAGE_WIDTH - 30  # clear of a checkbox's label
            tag = (right - 36, box[1] - 4, 36, 14)
            page.box(tag, "#7048e8")
            page.text(f"{chance:.0%}", tag, 10, PAPER, bold=True, centred=True)


def _checklist(canvas: Canvas, state: Any, checks: Checks, instruction: str, height: int) -> None:
    left = PAGE_WIDTH + 2 * _MARGIN
    canvas.box((left, _MARGIN, _PANEL, height + _BAR), PAPER, LINE)
    left, width = left + _MARGIN, _PANEL - 2 * _MARGIN
    canvas.text("Verifier", (left, 20, width, 24), 15, bold=True)
    canvas.text(f"step {state.time}    reward {state.last_reward:+.2f}", (left, 44, width, 18), 11, MUTED)
    top = 70.0
    if instruction:
        top = canvas.paragraph(instruction[:600], left, top, width, 12) + 8
    spacing = min(_CHECK, (height - 6 - top) / max(len(checks), 1))
    for i, (text, verdict) in enumerate(checks):
        symbol, colour = _SYMBOLS.get(verdict, ("", MUTED))
        canvas.text(symbol, (left, top + i * spacing, 18, spacing), 13, colour, bold=True)
        canvas.text(text, (left + 20, top + i * spacing, width - 20, spacing), 12, INK)
    if state.outcome != Outcome.RUNNING:
        banner = (left, height - 2, width, 28)
        canvas.box(banner, GOOD if state.outcome == Outcome.SUCCESS else BAD)
        canvas.text(Outcome(int(state.outcome)).name.replace("_", " ").lower(), banner, 14, PAPER, True, centred=True)
