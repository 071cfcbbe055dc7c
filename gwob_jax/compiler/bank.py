"""Designs to a bank: one table of pages, and for each site the span of its own."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import jax
import numpy as np
from numpy.typing import DTypeLike

from gwob_jax.collector import collector_paused
from gwob_jax.compiler import tables
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.library import DUMMY_FIELD, Compiled, Library
from gwob_jax.compiler.strings import capacity
from gwob_jax.compiler.tables import Array, Page, Site
from gwob_jax.design import frames
from gwob_jax.design.nodes import Block
from gwob_jax.design.site import Design
from gwob_jax.errors import InputError, located

_PAGES_PER_BATCH = 4096


# Consecutive nodes on a page and what they share: first node, size, heading, cell, gate and signal.
# A large bank makes millions, and a plain tuple is several times cheaper than a named one.
Span = tuple[int, int, int, int, int, int]


def plain_span(block: Compiled, gate: int = tables.ALWAYS) -> Span:
    return block.first, block.size, 0, 0, gate, tables.ALWAYS


class PagePlan(NamedTuple):
    spans: list[Span]
    locks: Sequence[int] = (0,)
    decoys: int = 0


def _plan_site(design: Design, library: Library) -> tuple[list[int], list[PagePlan]]:
    """The site's rows of Fields, and its pages."""
    config, fields = library.config, design.fields()
    rows = {key: config.first_field_row + i for i, key in enumerate(fields)}
    bits = {name: tables.FIRST_TRIGGER + i for i, name in enumerate(design.triggers())}
    earlier_ids: set[str] = set()
    plans = [_plan_page(design, page, library, rows, bits, earlier_ids) for page in range(len(design.pages))]
    return [library.fields[field] for field in fields.values()], plans


def _plan_page(
    design: Design,
    page: int,
    library: Library,
    rows: dict[str, int],
    bits: dict[str, int],
    earlier_ids: set[str],
) -> PagePlan:
    config = library.config
    top, form = design.layout(page)
    frame = frames.LAST_PAGE if page == len(design.pages) - 1 else frames.PAGE
    blocks: list[tuple[str, Block]] = [("", frame), *top, ("", frames.FORM), *form]
    spans, menus, locks, decoys, heading = [], [], [0], 0, 0
    for name, block in blocks:
        dead = config.quirks and (block.root.id in earlier_ids or (block is frames.FORM and page > 0))
        compiled = library.add(block, dead)
        heading, cell = compiled.heading or heading, 0
        if compiled.is_decoy:
            cell, decoys = config.rows + decoys, decoys + 1
        elif compiled.field:
            cell = rows[block.field.key]  # type: ignore[union-attr,index]
        elif design.locks and (needs := design.needs(name, page)):
            cell = len(locks)
            locks.append(sum(1 << bits[trigger] for trigger in needs))
        gate = signal = tables.ALWAYS
        if bits:
            gate, signal = bits.get(design.shown_after.get(name, ""), gate), bits.get(name, signal)
        spans.append((compiled.first, compiled.size, heading, cell, gate, signal))
        if block.menu:
            menus.append(plain_span(library.add(block.menu), tables.MENU_OPEN))
    if config.quirks:
        earlier_ids.update(block.root.id for _, block in blocks if block.root.id and "{p}" not in block.root.id)
    return PagePlan(spans + menus, locks, decoys)


class Sizes(NamedTuple):
    elements: int
    fields: int
    decoys: int


def _sizes(fields: list[int], plans: list[PagePlan]) -> Sizes:
    elements = max(sum(span[1] for span in plan.spans) for plan in plans)
    return Sizes(elements, len(fields), max(plan.decoys for plan in plans))


def sizes_needed(design: Design, library: Library) -> Sizes:
    return _sizes(*_plan_site(design, library))


def check_fit(needed: Sizes, config: Config) -> None:
    for name, size in zip(Sizes._fields, needed, strict=True):
        if size > (room := getattr(config, name)):
            where = "" if name == "fields" else " on one page"
            raise InputError(f"has {size} {name}{where} but the env holds {room}; raise max_{name}")


