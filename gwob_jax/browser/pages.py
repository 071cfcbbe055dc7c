"""Playing the real pages of forms and shops."""

from typing import Any

import jax

from gwob_jax.browser.driver import click, handle_of
from gwob_jax.browser.observation import DomObserver, Read
from gwob_jax.classic.dom.tables import Trait
from gwob_jax.classic.shop.world import ShopWorld
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.page.website import asset
from gwob_jax.shop.compiler import goal_queries


class PageDriver:
    def __init__(self, page: Any, env: Any, params: Params, state: State) -> None:
        self.page, self._world, self._limit = page, env.world, params.max_steps_in_episode
        self._queries = goal_queries(env.world.goal_of(state)) if isinstance(env.world, ShopWorld) else []
        self._first = jax.device_get(env.get_obs(state, params))
        self._traits, self._observer = env.world.host_tables.words.traits, DomObserver(env.world, self._first)

    def observe(self, time: int) -> tuple[Observation, Outcome]:
        self._read = self.page.evaluate(asset(__package__, "read_dom.js"))
        return self._observer.observe(self._read, time, self._limit), Outcome[self._read["outcome"].upper()]

    def act(self, row: int, element: int) -> None:
        if (source := self._observer.sources.get(element, -1)) >= 0:
            self._act(source, self._read["elements"][source], row)

    def _act(self, source: int, element: Read, row: int) -> None:
        """Do what a person would with this control and this row's value."""
        tag, values = element["tag"], self._first["row_value"]
        if not tag.startswith(("input", "select")):
            click(self.page, source)
            return
        text_id = values[row] if row < len(values) else 0
        value, traits = self._world.library.texts.strings[text_id], Trait(int(self._traits[text_id]))
        control = handle_of(self.page, source)
        control.focus()
        if element["id"] == "box":
            if row < len(self._queries) and self._queries[row]:
                control.fill(self._queries[row])
                self.page.keyboard.press("Enter")
                self._observer.searched |= 1 << row
        elif tag == "select":
            control.select_option(value=[value] if value in element["options"] else [])
        elif tag == "input_radio":
            if value in element["options"]:
                click(self.page, source - element["options"].index(element["option"]) + element["options"].index(value))
        elif tag == "input_checkbox":
            if Trait.TRUTHY in traits:
                click(self.page, source)
        else:
            control.fill("" if tag == "input_number" and Trait.NUMBER not in traits else value)
