"""A page's bytes as a tree, and what only the parser knows: which form was open at each control."""

import bisect
import re
from collections.abc import Callable, Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_body_declared_encoding

from gwob_jax import limits
from gwob_jax.errors import InputError, brief
from gwob_jax.files.text import decoded

_LISTED = ("form", "input", "select", "textarea", "button")
_TO_MARK = re.compile(rf"<(?:/form|{'|'.join(_LISTED)})(?=[\s/>])", re.IGNORECASE)


def page_text(html: str | bytes, encoding: str | None = None) -> str:
    """Of bytes, a byte-order mark decides, then `encoding`, then the charset that they declare, and else UTF-8."""
    if not isinstance(html, str | bytes):
        raise InputError(f"a page is text or bytes, got {brief(html)}")
    limits.check("bytes in a page", len(html), limits.PAGE_BYTES)
    if isinstance(html, str):
        return html
    declared = html_body_declared_encoding(html)
    is_readable_as_ascii = not (declared or "").startswith(("utf-16", "utf-32"))  # or the declaration was not found
    return decoded(html, encoding or (declared if is_readable_as_ascii else None))


def parse(text: str) -> LexborHTMLParser:
    """As a browser with scripts does, to which the content of `noscript` is text."""
    limits.check("tags in a page", text.count("<") - text.count("</"), limits.PAGE_TAGS)
    return LexborHTMLParser(text.encode(errors="replace"), scripting=True)


def walk(root: Any, enters: Callable[[Any], bool]) -> Iterator[tuple[Any, int]]:
    """In document order, with depths. Pages nest deeper than Python recurses."""
    node, depth = root, 0
    while True:
        yield node, depth
        if (child := node.first_child) is not None and enters(node):
            node, depth = child, depth + 1
            continue
        while depth and node.next is None:
            node, depth = node.parent, depth - 1
        if not depth:
            return
        node = node.next


def open_forms(text: str, tree: LexborHTMLParser) -> dict[int, int]:
    """The form that was open as each control was read, both by `mem_id`.

    A form stays open until `</form>`, even if its element has ended, and the tree does not show that. So the page is
    parsed again, with each of these tags marked by its place in the text.
    """
    if not tree.css_first("form"):
        return {}

    def marked(found: re.Match[str]) -> str:
        return f"<!place {found.start()}>{found[0]}" if found[0][1] == "/" else f"{found[0]} _place={found.start()} "

    twin = LexborHTMLParser(_TO_MARK.sub(marked, text).encode(errors="replace"), scripting=True)
    nodes, twins = tree.css(",".join(_LISTED)), twin.css(",".join(_LISTED))
    if len(nodes) != len(twins):
        return {}
    places = [int(each.attributes.get("_place") or 0) for each in twins]
    comments = (node.html for node, _ in walk(twin.root, lambda _: True) if node.is_comment_node)
    changes = [(int(found[1]), 0) for html in comments if (found := re.fullmatch(r"<!--place (\d+)-->", html))]
    changes += [(place, node.mem_id) for node, place in zip(nodes, places, strict=True) if node.tag == "form"]
    changes = sorted([(-1, 0), *changes])
    latest = (changes[bisect.bisect_left(changes, (place, 0)) - 1][1] for place in places)
    return {node.mem_id: form for node, form in zip(nodes, latest, strict=True) if form}
