"""The few words in which tasks are written."""

import functools
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gwob_jax.miniwob import boxes
from gwob_jax.miniwob.looks import look_for
from gwob_jax.miniwob.wordings import Wording
from gwob_jax.miniwob.words import LINKS, prose
from gwob_jax.page.library import Look
from gwob_jax.page.tables import TICKED
from gwob_jax.sites.blueprint import PAGE, Blueprint, Cell, Node, Operation, Step, Value, Wanted, differs, equals
from gwob_jax.sites.controls import Control
from gwob_jax.sites.tables import Content, Does, Ending

WHITE, BLACK = 0xFFFFFF, 0x000000
CHOICE, RIGHT, WRONG = "choice", "right", "wrong"  # the cell that a final click sets, and its values
INERT = (Operation(Does.NOTHING, PAGE),)  # so that a click does not rise to the parent

_SPEC = re.compile(r"(\w+)(?:#([^.]*))?(?:\.(.*))?")
_BACKGROUNDS = {"t": WHITE, "button": 0xEFEFEF, "select": 0xEFEFEF, "textarea": WHITE}
_BACKGROUNDS |= dict.fromkeys(("input_text", "input_password", "input_date", "input_time"), WHITE)
_FOCUSABLE = ("input", "button", "select", "textarea", "a")
_ANY_TEXT = Control()


@functools.lru_cache(maxsize=1 << 14)
def look(spec: str, background: int | None = None) -> Look:
    """From `tag#id.classes`, and a background as 0xRRGGBB."""
    tag, id, classes = _SPEC.fullmatch(spec).groups("")  # type: ignore[union-attr]
    background = _BACKGROUNDS.get(tag) if background is None else background
    colour = 0x0000FF if classes == "alink" else BLACK
    return look_for(tag, id, classes, 0 if background is None else background << 8 | 0xFF, colour << 8 | 0xFF)


def el(spec: str, *inside: Node | str, background: int | None = None, **behaviour: Any) -> Node:
    """An element with a text, or with children."""
    own = look(spec, background)
    text, children = (inside[0], ()) if inside and isinstance(inside[0], str) else ("", inside)
    return Node(own, text, children, takes_focus=own.tag.partition("_")[0] in _FOCUSABLE, **behaviour)  # type: ignore[arg-type]


def sets(cell: str, value: Value = "") -> tuple[Operation, ...]:
    return (Operation(Does.SET, cell, value),)


def reaches(milestone: str) -> tuple[Operation, ...]:
    """A milestone is a cell that every way to win sets. A task wants it only so that progress is rewarded."""
    return sets(milestone, TICKED)


def milestones(*names: str) -> dict[str, Value]:
    return dict.fromkeys(names, TICKED)


def goes_to(page: int, *more: Operation) -> dict[str, Any]:
    return {"operations": (*more, *sets(PAGE, page))}


def decides(is_right: bool) -> dict[str, Any]:
    """The click ends the episode."""
    return {"operations": sets(CHOICE, RIGHT if is_right else WRONG), "ending": Ending.SUBMIT}


def toggles(cell: str, value: Value = TICKED, selected: Look | None = None) -> dict[str, Any]:
    operations = (Operation(Does.TOGGLE, cell, value),)
    return {"operations": operations, "cell": cell, "option": value, "selected_look": selected}


def follows(cell: str, value: Value, selected: Look, *operations: Operation) -> dict[str, Any]:
    """It has the look `selected` while the cell holds the value."""
    return {"operations": operations, "cell": cell, "option": value, "selected_look": selected}


def showing(cell: str) -> dict[str, Any]:
    return {"cell": cell, "content": Content.VALUE}


def box(spec: str, cell: str, **more: Any) -> Node:
    """Keys add to what it holds, and never replace it."""
    return el(spec, **{"operations": (Operation(Does.APPEND, cell),), **showing(cell), **more})


def submit(spec: str = "button#subbtn.secondary-action", text: str = "Submit", **more: Any) -> Node:
    return el(spec, text, ending=Ending.SUBMIT, **more)


def types(node: Node, source: str | Node) -> Step:
    return Step(node, source, (equals(node.cell, ""),))


def mends(node: Node, value: Value) -> Step:
    """A click, while the node's cell holds something else."""
    return Step(node, when=(differs(node.cell, value),))


def linked_text(rng: random.Random, words: int = 20) -> tuple[list[Node], list[Node]]:
    """Lines of text with links among them, and the links. Some differ only in a capital or a mark."""
    stems = rng.sample(range(0, len(LINKS), 4), 7)
    nodes, run = [], 0
    for i in range(words):
        is_link = rng.random() < 0.2
        run += not is_link
        if run and (is_link or i == words - 1 or rng.random() < 0.2):
            nodes.append(el("t", prose(rng, run, run).lower().rstrip(".")))
            run = 0
        link = LINKS[rng.choice(stems) + rng.randrange(4)]
        if is_link:
            nodes.append(el("span.alink", link))
    links = [node for node in nodes if node.look.tag == "span"]
    return (nodes, links) if links else linked_text(rng, words)


def pick_by_text(rng: random.Random, nodes: Sequence[Node]) -> tuple[str, list[Step]]:
    """One of their texts. Each node with that text wins, and the others lose."""
    target = rng.choice(nodes).text
    for node in nodes:
        node.operations, node.ending = decides(node.text == target).values()
    return target, [Step(node) for node in nodes if node.text == target]


def body(area: Node | Iterable[Node], *outside: Node) -> list[Node]:
    area = area if isinstance(area, Node) else el("div#area", *area)
    boxes.place([area, *outside], 2, 2, boxes.WIDTH - 4)
    return [frame([area], outside)]


def frame(areas: Sequence[Node], outside: Sequence[Node]) -> Node:
    whole = (0, 0, boxes.WIDTH, 210)
    return el("body", el("div#wrap", *areas, background=WHITE, box=whole), *outside, background=0x555555, box=whole)


@dataclass(eq=False)
class Task(Blueprint):
    """One instance of a task, before its wording is chosen."""

    wordings: Sequence[Wording] = ()


def task(
    wordings: Sequence[Wording],
    fields: Mapping[str, Any],
    page: list[Node],
    plan: Sequence[Step],
    wanted: Mapping[str, Value] | None = None,
    cells: Mapping[str, Cell] | None = None,
    boxes: Iterable[str] = (),
) -> Task:
    """`boxes` names the cells that take any text. Without `wanted`, the last click must be the right one."""
    cells = {name: Cell(control=_ANY_TEXT) for name in boxes} | dict(cells or {})
    goals = {name: Wanted(value) for name, value in ({CHOICE: RIGHT} if wanted is None else wanted).items()}
    profile = {key: str(value) for key, value in fields.items()}
    return Task(page, profile, cells, goals, plan=plan, wordings=wordings)
