"""An agent that follows the verifier's rules from the page's text alone."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gwob_jax import limits
from gwob_jax.compat.webshop.agent.candidates import Candidate, Finding
from gwob_jax.compat.webshop.agent.page_reader import BUY, DETAIL_TABS, HOME, NEXT, PREV, Price, ReadPage, read_page
from gwob_jax.errors import InputError
from gwob_jax.files.values import dollars
from gwob_jax.shop.design import Screen
from gwob_jax.shop.language.requests import Request, Sort, Wish, read_request

_MOST_REPEATS, _OPTION_REPEATS = 8, 3
_LATENESS_COST = 0.1  # of each product that was opened before, against the share of requirements that are stated
_RANK_COST = 0.3  # of each place further down the results, against the share of requirements in the title


class _Reply(NamedTuple):
    thought: str
    action: str


def _click(thought: str, value: str) -> _Reply:
    return _Reply(thought, f"click[{value}]")


class VerifierAgent:
    """`act(observation)` answers with one Thought and one Action; `reset()` starts a new episode.

    It never buys at a price that it sees to be wrong, nor a product that contradicts a requirement. Where pages leave a
    requirement unstated it looks further, and takes its best candidate before `max_steps` run out.
    With `strict` it buys only what it has verified. With a `seed` it words its searches as it pleases, and tries
    results and tabs in a looser order, as demonstrations should.

    Example:
        reply = gwob_jax.VerifierAgent().act("Instruction: a red mug\\n[Search]")  # "Thought: ... Action: search[...]"
    """

    def __init__(self, strict: bool = False, max_steps: int = 30, seed: int | None = None) -> None:
        self.strict, self.max_steps = strict, max_steps
        self._random = None if seed is None else random.Random(seed)
        self.reset()

    def reset(self) -> None:
        self._instruction, self._request = "", Request()
        self._steps = self._results_page = 0
        self._stress: Counter[Wish] = Counter()
        self._query = ""
        self._seen: dict[str, Candidate] = {}
        self._fallbacks: list[Candidate] = []
        self._current: Candidate | None = None
        self._settled: Candidate | None = None
        self._selected: list[str] = []
        self._page = ReadPage()

    def act(self, observation: str) -> str:
        page = self._read(observation)
        if page.instruction and page.instruction != self._instruction:
            self.reset()
            self._instruction, self._request = page.instruction, read_request(page.instruction)
            page = self._read(observation)
        if not self._instruction:
            raise InputError("the observation has no instruction")
        self._page = page = page if page.screen is not None else self._page
        screens = {
            Screen.RESULTS: self._on_results,
            Screen.PRODUCT: self._on_product,
            Screen.TAB: self._on_tab,
        }
        thought, action = screens.get(page.screen, self._on_search)(page)  # type: ignore[arg-type]
        self._steps += 1
        return f"Thought: {thought}\nAction: {action}"

    def _read(self, observation: str) -> ReadPage:
        groups = {wish.group for wish in self._request.wishes if wish.group}
        return read_page(observation, groups, self._current.title if self._current else "")

    @property
    def _kind(self) -> list[Wish]:
        return [wish for wish in self._request.wishes if wish.sort == Sort.KIND]

    def _keywords(self) -> str:
        """Every requirement, and more often those that products have failed, so that search favours them."""
        wishes = [wish for wish in self._request.wishes if wish.sort != Sort.UNWANTED]
        repeats = {
            wish: 1
            + (wish.sort == Sort.KIND and not self._request.is_generated)
            + (_OPTION_REPEATS if wish.group else 0)
            + self._stress[wish]
            for wish in wishes
        }
        if self._random:  # as a person would: each word once, and not all of them
            share = self._random.uniform(0.3, 1)
            kept = [w for w in wishes if w.sort == Sort.KIND or self._stress[w] or self._random.random() < share]
            if self._random.random() < 0.4:
                self._random.shuffle(kept)
            repeats = dict.fromkeys(kept, 1)
        turns = range(_MOST_REPEATS)
        words = " ".join(" ".join(wish.choices) for turn in turns for wish in repeats if repeats[wish] > turn)
        return (words or self._instruction).replace("[", " ").replace("]", " ")[: limits.INSTRUCTION_CHARACTERS]

    def _fits(self, cents: int) -> bool:
        return (self._request.floor or 0) <= cents < (self._request.budget or cents + 1) and self._request.budget != 0

    def _surely_fits(self, price: Price) -> bool:
        return all(map(self._fits, price))

    def _may_fit(self, price: Price) -> bool:
        """WebShop sets a budget above its goal's hidden price, which the top of that product's range may pass."""
        is_risked = (
            self._request.is_generated and not self.strict and any(wish.is_labelled for wish in self._request.wishes)
        )
        return self._surely_fits(price) or (is_risked and self._fits(sum(price) // 2))

    def _price_verdict(self, price: Price) -> str:
        floor, budget, (low, top) = self._request.floor, self._request.budget, price
        if self._may_fit(price) and not self._surely_fits(price):
            return f"The price is from ${dollars(low)} to ${dollars(top)}, so it is probably within the budget."
        if floor is not None and (low < floor or budget is None):
            return f"The price ${dollars(low)} is {'not ' if low < floor else ''}at least ${dollars(floor)}."
        if budget is None:
            return "There is no budget to check."
        return f"The price ${dollars(top)} is {'not ' if top >= budget else ''}below the budget of ${dollars(budget)}."

    def _merit(self, candidate: Candidate) -> float:
        """Search ranks by more than the pages that were read, so an earlier find is worth a little more."""
        earlier = self._fallbacks.index(candidate) if candidate in self._fallbacks else len(self._fallbacks)
        return candidate.support() - _LATENESS_COST * earlier - (0.1 if not self._surely_fits(candidate.price) else 0)

    def _best_fallback(self) -> Candidate | None:
        return max(self._fallbacks, key=self._merit, default=None)

    def _must_settle(self, steps_to_spend: int) -> bool:
        """Whether spending more steps would leave too few to go back and buy the best candidate."""
        best = self._best_fallback()
        if best is None:
            return False
        return self._steps + steps_to_spend + (4 + best.results_page + self._clicks(best)) > self.max_steps

    def _search(self, thought: str, query: str) -> _Reply:
        self._query, self._results_page = query, 0
        return _Reply(thought, f"search[{query}]")

    def _on_search(self, page: ReadPage) -> _Reply:
        self._current = None
        if self._settled is None and self._must_settle(3):
            self._settled = self._best_fallback()
        if self._settled:
            return self._search(
                "Steps are short, so I go back to the best candidate that nothing contradicts.",
                self._settled.query,
            )
        return self._search("No product is open, so I search for the requirements.", self._keywords())

    def _on_results(self, page: ReadPage) -> _Reply:
        listed = [
            self._seen.setdefault(id, Candidate(self._request, id, title, price, self._query, self._results_page))
            for id, title, price in page.results
        ]
        if self._settled is None and self._must_settle(1):
            self._settled = self._best_fallback()
        if self._settled:
            if self._settled in listed:
                return self._open(self._settled, "It is the best candidate that nothing contradicts.")
            if self._query == self._settled.query and self._results_page < self._settled.results_page:
                return self._turn("My best candidate is on a later page.")
            return self._search("My best candidate is in the results of an earlier search.", self._settled.query)

        fresh = [candidate for candidate in listed if not candidate.opened and self._may_fit(candidate.price)]
        fresh = [each for each in fresh if all(each.finding(kind) != Finding.OTHER_THING for kind in self._kind)]
        if fresh:
            best = max(fresh, key=lambda candidate: self._promise(candidate) - _RANK_COST * fresh.index(candidate))
            return self._open(best, "I open it to check the other requirements.")
        if listed and NEXT in page.buttons:
            return self._turn("Each result here has the wrong price, is another thing, or was checked already.")
        if self._fallbacks and not self._random:
            self._settled = self._best_fallback()
        return _click("There are no more results.", HOME)

    def _promise(self, candidate: Candidate) -> float:
        """What a result's title says for it, or against it."""
        is_contradicted = any(candidate.finding(wish).fails for wish in self._request.wishes)
        whim = self._random.uniform(0, 0.4) if self._random else 0
        return candidate.support() + 0.3 * candidate.support(self._kind) - is_contradicted + whim

    def _turn(self, thought: str) -> _Reply:
        self._results_page += 1
        return _click(thought, NEXT)

    def _open(self, candidate: Candidate, reason: str) -> _Reply:
        self._current, self._selected = candidate, []
        return _click(f"{candidate.id}: {self._price_verdict(candidate.price)} {reason}", candidate.id)

    def _on_tab(self, page: ReadPage) -> _Reply:
        if self._current is None:
            return _click("I go back to the product's page.", PREV)
        product = self._current
        unstated = self._with(product, Finding.NOT_STATED)
        product.texts += page.texts
        if reply := self._refusal(product, ()):
            return reply
        found = [wish for wish in unstated if product.states(wish)]
        verdict = (
            f"This page states {_quoted(found)}."
            if found
            else f"This page does not state {_quoted(unstated) or 'anything new'}."
        )
        left = self._with(product, Finding.NOT_STATED)
        if left and not product.unread and (reply := self._look_further(product, left, 1 + self._clicks(product))):
            return reply
        return _click(verdict, PREV)

    def _with(self, product: Candidate, finding: Finding, selected: Sequence[str] = ()) -> list[Wish]:
        return [wish for wish in self._request.wishes if product.finding(wish, selected) == finding]

    def _refusal(self, product: Candidate, selected: Sequence[str]) -> _Reply | None:
        for wish in self._request.wishes:
            if (finding := product.finding(wish, selected)).fails:
                self._stress[wish] += 2
                return self._reject(f"The requirement '{wish}' {finding.value}.")
        return None

    def _clicks(self, candidate: Candidate) -> int:
        return len({candidate.button_for(wish) for wish in self._with(candidate, Finding.SELECT)})

    def _on_product(self, page: ReadPage) -> _Reply:
        product = self._current
        if product is None or (product.opened and product.title != page.title):
            product, self._selected = Candidate(self._request, "", page.title, page.price), []
        if not product.opened:
            product.opened, product.title = True, page.title
            product.unread = [tab for tab in DETAIL_TABS if tab in page.buttons]
            if self._random:
                self._random.shuffle(product.unread)
        self._current, product.options = product, page.options
        if not self._may_fit(page.price):
            return self._reject(self._price_verdict(page.price))

        selected = page.selected or self._selected
        if reply := self._refusal(product, selected):
            return reply
        if product.unread and (unchecked := self._with(product, Finding.NOT_CHECKED, selected)):
            return _click(f"The requirement {_listed(unchecked)} {Finding.NOT_CHECKED.value}.", product.unread.pop(0))
        unstated, to_select = (self._with(product, each, selected) for each in (Finding.NOT_STATED, Finding.SELECT))
        to_select.sort(key=lambda wish: wish.sort == Sort.UNWANTED)  # what is asked for may replace what is refused
        if (unstated or not self._surely_fits(page.price)) and product is not self._settled:
            if reply := self._look_further(product, unstated, len(to_select)):
                return reply
            self._settled = product
        if to_select:
            value = product.button_for(to_select[0]) or ""
            if value in self._selected:
                return self._reject(
                    f"The requirement {_listed(to_select[:1])} fails: it excludes another option asked for."
                )
            self._selected.append(value)
            return _click(f"The requirement {_listed(to_select[:1])} {Finding.SELECT.value}.", value)
        rest = (
            f"No page that I read states {_quoted(unstated)}, and nothing contradicts it."
            if unstated
            else "Every other requirement is met."
        )
        return _click(f"{self._price_verdict(page.price)} {rest}", BUY)

    def _look_further(self, product: Candidate, unstated: list[Wish], clicks: int) -> _Reply | None:
        """Read a tab or try another product; or None to settle for this one."""
        verdict = f"The pages that I read do not state {_quoted(unstated) or 'the exact price'}."
        best = self._best_fallback()
        is_best = best is None or self._merit(product) > self._merit(best)
        steps_left = self.max_steps - self._steps
        has_time = steps_left >= 3 + clicks and (is_best or not self._must_settle(2))
        if unstated and product.unread and (self.strict or has_time):
            return _click(verdict, product.unread.pop(0))
        if self.strict:
            return self._reject(verdict)
        cannot_return = best is not None and steps_left < 4 + clicks + best.results_page
        if (is_best and steps_left < 8 + 2 * clicks) or cannot_return:
            return None
        self._stress.update(() if self._request.is_generated else unstated)  # WebShop's need not be printed at all
        if product.id:
            self._fallbacks.append(product)
        return self._reject(f"{verdict} I look for a product that does.")

    def _reject(self, thought: str) -> _Reply:
        if self._current in self._fallbacks and self._current is self._settled:
            self._fallbacks.remove(self._current)
        self._settled = None if self._current is self._settled else self._settled
        self._current = None
        return _click(thought, HOME)


def _listed(wishes: list[Wish]) -> str:
    return ", ".join(f"'{wish}'" for wish in wishes)


def _quoted(wishes: list[Wish]) -> str:
    """The very words that are looked for, without an option's group."""
    return ", ".join(" or ".join(f"'{choice}'" for choice in wish.choices) for wish in wishes)
