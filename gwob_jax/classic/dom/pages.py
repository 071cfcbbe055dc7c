"""Writing pages into a table, and aiming an action at one."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.library import Compiled, Library
from gwob_jax.classic.dom.nodes import Effect
from gwob_jax.classic.dom.tables import ALWAYS, CODES, Nodes, Page
from gwob_jax.core import cpu
from gwob_jax.core.arrays import is_set, take

# Consecutive nodes on a page and what they share: first node, size, heading, cell, gate and signal.
# A large bank makes millions, and a plain tuple is several times cheaper than a named one.
Span = tuple[int, int, int, int, int, int]


def plain_span(block: Compiled, gate: int = ALWAYS) -> Span:
    return block.first, block.size, 0, 0, gate, ALWAYS


class PagePlan(NamedTuple):
    spans: list[Span]
    locks: Sequence[int] = (0,)
    decoys: int = 0


def empty_pages(count: int, config: Config) -> Any:
    shape = count, config.elements
    look, heading, node = (cpu.aligned_zeros(shape, np.uint16) for _ in range(3))
    codes = cpu.aligned_zeros((count, CODES * config.elements), np.uint8)
    return Page(look, heading, node, codes, cpu.aligned_zeros(shape, np.int16) if config.quirks else None)


def write_pages(plans: list[PagePlan], library: Library, out: Any, locks: np.ndarray) -> None:
    """Spread the spans of `plans` over the elements of `out`, which has a row for each."""
    spans = np.fromiter(chain.from_iterable(span for plan in plans for span in plan.spans), np.int32).reshape(-1, 6)
    page_of_span = np.repeat(np.arange(len(plans)), [len(plan.spans) for plan in plans])
    sizes = spans[:, 1]
    first_node, _, *shared = np.repeat(spans, sizes, axis=0).T
    node = first_node + np.arange(len(first_node)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    used = np.arange(library.config.elements) < np.bincount(page_of_span, sizes)[:, None]
    elements = Page.of(library.node_table(), node, *shared)
    for column, values in zip(jax.tree.leaves(out), jax.tree.leaves(elements), strict=False):
        parts = column.reshape(len(column), -1, used.shape[1])
        np.moveaxis(parts, 0, 1)[:, used] = values.reshape(parts.shape[1], -1)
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


class Aim(NamedTuple):
    """A decoded action. The effect is NONE if the action missed the page."""

    element: Array  # [] int32
    row: Array  # [] int32, maybe past the last
    target: Page  # that one element
    effect: Array  # [] uint8 Effect
    on_page: Array  # [] bool

    def only_if(self, condition: Array) -> "Aim":
        return self._replace(effect=jnp.where(condition, self.effect, jnp.uint8(Effect.NONE)))


def is_shown(page: Page, signals: Array) -> Array:
    """[E] bool. A shop hides further elements, for which it has no content."""
    return (page.display > 0) & is_set(signals, page.gate)


def _element_at(config: Config, pages: Page, index: ArrayLike, element: Array) -> Page:
    """One element of pages[index], without fetching the rest."""

    def pick(column: Array) -> Array:
        if column is not pages.codes:
            return take(column.ravel(), index * config.elements + element)
        starts = ((index * CODES + i) * config.elements for i in range(CODES))
        return jnp.stack([take(column.ravel(), start + element) for start in starts])

    return jax.tree.map(pick, pages)


def aim_at(config: Config, nodes: Nodes, pages: Page, index: ArrayLike, signals: Array, action: Array) -> Aim:
    """An action is `row * E + element`, or in conceptual mode the element alone."""
    unsigned = action.astype(jnp.uint32)
    element = (unsigned % config.elements).astype(jnp.int32)
    row = jnp.int32(0) if config.conceptual else (unsigned // config.elements).astype(jnp.int32)
    target = _element_at(config, pages, index, element)
    on_page = (action >= 0) & is_shown(target, signals)
    if target.redirect is not None:
        element += target.redirect
        target = _element_at(config, pages, index, element)
    return Aim(element, row, target, take(nodes.effect, target.node), on_page).only_if(on_page)


def action_of(config: Config, element: Array, row: Array) -> Array:
    return (element + (0 if config.conceptual else row * config.elements)).astype(jnp.int32)
