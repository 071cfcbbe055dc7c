"""What a control is called: its name as a screen reader gives it, and the text beside it."""

from collections.abc import Iterator

from gwob_jax.sites.html.document import Document, Run, Tag, shortened

_NEAR_WORDS, _NEAR_RUNS = 12, 8


def _referred(document: Document, tag: Tag, attribute: str) -> str:
    nodes = (document.by_id.get(id) for id in tag.attributes.get(attribute, "").split()[:5])
    return shortened(" ".join(node.text(separator=" ") for node in nodes if node))


def _labels(document: Document, tag: Tag) -> list[Tag]:
    around = tag.within if tag.within and tag.within.name == "label" else None
    is_mine = around and around.attributes.get("for", "") not in document.by_id.keys() - {tag.attributes.get("id")}
    stated = document.labels.get(tag.attributes.get("id") or "\0", [])
    return stated or ([around] if around and is_mine else [])


def accessible_name(document: Document, tag: Tag) -> str:
    own = tag.text if tag.index < 0 else shortened(" ".join(label.text for label in _labels(document, tag)))
    return _referred(document, tag, "aria-labelledby") or tag.get("aria-label") or own or tag.get("title")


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
    own, texts, closest = _labels(document, tag), [], -1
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
