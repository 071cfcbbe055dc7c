"""A Playwright page under guard: what it shows once it is at rest, and acting on that."""

import time
from collections.abc import Callable
from contextlib import suppress
from types import TracebackType
from typing import Any, Self

from gwob_jax.browser.live.guard import Change, Guard
from gwob_jax.browser.live.reading import Tag, read_page, tags_of
from gwob_jax.errors import RunError
from gwob_jax.page.seen import BOX_ROLES, Element
from gwob_jax.page.website import asset

_QUIET_MS, _AFTER_TYPING_MS = 120, 600  # a box that searches as one types first waits for more keys
_RESTLESS_SECONDS, _PATIENCE_SECONDS = 3, 30  # for a page that keeps changing, and for a server

_IS_QUIET = """(ms) => new Promise((resolve) => {
  let isQuiet = true;
  const observer = new MutationObserver(() => (isQuiet = false));
  observer.observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
  const moves = (each) => each.playState === "running" && each.effect.getComputedTiming().endTime < 2000;
  setTimeout(() => {
    observer.disconnect();
    resolve(isQuiet && document.readyState === "complete" && !document.getAnimations().some(moves));
  }, ms);
})"""


def _only_searches(tag: Tag) -> bool:
    """Whether it is the one box of its form, or has none."""
    form = tag.parent
    while form and form.name != "form":
        form = form.parent
    unseen = ("hidden", "submit", "button", "reset", "image")
    fields = [each for each in (form or tag).within() if each.name in ("input", "textarea", "select")]
    return (
        tag.attributes.get("type") == "search" or sum(each.attributes.get("type") not in unseen for each in fields) <= 1
    )


class LivePage:
    """A context manager. Until it is left, every request of the page passes its `guard`."""

    def __init__(self, page: Any, approve: Callable[[Change], bool] | None, secrets: list[str]) -> None:
        self.page, self._session = page, page.context.new_cdp_session(page)
        self.guard = Guard(self._session, page.url, approve, secrets)
        self._touched: set[int] = set()
        self._tags: list[Tag | None] = []
        self._known_pages, self._wait = list(page.context.pages), _QUIET_MS
        self._on_dialog = lambda dialog: self.guard.on_dialog(dialog)

    def __enter__(self) -> Self:
        self.page.on("dialog", self._on_dialog)
        self.page.context.route("**/*", self._block_new_windows)
        self._session.on("Page.frameNavigated", self._on_navigation)
        self._session.send("Page.enable")
        script = {"source": asset(__package__, "sockets.js"), "runImmediately": True}
        self._session.send("Page.addScriptToEvaluateOnNewDocument", script)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        from playwright.sync_api import Error

        with suppress(Error):  # the page may have closed
            for opened in self.page.context.pages:
                if opened not in self._known_pages:
                    opened.close()
            self.page.remove_listener("dialog", self._on_dialog)
            self.page.context.unroute("**/*", self._block_new_windows)
            self.page.evaluate("window.gwobSockets?.remove()")
            self._session.detach()

    def _on_navigation(self, event: Any) -> None:
        if event["frame"]["id"] == self.guard.main_frame:
            self._touched.clear()

    def _block_new_windows(self, route: Any) -> None:
        """The guard sees only its own page."""
        from playwright.sync_api import Error

        try:
            is_known = route.request.frame.page in self._known_pages
        except Error:  # a window's first request comes before its frame
            is_known = not route.request.is_navigation_request() and route.request.method == "GET"
        if is_known:
            route.fallback()
        else:
            route.abort("aborted")

    def _is_at_rest(self, milliseconds: int) -> bool:
        from playwright.sync_api import Error

        try:
            is_quiet = self.page.evaluate(_IS_QUIET, milliseconds)
            for url, data in self.page.evaluate("window.gwobSockets?.first() ?? []"):
                if self.guard.allows("SEND", url, data.encode()):
                    self.page.evaluate("gwobSockets.release()")
                    return False
        except Error:  # another page has replaced it
            if self.page.is_closed():
                raise RunError("the page was closed") from None
            return False
        return is_quiet and not self.guard.under_way

    def wait_until_at_rest(self) -> None:
        started, (wait, self._wait) = time.monotonic(), (self._wait, _QUIET_MS)
        approvals = len(self.guard.approved)
        while not self._is_at_rest(wait):
            if self.guard.is_deciding or len(self.guard.approved) > approvals:  # a person's time does not count
                started, approvals = time.monotonic(), len(self.guard.approved)
            if time.monotonic() - started > (_PATIENCE_SECONDS if self.guard.under_way else _RESTLESS_SECONDS):
                break
            wait = _QUIET_MS
        if self.guard.error:
            raise self.guard.error

    def read(self) -> list[Element]:
        tags = tags_of(self._session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []}))
        tree = self._session.send("Accessibility.getFullAXTree")["nodes"]
        elements, self._tags = read_page(tree, tags, self._touched)
        return elements

    def act(self, element: Element, text: str) -> str:
        """On one that was last read: a box gets the text, and the rest a click. It gives any reason against that."""
        from playwright.sync_api import Error

        if (tag := next(filter(None, self._tags[element.slot :]), None)) is None:
            return "there is nothing to click"
        is_box = element.look.role in BOX_ROLES
        if is_box:
            self.guard.before_entering(text, _only_searches(tag))
            self._wait = _AFTER_TYPING_MS if _only_searches(tag) else _QUIET_MS
        else:
            self.guard.before_a_click(element.caption)
        self._touched.add(tag.id)
        try:
            node = self._session.send("DOM.resolveNode", {"backendNodeId": tag.id})["object"]["objectId"]
            call = {
                "functionDeclaration": asset(__package__, "act.js"),
                "arguments": [{"value": text if is_box else None}],
            }
            result = self._session.send("Runtime.callFunctionOn", call | {"objectId": node})["result"]
        except Error:
            return "it has gone from the page"
        if (objection := result.get("value", "")) != "enter":
            return objection
        self.page.keyboard.press("Enter")
        return ""
