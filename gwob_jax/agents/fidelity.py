"""What actions do in MiniWoB-v0 and in the real MiniWoB++, in terms that can be compared.

The two worlds never draw the same instance, so an effect names kinds of elements and no texts.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax

from gwob_jax.agents.miniwob import RealEpisode
from gwob_jax.browser.miniwob.actions import CLICK, NONE
from gwob_jax.browser.miniwob.observation import translate
from gwob_jax.core.state import Outcome
from gwob_jax.page.seen import BOX_ROLES, Element, Seen, read_back
from gwob_jax.render.episodes import Episode


class Effect(NamedTuple):
    target: str
    types: bool
    ending: str  # "", "won" or "lost"
    appeared: frozenset[str] = frozenset()
    vanished: frozenset[str] = frozenset()
    changes_its_content: bool = False


def _kind(element: Element) -> str:
    """Its tag with its id or its first class, without numbers. A class that marks the mouse or the focus is none."""
    look = element.look
    classes = [name for name in look.classes.split() if not name.endswith(("-over", "-hover", "-focus"))]
    return re.sub(r"-?\d+", "", " ".join([look.tag, *([look.id] if look.id else classes[:1])]))


def _effect(before: Seen, after: Seen | None, target: Element | None, types: bool, won: bool) -> Effect:
    name = _kind(target) if target else ""
    if after is None:
        return Effect(name, types, "won" if won else "lost")
    old, new = ({_kind(element) for element in seen.elements} for seen in (before, after))
    was, now = ([e.content for e in seen.elements if _kind(e) == name] for seen in (before, after))
    return Effect(name, types, "", frozenset(new - old), frozenset(old - new), was != now)


def simulated_effects(episode: Episode) -> Iterator[Effect]:
    world: Any = episode.env.world
    pages = [read_back(world.library, seen) for seen in jax.device_get(episode.observations)]
    for before, after, action, state in zip(pages, pages[1:], episode.actions, episode.states[1:], strict=False):
        target = before.element(action % before.size)
        types = action >= before.size and bool(target and target.look.role in BOX_ROLES)
        yield _effect(before, None if state.outcome else after, target, types, bool(state.outcome == Outcome.SUCCESS))


def real_effects(episode: RealEpisode) -> Iterator[Effect]:
    pages: Sequence[Seen | None] = [translate(real).seen for real in episode.observations]
    following = [*pages[1:], *([None] if episode.has_ended else [])]
    for before, after, real, action in zip(pages, following, episode.observations, episode.actions, strict=False):
        assert before is not None
        refs = [element["ref"] for element in real["dom_elements"]]
        target = None if action["action_type"] == NONE else before.elements[refs.index(action["ref"])]
        yield _effect(before, after, target, action["action_type"] > CLICK, episode.success)
