"""Tasks that one or two clicks win: buttons, links, dialogs and the pie menu."""

import math
import string
from random import Random
from typing import Any

from gwob_jax.core.chance import sometimes
from gwob_jax.miniwob.page import (
    INERT,
    WHITE,
    Task,
    body,
    box,
    decides,
    el,
    linked_text,
    pick_by_text,
    sets,
    task,
)
from gwob_jax.miniwob.wordings import say
from gwob_jax.miniwob.words import CODES, ordinal, prose
from gwob_jax.sites.blueprint import PAGE, Node, Step, equals
from gwob_jax.sites.tables import Ending

_BUTTONS = [
    form for word in "submit okay ok yes no cancel next previous done retry".split() for form in (word, word.title())
]
_FOREIGN_BUTTONS = "ÖK Cancél ♥♥♥ 确定 取消 ヘルプ Überspringen ★★ 次へ Да Εντάξει 완료".split()
_WIDGETS = ("radio", "checkbox", "text", "textarea", "button")
_DIALOG = "div.ui-dialog ui-corner-all ui-widget ui-widget-content ui-front {}ui-draggable ui-resizable"
_BUTTON = "button.ui-button ui-corner-all ui-widget"
_AT_REST, _FOCUSED = 0xF6F6F6, 0xEDEDED
_HANDLES = ("n", "e", "s", "w", "se ui-icon ui-icon-gripsmall-diagonal-se", "sw", "ne", "nw")


def _anywhere(rng: Random, size: int = 40) -> tuple[int, int, int, int]:
    return rng.randint(0, 158 - size), rng.randint(0, 158 - size), size, size


def click_test(rng: Random) -> Task:
    button = el("button#subbtn", "Click Me!", box=_anywhere(rng, rng.randint(35, 100)), **decides(True))
    return task(say("click-test"), {}, body([button]), [Step(button)])


def _two_buttons(rng: Random) -> list[Node]:
    return [el("button#subbtn", "ONE", box=_anywhere(rng)), el("button#subbtn2", "TWO", box=_anywhere(rng))]


def click_one_of_two(rng: Random) -> Task:
    buttons = _two_buttons(rng)
    target, plan = pick_by_text(rng, buttons)
    return task(say("click-one-of-two", target=target), {"target": target}, body(buttons), plan)


def click_button_sequence(rng: Random) -> Task:
    """The second click ends it, so each button has a twin that takes its place and differs only in that."""
    buttons, twins = _two_buttons(rng), _two_buttons(rng)
    for button, twin in zip(buttons, twins, strict=True):
        button.operations, button.pages = (*sets("first", button.text), *sets(PAGE, 1)), (0, 2)
        twin.operations, twin.pages = sets("second", twin.text), (1, 3)  # on two pages, it keeps the marks of its slot
        twin.ending, twin.box = Ending.SUBMIT, button.box
    page, plan = body([*buttons, *twins]), [Step(buttons[0], when=(equals(PAGE, 0),)), Step(twins[1])]
    return task(say("click-button-sequence"), {}, page, plan, {"first": "ONE", "second": "TWO"})


def click_button(rng: Random, labels: list[str] = _BUTTONS) -> Task:
    nodes = [el("button", rng.choice(labels))]
    for _ in range(rng.randint(4, 6)):
        label = sometimes(rng, 0.5, el("span", prose(rng, 3, 3)[:-1] + ":"))
        choices = [el("div", prose(rng, 3, 3))], [*label, box("input_text", "text")], [el("button", rng.choice(labels))]
        nodes = rng.choice([nodes + (new := rng.choice(choices)), new + nodes])
    target, plan = pick_by_text(rng, [node for node in nodes if node.look.tag == "button"])
    return task(say("click-button", target=target), {"target": target}, body(nodes), plan)


def unicode_test(rng: Random) -> Task:
    return click_button(rng, _FOREIGN_BUTTONS)


def click_link(rng: Random) -> Task:
    nodes, links = linked_text(rng)
    target, plan = pick_by_text(rng, links)
    return task(say("click-link", target=target), {"target": target}, body(nodes), plan)


