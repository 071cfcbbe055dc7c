"""Any state as a picture: the page in a window, the last action, and the verifier's checklist."""

from typing import Any

import numpy as np
from PIL import Image

from gwob_jax.compiler.tables import RowKind
from gwob_jax.design.nodes import PAGE_WIDTH, WINDOW_HEIGHT, Box
from gwob_jax.design.shop import Screen
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.state import Outcome, Params, State
from gwob_jax.env.verifier import Verdict
from gwob_jax.env.world import ShopWorld, world_of
from gwob_jax.errors import InputError
from gwob_jax.render.canvas import BAD, GOOD, INK, LINE, MARK, MUTED, PAPER, SHADE, Canvas
from gwob_jax.render.form_picture import draw_form
from gwob_jax.render.shop_picture import draw_shop
from gwob_jax.render.snapshot import Snapshot, snapshot

_MARGIN, _BAR, _PANEL = 12, 26, 300
_SYMBOLS = {Verdict.MET: ("✓", GOOD), Verdict.FAILED: ("✗", BAD), Verdict.PENDING: ("○", MUTED)}


def draw(
    state: State, env: WebEnv | None = None, params: Params | None = None, probabilities: Any = None
) -> Image.Image:
    """One env's state. `probabilities` ([E], or one for each action) are laid over the elements."""
    if np.ndim(state.time):
        raise InputError("draw takes one env's state; pick one with jax.tree.map(lambda x: x[i], states)")
    shot = snapshot(env.world if env else world_of(state), state, params)
    return draw_snapshot(shot, last_element(shot), probabilities)


def last_element(shot: Snapshot) -> int | None:
    """The element last acted on, unless that action led to another page."""
    state, config = shot.state, shot.world.config
    if state.last_action < 0:
        return None
    index = int(state.last_action) % config.elements
    acted = next((element for element in shot.elements if element.index == index), None)
    stayed = acted is not None and (acted.selected if _is_shopping(shot) else acted.visited)
    return index if stayed or state.outcome != Outcome.RUNNING else None


def _is_shopping(shot: Snapshot) -> bool:
    return shot.state.shop is not None and shot.state.shop.screen != Screen.FORM


def draw_page(shot: Snapshot) -> tuple[Canvas, dict[int, Box]]:
    return draw_shop(shot) if _is_shopping(shot) else draw_form(shot)


def draw_snapshot(shot: Snapshot, marked: int | None = None, probabilities: Any = None) -> Image.Image:
    drawn, boxes = draw_page(shot)
    page = Canvas(PAGE_WIDTH, max(drawn.image.height, WINDOW_HEIGHT))
    page.image.paste(drawn.image)
    focus = marked
    if probabilities is not None:
        per_element = np.asarray(probabilities).reshape(-1, shot.world.config.elements).sum(axis=0)
        _overlay(page, boxes, per_element)
        focus = int(per_element.argmax())
    if marked in boxes:
        left, top, width, height = boxes[marked]
        page.box((left - 3, top - 3, width + 6, height + 6), outline=MARK, line=3)

    # Scroll to the element of interest, or else to the end of the page, where its form is.
    hidden = page.image.height - WINDOW_HEIGHT
    wanted = boxes[focus][1] - WINDOW_HEIGHT / 2 if focus in boxes else 0 if _is_shopping(shot) else hidden
    scroll = int(min(max(wanted, 0), hidden))

    canvas = Canvas(PAGE_WIDTH + _PANEL + 3 * _MARGIN, WINDOW_HEIGHT + _BAR + 2 * _MARGIN, SHADE)
    canvas.box((_MARGIN - 1, _MARGIN, PAGE_WIDTH + 1, WINDOW_HEIGHT + _BAR), "#dee2e6", LINE)
    canvas.text(f"● ● ●   {_address(shot)}", (2 * _MARGIN, _MARGIN, PAGE_WIDTH, _BAR), 11, MUTED)
    canvas.image.paste(page.image.crop((0, scroll, PAGE_WIDTH, scroll + WINDOW_HEIGHT)), (_MARGIN, _MARGIN + _BAR))
    if hidden:
        shown = WINDOW_HEIGHT / page.image.height
        canvas.box((_MARGIN + PAGE_WIDTH - 9, _MARGIN + _BAR + scroll * shown, 5, WINDOW_HEIGHT * shown - 2), LINE)
    _checklist(canvas, shot)
    return canvas.image


def _address(shot: Snapshot) -> str:
    if shot.state.shop is not None and _is_shopping(shot):
        return f"shop / {Screen(shot.state.shop.screen).name.lower()}"
    return f"page {shot.state.page + 1} of {shot.num_pages}"


def _overlay(page: Canvas, boxes: dict[int, Box], probabilities: np.ndarray) -> None:
    for index, box in boxes.items():
        if (chance := float(probabilities[index])) >= 0.01:
            page.box(box, f"#7048e8{int(40 + 130 * min(chance, 1)):02x}")
            right = box[0] + box[2] if box[2] >= 36 else PAGE_WIDTH - 30  # clear of a checkbox's label
            tag = (right - 36, box[1] - 4, 36, 14)
            page.box(tag, "#7048e8")
            page.text(f"{chance:.0%}", tag, 10, PAPER, bold=True, centred=True)


def _checklist(canvas: Canvas, shot: Snapshot) -> None:
    left, state = PAGE_WIDTH + 2 * _MARGIN, shot.state
    canvas.box((left, _MARGIN, _PANEL, WINDOW_HEIGHT + _BAR), PAPER, LINE)
    left, width = left + _MARGIN, _PANEL - 2 * _MARGIN
    canvas.text("Verifier", (left, 20, width, 24), 15, bold=True)
    canvas.text(f"step {state.time}    reward {state.last_reward:+.2f}", (left, 44, width, 18), 11, MUTED)
    top = 70.0
    if isinstance(shot.world, ShopWorld):
        top = canvas.paragraph(shot.world.goal_of(state).instruction[:600], left, top, width, 11) + 8
    spacing = min(22, (WINDOW_HEIGHT - 20 - top) / max(len(shot.rows), 1))
    for i, row in enumerate(shot.rows):
        symbol, colour = _SYMBOLS[row.verdict]
        text = f"price < {row.value}" if row.kind == RowKind.PRICE else f"{row.key}: {row.value}"
        canvas.text(symbol, (left, top + i * spacing, 18, spacing), 13, colour, bold=True)
        canvas.text(text, (left + 20, top + i * spacing, width - 20, spacing), 11, INK)
    if state.outcome != Outcome.RUNNING:
        banner = (left, WINDOW_HEIGHT - 2, width, 28)
        canvas.box(banner, GOOD if state.outcome == Outcome.SUCCESS else BAD)
        canvas.text(Outcome(state.outcome).name.replace("_", " ").lower(), banner, 14, PAPER, True, centred=True)
