"""A checked design, and what follows from it: its fields and the order of each page."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gwob_jax.classic.dom.nodes import Block, Effect, Field
from gwob_jax.classic.forms.design import frames
from gwob_jax.classic.forms.design.primitives import PRIMITIVES


class Lock(NamedTuple):
    """A button that works only once the controls `after` are visited; on every page if `page` is None."""

    button: str
    after: tuple[str, ...]
    page: int | None = None


class PageLayout(NamedTuple):
    """(primitive name, block) in document order. A plain exit button has the name ''."""

    top: list[tuple[str, Block]]
    form: list[tuple[str, Block]]


@dataclass(frozen=True, slots=True)
class Design:
    """A website: the primitives of each page in design order, without repeats."""

    pages: tuple[tuple[str, ...], ...]
    name: str = ""
    custom: Mapping[str, Block] = field(default_factory=dict)  # the user's own primitives that it uses
    definitions: Mapping[str, Any] = field(default_factory=dict)  # the same, as a file has them
    shown_after: Mapping[str, str] = field(default_factory=dict)
    locks: tuple[Lock, ...] = ()
    source: str = ""  # the file and the place in it, for messages

    def block(self, name: str) -> Block:
        return self.custom.get(name) or PRIMITIVES[name]

    def blocks(self) -> Iterator[tuple[str, Block]]:
        """Each primitive once, in order of first use."""
        for name in dict.fromkeys(name for page in self.pages for name in page):
            yield name, self.block(name)

    def fields(self) -> dict[str, Field]:
        """What the profile asks for, sorted by key."""
        asked = {block.field.key: block.field for _, block in self.blocks() if block.field and block.field.key}
        return dict(sorted(asked.items()))

    def triggers(self) -> list[str]:
        """The primitives that a hidden control or a locked button waits for."""
        waited_for = [*self.shown_after.values(), *(name for lock in self.locks for name in lock.after)]
        return list(dict.fromkeys(waited_for))

    def needs(self, button: str, page: int) -> set[str]:
        locks = (lock for lock in self.locks if lock.button == button and lock.page in (None, page))
        return {name for lock in locks for name in lock.after}

    def exit_effect(self, page: int) -> Effect:
        return Effect.FINISH if page == len(self.pages) - 1 else Effect.NEXT

    def layout(self, page: int) -> PageLayout:
        """Widgets first, then the form, which ends with the page's latest exit button."""
        effect = self.exit_effect(page)
        top, form = layout = PageLayout([], [])
        latest = None
        for name in self.pages[page]:
            block = self.block(name)
            if block.exit == effect:
                latest = len(form)
            (form if block.in_form else top).append((name, block))
        plain = frames.PLAIN_SUBMIT if effect == Effect.FINISH else frames.PLAIN_NEXT
        form.append(("", plain) if latest is None else form.pop(latest))
        return layout

    def to_json(self) -> dict[str, Any]:
        """The design as a design file holds it."""
        record: dict[str, Any] = {"name": self.name} if self.name else {}
        record["number_of_pages"] = len(self.pages)
        record["action"] = [name for page in self.pages for name in page]
        record["action_page"] = [number for number, page in enumerate(self.pages) for _ in page]
        if self.definitions:
            record["primitives"] = dict(self.definitions)
        dependencies: list[dict[str, Any]] = [{"show": a, "after": b} for a, b in self.shown_after.items()]
        for button, after, page in self.locks:
            dependencies.append({"enable": button, "after": list(after)} | ({} if page is None else {"page": page}))
        if dependencies:
            record["dependencies"] = dependencies
        return record

    def picture(self) -> Any:
        """Every page side by side, with the hidden fields shown."""
        from gwob_jax.classic.forms.picture import draw_pages  # here, since fonts take a second to load

        layouts = map(self.layout, range(len(self.pages)))
        return draw_pages([[block for _, block in (*top, *form)] for top, form in layouts])

    def _repr_png_(self) -> bytes:
        from gwob_jax.core.state import png_of

        return png_of(self.picture())

    def identity(self) -> tuple[frozenset[str], ...]:
        """Equal for two designs that put the same primitives on the same pages, in whatever order."""
        return tuple(map(frozenset, self.pages))
