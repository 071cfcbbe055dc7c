"""One text session: commands to scalar actions, and states to pages."""

import copy
from collections import deque
from typing import Any, NamedTuple, Self

import numpy as np
from jax import Array

from gwob_jax.classic.dom.snapshot import Snapshot
from gwob_jax.classic.shop.pages import places_of
from gwob_jax.compat.webshop.pages import ATTRIBUTES_TAB, RENDERERS, ShopPage, render_receipt
from gwob_jax.compat.webshop.protocol import TextProtocol
from gwob_jax.compat.webshop.server import Server
from gwob_jax.compat.webshop.text.actions import Command, parse_action
from gwob_jax.compat.webshop.text.forms import form_lines
from gwob_jax.compat.webshop.text.modes import ENDED, REACT_PAPER, join_lines, out_of_steps_reward
from gwob_jax.compat.webshop.text.pages import form_action, form_choices
from gwob_jax.core.rows import Verdict
from gwob_jax.core.state import Outcome, State
from gwob_jax.errors import InputError, brief
from gwob_jax.shop.catalog.products import Goal
from gwob_jax.shop.catalog.webshop_score import webshop_score
from gwob_jax.shop.compiler import row_names
from gwob_jax.shop.design import TABS, Screen

_VERDICT_NAMES = [verdict.name.lower() for verdict in Verdict]
_OUTCOME_NAMES = [outcome.name.lower() for outcome in Outcome]


class Sight(NamedTuple):
    """What the host needs of a state to print it: arrays under `jit`, and then Python's numbers and lists."""

    screen: Any
    results_page: Any
    product: Any
    tab: Any
    results: Any
    selected: Any
    outcome: Any
    potential: Any
    verdicts: Any
    reward: Any

    @classmethod
    def of(cls, state: State, verdicts: Array, reward: Array) -> "Sight":
        shown = (getattr(state.shop, name) for name in cls._fields[:6])
        return cls._make((*shown, state.outcome, state.potential, verdicts, reward))

    @property
    def in_form(self) -> bool:
        return self.screen == Screen.FORM


class Move(NamedTuple):
    """A reply, translated. With no action and no results, the state stays as it is."""

    text: str
    action: int = -1
    results: np.ndarray | None = None
    error: str | None = None
    thought: bool = False
    lists_attributes: bool = False
    option: str = ""  # that it selects

    @property
    def moves(self) -> bool:
        return self.action >= 0 or self.results is not None


