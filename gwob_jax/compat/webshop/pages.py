"""A shop's page as text: WebShop's three modes, ReAct's format and the verifier's own."""

import functools
import html
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gwob_jax.compat.webshop.text.modes import REACT_PAPER, join_lines
from gwob_jax.shop.catalog.products import Product
from gwob_jax.shop.compiler import tab_texts
from gwob_jax.shop.design import TABS, Screen, ShopDesign

ATTRIBUTES_TAB = "Attributes"
REACT_RESULTS = 3  # on a page, in the mode REACT_PAPER


class Part(NamedTuple):
    """A run of text on a page."""

    text: str
    role: str = "text"  # or button, result, option, group, title
    clicked: bool = False


@dataclass(frozen=True)
class ShopPage:
    """What a shop's page has on it, in any mode."""

    design: ShopDesign
    instruction: str
    screen: Screen
    price: Callable[[Product], str]
    results: Sequence[tuple[Product, bool]] = ()  # this page's, each with whether it was opened
    page_number: int = 1
    total_results: int = 0
    product: Product | None = None
    selected: Sequence[tuple[str, str]] = ()  # (group, value) in the order of clicking
    tab: int = 0  # one past TABS is WebShop's optional list of attributes
    show_attributes: bool = False

    @functools.cached_property
    def parts(self) -> list[Part]:
        """Everything below the instruction, in WebShop's order."""
        return list(self._parts())

    def _parts(self) -> Iterator[Part]:
        def buttons(*names: str) -> Iterator[Part]:
            return (Part(self.design.labels[name], "button") for name in names)

        product = self.product
        if self.screen == Screen.SEARCH:
            yield from buttons("search")
        elif self.screen == Screen.RESULTS:
            yield from buttons("home")
            yield Part(f"Page {self.page_number} (Total results: {self.total_results})")
            yield from buttons(*(["back"] if self.page_number > 1 else []), "more")
            for result, opened in self.results:
                yield from (
                    Part(result.id, "result", opened),
                    Part(result.title, "title"),
                    Part(self.price(result)),
                )
        elif self.screen == Screen.PRODUCT and product:
            yield from buttons("home", "back")
            chosen = {value for _, value in self.selected}
            for group, values in product.options.items():
                yield Part(group, "group")
                yield from (Part(value, "option", value in chosen) for value in values)
            yield Part(product.title, "title")
            yield from (Part(f"Price: {self.price(product)}"), Part(f"Rating: {product.rating or 'N.A.'}"))
            yield from buttons(*TABS)
            yield from [Part(ATTRIBUTES_TAB, "button")] * self.show_attributes
            yield from buttons("buy")
        elif product:
            yield from buttons("home", "back")
            texts = (*tab_texts(product), product.labels)[self.tab]
            indented = (f" {text}" if text.strip() else " " for text in texts)
            yield from map(Part, texts if self.tab == 0 else indented)

    def header(self) -> list[str]:
        on_search = self.screen == Screen.SEARCH
        return (
            [self.design.name, "Instruction: ", self.instruction] if on_search else ["Instruction:", self.instruction]
        )

    @functools.cached_property
    def clickables(self) -> list[str]:
        """Lower-cased, in WebShop's order: buttons, results, options."""
        roles = ("button", "result", "option")
        ordered = [text.lower() for wanted in roles for text, role, _ in self.parts if role == wanted]
        return list(dict.fromkeys(ordered))


def _printed(page: ShopPage) -> list[Part]:
    return [part for part in page.parts if part.text]


def _text(page: ShopPage) -> str:
    return " [SEP] ".join(map(str.strip, page.header() + [part.text for part in _printed(page)]))


def _rich(page: ShopPage) -> str:
    lines = page.header()
    for text, role, clicked in _printed(page):
        kind = "clicked button" if clicked else "button"
        indent = {"button": "", "option": "  ", "result": "\n"}.get(role)
        lines.append(text if indent is None else f"{indent}[{kind}] {text} [{kind}_]")
        if clicked and role == "option":
            lines.insert(0, f"You have clicked {text}.")
    # Each notice went in at the top, so the last option on the page is named first.
    return "\n".join(lines) + "\n"


