"""Designs to a bank: one table of pages, and for each site the span of its own."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np

from gwob_jax.classic.dom.config import ORIGINAL_ELEMENTS, Config
from gwob_jax.classic.dom.nodes import Block
from gwob_jax.classic.dom.pages import PagePlan, empty_pages, plain_span, write_pages
from gwob_jax.classic.dom.tables import ALWAYS, FIRST_TRIGGER, MENU_OPEN, Page
from gwob_jax.classic.forms.design import frames
from gwob_jax.classic.forms.design.site import Design
from gwob_jax.classic.forms.library import DUMMY_FIELD, FormLibrary
from gwob_jax.classic.forms.tables import LOCKS_PER_PAGE, Site
from gwob_jax.core import cpu
from gwob_jax.core.strings import capacity
from gwob_jax.errors import InputError, located
from gwob_jax.files.collector import collector_paused

_PAGES_PER_BATCH = 4096


def _plan_site(design: Design, library: FormLibrary) -> tuple[list[int], list[PagePlan]]:
    """The site's rows of Fields, and its pages."""
    config, fields = library.config, design.fields()
    rows = {key: config.first_field_row + i for i, key in enumerate(fields)}
    bits = {name: FIRST_TRIGGER + i for i, name in enumerate(design.triggers())}
    earlier_ids: set[str] = set()
    plans = [_plan_page(design, page, library, rows, bits, earlier_ids) for page in range(len(design.pages))]
    return [library.fields[field] for field in fields.values()], plans


def _plan_page(
    design: Design,
    page: int,
    library: FormLibrary,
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
        gate = signal = ALWAYS
        if bits:
            gate, signal = bits.get(design.shown_after.get(name, ""), gate), bits.get(name, signal)
        spans.append((compiled.first, compiled.size, heading, cell, gate, signal))
        if block.menu:
            menus.append(plain_span(library.add(block.menu), MENU_OPEN))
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


def sizes_needed(design: Design, library: FormLibrary) -> Sizes:
    return _sizes(*_plan_site(design, library))


def check_fit(needed: Sizes, config: Config) -> None:
    for name, size in zip(Sizes._fields, needed, strict=True):
        if size > (room := getattr(config, name)):
            where = "" if name == "fields" else " on one page"
            raise InputError(f"has {size} {name}{where} but the env holds {room}; raise max_{name}")


class Bank(NamedTuple):
    """The fields of FormTables that depend on which sites were compiled."""

    pages: Page
    locks: np.ndarray
    sites: Site
    num_sites: np.int32


@collector_paused()
def compile_bank(
    designs: Sequence[Design],
    library: FormLibrary,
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
    pages = empty_pages(capacity(len(leading_pages) + int(num_pages.sum()), least_pages), config)
    locks = np.zeros((len(pages.node), LOCKS_PER_PAGE), np.uint32)

    waiting, written = list(leading_pages), 0

    def flush() -> None:
        nonlocal written
        if waiting:
            write_pages(waiting, library, *jax.tree.map(lambda x: x[written : written + len(waiting)], (pages, locks)))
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
        lambda column: column.take(field_rows, out=cpu.aligned_zeros(field_rows.shape, column.dtype)),
        library.field_table()[0],
    )
    sites = Site(first_page, num_pages, (field_rows > DUMMY_FIELD).sum(axis=1, dtype=np.int32), rows)
    return Bank(pages, locks, sites, np.int32(len(designs)))


def sizes_to_fit(designs: list[Design], actionable: bool = True) -> dict[str, int]:
    """The default sizes, raised as far as `designs` need."""
    library = FormLibrary(Config(actionable=actionable))
    needed = [sizes_needed(design, library) for design in designs]
    defaults = (Config.elements if actionable else ORIGINAL_ELEMENTS, Config.fields, Config.decoys)
    return dict(zip(("max_elements", "max_fields", "max_decoys"), map(max, defaults, defaults, *needed), strict=True))
