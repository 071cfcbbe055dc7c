"""Blueprints to tables."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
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
from gwob_jax.sites.blueprint import PAGE, Blueprint, Node, Step, Test, Value, is_same
from gwob_jax.sites.columns import Numbering, Rows
from gwob_jax.sites.layout import Layout, Placed, lay_out
from gwob_jax.sites.planner import plan_for
from gwob_jax.sites.tables import NOTHING, Behaviours, Cells, Conditions, Does, Held, Page, Plans, Tables, Tasks

_NO_OPERATION = (0, 0, 0, 0)
_ALWAYS_TRUE = (0, NOTHING, 0)  # as a test in a plan: the page is not NOTHING
_LEAST_PLAN = 128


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

    def __init__(self, library: Library) -> None:
        self.library, self.needs = library, Needs(1, 1, 1, 1)
        self._rows: dict[str, Rows] = defaultdict(Rows)
        self._behaviours = Numbering({((), 0, 0): 0})
        self._entries = Numbering({(0,): 0})
        self._steps = array("i")
        self._needs: list[list[int]] = []  # sets of facts, as the bits of a number
        self._negated: list[list[int]] = []
        self._last: _Body | None = None
        self.names: list[str] = []

    @classmethod
    def cells_of(cls, site: Blueprint) -> dict[str, int]:
        """Each cell's index, by its name."""
        return _with_cells_of(site, cls(Library())._body(site.body).cells)

    def add(self, site: Blueprint) -> Needs:
        if self._last is None or self._last.nodes is not site.body:
            self._last = self._body(site.body)
        body = self._last
        plan = plan_for(site, body.layout) if site.plan is None else site.plan
        cells, signals = _with_cells_of(site, body.cells), Numbering(body.signals)
        needs = Needs(body.layout.elements, len(cells), 1 + len(site.profile), len(site.instruction))
        check_needs(needs)
        self._add_cells(site, cells, signals)
        self._add_conditions(site, body, cells, signals)
        self._add_task(site, body, cells, plan)
        self.needs = Needs(*map(max, needs, self.needs))
        self.names.append(site.name)
        return needs

    def _body(self, nodes: Sequence[Node]) -> _Body:
        layout, library = lay_out(nodes), self.library
        check_needs(Needs(layout.elements, 1, 1, 1))
        cells, signals = Numbering({PAGE: 0}), Numbering({frozenset(): 0})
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
        return _Body(nodes, layout, {placed.node: placed for placed in layout.placed}, cells, signals, first_page)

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

    def _add_cells(self, site: Blueprint, cells: Numbering, signals: Numbering) -> None:
        library, values = self.library, ["", *site.profile.values()]
        initial, wanted, entries, codes = [], [], [], []
        lists: dict[Any, int] = {None: 0}
        for name, index in cells.items():
            cell, goal = site.cell(name), site.wanted.get(name)
            control = cell.control
            if control not in lists and control:
                held = map(control.entered, values)
                row = (NOTHING if x is None else Held.of(library.string(x), bool(control.fault(x))).word for x in held)
                lists[control] = self._entries[control.takes_any_text, *row]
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

    def _add_task(self, site: Blueprint, body: _Body, cells: Numbering, plan: Sequence[Step]) -> None:
        string, rows = self.library.string, {key: row for row, key in enumerate([None, *site.profile])}
        self._rows["first_page"].add([body.first_page])
        self._rows["row_key"].add([0, *map(string, site.profile)])
        self._rows["row_value"].add([0, *map(string, site.profile.values())])
        self._rows["instruction"].add([string(word) for word in site.instruction])
        self._rows["plan"].add([len(self._steps) // 10, len(plan)])
        for node, source, when, once in plan:
            placed = body.places[node]
            row = -1 - body.places[source].slot if isinstance(source, Node) else rows[source or None]
            tests = [(cells[test.cell], self.library.value(test.values[0]), test.holds) for test in when]
            first, second = (*tests, _ALWAYS_TRUE, _ALWAYS_TRUE)[:2]
            page = placed.pages[0] if len(placed.pages) == 1 else NOTHING
            self._steps.extend((page, placed.slot, row, once, *first, *second))

    def tables(self, sizes: Sizes, least: int = 16) -> Tables:
        """Banks that are small beside `least` all get one shape."""

        def table(name: str, width: int, dtype: Any = np.int32, fill: int = 0) -> np.ndarray:
            return self._rows[name].table(width, least, dtype, fill)

        elements, cells = sizes.elements, sizes.cells
        facts, signals = capacity(max(self._rows["fact_cell"].lengths), 32), capacity(max(map(len, self._needs)), 32)
        many = max(least, 4 * elements)
        operations = [[*row, *[_NO_OPERATION] * (limits.OPERATIONS - len(row))] for row, *_ in self._behaviours]
        entries = np.full((capacity(len(self._entries), many), sizes.rows + 1), NOTHING, np.int32)
        for i, (copies, *row) in enumerate(self._entries):
            entries[i, : len(row)], entries[i, -1] = row, copies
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
            entries,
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
            Plans(padded(np.array(self._steps, np.int32).reshape(-1, 10), least * _LEAST_PLAN), places),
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
    sites: Sequence[Blueprint], library: Library, least: Sizes, fixed: Iterable[str] = ()
) -> tuple[Sizes, Tables, list[str]]:
    """The sizes grow from `least` to fit, but for those named in `fixed`. The list has each site's name."""
    if not sites:
        raise InputError("there is no site")
    limits.check("sites", len(sites), limits.SITES)
    compiler = Compiler(library)
    most = [getattr(least, name) if name in fixed else limit for name, limit in MOST._asdict().items()]
    with collector_paused():
        for site in sites:
            with located(site.source or site.name or f"site {len(compiler.names)}"):
                check_needs(compiler.add(site), most)
        sizes = size_class(compiler.needs, least)
        return sizes, compiler.tables(sizes), compiler.names
