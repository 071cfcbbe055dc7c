"""The wrappers around every page, and the exit button of a page whose design gives it none."""

from gwob_jax.classic.dom.nodes import STRETCH, Anchor, Block, Effect, Node
from gwob_jax.classic.forms.design.controls import button
from gwob_jax.render import BODY_WIDTH, PAGE_WIDTH, WINDOW_HEIGHT, Box

_FULL_WIDTH: Box = (0, 0, PAGE_WIDTH, 0)


def _page_frame(classes: str) -> Block:
    page = Node("div", classes, _FULL_WIDTH, id="page{p}", narrowing=STRETCH, effect=Effect.CLICK, anchor=Anchor.PAGE)
    area = Node("div", "", _FULL_WIDTH, (page,), id="area", narrowing=STRETCH, anchor=Anchor.PAGE)
    wrap = Node("div", "", (0, 0, PAGE_WIDTH, WINDOW_HEIGHT), (area,), id="wrap", anchor=Anchor.WINDOW)
    return Block(Node("body", "", (0, 0, BODY_WIDTH, WINDOW_HEIGHT), (wrap,), anchor=Anchor.WINDOW), in_form=False)


def _form_frame() -> Block:
    node = Node("div", "", (15, 0, 345, 0), id="mainform", narrowing=STRETCH, effect=Effect.CLICK, anchor=Anchor.FORM)
    for classes in ("col-md-12 order-md-1", "row", "container"):
        node = Node("div", classes, _FULL_WIDTH, (node,), narrowing=STRETCH, anchor=Anchor.CONTAINER)
    return Block(node, in_form=False)


PAGE = _page_frame("core connected")
LAST_PAGE = _page_frame("core connected submit-page")
FORM = _form_frame()
PLAIN_NEXT = button("Click", Effect.NEXT)
PLAIN_SUBMIT = button("Click", Effect.FINISH)
FRAMES = (PAGE, LAST_PAGE, FORM, PLAIN_NEXT, PLAIN_SUBMIT)
