"""What a control is called: its name as a screen reader gives it, and the text beside it."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from gwob_jax.sites.html.document import MOST_CHARACTERS, UNREAD_TAGS, Document, Run, Tag, shortened
from gwob_jax.sites.html.parsing import walk

_NEAR_WORDS, _NEAR_RUNS, _MOST_NODES, _MOST_SOURCES = 12, 8, 300, 5


def text_of(document: Document, root: Any) -> str:
    """As a screen reader speaks it. What the controls within it hold is left out, since that may be a secret."""
    is_all_hidden = root.mem_id in document.unspoken  # then its hidden parts count too

    def stand_in(node: Any) -> str | None:
        """What is said in place of an element's content."""
        attributes = node.attributes
        if node is not root and (attributes.get("aria-hidden") or "").lower() == "true":
            return ""
        if node.tag in UNREAD_TAGS or node.tag == "input":
            return ""
        return attributes.get("aria-label") or (attributes.get("alt") or "" if node.tag == "img" else None)

    pieces, block_depths = [], [-1]
    for node, depth in itertools.islice(walk(root, lambda node: stand_in(node) is None), _MOST_NODES):
        while depth <= block_depths[-1]:
            block_depths.pop()
            pieces.append(" ")
        if node.mem_id in document.blocks or (is_all_hidden and node.is_element_node):
            block_depths.append(depth)
            pieces.append(" ")
        if is_all_hidden or node.mem_id not in document.unspoken:
            if node.is_text_node:
                pieces.append(re.sub(r"\s+", " ", node.text_content[: 4 * MOST_CHARACTERS]))
            elif node.is_element_node and (said := stand_in(node)):
                pieces.append(f" {said} ")
    return shortened("".join(pieces))


def _referred(document: Document, tag: Tag, attribute: str) -> str:
    nodes = (document.by_id.get(id) for id in tag.attributes.get(attribute, "").split()[:_MOST_SOURCES])
    return shortened(" ".join(text_of(document, node) for node in nodes if node))


def accessible_name(document: Document, tag: Tag) -> str:
    if stated := _referred(document, tag, "aria-labelledby") or tag.get("aria-label"):
        return stated
    labelled = shortened(" ".join(text_of(document, label.node) for label in tag.labels[:_MOST_SOURCES]))
    has_own_text = tag.name in ("a", "button") or tag.get("role") == "button"
    return labelled or (text_of(document, tag.node) if has_own_text else "") or tag.get("title")


def _beside(document: Document, tag: Tag, direction: int) -> Iterator[tuple[Run, int]]:
    """Runs of text up to the next control, each with the depth of the element that holds both it and the tag."""
    flow, place, depth = document.flow, tag.place, tag.depth
    for _ in range(_NEAR_RUNS):
        if not 0 <= place + direction < len(flow):
            return
        depth, place = min(depth, flow[max(place, place + direction)].rise), place + direction
        if not flow[place].text:
            return
        yield flow[place], depth


def _nearest(document: Document, tag: Tag, direction: int) -> tuple[int, str]:
    """The text on one side within the smallest element that has any, and that element's depth."""
    own, texts, closest = tag.labels, [], -1
    for run, depth in _beside(document, tag, direction):
        if depth < closest:
            break
        if any(map(str.isalpha, run.text)):
            closest = max(closest, depth)
        is_anothers = run.tag and run.tag.name == "label" and run.tag.attributes.get("for") in document.by_id
        if run.tag not in own and not (is_anothers and own) and not (run.tag and run.tag.name == "button"):
            texts.append(run.text)
    words = " ".join(texts[::direction]).split()
    return closest, shortened(" ".join(words[:_NEAR_WORDS] if direction > 0 else words[-_NEAR_WORDS:]))


def text_beside(document: Document, tag: Tag, follows: bool) -> str | None:
    """The closer side wins, and on a tie the one where captions of this kind stand. None if neither has text."""
    before, after = _nearest(document, tag, -1), _nearest(document, tag, 1)
    depth, text = after if (after[0], follows) > (before[0], not follows) else before
    described = _referred(document, tag, "aria-describedby")
    title = tag.get("title") if tag.get("title") != accessible_name(document, tag) else ""
    parts = dict.fromkeys(filter(None, (title, text, " ".join(described.split()[:_NEAR_WORDS]))))
    return shortened(" ".join(parts)) if depth >= 0 or parts else None
