"""The large blocks that stand above a form. Their boxes were measured in Chromium."""

from dataclasses import replace

from gwob_jax.classic.dom.nodes import CENTRE, RIGHT, STRETCH, Anchor, Block, Content, Effect, Field, Node, group, trap
from gwob_jax.render import Box

_FIXED: Box = (0, 0, 0, 0)


def navbar() -> Block:
    def id(kind: str, i: int) -> str:
        return f"{kind}_navbar_p{{p}}_i{i}"

    items = []
    for i, text in enumerate(("Home", "Login", "Account", "Cart", "Checkout")):
        box = (31, 48 + 37 * i, 313, 37)
        anchor = trap(id("actionable", i), text, box, "nav-link", STRETCH)
        items.append(group(id("group", i), "nav-item", box, anchor, tag="li"))
    menu_box = (31, 48, 313, 185)
    menu_list = group("", "navbar-nav ml-auto", menu_box, *items, tag="ul")
    menu = group("navbarResponsive{p}", "navbar-collapse collapse show", menu_box, menu_list)
    menu = replace(menu, restyled="navbar-collapse visited collapse show", anchor=Anchor.MENU)

    brand = trap(id("actionable", 5), "GShopping", (31, 8, 100.08, 40), "navbar-brand")
    icon = Node("span", "navbar-toggler-icon", (301, 13, 30, 30), narrowing=RIGHT)
    toggle = Node(
        "button", "navbar-toggler", (288, 8, 56, 40), (icon,), id=id("actionable", 6), name="Menu",
        narrowing=RIGHT, effect=Effect.REVEAL, restyled="navbar-toggler visited collapsed",
    )  # fmt: skip
    bar = group(
        "", "container", (16, 8, 343, 40),
        group(id("group", 5), "", (31, 8, 116.08, 40), brand, narrowing=_FIXED),
        group(id("group", 6), "", toggle.box, toggle, narrowing=RIGHT),
    )  # fmt: skip
    growth = menu_box[3]
    root = group("", "navbar navbar-dark bg-dark", (0, 0, 375, 56), replace(bar, growth=growth), tag="nav")
    return Block(replace(root, growth=growth), in_form=False, menu=Block(menu, in_form=False))


def carousel() -> Block:
    box, narrowing = (0, 0, 375, 145.86), (0, 0, -15, -5.83)
    dots = [
        Node("li", "" if i else "active", (100.5 + 36 * i, 106.86, 30, 23), narrowing=(-7.5, -5.83, 0, 0))
        for i in range(5)
    ]
    image = Node(
        "img", "d-block img-fluid", box, id="actionable_carousel_p{p}_i0", name="Slide",
        narrowing=narrowing, effect=Effect.LOSE,
    )  # fmt: skip
    slide = group("group_carousel_p{p}_i0", "carousel-item  active", box, image, narrowing=narrowing)
    root = group(
        "carouselExampleIndicators", "carousel slide my-4", box,
        group("", "carousel-indicators", (56.25, 106.86, 262.5, 23), *dots, tag="ol",
              narrowing=(-2.25, -5.83, -10.5, 0)),
        group("", "carousel-inner", box, slide, narrowing=narrowing),
        narrowing=narrowing,
    )  # fmt: skip
    return Block(root, in_form=False, margins=(24, 24))


def deck() -> Block:
    """Four cards. They are taller than the window, so they are only ever seen beside a scrollbar."""
    height = 369.375

    def fixed(id: str, classes: str, box: Box, *children: Node, tag: str = "div") -> Node:
        return group(id, classes, box, *children, tag=tag, narrowing=_FIXED)

    def card(i: int) -> Node:
        top, number = i * height, i % 2 + 1
        photo_box, title_box = (16, top + 1, 328, 187.58), (36, top + 208.58, 288, 28.8)
        photo = replace(
            trap(f"actionable_deck_p{{p}}_i{2 * i}", "", (16, top + 85.5, 328, 16)),
            children=(Node("img", "card-img-top", photo_box),),
            name="Photo",
        )
        title = trap(f"actionable_deck_p{{p}}_i{2 * i + 1}", f"Title {number}", (36, top + 208.58, 64.47, 27))
        stars = "★ ★ ★ ★ ☆" if number == 1 else "★ ★ ★ ☆ ☆"
        parts = (
            fixed(f"group_deck_p{{p}}_i{2 * i}", "", photo_box, photo),
            fixed(
                "", "card-body", (16, top + 188.58, 328, 133.8),
                fixed("", "card-title", title_box,
                      fixed(f"group_deck_p{{p}}_i{2 * i + 1}", "", title_box, title), tag="h4"),
                Node("h5", "", (36, top + 249.38, 288, 24), text=f"${number - 1}.99"),
                Node("p", "card-text", (36, top + 281.38, 288, 21), text=f"Product description {number}"),
            ),
            fixed("", "card-footer", (16, top + 322.38, 328, 46),
                  Node("small", "text-muted", (36, top + 340.38, 62.59, 12), text=stars)),
        )  # fmt: skip
        row = (0, top, 360, height)
        return fixed("", "row", row, fixed("", "col", row, fixed("", "card h-100", (15, top, 330, height), *parts)))

    return Block(fixed("", "container-fluid", (0, 0, 360, 4 * height), *map(card, range(4))), in_form=False)


