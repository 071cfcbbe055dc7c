"""A policy that was trained on Apps-v0, in a live application."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import jax.numpy as jnp

from gwob_jax import limits
from gwob_jax.browser.live.guard import Change
from gwob_jax.browser.live.page import LivePage
from gwob_jax.core.arrays import PyTree
from gwob_jax.core.state import Params
from gwob_jax.core.strings import capacity
from gwob_jax.envs import APPS, ENVS
from gwob_jax.errors import InputError, brief
from gwob_jax.page.library import Library
from gwob_jax.page.plain import LOOK_GRAMS, SIZES
from gwob_jax.page.secrets import PASSWORD, kind_named, masked, secrets_in_words
from gwob_jax.page.seen import BOX_ROLES, Element, Seen, observation_of_page
from gwob_jax.page.spans import instruction_words, rows_of
from gwob_jax.page.tables import PageTables, Role, SiteFlag
from gwob_jax.train.policy import Policy, PolicyOrName, policy_for_pages

STEP_LIMIT = ENVS[APPS].rewards["max_steps_in_episode"]


@dataclass(frozen=True)
class Visit:
    """What `browse` did. No secret stands in it."""

    ending: str  # "done", "not approved", "left the site" or "step limit"
    steps: list[str]
    changes: list[Change]  # that were approved, and sent
    withheld: Change | None  # the one that was not

    @property
    def done(self) -> bool:
        """Whether the policy says so. Nothing has checked that it is right."""
        return self.ending == "done"


class _Player:
    def __init__(self, policy: Policy, instruction: str) -> None:
        self.policy, self.words, self.rows = policy, instruction_words(instruction), rows_of(instruction)
        if not self.rows:
            raise InputError("the instruction is empty")
        limits.check("words of the instruction", len(self.rows), limits.ROWS - 1)
        rows = SIZES.rows if len(self.rows) < SIZES.rows else capacity(len(self.rows) + 1)
        self.sizes = replace(SIZES, rows=rows, words=capacity(len(self.words), SIZES.words))
        self.memory: PyTree = None

    def choose(self, elements: list[Element], progress: float) -> tuple[Element, str]:
        """The element to act on, and what to enter if it is a box."""
        limits.check("elements on the page", len(elements), limits.ELEMENTS)
        sizes = replace(self.sizes, elements=capacity(len(elements), 256))
        seen = Seen(self.words, dict(enumerate(self.rows, 1)), elements, sizes.elements, sizes.rows, True)
        library = Library(look_grams=LOOK_GRAMS)
        observation = observation_of_page(seen, sizes, library) | {"time_step": jnp.array([progress], jnp.float32)}
        params = Params(tables=PageTables(*library.tables(4 * sizes.elements)))
        if self.memory is None:
            self.memory = self.policy.first_memory(observation, params)
        action, self.memory = self.policy.act_with_memory(observation, params, memory=self.memory)
        source, slot = divmod(int(action), sizes.elements)
        copied = seen.element(source - seen.first_copy)
        return elements[slot], seen.typable.get(source, copied.content if copied else "")


def _objection(element: Element, text: str, secrets: dict[str, str]) -> str:
    """A secret goes only into a box that the page shows to be for it."""
    if element.flags & SiteFlag.DISABLED:
        return "it is disabled"
    asked_for = kind_named(element.look.label) or (PASSWORD if element.look.role == Role.PASSWORD_BOX else None)
    if any(masked(text, [secret]) != text and kind != asked_for for secret, kind in secrets.items()):
        return "that box is not for this secret"
    return ""


def browse(
    page: Any,
    instruction: str,
    policy: PolicyOrName = None,
    approve: Callable[[Change], bool] | None = None,
    step_limit: int = STEP_LIMIT,
    on_step: Callable[[str], None] | None = None,
) -> Visit:
    """Let a policy carry out an instruction on a page of Playwright's sync API, in Chromium. None is the shipped one.

    Before a request that can change stored data goes out, `approve(change)` is asked. If it says no, or is None, the
    request is dropped and the visit ends. The page never leaves its origin. `on_step` gets each step in words, once
    the page is at rest after it.

    The result has `ending`, `done`, `steps`, the `changes` that were sent, and the one that was `withheld`.

    Example, with Chromium:
        visit = gwob_jax.browse(page, 'Change the city of the customer "Ada Lovelace" to Paris.')
        print(visit.ending, visit.withheld)
    """
    if not isinstance(instruction, str):
        raise InputError(f"an instruction is text, got {brief(instruction)}")
    player = _Player(policy_for_pages(policy, "apps"), instruction)
    kinds = secrets_in_words(player.rows)
    secrets, steps, ending = sorted(kinds, key=len, reverse=True), list[str](), "step limit"
    with LivePage(page, approve, secrets) as live:
        live.wait_until_at_rest()
        while len(steps) < step_limit and not live.guard.stop:
            elements = live.read()
            for each in elements:  # whatever a password box holds is one, so it must not be copied elsewhere
                if each.look.role == Role.PASSWORD_BOX and each.content and each.content not in kinds:
                    kinds[each.content] = PASSWORD
                    secrets.append(each.content)
            element, text = player.choose(elements, min(len(steps) / STEP_LIMIT, 1))
            if element.slot == 0:
                ending = "done"
                break
            is_box = element.look.role in BOX_ROLES
            text = text if is_box else ""
            if element.look.role == Role.PASSWORD_BOX and text:
                secrets.append(text)
            objection = _objection(element, text, kinds) or live.act(element, text)
            live.wait_until_at_rest()
            step = f'enter "{text}" into {element.name}' if is_box else f"click {element.name}"
            steps.append(masked(f"{step}: not done, since {objection}" if objection else step, secrets))
            if on_step:
                on_step(steps[-1])
    steps = [masked(step, secrets) for step in steps]
    return Visit(live.guard.stop or ending, steps, live.guard.approved, live.guard.withheld)
