"""A policy on a page that has no known answers."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from jax import Array

from gwob_jax.core.env import Env
from gwob_jax.core.state import Observation, State
from gwob_jax.ids import SITES
from gwob_jax.registry import reward_settings
from gwob_jax.render.episodes import Episode, record_episode
from gwob_jax.sites.compiler import Compiler
from gwob_jax.sites.controls import Control
from gwob_jax.sites.design.fields import one_line
from gwob_jax.sites.design.lowering import lower
from gwob_jax.sites.html.files import texts_by_key
from gwob_jax.sites.html.page import Page, read_page
from gwob_jax.sites.html.task import site_without_task
from gwob_jax.sites.layout import lay_out
from gwob_jax.sites.tables import Held, Shows, Sizes
from gwob_jax.sites.world import SiteWorld
from gwob_jax.train.networks.interface import CHOOSABLE
from gwob_jax.train.policy import Policy, PolicyOrName, policy_for_sites

_SPARE_STEPS = 20


class Filled(NamedTuple):
    control: int  # its index among the page's inputs, selects and textareas
    caption: str
    key: str
    objection: str | None  # why the control would not take the key's value as it is spelt


def _in_one_pass(policy: Policy, env: Env) -> Episode:
    """A greedy policy that is in two minds about a control would stay on it for ever, so each element has one turn."""
    greedy, unused = policy.for_one_episode(env.default_params), np.ones(env.config.elements, bool)

    def act(observation: Observation, state: State) -> Array:
        action = greedy({**observation, CHOOSABLE: unused.copy()})
        unused[int(action) % len(unused)] = False
        return action

    return record_episode(env, env.default_params, act)


def play_page(page: Page, profile: Mapping[str, str], policy: PolicyOrName = None) -> tuple[list[Filled], Episode]:
    """Every control takes any value here, since the question is which key belongs where."""
    policy = policy_for_sites(policy, "forms")
    texts = texts_by_key(dict(profile) if isinstance(profile, Mapping) else profile, "the profile")
    keys = [key for key, value in zip(profile, texts.values(), strict=False) if value]
    strict = lower(site_without_task(page, {one_line(key): value for key, value in texts.items() if value}))
    cells = {n: dataclasses.replace(cell, control=cell.control and Control()) for n, cell in strict.cells.items()}
    world = SiteWorld([dataclasses.replace(strict, cells=cells, plan=[])], Sizes())
    env = Env(SITES, world, reward_settings(SITES, {"step_limit": len(page.controls) + _SPARE_STEPS}))
    episode = _in_one_pass(policy, env)

    sources, size = {}, env.config.elements
    for action, before, after in zip(episode.actions, episode.states, episode.states[1:], strict=False):
        if (before.cells != after.cells).any():
            sources[action % size] = action // size
    filled, values = [], episode.states[-1].cells.tolist()
    numbers = Compiler.cells_of(strict)
    for node, slot, *_ in lay_out(strict.body).placed:
        if node.source < 0 or not sources.get(slot):
            continue
        held, key = world.library.strings[Held(values[numbers[node.cell]]).value], keys[sources[slot] - 1]
        if held and (node.shows != Shows.TICK or held == node.option):
            control = strict.cell(node.cell).control
            filled.append(Filled(node.source, strict.title(node.cell), key, control and control.objection(held)))  # type: ignore[arg-type]
    return sorted(filled), episode


def fill_form(html: str | bytes, profile: Mapping[str, str], policy: PolicyOrName = None) -> dict[int, str]:
    """Which key of the profile belongs in which control, as a policy sees it; None is the shipped one.

    A control's index counts `input`, `select` and `textarea` in document order from 0, hidden ones included.

    `html` is the page's text or bytes, and `profile` maps keys to values.

    Example:
        filled = gwob_jax.fill_form("<label>E-mail <input></label>", {"email": "ada@example.org"})  # {0: "email"}
    """
    return {each.control: each.key for each in play_page(read_page(html), profile, policy)[0]}
