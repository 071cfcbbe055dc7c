"""Colours, shapes and numbers."""

import colorsys
import string
from random import Random

from gwob_jax.miniwob.page import (
    CHOICE,
    RIGHT,
    WHITE,
    Task,
    body,
    decides,
    el,
    follows,
    goes_to,
    look,
    mends,
    pick_by_text,
    sets,
    submit,
    task,
    toggles,
)
from gwob_jax.miniwob.wordings import say
from gwob_jax.page.tables import TICKED
from gwob_jax.sites.blueprint import PAGE, Operation, Step, Test, equals
from gwob_jax.sites.tables import Does

_COLOURS = {
    "red": 0xFF0000, "blue": 0x0000FF, "olive": 0x808000, "lime": 0x00FF00, "black": 0x000000, "white": 0xFFFFFF,
    "grey": 0x808080, "purple": 0x800080, "orange": 0xFFA500, "yellow": 0xFFFF00, "cyan": 0x00FFFF, "pink": 0xFFC0CB,
    "magenta": 0xFF00FF,
}  # fmt: skip
_HUES = {"red": 0, "green": 1 / 3, "blue": 2 / 3}
_SHAPES = {"Rectangle": "rect", "Circle": "circle", "Triangle": "polygon", "Letter": "text", "Number": "text"}
_DRAWS = 12  # numbers that one instance generates before it repeats them


def _in_grid(i: int, columns: int, size: int) -> tuple[int, int, int, int]:
    return 4 + i % columns * size, 4 + i // columns * size, size - 4, size - 4


def click_color(rng: Random) -> Task:
    names = rng.sample(list(_COLOURS), 4)
    target = rng.choice(names)
    boxes = [
        el("div.color", background=_COLOURS[n], box=_in_grid(i, 2, 60), **decides(n == target))
        for i, n in enumerate(names)
    ]
    return task(say("click-color", target=target), {"target": target}, body(boxes), [Step(boxes[names.index(target)])])


def click_shades(rng: Random) -> Task:
    names = rng.sample([*_HUES] * 3 + rng.choices(list(_HUES), k=3), 12)
    target, boxes, wanted = rng.choice(list(_HUES)), [], {}
    for i, name in enumerate(names):
        parts = colorsys.hls_to_rgb(_HUES[name], rng.randrange(30, 91, 5) / 100, rng.randrange(30, 91, 5) / 100)
        colour = int.from_bytes(bytes(round(255 * part) for part in parts))
        behaviour = toggles(f"shade {i + 1}", selected=look("span.selected", colour))
        boxes.append(el("span", background=colour, box=_in_grid(i, 4, 30), **behaviour))
        wanted[boxes[-1].cell] = TICKED if name == target else ""
    page = body([*boxes, done := submit("button#submit.secondary-action", box=(4, 100, 70, 24))])
    plan = [*(mends(each, wanted[each.cell]) for each in boxes), Step(done)]
    return task(say("click-shades", target=target), {"target": target}, page, plan, wanted)


def identify_shape(rng: Random) -> Task:
    buttons = [el("button", name) for name in _SHAPES]
    target, plan = pick_by_text(rng, buttons)
    text = rng.choice({"Letter": string.ascii_letters, "Number": string.digits}.get(target, [""]))
    figure = el("svg#area_svg.SVG_CLASS", el(f"{_SHAPES[target]}.SVG_CLASS", text))
    return task(
        say("identify-shape"),
        {},
        body([figure, el("div#area-buttons", *buttons)]),
        plan,
    )


def grid_coordinate(rng: Random) -> Task:
    target = rng.randint(-2, 2), rng.randint(-2, 2)
    points = {
        (x, y): el(f"circle#({x},{y}).SVG_CLASS", box=(72 + 30 * x, 72 - 30 * y, 8, 8), **decides((x, y) == target))
        for x in range(-2, 3)
        for y in range(2, -3, -1)
    }
    page = body([el("svg.SVG_CLASS", *points.values())])
    fields = dict(zip("xy", target, strict=True))
    return task(say("grid-coordinate", **fields), fields, page, [Step(points[target])])


