"""A policy on a page that has no known answers."""

import dataclasses
from collections.abc import Mapping

import jax
import numpy as np
from jax import Array
from PIL.Image import Image

from gwob_jax.core.env import Env
from gwob_jax.core.options import reward_settings
from gwob_jax.core.state import Observation, State
from gwob_jax.envs import ENVS, SITES
from gwob_jax.networks.interface import CHOOSABLE
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.tables import TICKED
from gwob_jax.render.episodes import Episode, record_episode
from gwob_jax.sites.controls import Control
from gwob_jax.sites.design.fields import one_line
from gwob_jax.sites.design.lowering import lower
from gwob_jax.sites.html.entering import Filled, Filling, enter
from gwob_jax.sites.html.files import texts_by_key
from gwob_jax.sites.html.page import Page, read_page
from gwob_jax.sites.html.task import site_without_task
from gwob_jax.sites.layout import lay_out
from gwob_jax.sites.tables import Content
from gwob_jax.sites.world import SiteWorld
from gwob_jax.train.policy import Policy, PolicyOrName, policy_for_pages

_SPARE_STEPS = 20


def _in_one_pass(policy: Policy, env: Env) -> Episode:
    """A greedy policy that is in two minds about a control would stay on it for ever, so each element has one turn."""
    greedy, unused = policy.for_one_episode(env.default_params), np.ones(env.config.elements, bool)

    def act(observation: Observation, state: State) -> Array:
        action = greedy({**observation, CHOOSABLE: unused.copy()})
        unused[int(action) % len(unused)] = False
        return action

    return record_episode(env, env.default_params, act)


class PageToFill:
    """A page in the simulator. There every control takes any value, since the question is which key belongs where."""

    def __init__(self, page: Page, profile: Mapping[str, str]) -> None:
        self.page, self.profile = page, {key: value for key, value in profile.items() if value.strip()}
        self.rows = {one_line(key): key for key in self.profile}
        site = lower(site_without_task(page, {row: self.profile[key] for row, key in self.rows.items()}))
        cells = {n: dataclasses.replace(cell, control=cell.control and Control()) for n, cell in site.cells.items()}
        self.world = SiteWorld([dataclasses.replace(site, cells=cells, plan=[])], Sizes())
        self.env = Env(
            SITES, self.world, reward_settings(ENVS[SITES].rewards, {"step_limit": len(page.controls) + _SPARE_STEPS})
        )
        self.nodes = {slot: node for node, slot, *_ in lay_out(site.body).placed if node.source >= 0}

    def proposals(self, policy: PolicyOrName = None) -> dict[int, str]:
        """A key for some controls, by their index, from the policy alone."""
        episode, keys = _in_one_pass(policy_for_pages(policy, "forms"), self.env), list(self.rows.values())
        steps = (divmod(action, self.env.config.elements) for action in episode.actions)
        return {
            self.nodes[slot].source: keys[row - 1] for row, slot in steps if slot in self.nodes and 0 < row <= len(keys)
        }

    def fill(self, policy: PolicyOrName = None) -> Filling:
        return enter(self.page, self.profile, self.proposals(policy))

    def pictures(self, filled: list[Filled]) -> list[Image]:
        """Before anything is entered, and after each entry."""
        from gwob_jax.page.picture import draw_page
        from gwob_jax.render.canvas import on_one_size

        views = [self.world.see(self.env.reset(jax.random.key(0), self.env.default_params)[1])[0]]
        by_source = {node.source: node for node in self.nodes.values()}
        for control, _, _, value in filled:
            entered = by_source[control]
            if entered.content == Content.TICK:
                value = "" if entered.option == TICKED and value == "no" else str(entered.option)
            contents = {
                slot: value if node is entered else "" for slot, node in self.nodes.items() if node.cell == entered.cell
            }
            elements = [each._replace(content=contents.get(each.slot, each.content)) for each in views[-1].elements]
            views.append(views[-1]._replace(elements=elements))
        return on_one_size([draw_page(view, "").canvas.image for view in views])


def fill_form(html: str | bytes, profile: Mapping[str, str], policy: PolicyOrName = None) -> dict[int, str]:
    """Which key of the profile belongs in which control. A policy proposes that; None is the shipped one.

    Where a control has a valid `autocomplete` attribute, that decides. Whichever policy it is, a secret goes only into
    a control that is for it, a control keeps its value unless a key is for it, and no control gets a value that it
    would refuse. A key that is not in the result went nowhere.

    A control's index counts `input`, `select` and `textarea` in document order from 0, hidden ones included.

    `html` is the page's text or bytes, and `profile` maps keys to values.

    Example:
        filled = gwob_jax.fill_form("<label>E-mail <input></label>", {"email": "ada@example.org"})  # {0: "email"}
    """
    texts = texts_by_key(profile, "the profile")
    keys_as_given = dict(zip(texts, profile, strict=False))
    filling = PageToFill(read_page(html), texts).fill(policy)
    return {each.control: keys_as_given[each.key] for each in filling.filled}
