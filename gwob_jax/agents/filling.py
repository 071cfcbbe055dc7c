"""A policy on a page that has no known answers."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence

import jax
import numpy as np
from PIL.Image import Image

from gwob_jax.core.env import Env
from gwob_jax.core.options import reward_settings
from gwob_jax.envs import ENVS, SITES
from gwob_jax.networks.interface import choosing_among
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.tables import TICKED
from gwob_jax.sites.controls import Control
from gwob_jax.sites.design.fields import one_line
from gwob_jax.sites.design.lowering import lower
from gwob_jax.sites.html.entering import Filled, Filling, Proposal, enter
from gwob_jax.sites.html.files import texts_by_key
from gwob_jax.sites.html.page import Page, read_page
from gwob_jax.sites.html.task import site_without_task
from gwob_jax.sites.layout import lay_out
from gwob_jax.sites.tables import Content
from gwob_jax.sites.world import SiteWorld
from gwob_jax.train.policy import Policy, PolicyOrName, policy_for_pages

_SPARE_STEPS = 20


def _turns(policy: Policy, env: Env, controls: Sequence[int]) -> Iterator[tuple[int, int, float]]:
    """The policy takes each of these slots once, in its own order, and presses no button.

    This gives each slot, the row that it enters there, and the least chance so far that it would have gone on.
    """
    key, params, size = jax.random.key(0), env.default_params, env.config.elements
    observation, state = env.reset(key, params)
    memory, chance = policy.first_memory(observation, params), 1.0
    unused, is_control = np.ones(size, bool), np.isin(np.arange(size), controls)
    for _ in controls:
        chances = np.asarray(policy.element_probabilities(choosing_among(unused, observation), params, memory))
        left = unused & is_control
        chance = min(chance, float(chances[left].sum()))
        action, memory = policy.act_with_memory(choosing_among(left, observation), params, None, memory)
        row, slot = divmod(int(action), size)
        if not left[slot]:  # a network that is no Pointer picks what it likes
            return
        yield slot, row, chance
        unused[slot] = False
        observation, state, *_ = env.step_without_reset(key, state, action, params)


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

    def proposals(self, policy: PolicyOrName = None) -> dict[int, Proposal]:
        """For some controls, by their index, from the policy alone."""
        turns, keys = _turns(policy_for_pages(policy, "forms"), self.env, list(self.nodes)), list(self.rows.values())
        return {
            self.nodes[slot].source: Proposal(keys[row - 1], chance)
            for slot, row, chance in turns
            if 0 < row <= len(keys)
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