def click_widget(rng: Random) -> Task:
    kinds = rng.choices(_WIDGETS, k=5)
    target, widgets, plan = rng.choice(kinds), [], []
    for kind, text in zip(kinds, rng.sample(CODES, 5), strict=True):
        is_tick = kind in ("radio", "checkbox")
        control = el(f"input_{kind}") if is_tick else el("input_text" if kind == "text" else kind, text)
        inside = el("label", control, el("t", text)) if is_tick else control
        widgets.append(el("div.widget", inside, **decides(kind == target)))
        if kind == target:
            plan.append(Step(control))
    return task(say("click-widget", target=target), {"target": target}, body(widgets), plan)


def focus_text(rng: Random) -> Task:
    field = el("input_text#tt", box=(*_anywhere(rng, 100)[:2], 100, 18), **decides(True))
    return task(say("focus-text"), {}, body([field]), [Step(field)])


def focus_text_2(rng: Random) -> Task:
    target = rng.randint(1, 3)
    places = [(rng.randint(5, 20), 45 * i - rng.randint(15, 40), 100, 18) for i in (1, 2, 3)]
    fields = [el(f"input_text#tt{i}", box=at, **decides(i == target)) for i, at in enumerate(places, 1)]
    instruction = say("focus-text-2", nth=ordinal(target))
    return task(instruction, {"target": target}, body(fields), [Step(fields[target - 1])])


def _dialog(rng: Random, target: str, buttons: list[Node]) -> tuple[list[Node], Node]:
    icon = el("span.ui-button-icon ui-icon ui-icon-closethick")
    close = el(
        f"{_BUTTON} ui-button-icon-only ui-dialog-titlebar-close",
        icon,
        el("t", "Close"),
        background=_AT_REST if buttons else _FOCUSED,
        **decides(target == "x"),
    )
    title = "div.ui-dialog-titlebar ui-corner-all ui-widget-header ui-helper-clearfix ui-draggable-handle"
    pane = "div.ui-dialog-buttonpane ui-widget-content ui-helper-clearfix"
    dialog = el(
        _DIALOG.format("ui-dialog-buttons " if buttons else ""),
        el(title, el("span#ui-id-1.ui-dialog-title"), close, background=0xE9E9E9),
        el("div#dialog.ui-dialog-content ui-widget-content", el("p", prose(rng, 4, 8))),
        *([el(pane, el("div.ui-dialog-buttonset", *buttons), background=WHITE)] if buttons else []),
        *(el(f"div.ui-resizable-handle ui-resizable-{side}", box=(0, 0, 0.5, 0.5)) for side in _HANDLES),
        background=WHITE,
        box=(rng.randint(5, 20), rng.randint(15, 40), rng.randint(115, 140), 100),
    )
    return body([], dialog), close


def click_dialog(rng: Random) -> Task:
    page, close = _dialog(rng, "x", [])
    return task(say("click-dialog"), {}, page, [Step(close)])


def click_dialog_2(rng: Random) -> Task:
    target = rng.choice(("Cancel", "OK", "x"))
    shades = {"Cancel": _FOCUSED, "OK": _AT_REST}
    buttons = {text: el(_BUTTON, text, background=shade, **decides(text == target)) for text, shade in shades.items()}
    page, close = _dialog(rng, target, list(buttons.values()))
    instruction = say("click-dialog-2", target=target)
    return task(instruction, {"target": target}, page, [Step(buttons.get(target, close))])


def click_pie(rng: Random) -> Task:
    labels = rng.sample(string.ascii_letters + string.digits, rng.randint(4, 8))
    target, plan = rng.choice(labels), []
    nodes: list[Node] = []

    def add(path: str, title: str, label: str, at: tuple[float, float, float, float], **behaviour: Any) -> None:
        text = el(
            f"text#wheelnav-divWheel-{title}.SVG_CLASS",
            el("tspan.SVG_CLASS", label, operations=INERT),
            box=at,
            **behaviour,
        )
        nodes.extend((el(f"path#wheelnav-divWheel-{path}.SVG_CLASS", box=at, **behaviour), text))
        if label == target:
            plan.append(Step(text))

    for i, label in reversed(list(enumerate(labels))):
        angle = 2 * math.pi * i / len(labels)
        at = 68 + 55 * math.cos(angle), 68 + 55 * math.sin(angle), 24, 24
        add(f"slice-{i}", f"title-{i}", label, at, **decides(label == target))
    add("spreader", "spreadertitle", "+", (68, 68, 24, 24))
    page = body([el("div#divWheel", el("svg.SVG_CLASS", *nodes, box=(0, 0, 160, 160)))])
    return task(say("click-pie", target=target), {"target": target}, page, plan)
