"""One text session: commands to scalar actions, and states to pages."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from gwob_jax.adapters.form_text import ENDED, form_action, form_choices
from gwob_jax.adapters.text_actions import Command, parse_action
from gwob_jax.adapters.text_shop import TextShop
from gwob_jax.catalog.products import Goal
from gwob_jax.catalog.webshop_score import webshop_score
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.shop import goal_rows
from gwob_jax.compiler.tables import Array
from gwob_jax.design.shop import TABS, Screen
from gwob_jax.env.state import Outcome, State
from gwob_jax.env.verifier import Verdict
from gwob_jax.errors import InputError, brief
from gwob_jax.render.form_text import render_form
from gwob_jax.render.shop_text import ATTRIBUTES_TAB, RENDERERS, ShopPage, render_receipt
from gwob_jax.render.snapshot import Snapshot

_VERDICT_NAMES = [verdict.name.lower() for verdict in Verdict]
_OUTCOME_NAMES = [outcome.name.lower() for outcome in Outcome]
_SCALARS = 7


class Sight(NamedTuple):
    """What the host needs of a state to print it."""

    screen: int
    results_page: int
    product: int
    tab: int
    outcome: int
    time: int
    reward: float
    results: list[int]
    verdicts: list[int]
    selected: list[int]

    @property
    def in_form(self) -> bool:
        return self.screen == Screen.FORM

    @staticmethod
    def pack(state: State, verdicts: Array, reward: Array) -> Array:
        shop = state.shop
        assert shop is not None
        reward_bits = jax.lax.bitcast_convert_type(jnp.asarray(reward, jnp.float32), jnp.int32)
        scalars = (
            shop.screen,
            shop.results_page,
            shop.product,
            shop.tab,
            state.outcome,
            state.time,
            reward_bits,
        )
        parts = (*scalars, shop.results, verdicts, shop.selected)
        return jnp.concatenate([jnp.ravel(part).astype(jnp.int32) for part in parts])

    @classmethod
    def unpack(cls, packed: np.ndarray, config: Config) -> "Sight":
        assert config.shop is not None
        values = packed.tolist()
        verdicts = _SCALARS + config.shop.max_results
        selected = verdicts + config.rows
        reward = float(packed.view(np.float32)[_SCALARS - 1])
        lists = values[_SCALARS:verdicts], values[verdicts:selected], values[selected:]
        return cls(*values[: _SCALARS - 1], reward, *lists)  # type: ignore[call-arg]


class Move(NamedTuple):
    """A reply, translated. With no action and no results, the state stays as it is."""

    text: str
    action: int = -1
    results: np.ndarray | None = None
    error: str | None = None
    thought: bool = False
    lists_attributes: bool = False

    @staticmethod
    def pack(moves: Sequence["Move"], config: Config) -> np.ndarray:
        assert config.shop is not None
        packed = np.zeros((len(moves), 2 + config.shop.max_results), np.int32)
        for row, move in zip(packed, moves, strict=True):
            row[0] = move.action
            if move.results is not None:
                row[1], row[2:] = 1, move.results
        return packed


class Session:
    def __init__(self, shop: TextShop, goal: Goal) -> None:
        self.shop, self.goal = shop, goal
        self.form: Snapshot | None = None
        self.done = False
        self._rows = [f"{key}: {value}" for _, key, value, _ in goal_rows(goal)]
        self._selected: dict[str, str] = {}
        self._clicked: set[int] = set()
        self._lists_attributes = False
        self._earlier_pages: deque[str] = deque(maxlen=shop.num_prev_obs)
        self._earlier_actions: deque[str] = deque(maxlen=shop.num_prev_actions)

    def look(self, sight: Sight) -> None:
        """Take in a new state, and print its page."""
        shop, products, self._sight = self.shop, self.shop.catalog.products, sight
        more: dict[str, Any] = {}
        if sight.screen == Screen.SEARCH:  # WebShop prints results as clicked only until then
            self._clicked.clear()
        elif sight.screen == Screen.RESULTS:
            found, size = [i for i in sight.results if i >= 0], shop.design.results_per_page
            listed = found[sight.results_page * size :][:size]
            more = {
                "results": [(products[i], i in self._clicked) for i in listed],
                "total_results": len(found),
            }
        if sight.screen < Screen.PRODUCT:
            self._selected = {}
        else:
            product = products[sight.product]
            self._clicked.add(sight.product)
            if any(sight.selected):
                self._selected |= dict(
                    button for button, on in zip(product.buttons(), sight.selected, strict=False) if on
                )
            more = {"product": product, "tab": len(TABS) if self._lists_attributes else sight.tab}
        self._page = ShopPage(
            shop.design, self.goal.instruction, Screen(sight.screen), shop.price, page_number=sight.results_page + 1,
            selected=list(self._selected.items()), show_attributes=shop.show_attrs, **more,
        )  # fmt: skip
        self.score = 0.0
        if sight.outcome not in (Outcome.RUNNING, Outcome.LEFT_SITE) and (bought := self._page.product):
            own = shop.catalog.product(self.goal.product) if self.goal.product else None
            fields = self._sight.verdicts[shop.config.first_field_row :]
            is_filled_in = set(fields) <= {Verdict.NONE, Verdict.MET}
            self.score = webshop_score(self.goal, own, bought, self._selected.values()) * is_filled_in
        if sight.outcome and self._page.product:
            paid = self.score if shop.reward == "webshop" else float(sight.outcome == Outcome.SUCCESS)
            self.observation = render_receipt(shop.mode, self._page.product, self._page.selected, paid)
        elif sight.in_form and self.form:
            self.observation = render_form(self.form, shop.mode)
        else:
            self.observation = RENDERERS[shop.mode](self._page)

    def available_actions(self) -> dict[str, Any]:
        if self.done:
            return {"has_search_bar": False, "clickables": []}
        if self._sight.in_form and self.form:
            return form_choices(self.form)
        return {"has_search_bar": self._sight.screen == Screen.SEARCH, "clickables": list(self._page.clickables)}

    def plan(self, reply: str) -> Move:
        try:
            if self.done:
                raise InputError(ENDED)
            command = parse_action(reply)
            text = f"{command.verb}[{command.argument}]"
            if command.verb == "think":
                return Move(text, thought=True)
            if self._sight.in_form and self.form:
                return Move(text, form_action(command, self.form))
            if command.verb == "search":
                return Move(text, results=self.shop.search(command.argument))
            lists_attributes = command.argument.lower() == ATTRIBUTES_TAB.lower()
            return Move(text, self._element_of(command), lists_attributes=lists_attributes)
        except InputError as error:
            return Move(reply[:200] if isinstance(reply, str) else "", error=str(error))

    def _element_of(self, command: Command) -> int:
        page, places, name = self._page, self.shop.config.shop_places, command.argument.lower()
        if command.verb != "click" or name not in page.clickables:
            raise InputError(f"{brief(f'{command.verb}[{command.argument}]')} is not possible on this page")
        buttons = places.buttons
        shown = {part.text for part in page.parts if part.role == "button"}
        for button, label in page.design.labels.items():
            if label.lower() == name and label in shown:
                return buttons[button]
        if name == ATTRIBUTES_TAB.lower() and ATTRIBUTES_TAB in shown:
            return buttons["reviews"]  # the state only has to know that some tab is open
        for card, (product, _) in enumerate(page.results):
            if product.id.lower() == name:
                return places.link_of(card)
        # Where two groups offer the same value, each click takes the next one that is not selected yet.
        options = page.product.buttons() if page.product else []
        matches = [i for i, (_, value) in enumerate(options) if value.lower() == name]
        return places.first_option + next((i for i in matches if options[i] not in page.selected), matches[0])

    def advance(self, move: Move, sight: Sight) -> tuple[str, float, bool, dict[str, Any]]:
        moved, before = move.action >= 0 or move.results is not None, self.observation
        if moved:
            self._lists_attributes = move.lists_attributes and sight.screen == Screen.TAB
            self.look(sight)
        truncated = not sight.outcome and sight.time >= self.shop.step_limit
        self.done = bool(sight.outcome) or truncated
        score = self.score if moved else 0.0
        verdicts = {
            row: _VERDICT_NAMES[verdict] for row, verdict in zip(self._rows[1:], sight.verdicts[1:], strict=False)
        }
        if self.form:
            verdicts |= {
                row.key: row.verdict.name.lower()
                for row in self.form.rows
                if row.index >= self.shop.config.first_field_row
            }
        info = {
            "error": move.error,
            "success": sight.outcome == Outcome.SUCCESS,
            "outcome": _OUTCOME_NAMES[sight.outcome],
            "truncated": truncated,
            "webshop_score": score,
            "verifier_reward": sight.reward,
            "verdicts": verdicts,
        }
        page = "OK." if move.thought and self.shop.mode == "react" else self._with_history(before, move.text)
        return page, score if self.shop.reward == "webshop" else sight.reward, self.done, info

    def _with_history(self, page_before: str, action: str) -> str:
        """Oldest first: each earlier page, then the action taken on it, and last the current page."""
        self._earlier_pages.append(page_before)
        self._earlier_actions.append(action)
        texts = [self.observation]
        for age in range(1, 1 + max(len(self._earlier_pages), len(self._earlier_actions))):
            texts += [earlier[-age] for earlier in (self._earlier_actions, self._earlier_pages) if age <= len(earlier)]
        return " [SEP] ".join(reversed(texts))