def _html(page: ShopPage) -> str:
    shapes = {
        "button": '<button class="btn">{text}</button>',
        "result": '<a class="product-link{visited}">{text}</a>',
        "option": '<input type="radio" name="{group}" value="{text}"{checked}><label>{text}</label>',
        "group": "<h4>{text}</h4>",
        "title": "<h2>{text}</h2>",
        "text": "<p>{text}</p>",
    }
    body = [f'<div id="instruction-text"><h4>Instruction:<br>{html.escape(page.instruction)}</h4></div>']
    if page.screen == Screen.SEARCH:
        body = [f"<h2>{html.escape(page.design.name)}</h2>", *body, '<input id="search_input" type="text">']
    group = ""
    for text, role, clicked in _printed(page):
        group = text if role == "group" else group
        marks = {"visited": " visited" * clicked, "checked": " checked" * clicked}
        body.append(shapes[role].format(text=html.escape(text), group=html.escape(group), **marks))
    return '<!DOCTYPE html>\n<html><head><meta charset="utf-8"></head><body>\n' + "\n".join(body) + "\n</body></html>\n"


def _react(page: ShopPage) -> str:
    text = "\n".join(page.header())
    for part in _printed(page):
        if part.role == "option":
            text += f"[{part.text}]"
        else:
            shown = f"[{part.text}]" if part.role in ("button", "result") else " ".join(part.text.split())
            text += f"\n{shown}" + (" " if part.role == "group" else "")
    return text + "".join(f"\nYou have clicked {value}." for _, value in page.selected)


def _react_paper(page: ShopPage) -> str:
    """Only the first page has the instruction, and every line ends in a space."""
    lines = page.header() if page.screen == Screen.SEARCH else []
    text = "".join(f"\n{line} " for line in lines)
    for part in _printed(page):
        if part.role == "option":
            text += f"[[{part.text}]]" if part.clicked else f"[{part.text}]"
        else:
            text += f"\n[{part.text}] " if part.role in ("button", "result") else f"\n{' '.join(part.text.split())} "
    return text


def _verifier(page: ShopPage) -> str:
    labels, product = page.design.labels, page.product

    def brackets(*texts: str) -> str:
        return " ".join(f"[{text}]" for text in texts)

    lines = [f"Instruction: {page.instruction}"]
    if page.screen != Screen.PRODUCT or product is None:
        parts = _printed(page)
        lines.append(brackets(*(part.text for part in parts if part.role == "button")))
        for text, role, _ in parts:
            if role != "button":
                lines.append(brackets(text) if role == "result" else " ".join(text.split()))
        return "\n".join(lines)
    lines += [
        brackets(labels["home"], labels["back"]),
        f"Title: {product.title}",
        f"Price: {page.price(product)}",
    ]
    lines.append(f"Rating: {product.rating or 'N.A.'}")
    for group, values in product.options.items():
        lines.append(("Options" if len(product.options) == 1 else f"Options ({group})") + f": {brackets(*values)}")
    if page.selected:
        lines.append(f"Selected: {brackets(*(value for _, value in page.selected))}")
    tabs = [labels[tab] for tab in TABS] + [ATTRIBUTES_TAB] * page.show_attributes
    return "\n".join([*lines, f"Actions: {brackets(labels['buy'], *tabs, labels['home'])}"])


RENDERERS: dict[str, Callable[[ShopPage], str]] = {
    "text": _text,
    "text_rich": _rich,
    "html": _html,
    "react": _react,
    REACT_PAPER: _react_paper,
    "verifier": _verifier,
}


def render_receipt(mode: str, product: Product, selected: Sequence[tuple[str, str]], score: float) -> str:
    """The last page. Programs read the score from the words before it, which are WebShop's."""
    if mode == REACT_PAPER:
        return f"Your score (min 0.0, max 1.0): {score}"
    options = json.dumps(dict(sorted(selected)), ensure_ascii=False)
    texts = ["Thank you for shopping with us!", "Purchased", "asin", product.id, "options", options]
    texts += ["Your score (min 0.0, max 1.0)", str(score)]
    return join_lines(texts, mode)