class Session:
    def __init__(self, server: Server, protocol: TextProtocol, goal: Goal) -> None:
        self.server, self.protocol, self.goal, self._replies = server, protocol, goal, 0
        self.form: Snapshot | None = None
        self.done = False
        self.score_parts: dict[str, float] = {}
        self._rows = row_names(goal)
        self._selected: dict[str, str] = {}
        self._clicked: set[int] = set()
        self._lists_attributes = False
        self._earlier_pages: deque[str] = deque(maxlen=protocol.num_prev_obs)
        self._earlier_actions: deque[str] = deque(maxlen=protocol.num_prev_actions)

    def fork(self) -> Self:
        twin = copy.copy(self)
        for name in ("_selected", "_clicked", "_earlier_pages", "_earlier_actions"):
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def look(self, sight: Sight) -> None:
        """Take in a new state, and print its page."""
        shop, mode, products, self.sight = self.server, self.protocol.mode, self.server.catalog.products, sight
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
        self.page = ShopPage(
            shop.design, self.goal.instruction, Screen(sight.screen), self.protocol.price,
            page_number=sight.results_page + 1, selected=list(self._selected.items()),
            show_attributes=shop.show_attrs, **more,
        )  # fmt: skip
        self.score, self.score_parts = 0.0, {}
        if sight.outcome not in (Outcome.RUNNING, Outcome.LEFT_SITE) and (bought := self.page.product):
            score, self.score_parts = webshop_score(self.goal, shop.catalog, bought, self._selected.values())
            fields = set(sight.verdicts[shop.config.first_field_row :])
            self.score = score if fields <= {Verdict.NONE, Verdict.MET} else 0.0
        self.observation = self.rendered(mode)

    def rendered(self, mode: str) -> str:
        if self.sight.outcome and self.page.product:
            paid = self.score if self.protocol.reward == "webshop" else float(self.sight.outcome == Outcome.SUCCESS)
            return render_receipt(mode, self.page.product, self.page.selected, paid)
        return (
            join_lines(form_lines(self.form), mode) if self.sight.in_form and self.form else RENDERERS[mode](self.page)
        )

    def available_actions(self) -> dict[str, Any]:
        if self.done:
            return {"has_search_bar": False, "clickables": []}
        if self.sight.in_form and self.form:
            return form_choices(self.form)
        return {"has_search_bar": self.sight.screen == Screen.SEARCH, "clickables": list(self.page.clickables)}

    def plan(self, reply: str) -> Move:
        try:
            if self.done:
                raise InputError(ENDED)
            command = parse_action(reply)
            text = f"{command.verb}[{command.argument}]"
            if command.verb == "think":
                return Move(text, thought=True)
            if self.sight.in_form and self.form:
                return Move(text, form_action(command, self.form))
            if command.verb == "search":
                return Move(text, results=self.server.search(command.argument))
            lists_attributes = command.argument.lower() == ATTRIBUTES_TAB.lower()
            element, places = self._element_of(command), places_of(self.server.config)
            selects = self.page.screen == Screen.PRODUCT and places.first_option <= element < places.first_tab
            return Move(text, element, lists_attributes=lists_attributes, option=command.argument if selects else "")
        except InputError as error:
            return Move(reply[:200] if isinstance(reply, str) else "", error=str(error))

    def _element_of(self, command: Command) -> int:
        page, places, name = self.page, places_of(self.server.config), command.argument.lower()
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
        moved, before, reward = move.moves, self.observation, sight.reward
        if moved:
            self._lists_attributes = move.lists_attributes and sight.screen == Screen.TAB
            self.look(sight)
        self._replies += 1  # every reply counts, or an agent that only talks would never stop
        truncated = not sight.outcome and self._replies >= self.protocol.step_limit
        if truncated and not self.done:
            reward += out_of_steps_reward(self.protocol.settings, sight.potential)
        self.done = bool(sight.outcome) or truncated
        score = self.score if moved else 0.0
        verdicts = {
            row: _VERDICT_NAMES[verdict] for row, verdict in zip(self._rows, sight.verdicts, strict=False) if row
        }
        if self.form:
            verdicts |= {
                row.key: row.verdict.name.lower()
                for row in self.form.rows
                if row.index >= self.server.config.first_field_row
            }
        info = {
            "error": move.error,
            "success": sight.outcome == Outcome.SUCCESS,
            "outcome": _OUTCOME_NAMES[sight.outcome],
            "truncated": truncated,
            "webshop_score": score,
            "verifier_reward": reward,
            "verdicts": verdicts,
        }
        page = self._remark_on(move) or self._with_history(before, move.text)
        return page, score if self.protocol.reward == "webshop" else reward, self.done, info

    def _remark_on(self, move: Move) -> str:
        """What ReAct's formats give in place of a page."""
        if move.thought and self.protocol.mode in ("react", REACT_PAPER):
            return "OK."
        if self.protocol.mode != REACT_PAPER:
            return ""
        if move.error:
            return "Invalid action!"
        return f"You have clicked {move.option}." if move.option else ""

    def _with_history(self, page_before: str, action: str) -> str:
        """Oldest first: each earlier page, then the action taken on it, and last the current page."""
        self._earlier_pages.append(page_before)
        self._earlier_actions.append(action)
        texts = [self.observation]
        for age in range(1, 1 + max(len(self._earlier_pages), len(self._earlier_actions))):
            texts += [earlier[-age] for earlier in (self._earlier_actions, self._earlier_pages) if age <= len(earlier)]
        return " [SEP] ".join(reversed(texts))
