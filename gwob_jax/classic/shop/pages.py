"""A shop's pages as blocks of nodes."""

import functools
from typing import Any

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.library import Library
from gwob_jax.classic.dom.nodes import STRETCH, Block, Content, Effect, Node
from gwob_jax.classic.dom.pages import PagePlan, plain_span
from gwob_jax.classic.forms.design import frames
from gwob_jax.errors import InputError
from gwob_jax.shop.design import BUTTONS, TABS, ShopDesign
from gwob_jax.shop.places import TITLE_ROWS, ShopPlaces


@functools.cache
def places_of(config: Config) -> ShopPlaces:
    assert config.shop is not None
    first = 0 if config.actionable else config.persistent_elements + 1
    return ShopPlaces(config.elements, config.shop, first, config.fields, config.element_tokens)


def shop_blocks(design: ShopDesign) -> dict[str, Block]:
    """One single-node block for each part of a shop's pages."""

    def block(tag: str, classes: str, height: int, effect: Effect = Effect.NONE, **more: Any) -> Block:
        more = {"name": more.get("text", "")} | more
        node = Node(tag, classes, (15, 0, 345, height), narrowing=STRETCH, effect=effect, **more)
        return Block(node, in_form=False, margins=(0, 4))

    effects = {
        "search": Effect.NONE,
        "home": Effect.HOME,
        "back": Effect.BACK,
        "more": Effect.MORE,
        "buy": Effect.BUY,
    }
    blocks = {
        name: block("button", "btn", 31, effects.get(name, Effect.READ), text=design.labels[name], id=name)
        for name in BUTTONS
    }
    shown: dict[str, Any] = {"content_kind": Content.TEXT}
    return blocks | {
        "box": block("input_text", "form-control", 38, Effect.SEARCH, id="box", placeholder=design.labels["search"]),
        "result": block("a", "product-link", 21, Effect.OPEN, **shown),
        "title": block("h4", "title", 21, **shown),
        "price": block("span", "price", 21, **shown),
        "option": block("button", "option", 31, Effect.SELECT, restyled="option selected", **shown),
        "text": block("p", "", 21, **shown),
    }


def shop_pages(design: ShopDesign, library: Library) -> list[PagePlan]:
    """The search, results, product and tab pages, in the order of Screen and laid out as ShopPlaces says."""
    places, blocks = places_of(library.config), shop_blocks(design)
    if places.card_rows < 1 or places.options < 0:
        raise InputError(f"a shop's pages do not fit in {places.elements} elements; raise max_elements")
    card = ["result", *["title"] * (places.card_rows - 1), "price"]
    screens = (
        ["box", "search"],
        ["home", "back", "more", *card * places.cards],
        ["home", "back", *["title"] * TITLE_ROWS, "price", *["option"] * places.options, *TABS, "buy"],
        ["home", "back", *["text"] * places.text_rows],
    )
    return [
        PagePlan([plain_span(library.add(block)) for block in (frames.PAGE, *map(blocks.__getitem__, names))])
        for names in screens
    ]
