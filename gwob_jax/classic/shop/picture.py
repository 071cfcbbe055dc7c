"""A shop's page as a picture."""

from gwob_jax.classic.dom.nodes import Effect
from gwob_jax.classic.dom.snapshot import Element, Snapshot
from gwob_jax.page.window import PagePicture
from gwob_jax.render import PAGE_WIDTH, Box
from gwob_jax.render.canvas import GOOD, INK, LINE, LINK, MUTED, PAPER, SHADE, Canvas, text_width
from gwob_jax.shop.catalog.products import Catalog
from gwob_jax.shop.compiler import tab_texts
from gwob_jax.shop.design import Screen, ShopDesign

_LEFT, _WIDTH, _BUTTON_HEIGHT, _TALLEST = 15, PAGE_WIDTH - 30, 28, 6000
_OPENED = "#7b3fb5"


class _Page:
    """Lays things out from the top down, and remembers where each element went."""

    def __init__(self) -> None:
        self.canvas, self.top = Canvas(PAGE_WIDTH, _TALLEST), 12.0
        self.boxes: dict[int, Box] = {}

    def text(self, text: str, size: int = 12, colour: str = INK, bold: bool = False, of: Element | None = None) -> None:
        bottom = self.canvas.paragraph(text or " ", _LEFT, self.top, _WIDTH, size, colour, bold)
        if of:
            self.boxes[of.index] = (_LEFT, self.top, _WIDTH, bottom - self.top)
        self.top = bottom + 3

    def buttons(self, elements: list[Element]) -> None:
        left: float = _LEFT
        for element in elements:
            width = min(text_width(element.text or "") + 20, _WIDTH)
            if left + width > _LEFT + _WIDTH:
                left, self.top = _LEFT, self.top + _BUTTON_HEIGHT + 6
            box = self.boxes[element.index] = (left, self.top, width, _BUTTON_HEIGHT)
            fill, colour = SHADE, _OPENED if element.visited else INK
            if element.selected or element.origin.node.effect == Effect.BUY:
                fill, colour = LINK if element.selected else GOOD, PAPER
            self.canvas.box(box, fill, LINE)
            self.canvas.text(element.text or "", box, 12, colour, centred=True)
            left += width + 6
        if elements:
            self.top += _BUTTON_HEIGHT + 10


def draw_shop(shot: Snapshot, catalog: Catalog, design: ShopDesign, instruction: str) -> PagePicture:
    shop, page = shot.state.shop, _Page()
    product = catalog.products[shop.product]

    def having(*effects: Effect) -> list[Element]:
        return [element for element in shot.elements if element.origin.node.effect in effects]

    page.buttons(having(Effect.HOME, Effect.BACK, Effect.MORE))
    if shop.screen == Screen.SEARCH:
        page.top += 60
        page.text(design.name, 26, bold=True)
        (box,) = having(Effect.SEARCH)
        page.boxes[box.index] = (_LEFT, page.top + 8, _WIDTH, 38)
        page.canvas.box(page.boxes[box.index], PAPER, LINE)
        page.canvas.text(box.placeholder, (_LEFT + 10, page.top + 8, _WIDTH, 38), 13, MUTED)
        page.top += 56
        page.buttons([element for element in shot.elements if element.id == "search"])
    elif shop.screen == Screen.RESULTS:
        page.text(f"Page {shop.results_page + 1}", 11, MUTED)
        listed = shop.results[shop.results_page * design.results_per_page :]
        for link, position in zip(having(Effect.OPEN), listed, strict=False):
            page.text(catalog.products[position].title, 12, _OPENED if link.visited else LINK, of=link)
            page.text(catalog.products[position].price, bold=True)
            page.top += 5
    elif shop.screen == Screen.PRODUCT:
        page.text(product.title, 16, bold=True)
        page.text(f"{product.price}   {product.rating}", 15)
        options = having(Effect.SELECT)
        for group in product.options:
            page.text(group, 11, MUTED)
            page.buttons([option for option in options if option.heading == group])
        page.buttons(having(Effect.READ))
        page.buttons(having(Effect.BUY))
    else:
        for paragraph in tab_texts(product)[shop.tab]:
            page.text(paragraph)
            page.top += 6
    page.canvas.image = page.canvas.image.crop((0, 0, PAGE_WIDTH, min(int(page.top) + 10, _TALLEST)))
    return PagePicture(page.canvas, page.boxes, f"shop / {Screen(shop.screen).name.lower()}", instruction)
