"""What WebShop's server and browser keep of one session, for programs that read it there."""

import copy
import json
from collections import defaultdict
from typing import Any, Self

from gwob_jax.compat.webshop.pages import ATTRIBUTES_TAB
from gwob_jax.compat.webshop.server import BASE_URL
from gwob_jax.compat.webshop.session import Move, Session
from gwob_jax.shop.design import TABS, Screen


class Visit:
    """It stands for WebShop's SimBrowser. `record` is the session's entry in `server.user_sessions`."""

    def __init__(self, name: str, session: Session) -> None:
        self.session_id, self.server, self._session = name, session.server, session
        self.record: dict[str, Any] = {"goal": session.server.record_of(session.goal), "done": False}
        self._forget()

    def fork(self, name: str, session: Session) -> Self:
        twin = copy.copy(self)
        twin.session_id, twin._session = name, session
        twin.record = {key: copy.copy(value) for key, value in self.record.items()}
        return twin

    def _forget(self) -> None:
        self.record |= dict.fromkeys(("keywords", "page", "asin"))
        self.record |= {"asins": set(), "options": {}, "actions": defaultdict(int)}

    def note(self, move: Move) -> None:
        """Take in a move that the session has just made."""
        record, session, page = self.record, self._session, self._session.page
        asin = page.product.id if page.product else None
        if page.screen == Screen.SEARCH:
            self._forget()
            return
        if move.results is not None:
            record["keywords"] = move.text[len("search[") : -1].lower().split(" ")
        if action := self._counted_as(move, asin):
            record["actions"][action] += 1
        record |= {"page": page.page_number, "asin": asin, "options": dict(page.selected)}
        record["asins"] |= {asin} - {None}
        if session.sight.outcome:
            record |= {"done": True, "reward": session.score, "verbose_info": session.score_parts}

    def _counted_as(self, move: Move, asin: str | None) -> str | None:
        page = self._session.page
        if self._session.sight.outcome:
            return "purchase"
        if page.screen == Screen.TAB:
            return self._tab
        if page.screen == Screen.RESULTS or asin != self.record["asin"]:
            return "asin" if asin else "search"
        is_option = page.product and any(move.text.lower() == f"click[{v.lower()}]" for _, v in page.product.buttons())
        return "options" if is_option else None

    @property
    def _tab(self) -> str:
        return (*TABS, ATTRIBUTES_TAB)[self._session.page.tab].title()

    @property
    def current_url(self) -> str:
        name, record, screen = self.session_id, self.record, self._session.page.screen
        asin, options, found = (
            record["asin"],
            record["options"],
            f"{'+'.join(record['keywords'] or ())}/{record['page']}",
        )
        if record["done"]:
            return f"{BASE_URL}/done/{name}/{asin}/{options}"
        paths = {
            Screen.SEARCH: name,
            Screen.RESULTS: f"search_results/{name}/{found}",
            Screen.TAB: f"item_sub_page/{name}/{asin}/{found}/{self._tab}/{options}",
        }
        return f"{BASE_URL}/" + paths.get(screen, f"item_page/{name}/{asin}/{found}/{json.dumps(options)}")

    @property
    def page_source(self) -> str:
        return self._session.rendered("html")
