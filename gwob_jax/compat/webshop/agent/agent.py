"""An agent that follows the verifier's rules from the page's text alone."""

from collections import Counter
from typing import NamedTuple

from gwob_jax import limits
from gwob_jax.compat.webshop.agent.page_reader import BUY, DETAIL_TABS, HOME, NEXT, PREV, ReadPage, read_page
from gwob_jax.compat.webshop.agent.wishes import Candidate, Finding, Request, Wish, read_request
from gwob_jax.errors import InputError
from gwob_jax.files.values import dollars
from gwob_jax.shop.catalog.phrases import words_of
from gwob_jax.shop.design import Screen

_MOST_REPEATS = 5
_RANK_COST = 0.2  # of each place further down the results, against the share of requirements in the title


class _Reply(NamedTuple):
    thought: str
    action: str


def _click(thought: str, value: str) -> _Reply:
    return _Reply(thought, f"click[{value}]")


class VerifierAgent:
    """`act(observation)` answers with one Thought and one Action; `reset()` starts a new episode.

    It never buys at or over budget, nor a product that contradicts a requirement. Where pages leave a
    requirement unstated it looks further, and takes its best candidate before `max_steps` run out.
    With `strict` it buys only what it has verified.
    """

    def __init__(self, strict: bool = False, max_steps: int = 30) -> None:
        self.strict, self.max_steps = strict, max_steps
        self.reset()

    def reset(self) -> None:
        self._instruction, self._request = "", Request((), None)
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
        page = read_page(observation, frozenset(wish.group for wish in self._request.wishes if wish.group))
        if page.instruction and page.instruction != self._instruction:
            self.reset()
            self._instruction, self._request = page.instruction, read_request(page.instruction)
            page = read_page(observation, frozenset(wish.group for wish in self._request.wishes if wish.group))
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

    def _keywords(self) -> str:
        """Every requirement, and more often those that products have failed, so that search favours them."""
        wishes = self._request.wishes
        head = [wish for wish in wishes if wish.loose][-1:]
        repeats = {wish: 1 + (wish in head) + (wish.group is not None) + self._stress[wish] for wish in wishes}
        words = " ".join(wish.text for turn in range(_MOST_REPEATS) for wish in wishes if repeats[wish] > turn)
        return (words or self._instruction).replace("[", " ")[: limits.INSTRUCTION_CHARACTERS]

    def _affordable(self, cents: int | None) -> bool:
        return self._request.budget is None or (cents is not None and cents < self._request.budget)

    def _price_verdict(self, cents: int | None) -> str:
        if self._request.budget is None:
            return "There is no budget to check."
        price, budget = "unknown" if cents is None else f"${dollars(cents)}", dollars(self._request.budget)
        return f"The price {price} is {'' if self._affordable(cents) else 'not '}below the budget of ${budget}."

    def _best_fallback(self) -> Candidate | None:
        return max(self._fallbacks, key=lambda candidate: candidate.support(self._request.wishes), default=None)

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
            self._seen.setdefault(
                id, Candidate(id, title, cents, self._query, self._results_page, texts=[words_of(title)])
            )
            for id, title, cents in page.results
        ]
        if self._settled is None and self._must_settle(1):
            self._settled = self._best_fallback()
        if self._settled:
            if self._settled in listed:
                return self._open(self._settled, "It is the best candidate that nothing contradicts.")
            if self._query == self._settled.query and self._results_page < self._settled.results_page:
                return self._turn("My best candidate is on a later page.")
            return self._search("My best candidate is in the results of an earlier search.", self._settled.query)

        fresh = [candidate for candidate in listed if not candidate.opened and self._affordable(candidate.cents)]
        if fresh:
            best = max(fresh, key=lambda candidate: self._promise(candidate) - _RANK_COST * fresh.index(candidate))
            return self._open(best, "I open it to check the other requirements.")
        if listed and NEXT in page.buttons:
            return self._turn("Each result here is at or over budget, or was checked already.")
        return _click("There are no more results.", HOME)

    def _promise(self, candidate: Candidate) -> float:
        """What a result's title says for it, or against it."""
        wishes = self._request.wishes
        is_contradicted = any(candidate.finding(wish, []) == Finding.CONTRADICTED for wish in wishes)
        head = [wish for wish in wishes if wish.loose][-1:]
        return candidate.support(wishes) + 0.3 * candidate.support(tuple(head)) - is_contradicted

    def _turn(self, thought: str) -> _Reply:
        self._results_page += 1
        return _click(thought, NEXT)

    def _open(self, candidate: Candidate, reason: str) -> _Reply:
        self._current, self._selected = candidate, []
        return _click(f"{candidate.id}: {self._price_verdict(candidate.cents)} {reason}", candidate.id)

    def _on_tab(self, page: ReadPage) -> _Reply:
        if self._current is None:
            return _click("I go back to the product's page.", PREV)
        unstated = [wish for wish in self._request.wishes if self._current.finding(wish, []) == Finding.NOT_STATED]
        self._current.texts += map(words_of, page.text.split("\n"))
        found = [wish for wish in unstated if self._current.states(wish)]
        verdict = (
            f"This page states {_listed(found)}."
            if found
            else f"This page does not state {_listed(unstated) or 'anything new'}."
        )
        product = self._current
        left = [wish for wish in self._request.wishes if product.finding(wish, []) == Finding.NOT_STATED]
        if left and not product.unread and (reply := self._look_further(product, left, 1 + self._clicks(product))):
            return reply
        return _click(verdict, PREV)

    def _clicks(self, candidate: Candidate) -> int:
        return sum(candidate.finding(wish, []) == Finding.SELECT for wish in self._request.wishes)

    def _on_product(self, page: ReadPage) -> _Reply:
        product = self._current
        if product is None or (product.opened and product.title != page.title):
            product, self._selected = Candidate("", page.title, page.cents), []
        if not product.opened:
            product.opened, product.title, product.texts = True, page.title, [words_of(page.title)]
            product.unread = [tab for tab in DETAIL_TABS if tab in page.buttons]
        self._current, product.options = product, page.options
        if not self._affordable(page.cents):
            return self._reject(self._price_verdict(page.cents))

        selected = page.selected or self._selected
        findings = {wish: product.finding(wish, selected) for wish in self._request.wishes}
        for wish, finding in findings.items():
            if finding in (Finding.NOT_OFFERED, Finding.CONTRADICTED):
                self._stress[wish] += 2
                return self._reject(f"The requirement '{wish}' {finding.value}.")
        unstated, to_select = (
            [wish for wish, finding in findings.items() if finding == which]
            for which in (Finding.NOT_STATED, Finding.SELECT)
        )
        if unstated and product is not self._settled:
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
            f"No page that I read states {_listed(unstated)}, and nothing contradicts it."
            if unstated
            else "Every other requirement is met."
        )
        return _click(f"{self._price_verdict(page.cents)} {rest}", BUY)

    def _look_further(self, product: Candidate, unstated: list[Wish], clicks: int) -> _Reply | None:
        """Read a tab or try another product; or None to settle for this one."""
        verdict = f"The pages that I read do not state {_listed(unstated)}."
        best, wishes = self._best_fallback(), self._request.wishes
        is_best = best is None or product.support(wishes) > best.support(wishes)
        steps_left = self.max_steps - self._steps
        has_time = steps_left >= 3 + clicks and (is_best or not self._must_settle(2))
        if product.unread and (self.strict or has_time):
            return _click(verdict, product.unread.pop(0))
        if self.strict:
            return self._reject(verdict)
        cannot_return = best is not None and steps_left < 4 + clicks + best.results_page
        if (is_best and steps_left < 8 + 2 * clicks) or cannot_return:
            return None
        self._stress.update(unstated)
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
