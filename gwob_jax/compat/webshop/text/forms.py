"""A form's page as text, with a name for each control that an action can use."""

from collections import Counter
from collections.abc import Iterable, Iterator

from gwob_jax.classic.dom.nodes import CONTROLS, Effect
from gwob_jax.classic.dom.snapshot import CHECKABLE, Element, Snapshot
from gwob_jax.core.rows import RowKind

_KINDS = {
    "a": "link",
    "img": "link",
    "input_text": "text box",
    "input_password": "password box",
    "input_number": "number box",
}


def numbered(captions: Iterable[str]) -> Iterator[str]:
    """Captions that repeat get a number from the second on: 'City', 'City 2'."""
    taken: Counter[str] = Counter()
    for caption in captions:
        name = caption
        while taken[name.lower()]:
            taken[caption.lower()] += 1
            name = f"{caption} {taken[caption.lower()]}"
        taken[name.lower()] += 1
        yield name


def named_controls(shot: Snapshot) -> dict[str, Element]:
    controls = [element for element in shot.elements if element.origin.node.effect != Effect.NONE]
    return dict(zip(numbered(each.text or each.placeholder or each.tag for each in controls), controls, strict=True))


def profile_rows(shot: Snapshot) -> dict[str, int]:
    return {row.key: row.index for row in shot.rows if row.kind == RowKind.FIELD}


def _describe(name: str, element: Element) -> str:
    kind = _KINDS.get(element.tag, element.tag.removeprefix("input_"))
    if element.tag in CHECKABLE:
        return f"[{name}] {kind}, {'checked' if element.value else 'not checked'}"
    if element.origin.node.effect not in CONTROLS:
        return f"[{name}] {kind}"
    options = element.origin.block.field.options if element.origin.block.field else ()
    choices = f" of {' | '.join(options)}" if options else ""
    return f"[{name}] {kind}{choices}" + (f': "{element.value}"' if element.value else ", empty")


def form_lines(shot: Snapshot) -> list[str]:
    names = {element: name for name, element in named_controls(shot).items()}
    lines = ["Profile:", *(f"[{row.key}] {row.value}" for row in shot.rows if row.kind == RowKind.FIELD)]
    lines.append(f"Page {shot.state.page + 1}:")
    lines += [
        _describe(names[element], element) if element in names else element.text or "" for element in shot.elements
    ]
    return lines
