"""Blueprints to tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from gwob_jax import limits
from gwob_jax.core.arrays import checksum_of
from gwob_jax.core.strings import capacity, padded
from gwob_jax.errors import InputError, located
from gwob_jax.files.collector import collector_paused
from gwob_jax.page.library import Library
from gwob_jax.page.seen import packed_box
from gwob_jax.page.sizes import MOST, Needs, Sizes, check_needs, size_class
from gwob_jax.page.tables import GARBLED
from gwob_jax.sites.blueprint import PAGE, Blueprint, Node, Step, Test, Value, is_same
from gwob_jax.sites.columns import Numbering, Rows
from gwob_jax.sites.controls import Control
from gwob_jax.sites.layout import Layout, Placed, lay_out
from gwob_jax.sites.planner import plan_for
from gwob_jax.sites.sources import Sources
from gwob_jax.sites.tables import NOTHING, Behaviours, Cells, Conditions, Does, Held, Page, Plans, Tables, Tasks

_NO_OPERATION = (0, 0, 0, 0)
_ALWAYS_TRUE = (0, NOTHING, 0)  # as a test in a plan: the page is not NOTHING
_LEAST_PLAN, _LEAST_OPERATIONS, _LEAST_TESTS = 128, 4, 2


@dataclass
class _Body:
    """A compiled tree. Sites that share their tree share this, and so their pages."""

    nodes: Sequence[Node]
    layout: Layout
    places: dict[Node, Placed]
    cells: Numbering
    signals: Numbering
    first_page: int


class Compiler:
    """Add sites one by one, and then ask for the tables."""

    def __init__(self, library: Library, in_words: bool = False) -> None:
        self.library, self.needs, self._in_words = library, Needs(1, 1, 1, 1), in_words
        self._rows: dict[str, Rows] = defaultdict(Rows)
        self._behaviours = Numbering({((), 0, 0): 0})
        self._entries = Numbering({(0, (), (), NOTHING): 0})
        self._steps = Rows()
        self._span_lengths: list[int] = []  # for each step, as `Sources.of_key` gives it
        self._needs: list[list[int]] = []  # sets of facts, as the bits of a number
        self._negated: list[list[int]] = []
        self._last: _Body | None = None
        self.names: list[str] = []

    @classmethod
    def cells_of(cls, site: Blueprint) -> dict[str, int]:
        """Each cell's index, by its name."""
        return _with_cells_of(site, cls(Library())._body(site).cells)

    def add(self, site: Blueprint) -> Needs:
        if self._last is None or self._last.nodes is not site.body:
            self._last = self._body(site)
        body = self._last
        plan = plan_for(site, body.layout) if site.plan is None else site.plan
        cells, signals = _with_cells_of(site, body.cells), Numbering(body.signals)
        sources = Sources(site, self._in_words)
        needs = Needs(body.layout.elements, len(cells), 1 + len(sources.rows), len(site.instruction))
        check_needs(needs)
        self._add_cells(site, cells, signals, sources)
        self._add_conditions(site, body, cells, signals)
        self._add_task(site, body, cells, plan, sources)
        self.needs = Needs(*map(max, needs, self.needs))
        self.names.append(site.name)
        return needs

    def _body(self, site: Blueprint) -> _Body:
        layout, library = lay_out(site.body), self.library
        check_needs(Needs(layout.elements, 1, 1, 1))
        cells = Numbering({name: index for index, name in enumerate((PAGE, *site.first_cells))})
        signals = Numbering({frozenset(): 0})
        behaviours: dict[Node, int] = {}
        pages = [[(0, 0, NOTHING, 0, 0, 0)] * layout.elements for _ in range(layout.pages)]
        for node, slot, depth, on, show, enable, actor in layout.placed:
            if actor is node:
                behaviours[node] = self._behaviour(node, cells, signals) if node.acts else 0
            selected = node.selected_look and node.selected_look._replace(depth=depth)
            gates = signals[frozenset(show)] if show else 0, signals[frozenset(enable)] if enable else 0
            element = (
                library.look(node.look._replace(depth=depth), selected),
                library.string(node.text),
                NOTHING if node.option is None else library.value(node.option),
                Page.pack(cells[node.cell], *gates, node.content, bool(selected), len(on) > 1, node.takes_focus),
                behaviours[actor],
                packed_box(node.box) if node.box[2] else 0,
            )
            for page in on:
                pages[page][slot] = element
        limits.check("distinct conditions", len(signals), limits.CONDITIONS)
        first_page = len(self._rows["look"])
        for elements in pages:
            columns = list(zip(*elements, strict=True)) or [()] * 6
            for name, column in zip(("look", "text", "option", "codes", "behaviour", "box"), columns, strict=True):
                self._rows[name].add(column)
        return _Body(site.body, layout, {placed.node: placed for placed in layout.placed}, cells, signals, first_page)

    def _behaviour(self, node: Node, cells: Numbering, signals: Numbering) -> int:
        limits.check("operations of one click", len(node.operations), limits.OPERATIONS)
        operations = tuple(
            (
                does,
                cells[cell],
                cells[value] if does == Does.COPY else self.library.value(value),
                signals[frozenset(when)],
            )
            for does, cell, value, when in node.operations
        )
        return self._behaviours[operations, sum(1 << form for form in node.checks), node.ending]

    def _entries_of(self, control: Control, sources: Sources) -> int:
        def entry(value: str) -> int:
            held = control.entered(value)
            return NOTHING if held is None else Held.of(self.library.string(held), bool(control.fault(held))).word

        rows = tuple(map(entry, ["", *sources.values]))
        spans = tuple((span, entry(value)) for span, value in sources.spans.items())
        # Any other span is wrong wherever it goes, so it needs no string of its own.
        return self._entries[control.takes_any_text, rows, spans, entry(GARBLED) if self._in_words else NOTHING]

    def _add_cells(self, site: Blueprint, cells: Numbering, signals: Numbering, sources: Sources) -> None:
        library = self.library
        initial, wanted, entries, codes = [], [], [], []
        lists: dict[Any, int] = {None: 0}
        for name, index in cells.items():
            cell, goal = site.cell(name), site.wanted.get(name)
            control = cell.control
            if control not in lists and control:
                lists[control] = self._entries_of(control, sources)
            initial.append(
                Held.of(library.value(cell.initial), bool(control and control.fault(str(cell.initial)))).word
            )
            wanted.append(library.value(goal.value) if goal else NOTHING)
            entries.append(lists[control])
            twin, live = cells[cell.same_as] if cell.same_as else index, signals[frozenset(cell.live)]
            starts_right = bool(goal and is_same(goal.value, cell.initial))
            codes.append(Cells.pack(twin, live, cell.form or 0, cell.form is not None, cell.required, starts_right))
        for name, column in {"initial": initial, "wanted": wanted, "entries": entries, "rules": codes}.items():
            self._rows[name].add(column)

    def _add_conditions(self, site: Blueprint, body: _Body, cells: Numbering, signals: Numbering) -> None:
        facts = Numbering()

        def facts_of(test: Test) -> set[int]:
            """'One of these' is 'none of the others that the cell can ever hold'."""
            if test.holds and len(test.values) == 1:
                return {facts[cells[test.cell], self.library.value(test.values[0]), False]}
            values = [v for v in _possible(site, body, test.cell) if not test.passes(v)] if test.holds else test.values
            return {facts[cells[test.cell], self.library.value(value), True] for value in values}

        limits.check("distinct conditions", len(signals), limits.CONDITIONS)
        needs = [{fact for test in sorted(tests, key=repr) for fact in facts_of(test)} for tests in signals]
        limits.check("values that conditions test", len(facts), limits.FACTS)
        self._needs.append([sum(1 << fact for fact in needed) for needed in needs])
        self._rows["fact_cell"].add([cell for cell, *_ in facts])
        self._rows["fact_value"].add([value for _, value, _ in facts])
        self._negated.append([sum(negated << i for i, (*_, negated) in enumerate(facts))])

    def _add_task(self, site: Blueprint, body: _Body, cells: Numbering, plan: Sequence[Step], sources: Sources) -> None:
        string = self.library.string
        self._rows["first_page"].add([body.first_page])
        self._rows["row_key"].add([0, *(string(key) for key, _ in sources.rows)])
        self._rows["row_value"].add([0, *map(string, sources.values)])
        self._rows["instruction"].add([string(word) for word in site.instruction])
        self._rows["plan"].add([len(self._steps), len(plan)])
        for node, source, when, once in plan:
            placed, longer, row = body.places[node], 0, 0
            if isinstance(source, Node):
                row = -1 - body.places[source].slot
            elif source and (not self._in_words or node.operations[0].does in (Does.ENTER, Does.APPEND)):
                longer, row = sources.of_key(source)
            tests = [x for test in when for x in (cells[test.cell], self.library.value(test.values[0]), test.holds)]
            page = placed.pages[0] if len(placed.pages) == 1 else NOTHING
            self._steps.add((page, placed.slot, row, once, *tests))
            self._span_lengths.append(longer)

    def _plan_steps(self, sizes: Sizes, least: int) -> np.ndarray:
        width, count = max([4 + 3 * _LEAST_TESTS, *self._steps.lengths]), len(self._steps)
        steps = self._steps.table(width, least)
        is_unused = np.arange(width) >= np.asarray(self._steps.lengths)[:, None]
        steps[:count] = np.where(is_unused, np.tile(_ALWAYS_TRUE, width)[2 : 2 + width], steps[:count])
        longer = np.array(self._span_lengths, np.int32)
        steps[:count, 2] += np.where(longer > 0, sizes.first_span + (longer - 1) * sizes.rows, 0)
        return steps

    def _entry_table(self, sizes: Sizes, least: int) -> np.ndarray:
        table = np.full((capacity(len(self._entries), least), sizes.rows + 1 + sizes.spans), NOTHING, np.int32)
        for entries, (takes_copies, rows, spans, of_other_spans) in zip(table, self._entries, strict=False):
            entries[: len(rows)], entries[sizes.rows], entries[sizes.rows + 1 :] = rows, takes_copies, of_other_spans
            for (longer, first), entry in spans:
                entries[(1 + longer) * sizes.rows + 1 + first] = entry
        return table

    def tables(self, sizes: Sizes, least: int = 16) -> Tables:
        """Banks that are small beside `least` all get one shape."""

        def table(name: str, width: int, dtype: Any = np.int32, fill: int = 0) -> np.ndarray:
            return self._rows[name].table(width, least, dtype, fill)

        elements, cells = sizes.elements, sizes.cells
        facts, signals = capacity(max(self._rows["fact_cell"].lengths), 32), capacity(max(map(len, self._needs)), 32)
        many = max(least, 4 * elements)
        most = max(_LEAST_OPERATIONS, *(len(row) for row, *_ in self._behaviours))
        operations = [[*row, *[_NO_OPERATION] * (most - len(row))] for row, *_ in self._behaviours]
        plan = table("plan", 2)
        places = np.arange(capacity(int(plan[:, 1].max()), _LEAST_PLAN), dtype=np.int32)
        built = Tables(
            *self.library.tables(16 * elements),
            Page(
                table("look", elements),
                table("text", elements),
                table("option", elements, fill=NOTHING),
                table("codes", elements, np.uint32),
                table("behaviour", elements),
                table("box", elements, np.uint32) if sizes.boxes else None,
            ),
            Behaviours(
                padded(np.array(operations, np.int32), many),
                padded(np.array([checks for _, checks, _ in self._behaviours], np.uint32), many),
                padded(np.array([ending for *_, ending in self._behaviours], np.uint8), many),
            ),
            self._entry_table(sizes, many),
            Cells(
                table("initial", cells),
                table("wanted", cells, fill=NOTHING),
                table("entries", cells),
                table("rules", cells, np.uint32),
            ),
            Conditions(
                table("fact_cell", facts, np.uint8),
                table("fact_value", facts),
                _sets_of_facts(self._negated, 1, facts, least)[:, 0],
                _sets_of_facts(self._needs, signals, facts, least),
            ),
            Tasks(
                table("first_page", 1)[:, 0],
                table("row_key", sizes.rows),
                table("row_value", sizes.rows),
                table("instruction", sizes.words),
                plan,
            ),
            Plans(self._plan_steps(sizes, least * _LEAST_PLAN), places),
            np.array(len(self.names), np.int32),
            np.zeros((), np.uint32),
        )
        narrow = {name: _narrowed(getattr(built.pages, name)) for name in ("look", "text", "option")}
        return built.replace(
            pages=built.pages.replace(**narrow),
            conditions=built.conditions.replace(first_alike=_first_alike(built.conditions)),
            fingerprint=np.array(checksum_of(built), np.uint32),
        )