class Bank(NamedTuple):
    """The fields of Tables that depend on which sites were compiled."""

    pages: Page
    locks: Array
    sites: Site
    num_sites: Array


def _aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """JAX uses an aligned array on the CPU as it is, where it would copy another out of NumPy's huge pages."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def _empty_pages(count: int, config: Config) -> Page:
    shape = count, config.elements
    look, heading, node = (_aligned_zeros(shape, np.uint16) for _ in range(3))
    codes = _aligned_zeros((count, tables.CODES, config.elements), np.uint8)
    return Page(look, heading, node, codes, _aligned_zeros(shape, np.int16) if config.quirks else None)


def _write_pages(plans: list[PagePlan], library: Library, out: Page, locks: np.ndarray) -> None:
    """Spread the spans of `plans` over the elements of `out`, which has a row for each."""
    spans = np.fromiter(chain.from_iterable(span for plan in plans for span in plan.spans), np.int32).reshape(-1, 6)
    page_of_span = np.repeat(np.arange(len(plans)), [len(plan.spans) for plan in plans])
    sizes = spans[:, 1]
    first_node, _, *shared = np.repeat(spans, sizes, axis=0).T
    node = first_node + np.arange(len(first_node)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    used = np.arange(library.config.elements) < np.bincount(page_of_span, sizes)[:, None]
    elements = Page.of(library.node_table(), node, *shared)
    for column, values in zip(jax.tree.leaves(out), jax.tree.leaves(elements), strict=False):
        np.moveaxis(column, 0, -2)[..., used] = values
    for i, plan in enumerate(plans):
        if len(plan.locks) > 1:
            locks[i, : len(plan.locks)] = plan.locks
        if out.redirect is not None:
            _redirect_to_first_id(out.node[i].tolist(), library, out.redirect[i])


def _redirect_to_first_id(nodes: list[int], library: Library, out: np.ndarray) -> None:
    """The original finds an element by its id, and so finds the first one that has it."""
    first: dict[str, int] = {}
    for i, origin in enumerate(library.origins[node] for node in nodes):
        if origin and origin.node.id:
            out[i] = first.setdefault(origin.node.id, i) - i


@collector_paused()
def compile_bank(
    designs: Sequence[Design],
    library: Library,
    leading_pages: Sequence[PagePlan] = (),
    least_pages: int = 64,
    least_sites: int = 16,
) -> Bank:
    """Each site takes as many rows as it has pages, after `leading_pages`, which are a shop's."""
    config = library.config
    num_pages = np.zeros(capacity(len(designs), least_sites), np.int32)
    num_pages[: len(designs)] = [len(design.pages) for design in designs]
    first_page = len(leading_pages) + np.cumsum(num_pages, dtype=np.int32) - num_pages
    field_rows = np.zeros((len(num_pages), config.rows), np.int32)
    field_rows[:, 0] = DUMMY_FIELD
    pages = _empty_pages(capacity(len(leading_pages) + int(num_pages.sum()), least_pages), config)
    locks = np.zeros((len(pages.node), tables.LOCKS_PER_PAGE), np.uint32)

    waiting, written = list(leading_pages), 0

    def flush() -> None:
        nonlocal written
        if waiting:
            _write_pages(waiting, library, *jax.tree.map(lambda x: x[written : written + len(waiting)], (pages, locks)))
        written += len(waiting)
        waiting.clear()

    for i, design in enumerate(designs):
        with located(design.source or f"site {i}"):
            fields, plans = _plan_site(design, library)
            check_fit(_sizes(fields, plans), config)
        field_rows[i, config.first_field_row : config.first_field_row + len(fields)] = fields
        waiting += plans
        if len(waiting) >= _PAGES_PER_BATCH:
            flush()
    flush()
    rows = jax.tree.map(
        lambda column: column.take(field_rows, out=_aligned_zeros(field_rows.shape, column.dtype)),
        library.field_table()[0],
    )
    sites = Site(first_page, num_pages, (field_rows > DUMMY_FIELD).sum(axis=1, dtype=np.int32), rows)
    return Bank(pages, locks, sites, np.int32(len(designs)))