def ascending_numbers(rng: Random) -> Task:
    """Page i shows what is left after i clicks."""
    places, nodes, plan = [_in_grid(i, 6, 24) for i in rng.sample(range(36), 5)], [], []
    for page in range(5):
        for i in range(page, 5):
            behaviour = goes_to(page + 1) if i == page < 4 else decides(i == page)
            spec, text = ("rect.SVG_CLASS", "") if page else ("text.SVG_CLASS", str(i + 1))
            nodes.append(el(spec, text, box=places[i], pages=(page,), **behaviour))
            if i == page:
                plan.append(Step(nodes[-1]))
    return task(say("ascending-numbers"), {}, body([el("svg#area_svg.SVG_CLASS", *nodes)]), plan)


def find_greatest(rng: Random) -> Task:
    numbers, cards = rng.sample(range(rng.randint(10, 25)), 3), []
    for i, number in enumerate(numbers, 1):
        value = el("span.card-value", str(number), show=(equals("card", i),))
        behaviour = follows("card", i, look("div.card", WHITE), *sets("card", i))
        cards.append(el("div.card hidden", value, background=0xEA2A3A, box=_in_grid(i - 1, 3, 50), **behaviour))
    best, done = numbers.index(max(numbers)), submit("button#submit", box=(50, 70, 56, 22))
    page = body([el("div#cardholder", *cards), el("div.controls", done)])
    plan = [*(Step(card, once=True) for card in cards), mends(cards[best], best + 1), Step(done)]
    return task(say("find-greatest"), {}, page, plan, {"card": best + 1})


def generate_number(rng: Random) -> Task:
    """Page i shows the number of the i-th draw."""
    criterion = rng.choice(("less than", "greater than", "odd", "even"))
    bound = rng.randint(5, 8) if criterion == "less than" else rng.randint(2, 5)
    fitting = {
        "less than": range(bound),
        "greater than": range(bound + 1, 11),
        "odd": range(1, 11, 2),
        "even": range(0, 11, 2),
    }[criterion]
    numbers = [*rng.choices(range(11), k=_DRAWS - 1), rng.choice(fitting)]
    rng.shuffle(numbers)
    good = [page for page, number in enumerate(numbers, 1) if number in fitting]
    shown = (el("div#display-number", str(text), pages=(page,)) for page, text in enumerate(["-", *numbers]))
    draws = Operation(Does.ADD, PAGE, 1), Operation(Does.SET, PAGE, 1, (equals(PAGE, _DRAWS),))
    generate, bad = el("button#generate", "Generate", operations=draws), tuple(sorted({*range(_DRAWS + 1)} - {*good}))
    done = submit("button#submit", operations=(Operation(Does.SET, CHOICE, RIGHT, (Test(PAGE, bad, False),)),))
    fields = {"criterion": criterion} | ({"number": bound} if "than" in criterion else {})
    wish = f"a number {criterion} {bound}" if "than" in criterion else f"an {criterion} number"
    plan = [*(Step(done, when=(equals(PAGE, page),)) for page in good), Step(generate)]
    return task(say("generate-number", wish=wish), fields, body([*shown, el("div#controls", generate, done)]), plan)


def odd_or_even(rng: Random) -> Task:
    rows, wanted, plan = [], {}, []
    for cell in ("row 1", "row 2", "row 3"):
        number = rng.randint(-5, 10)
        buttons = {
            kind: el(
                f"button.{kind}",
                kind.title(),
                **follows(cell, kind, look(f"button.{kind} selected"), *sets(cell, kind)),
            )
            for kind in ("odd", "even")
        }
        middle = el("span.middle", el("div.display-number", str(number)))
        rows.append(el("div.row", el("span.left", buttons["odd"]), middle, el("span.right", buttons["even"])))
        wanted[cell] = "odd" if number % 2 else "even"
        plan.append(mends(buttons[wanted[cell]], wanted[cell]))
    page = body([el("div#numbers", *rows), el("div#form", done := submit("button#submit"))])
    return task(say("odd-or-even"), {}, page, [*plan, Step(done)], wanted)