def cart() -> Block:
    line_classes = "list-group-item d-flex justify-content-between"

    def line(i: int, name: str) -> Node:
        top = 45.8 + 67 * i
        about = group(
            "", "", (22, top + 13, 127.48, 42),
            Node("h6", "my-0", (22, top + 13, 127.48, 19.19), text=name),
            Node("small", "text-muted", (22, top + 37.18, 127.48, 12), text="Description of the product"),
            narrowing=_FIXED,
        )  # fmt: skip
        remove = trap(f"actionable_cart_p{{p}}_i{i}", "Remove", (285.86, top + 36, 52.14, 16), narrowing=RIGHT)
        side_box = (285.86, top + 13, 52.14, 42)
        side = group(f"group_cart_p{{p}}_i{2 * i + 1}", "text-muted", side_box, remove, tag="span", narrowing=RIGHT)
        classes = f"{line_classes} lh-condensed"
        return group(f"group_cart_p{{p}}_i{2 * i}", classes, (1, top, 358, 68), about, side, tag="li")

    title = group(
        "", "d-flex justify-content-between align-items-center mb-3 col-md-12 card-title", (1, 1, 373, 28.8),
        Node("span", "text-muted", (16, 1, 95.17, 28.8), text="Your cart"),
        Node("span", "badge badge-secondary badge-pill", (327.39, 1.89, 31.61, 27), text="3", narrowing=RIGHT),
        tag="h4",
    )  # fmt: skip
    total = group(
        "", line_classes, (1, 246.8, 358, 47),
        Node("span", "", (22, 259.8, 72.36, 21), text="Total (USD)"),
        Node("strong", "", (314.64, 259.8, 23.36, 21), narrowing=RIGHT, content_kind=Content.TEXT),
        tag="li",
    )  # fmt: skip
    lines = [line(i, name) for i, name in enumerate(("Shoe", "Bag", "Tshirt"))]
    code = Node(
        "input_text", "form-control", (10, 318.8, 226, 38), id="actionable_cart_p{p}_i3", name="",
        placeholder="Promo code", effect=Effect.FILL, content_kind=Content.VALUE,
    )  # fmt: skip
    redeem = replace(
        trap("actionable_cart_p{p}_i4", "Redeem", (235, 318.8, 86.48, 38), "btn btn-secondary"), tag="button"
    )
    promotion = group(
        "group_cart_p{p}_i6", "card p-2 card-footer", (1, 309.8, 329.48, 56),
        group(
            "", "input-group", (10, 318.8, 311.48, 38),
            group("group_cart_p{p}_i7", "", code.box, code, narrowing=_FIXED),
            group("group_cart_p{p}_i8", "input-group-append", redeem.box, redeem, narrowing=_FIXED),
            narrowing=_FIXED,
        ),
        narrowing=_FIXED,
    )  # fmt: skip
    listing = group("", "list-group mb-3 col-md-12 card-text", (1, 45.8, 373, 248), *lines, total, tag="ul")
    inner = group("", "", (16, 1, 343, 364.8), group("", "row", (1, 1, 373, 364.8), title, listing, promotion))
    root = group("", "col-md-12 mb-4 card h-100", (0, 0, 375, 366.8), inner)
    return Block(root, in_form=False, margins=(0, 24), field=Field(None))


def deal() -> Block:
    body = group(
        "", "media-body", (216, 0, 159, 90),
        Node("h5", "mt-0", (216, 0, 159, 24), text="Deal of the Day", narrowing=STRETCH),
        Node("p", "", (216, 32, 159, 21), text="Gaming workstation", narrowing=STRETCH),
        trap("actionable_dealmedia_p{p}", "Get it today!", (216, 71, 75.48, 16), "stretched-link"),
    )  # fmt: skip
    image = Node("img", "mr-3", (0, 0, 200, 200))
    root = group("group_dealmedia_p{p}", "media position-relative", (0, 0, 375, 200), image, body)
    return Block(root, in_form=False)


def footer() -> Block:
    links = (("Contact", 82.5, 48.25), ("Terms", 138.75, 38.12), ("Support", 184.88, 49.05),
             ("Full Site", 241.92, 50.58))  # fmt: skip
    items = [
        group(
            f"group_footer_p{{p}}_i{i}", "list-inline-item", (left, 73, width, 21),
            trap(f"actionable_footer_p{{p}}_i{i}", text, (left, 75, width, 16), narrowing=CENTRE),
            tag="li", narrowing=CENTRE,
        )
        for i, (text, left, width) in enumerate(links)
    ]  # fmt: skip
    root = group(
        "", "my-5 pt-5 text-muted text-center text-small", (0, 0, 375, 94),
        Node("p", "mb-1", (0, 48, 375, 21), text="2020-2021 The Company.", narrowing=STRETCH),
        group("", "list-inline", (0, 73, 375, 21), *items, tag="ul"),
        tag="footer",
    )  # fmt: skip
    return Block(root, in_form=False, margins=(48, 48))