def _sets_of_facts(rows: Sequence[Sequence[int]], width: int, facts: int, least: int) -> np.ndarray:
    """[rows, width, words] uint32, without the last axis if one word holds the facts."""
    size = facts // 8
    data = b"".join(b"".join(bits.to_bytes(size, "little") for bits in row).ljust(width * size, b"\0") for row in rows)
    table = padded(np.frombuffer(data, "<u4").reshape(len(rows), width, -1), least)
    return table[..., 0] if facts == 32 else table


def _narrowed(column: np.ndarray) -> np.ndarray:
    """A step waits for its page to come from memory. The checksum is of the wide columns."""
    narrow = column.astype(np.int16)
    return narrow if np.array_equal(narrow, column) else column


def _first_alike(conditions: Conditions) -> np.ndarray:
    first: dict[bytes, int] = {}
    rows = (b"".join(part.tobytes() for part in row) for row in zip(*jax.tree.leaves(conditions), strict=True))
    return np.array([first.setdefault(row, site) for site, row in enumerate(rows)], np.int32)


def _with_cells_of(site: Blueprint, cells: Numbering) -> Numbering:
    return Numbering({name: i for i, name in enumerate(dict.fromkeys((*cells, *site.cells, *site.wanted)))})


def _possible(site: Blueprint, body: _Body, name: str) -> list[Value]:
    cell = site.cell(name)
    values: list[Value | None] = [cell.initial, ""]
    values += [op.value for placed in body.layout.placed for op in placed.node.operations if op.cell == name]
    values += map(cell.control.entered, site.profile.values()) if cell.control else []
    return [value for value in dict.fromkeys(values) if value is not None]


def compile_sites(
    sites: Sequence[Blueprint],
    library: Library,
    least: Sizes,
    fixed: Iterable[str] = (),
    on_site: Callable[[Blueprint], None] = lambda site: None,
) -> tuple[Sizes, Tables, list[str]]:
    """The sizes grow from `least` to fit, but for those named in `fixed`. The list has each site's name."""
    if not sites:
        raise InputError("there is no site")
    limits.check("sites", len(sites), limits.SITES)
    compiler = Compiler(library, least.in_words)
    most = [getattr(least, name) if name in fixed else limit for name, limit in MOST._asdict().items()]
    with collector_paused():
        for site in map(sites.__getitem__, range(len(sites))):  # iterating would take any IndexError for the end
            with located(site.source or site.name or f"site {len(compiler.names)}"):
                check_needs(compiler.add(site), most)
                on_site(site)
        sizes = size_class(compiler.needs, least)
        return sizes, compiler.tables(sizes), compiler.names
