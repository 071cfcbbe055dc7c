"""One pass over a parsed page: its elements in order, with the text around them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gwob_jax.sites.html.cascade import styles_of
from gwob_jax.sites.html.parsing import open_forms, parse, walk
from gwob_jax.sites.html.sight import PROPERTIES, Sight, is_inline, sight_of

CONTROL_TAGS = ("input", "select", "textarea")
HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
FRAME_TAGS = ("form", "fieldset", "details")
UNREAD_TAGS = {"script", "style", "template", "head", "iframe", "noscript", "select", "textarea"}
MOST_CHARACTERS = 300

_KEPT = {*CONTROL_TAGS, *HEADING_TAGS, *FRAME_TAGS, "a", "button", "label", "legend", "summary"}
_COUNTED = {"script": "scripts", "iframe": "frames", "link": "linked files", "template[shadowrootmode]": "shadow roots"}
_DEEPEST_FRAME, _DEEPEST_LABEL = 20, 4


@dataclass(eq=False)
class Tag:
    """An element that a design may keep."""

    node: Any
    name: str
    attributes: dict[str, str]
    depth: int
    is_hidden: bool
    is_disabled: bool
    frames: tuple["Tag", ...]  # the forms, fieldsets and details around it
    form: "Tag | None"
    labels: list["Tag"] = field(default_factory=list)
    index: int = -1  # among the controls
    place: int = 0  # in `Document.flow`

    def get(self, attribute: str) -> str:
        return shortened(self.attributes.get(attribute, ""))

    @property
    def type(self) -> str:
        return self.attributes.get("type", "").lower() if self.name in ("input", "button") else ""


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
    unspoken: set[int]  # the `mem_id`s of the nodes that a screen reader passes over
    blocks: set[int]  # and of the elements that part the words on their two sides
    left_out: Counter[str]


class _Context(NamedTuple):
    sight: Sight = Sight()
    is_fenced: bool = False  # by a disabled fieldset
    frames: tuple[Tag, ...] = ()
    form: Tag | None = None
    holder: Tag | None = None  # the nearest label, link, button or heading
    labels: tuple[Tag, ...] = ()  # those around it that have no `for`


def shortened(text: str) -> str:
    """A caption is read up to its 300th character."""
    return " ".join(text[: 4 * MOST_CHARACTERS].split())[:MOST_CHARACTERS].strip()


class _Reader:
    def __init__(self, text: str, linked: Mapping[str, str]) -> None:
        self.tree = tree = parse(text)
        title = tree.css_first("title")
        left_out = Counter({what: len(tree.css(selector)) for selector, what in _COUNTED.items()})
        self.document = Document(shortened(title.text()) if title else "", [], [], {}, set(), set(), left_out)
        self.styles, self.open_forms = styles_of(tree, PROPERTIES, linked), open_forms(text, tree)
        self.taken: set[Tag] = set()  # labels that have their control, and fieldsets that have their legend
        self.controls = self.rise = 0

    def read(self) -> Document:
        contexts = [_Context()]
        for node, depth in walk(self.tree.root, lambda node: node.tag not in UNREAD_TAGS):
            del contexts[depth + 1 :]
            self.rise = min(self.rise, depth)
            if node.is_element_node:
                contexts.append(self._element(node, depth, contexts))
            elif node.is_text_node:
                self._text(node, depth, contexts[depth])
        self._join()
        return self.document

    def _text(self, node: Any, depth: int, around: _Context) -> None:
        if not around.sight.is_spoken:
            self.document.unspoken.add(node.mem_id)
        elif (text := node.text_content) and not text.isspace():
            self.document.flow.append(Run(text, around.holder, self.rise))
            self.rise = depth

    def _element(self, node: Any, depth: int, contexts: list[_Context]) -> _Context:
        """The context of what it holds."""
        document, around, name = self.document, contexts[depth], node.tag
        attributes = {key: value or "" for key, value in node.attributes.items()}
        style = self.styles.get(node.mem_id, {})
        inside = around._replace(sight=sight_of(name, attributes, style, around.sight))
        if not inside.sight.is_spoken:
            document.unspoken.add(node.mem_id)
        if inside.sight.is_displayed and not is_inline(name, style):
            document.blocks.add(node.mem_id)
        if attributes.get("id"):
            document.by_id.setdefault(attributes["id"], node)
        if name not in _KEPT and attributes.get("role") != "button":
            return inside

        is_disabled = name in (*CONTROL_TAGS, "button") and ("disabled" in attributes or around.is_fenced)
        tag = Tag(node, name, attributes, depth, not inside.sight.is_seen, is_disabled, around.frames, around.form)
        document.tags.append(tag)
        if name in (*CONTROL_TAGS, "button") and tag.type != "hidden":
            tag.labels = [label for label in around.labels if label not in self.taken]
            self.taken.update(tag.labels)
        if name in CONTROL_TAGS:
            tag.index, tag.place, self.controls = self.controls, len(document.flow), self.controls + 1
            if not tag.is_hidden or tag.type in ("checkbox", "radio"):
                document.flow.append(Run("", tag, self.rise))
                self.rise = depth
            return inside
        if name in FRAME_TAGS:
            is_fenced = around.is_fenced or (name == "fieldset" and "disabled" in attributes)
            frames = (*around.frames, tag)[:_DEEPEST_FRAME]
            return inside._replace(frames=frames, is_fenced=is_fenced, form=tag if name == "form" else around.form)
        if name == "legend" and node.parent.tag == "fieldset" and around.frames[-1] not in self.taken:
            self.taken.add(around.frames[-1])
            inside = inside._replace(is_fenced=contexts[depth - 1].is_fenced)
        if name == "label" and "for" not in attributes:
            inside = inside._replace(labels=(*around.labels, tag)[-_DEEPEST_LABEL:])
        return inside._replace(holder=tag)

    def _join(self) -> None:
        """Give each control its form and its labels, which may stand anywhere on the page."""
        tags = {tag.node.mem_id: tag for tag in self.document.tags}
        by_id = {id: tags.get(node.mem_id) for id, node in self.document.by_id.items()}
        stated: dict[Tag | None, list[Tag]] = defaultdict(list)
        for tag in self.document.tags:
            if tag.name == "label" and "for" in tag.attributes:
                stated[by_id.get(tag.attributes["for"])].append(tag)
        order = {tag: i for i, tag in enumerate(self.document.tags)}
        for tag in self.document.tags:
            if tag.name not in (*CONTROL_TAGS, "button"):
                continue
            if "form" in tag.attributes:
                owner = by_id.get(tag.attributes["form"])
                tag.form = owner if owner and owner.name == "form" else None
            else:
                tag.form = tags.get(self.open_forms.get(tag.node.mem_id, 0), tag.form)
            tag.labels = sorted(tag.labels + stated.get(tag, []), key=order.__getitem__)
            if tag.type in ("checkbox", "radio"):  # pages hide these to draw their own, and a click on the label works
                tag.is_hidden &= all(label.is_hidden for label in tag.labels)


def read_document(text: str, linked: Mapping[str, str]) -> Document:
    """`linked` has the text of style sheets, by their address."""
    return _Reader(text, linked).read()
