"""A page's forms as the parts of a design, still without a task."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from gwob_jax import limits
from gwob_jax.sites.html.controls import (
    BUTTON_TYPES,
    UNSUPPORTED_TYPES,
    Record,
    add_radio,
    control_record,
    identity,
)
from gwob_jax.sites.html.document import HEADING_TAGS, Document, Tag, read_document
from gwob_jax.sites.html.naming import accessible_name, text_beside, text_of
from gwob_jax.sites.html.parsing import page_text

_MOST_LINKS = 10  # of a form; some pages wrap all of themselves in one


class Entry(NamedTuple):
    record: Record
    tag: Tag
    form: Any  # its form's Tag, or None


class Page(NamedTuple):
    title: str
    content: list[Record]
    controls: list[Entry]
    buttons: list[Entry]
    every_control: list[Tag]  # hidden ones too, by index
    left_out: Counter[str]


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        every = [tag for tag in document.tags if tag.index >= 0]
        self.page = Page(document.title, [], [], [], every, document.left_out)
        self.titles = {tag.frames[-1]: tag for tag in reversed(document.tags) if tag.frames and _is_title(tag)}
        self.frames: dict[Tag, Record] = {}
        self.radios: dict[tuple[Any, str], Record] = {}
        self.links: Counter[Any] = Counter()
        self.heading: tuple[Tag, str] | None = None
        self.caption = ""
        shown = [tag for tag in every if not tag.is_hidden and tag.type not in BUTTON_TYPES]
        limits.check("boxes and radio buttons on a page", len(shown), limits.SITE_ELEMENTS)
        self.forms_in_use = {tag.form for tag in shown}
        self.usable_groups = {(tag.form, tag.get("name")) for tag in shown if not tag.is_disabled}

    def content_of(self, frames: tuple[Tag, ...]) -> list[Record]:
        """A frame is made when its first part is, so one that holds nothing is left out."""
        if not frames:
            return self.page.content
        if (frame := frames[-1]) not in self.frames:
            title = self.titles.get(frame)
            label = (title and text_of(self.document, title.node)) or accessible_name(self.document, frame)
            record: Record = {"type": "group", "label": label, "content": [], **identity(frame)}
            if frame.name == "details":
                record |= {"type": "details", "label": label or "Details", "open": "open" in frame.attributes}
            self.frames[frame] = record
            self.content_of(frames[:-1]).append(record)
        return self.frames[frame]["content"]

    def add_control(self, tag: Tag) -> None:
        record, form = control_record(self.document, tag, self.caption), tag.form
        self.caption = record["label"] or record["near"]
        if record["type"] == "radio":
            key = form, tag.get("name") or f"#{tag.index}"
            is_first, button = key not in self.radios, record
            label = text_beside(self.document, tag, follows=False) if is_first else ""
            first = button | {"label": label or "", "near": "", "id": "", "options": [], "source": [], "value": ""}
            add_radio(record := self.radios.setdefault(key, first), button)
            if not is_first:
                return
        if self.heading:  # only one that a control follows is kept
            heading, text = self.heading
            self.content_of(min(heading.frames, tag.frames, key=len)).append({"type": "heading", "label": text})
            self.heading = None
        self.content_of(tag.frames).append(record)
        self.page.controls.append(Entry(record, tag, form))
        limits.check("controls on a page", len(self.page.controls), limits.SITE_CELLS - 1)

    def add_button(self, tag: Tag) -> None:
        kind, form = tag.type, tag.form
        is_link = tag.name == "a" and tag.get("role") != "button"
        submits = kind in ("submit", "image") or (tag.name == "button" and kind not in BUTTON_TYPES)
        is_minor = not submits or form is None
        self.links[form] += is_minor and (form is not None or (not is_link and bool(self.page.controls)))
        is_stray = form is None and (is_link or not self.page.controls)
        if form not in self.forms_in_use or is_stray or (is_minor and self.links[form] > _MOST_LINKS):
            self.page.left_out["links and buttons away from the controls"] += 1
            return
        label = tag.get("value") or tag.get("alt") if tag.name == "input" else ""
        label = label or accessible_name(self.document, tag) or {"submit": "Submit", "reset": "Reset"}.get(kind, "")
        record = {"type": "link" if is_link else "button", "label": label} | identity(tag)
        otherwise = "leave" if is_link or kind == "reset" else "nothing"
        record["does"] = "submit" if submits else otherwise
        self.content_of(tag.frames).append(record)
        self.page.buttons.append(Entry(record, tag, form))

    def add(self, tag: Tag) -> None:
        if tag.is_hidden:
            self.page.left_out["hidden controls"] += tag.index >= 0
        elif tag.type in UNSUPPORTED_TYPES:
            self.page.left_out[f"inputs of the type {tag.type}"] += 1
        elif tag.type == "radio" and tag.is_disabled and (tag.form, tag.get("name")) in self.usable_groups:
            self.page.left_out["disabled radio buttons"] += 1
        elif tag.index >= 0 and tag.type not in BUTTON_TYPES:
            self.add_control(tag)
        elif tag.name in HEADING_TAGS:
            text = text_of(self.document, tag.node)
            self.heading = (tag, text) if text else self.heading
        elif tag.name in ("input", "button", "a") or tag.get("role") == "button":
            self.add_button(tag)


def _is_title(tag: Tag) -> bool:
    return (tag.frames[-1].name, tag.name) in (("fieldset", "legend"), ("details", "summary"))


def read_page(html: str | bytes, linked: Mapping[str, str] | None = None) -> Page:
    """`linked` has the text of style sheets, by their address."""
    builder = _Builder(read_document(page_text(html), linked or {}))
    for tag in builder.document.tags:
        builder.add(tag)
    return builder.page
