"""What a page may send while a policy acts on it. No request leaves before the guard has seen it."""

import base64
import email
import email.policy
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from gwob_jax.page.secrets import MASK, kind_named, masked, spaced

_READING_METHODS = ("GET", "HEAD", "OPTIONS")
_ASKED_FOR = ("Document", "XHR", "Fetch", "Ping", "Other")  # unlike the pictures, styles and scripts of a page
# Some applications change records on a GET. These words in an address, or on what was clicked, give that away.
_CHANGING = re.compile(
    r"\b(?:delete|del|remove|destroy|erase|trash|purge|save|submit|insert|toggle|archive|approve|reject|publish|"
    r"enable|disable|deactivate|activate|yes|confirm)\b"
)
_STREAMS = ("EventSource", "WebSocket", "Media")  # they never finish


@dataclass(frozen=True)
class Change:
    """A request that can change stored data: its `method`, its `url`, and the `fields` that it would send.

    Secrets are masked. A message over a WebSocket has the method "SEND".

    Example:
        print(gwob_jax.Change("POST", "http://127.0.0.1:8000/books/add", {"title": "Emma"}))
    """

    method: str
    url: str
    fields: Mapping[str, str]

    def __str__(self) -> str:
        lines = [f"{self.method} {self.url}", *(f"  {name} = {value}" for name, value in self.fields.items())]
        return "\n".join("".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in lines)


def origin_of(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc


def _leaves(value: Any, name: str = "") -> list[tuple[str, str]]:
    if not isinstance(value, dict | list):
        return [(name or "body", str(value))]
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return [leaf for key, item in items for leaf in _leaves(item, f"{name}.{key}".lstrip("."))]


def _fields_of(body: bytes, kind: str) -> list[tuple[str, str]]:
    text = body.decode(errors="replace")
    if kind.startswith("multipart/"):
        message = email.message_from_bytes(f"Content-Type: {kind}\n\n".encode() + body, policy=email.policy.HTTP)
        parts: list[Any] = list(message.iter_parts())
        values = (part.get_filename() or part.get_payload(decode=True).decode(errors="replace") for part in parts)
        return list(zip((part.get_param("name", "", "content-disposition") for part in parts), values, strict=True))
    if kind.startswith("application/x-www-form-urlencoded"):
        return parse_qsl(text, keep_blank_values=True)
    try:
        return _leaves(json.loads(text))
    except ValueError:
        return [("body", text)] if text else []


class Guard:
    """`stop` says why the page must be left alone from now on. `secrets` is read at each request, so it may grow."""

    def __init__(self, session: Any, home: str, approve: Callable[[Change], bool] | None, secrets: list[str]) -> None:
        self._session, self._origin, self._approve, self._secrets = session, origin_of(home), approve, secrets
        self.approved: list[Change] = []
        self.withheld: Change | None = None
        self.stop: str | None = None
        self.error: BaseException | None = None  # that `approve` raised
        self.under_way: set[str] = set()
        self.is_deciding = False
        self._suspects_reads, self._entered = False, set[str]()
        self.main_frame = session.send("Page.getFrameTree")["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", self._on_request)
        session.on("Network.requestWillBeSent", self._on_start)
        for event in ("Network.loadingFinished", "Network.loadingFailed"):
            session.on(event, lambda ended: self.under_way.discard(ended["requestId"]))
        session.send("Network.enable")
        session.send("Network.setBypassServiceWorker", {"bypass": True})
        session.send("Fetch.enable")

    def _on_start(self, event: Mapping[str, Any]) -> None:
        if event.get("type") == "Document":  # the last page's requests may never be heard of again
            self.under_way.clear()
        if event.get("type") not in _STREAMS:
            self.under_way.add(event["requestId"])

    def before_a_click(self, caption: str) -> None:
        self._suspects_reads = bool(_CHANGING.search(spaced(caption)))

    def before_entering(self, text: str, only_searches: bool) -> None:
        self._suspects_reads = False
        if text and not only_searches:
            self._entered.add(text)

    def on_dialog(self, dialog: Any) -> None:
        """The browser's own "Are you sure?" gets a yes, since whatever follows it needs approval."""
        self._suspects_reads = True
        dialog.accept()

    def _can_change(self, method: str, url: str, kind: str) -> bool:
        if method not in _READING_METHODS:
            return True
        parts = urlsplit(url)
        query = parse_qsl(parts.query, keep_blank_values=True)
        if any(value in self._entered for _, value in query):  # a form that is sent by GET
            return True
        if kind not in _ASKED_FOR:
            return False
        named = [parts.path, *(name for name, _ in query), *(value for _, value in query if value.isalpha())]
        return self._suspects_reads or bool(_CHANGING.search(" ".join(map(spaced, named))))

    def allows(self, method: str, url: str, body: bytes, kind: str = "") -> bool:
        """It asks `approve`. After one refusal it allows no more."""
        if self.stop:
            return False
        fields: dict[str, str] = {}
        for name, value in parse_qsl(urlsplit(url).query) + _fields_of(body, kind):
            shown = MASK if value and kind_named(name) else masked(value, self._secrets)
            fields[name] = f"{fields[name]}, {shown}" if name in fields else shown
        address = urlsplit(url)
        address = address._replace(netloc=address.netloc.rpartition("@")[2], query="", fragment="")
        change = Change(method, masked(unquote_plus(address.geturl()), self._secrets), fields)
        self.is_deciding = True
        try:
            is_approved = self._approve is not None and bool(self._approve(change))
        except BaseException as error:  # it would be lost in Playwright's event loop
            self.error, is_approved = error, False
        self.is_deciding = False
        if is_approved:
            self.approved.append(change)
            self._suspects_reads = False
            self._entered.clear()
        else:
            self.withheld, self.stop = change, "not approved"
        return is_approved

    def _lets_through(self, event: Mapping[str, Any]) -> bool:
        request, kind = event["request"], event["resourceType"]
        method, url = request["method"], request["url"]
        if origin_of(url) != self._origin:
            if kind == "Document" and event["frameId"] == self.main_frame:
                self.stop = self.stop or "left the site"
            has_a_secret = masked(unquote_plus(url), self._secrets) != unquote_plus(url)
            return kind != "Document" and method in _READING_METHODS and not has_a_secret
        is_redirected = "redirectedRequestId" in event and method in _READING_METHODS
        if is_redirected or not self._can_change(method, url, kind):
            return True
        body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
        headers = {name.lower(): value for name, value in request["headers"].items()}
        return self.allows(method, url, body, headers.get("content-type", ""))

    def _on_request(self, event: Mapping[str, Any]) -> None:
        from playwright.sync_api import Error

        request = {"requestId": event["requestId"]}
        try:
            if self._lets_through(event):
                self._session.send("Fetch.continueRequest", request)
            else:  # this reason leaves the page as it is, where another would show an error in its place
                self._session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
        except Error:  # the page has dropped the request meanwhile
            return
