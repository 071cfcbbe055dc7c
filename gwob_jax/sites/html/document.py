"""One pass over a parsed page: its elements in order, with the text around them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from gwob_jax import limits
from gwob_jax.errors import InputError, brief

CONTROL_TAGS = ("input", "select", "textarea")
HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
FRAME_TAGS = ("form", "fieldset", "details")
_KEPT = {*CONTROL_TAGS, *HEADING_TAGS, *FRAME_TAGS, "a", "button", "label", "legend", "summary"}
_UNREAD = {"script", "style", "template", "head", "iframe", "object", "select", "textarea", "datalist"}
_COUNTED = {"script": "scripts", "iframe": "frames", "style": "style sheets", "link": "linked files"}
_HIDES = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MOST_CHARACTERS = 300
_DEEPEST_FRAME = 20


@dataclass(eq=False)
class Tag:
    """An element that a design may keep."""

    node: Any
    name: str
    attributes: dict[str, str]
    depth: int
    is_hidden: bool
    frames: tuple["Tag", ...]  # the forms, fieldsets and details around it
    form: "Tag | None"
    within: "Tag | None"  # the nearest label, link, button or heading around it
    index: int = -1  # among the controls
    place: int = 0  # in `Document.flow`
    texts: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return shortened(" ".join(self.texts))

    def get(self, attribute: str) -> str:
        return shortened(self.attributes.get(attribute, ""))


class Run(NamedTuple):
    """A piece of text, or a control."""

    text: str
    tag: Tag | None  # the control, or what the text is within
    rise: int  # the least depth between the run before and this one


class Document(NamedTuple):
    title: str
    tags: list[Tag]
    flow: list[Run]
    by_id: dict[str, Any]
    labels: dict[str, list[Tag]]  # by the id that they are for
    left_out: Counter[str]


class _Context(NamedTuple):
    is_hidden: bool = False
    frames: tuple[Tag, ...] = ()
    form: Tag | None = None
    holders: tuple[Tag, ...] = ()


def shortened(text: str) -> str:
    """A caption is read up to its 300th character."""
    return " ".join(text[: 4 * _MOST_CHARACTERS].split())[:_MOST_CHARACTERS].strip()


def parse(html: str | bytes) -> LexborHTMLParser:
    """Bytes are read in the charset that they declare, or else as UTF-8."""
    if not isinstance(html, str | bytes):
        raise InputError(f"a page is text or bytes, got {brief(html)}")
    data = html.encode(errors="replace") if isinstance(html, str) else html
    limits.check("bytes in a page", len(data), limits.PAGE_BYTES)
    limits.check("tags in a page", data.count(b"<") - data.count(b"</"), limits.PAGE_TAGS)
    return LexborHTMLParser(data, encoding=isinstance(html, bytes))


def _walk(root: Any) -> Iterator[tuple[Any, int]]:
    """In document order, with depths. Pages nest deeper than Python recurses."""
    node, depth = root, 0
    while True:
        yield node, depth
        if node.tag not in _UNREAD and (child := node.first_child) is not None:
            node, depth = child, depth + 1
            continue
        while depth and node.next is None:
            node, depth = node.parent, depth - 1
        if not depth:
            return
        node = node.next


def _hides(name: str, attributes: dict[str, str]) -> bool:
    is_closed = name == "dialog" and "open" not in attributes
    is_unused = name == "noscript" or (name == "input" and attributes.get("type", "").lower() == "hidden")
    return is_closed or is_unused or "hidden" in attributes or bool(_HIDES.search(attributes.get("style", "")))


def read_document(tree: LexborHTMLParser) -> Document:
    title = tree.css_first("title")
    document = Document(shortened(title.text()) if title else "", [], [], {}, defaultdict(list), Counter())
    document.left_out.update(_COUNTED[node.tag or ""] for node in tree.css(",".join(_COUNTED)))
    contexts, controls, rise = [_Context()], 0, 0
    for node, depth in _walk(tree.root):
        del contexts[depth + 1 :]
        around, name, rise = contexts[depth], node.tag, min(rise, depth)
        attributes = {key: value or "" for key, value in node.attributes.items()} if node.is_element_node else {}
        text = node.text_content if node.is_text_node else attributes.get("alt") if name == "img" else None
        if text and not text.isspace():
            for holder in around.holders:
                holder.texts += [text] * (holder.is_hidden or not around.is_hidden)
            if not around.is_hidden and name != "img":
                document.flow.append(Run(text, around.holders[-1] if around.holders else None, rise))
                rise = depth
        if "id" in attributes:
            document.by_id.setdefault(attributes["id"], node)
        inside = around._replace(is_hidden=True) if _hides(name, attributes) else around
        if name in _KEPT or attributes.get("role") == "button":
            within = around.holders[-1] if around.holders else None
            tag = Tag(node, name, attributes, depth, inside.is_hidden, around.frames, around.form, within)
            document.tags.append(tag)
            if name in CONTROL_TAGS:
                tag.index, tag.place, controls = controls, len(document.flow), controls + 1
                if not tag.is_hidden:
                    document.flow.append(Run("", tag, rise))
                    rise = depth
            elif name in FRAME_TAGS:
                inside = inside._replace(frames=(*around.frames, tag)[:_DEEPEST_FRAME])
                inside = inside._replace(form=tag) if name == "form" else inside
                if name == "form" and node.parent.tag in ("table", "tbody", "tr"):
                    # The parser empties a form that opens between a table's rows, but its controls stay its own.
                    table = depth - ("table", "tbody", "tr").index(node.parent.tag)
                    contexts[table:] = [context._replace(form=tag) for context in contexts[table:]]
            else:
                inside = inside._replace(holders=(*around.holders[-3:], tag))
                if name == "label" and "for" in attributes:
                    document.labels[attributes["for"]].append(tag)
        contexts.append(inside)
    return document
