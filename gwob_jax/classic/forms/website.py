"""A design's pages as HTML, with real inputs, labels, selects and buttons."""

import json
from collections.abc import Mapping
from html import escape

from gwob_jax.classic.dom.nodes import CONTROLS, Block, Content, Effect, Node
from gwob_jax.classic.forms.design.site import Design
from gwob_jax.page.website import Website, asset

_ROLES = {Effect.NEXT: "next", Effect.FINISH: "submit", Effect.LOSE: "leave", Effect.REVEAL: "menu"}
_BLANK_IMAGE = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E"

Attributes = Mapping[str, str | bool | None]


def tag(name: str, attributes: Attributes, markup: str = "") -> str:
    """`markup` must already be escaped. An attribute that is None or False is left out."""
    written = "".join(
        f" {key}" if value is True else f' {key}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return f"<{name}{written}>" + ("" if name in ("input", "img") else f"{markup}</{name}>")


class _BlockWriter:
    def __init__(self, block: Block, prefix: str, needs: set[str], cart_total: str) -> None:
        self.block, self.prefix, self.needs, self.cart_total = block, prefix, needs, cart_total
        self.controls = [node for node, _ in block.root.walk() if node.effect in CONTROLS]

    def write(self, node: Node, siblings: tuple[Node, ...] = (), more: Attributes | None = None) -> str:
        attributes = {"class": node.classes or None, **(more or {})}
        if node.effect in CONTROLS:
            return self._control(node, attributes)
        text = self.cart_total if node.content_kind == Content.TEXT else node.text
        inner = escape(text) + "".join(self.write(child, node.children) for child in node.children)
        if self.block.menu and any(child.effect == Effect.REVEAL for row in node.children for child in row.children):
            inner += self.write(self.block.menu.root, more={"hidden": True})
        attributes["data-role"] = _ROLES.get(node.effect)
        if node.name and node.name != node.text:
            attributes["alt" if node.tag == "img" else "aria-label"] = node.name
        if node.is_heading:
            attributes["data-section"] = True
        if node.tag == "label":
            attributes["for"] = self._id(next(sibling for sibling in siblings if sibling.effect in CONTROLS))
        elif node.tag == "button":
            attributes |= {
                "type": "button",
                "data-needs": json.dumps(sorted(self.needs)) if self.needs else None,
            }
        elif node.tag == "a":
            attributes["href"] = "#"
        elif node.tag == "img":
            attributes |= {"src": _BLANK_IMAGE, "width": f"{node.box[2]:.0f}", "height": f"{node.box[3]:.0f}"}
        return tag(node.tag, attributes, inner)

    def _id(self, control: Node) -> str:
        return f"{self.prefix}-{self.controls.index(control)}"

    def _control(self, node: Node, attributes: dict[str, str | bool | None]) -> str:
        field = self.block.field
        assert field is not None
        attributes |= {"id": self._id(node), "name": self.prefix, "data-key": field.key}
        if node.tag == "select":
            options = (tag("option", {"value": option}, escape(option)) for option in field.options)
            return tag("select", attributes, "".join(options))
        attributes |= {"type": node.tag.removeprefix("input_"), "placeholder": node.placeholder or None}
        return tag(
            "input",
            attributes | {"value": node.option or None, "step": "any" if "number" in node.tag else None},
        )


def _pages_markup(design: Design, cart_total: str, first_is_shown: bool) -> str:
    sections = []
    for page in range(len(design.pages)):
        parts = []
        for place, blocks in enumerate(design.layout(page)):
            written = []
            for i, (name, block) in enumerate(blocks):
                writer = _BlockWriter(block, f"c{page}-{place}-{i}", design.needs(name, page), cart_total)
                after = design.shown_after.get(name)
                about: Attributes = {"data-name": name, "data-after": after, "hidden": after is not None}
                written.append(writer.write(block.root, more={"class": f"block {block.root.classes}".strip(), **about}))
            parts.append("\n".join(written))
        markup = f"\n{parts[0]}\n" + tag("form", {"autocomplete": "off", "novalidate": True}, f"\n{parts[1]}\n")
        sections.append(tag("section", {"class": "page", "hidden": page > 0 or not first_is_shown}, markup))
    return "\n".join(sections)


def form_website(design: Design, profile: Mapping[str, str | bool], cart_total: str, first_is_shown: bool) -> Website:
    values = {key: str(value).lower() if isinstance(value, bool) else value for key, value in profile.items()}
    rows = "".join(f"<dt>{escape(key)}</dt><dd>{escape(value)}</dd>" for key, value in values.items())
    site, brief = (
        _pages_markup(design, cart_total, first_is_shown),
        f"<p>Enter these values and submit.</p><dl>{rows}</dl>",
    )
    return Website(design.name or "Form", site, brief, {"profile": profile}, asset(__package__, "form.js"))
