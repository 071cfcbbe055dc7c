"""Widgets that pop up: suggestions and the date picker, and the flight search that has both."""

import calendar
import functools
import string
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from gwob_jax.core.chance import sometimes
from gwob_jax.miniwob.page import (
    CHOICE,
    RIGHT,
    WHITE,
    Task,
    body,
    box,
    decides,
    el,
    goes_to,
    milestones,
    reaches,
    sets,
    showing,
    submit,
    task,
    types,
)
from gwob_jax.miniwob.wordings import say
from gwob_jax.miniwob.words import PLACES, place
from gwob_jax.page.tables import GARBLED, TICKED
from gwob_jax.page.words import MONTHS
from gwob_jax.sites.blueprint import PAGE, Cell, Node, Operation, Step, Test, Value, differs, equals
from gwob_jax.sites.tables import Does

_YEAR, _DAYS = 2016, ("Su", "Mo", "Tu", "We", "Th", "Fr", "Sa")
_WEEKEND, _UNSELECTABLE = (
    "ui-datepicker-week-end",
    "ui-datepicker-other-month ui-datepicker-unselectable ui-state-disabled",
)
_STATUS = "div.ui-helper-hidden-accessible"
_NOWHERE = (0, 0, 0.5, 0.5)


def _suggestions(
    rng: Random, number: int, cell: str, typed: str, texts: Sequence[str], **more: Any
) -> tuple[Node, list[Node]]:
    """They show while the box holds what was typed."""
    first = rng.randint(2, 9)
    items = [
        el(f"div#ui-id-{i}.ui-menu-item-wrapper", text, operations=sets(cell, text))
        for i, text in enumerate(texts, first)
    ]
    spec = f"ul#ui-id-{number}.ui-menu ui-widget ui-widget-content ui-autocomplete ui-front"
    rows = (el("li.ui-menu-item", item) for item in items)
    return el(spec, *rows, background=WHITE, show=(equals(cell, typed),), **more), items


def _status(cell: str, count: int, **more: Any) -> Node:
    told = el(
        "div", f"{count} result{'s are' if count > 1 else ' is'} available", show=(differs(cell, ""),), box=_NOWHERE
    )
    return el(_STATUS, told, box=_NOWHERE, **more)


def use_autocomplete(rng: Random) -> Task:
    target = place(rng)
    start, end = target[: rng.randint(2, 4)], "".join(sometimes(rng, 0.75, target[-rng.randint(2, 4) :]))
    others = (start + place(rng).lower()[rng.randint(1, 3) :] for _ in range(rng.choice((0, 0, 1, 1, 2, 3, 5, 9))))
    texts, field = sorted({target, *others}), box("input_text#tags.ui-autocomplete-input", "text")
    menu, items = _suggestions(rng, 1, "text", start, texts)
    fitting = [item for item in items if item.text.endswith(end)]
    done = submit(
        operations=(
            Operation(
                Does.SET, CHOICE, RIGHT, (Test("text", (*(i.text for i in fitting), *([start] if not end else []))),)
            ),
        )
    )
    page = body([el("label", "Tags:"), field, done], menu, _status("text", len(texts)))
    instruction = say("use-autocomplete" if end else "use-autocomplete-start", start=start, end=end)
    fields = {"start": start} | ({"end": end} if end else {})
    return task(instruction, fields, page, [types(field, "start"), Step(fitting[0]), Step(done)], boxes=["text"])


def _turned_to(month: int) -> str:
    return f"{MONTHS[month - 1]} was shown"


class _Calendar(NamedTuple):
    """Page 0 has it closed, and the months follow."""

    months: range
    nodes: list[Node]
    arrows: dict[tuple[int, int], Node]  # by month and direction
    days: dict[str, Node]

    def cells(self) -> dict[str, Cell]:
        return {"month": Cell(len(self.months))}

    def milestones(self, date: str) -> dict[str, Value]:
        """It opens on its last month, and turns back one at a time."""
        earlier = range(int(date[:2]), self.months[-1])
        return milestones("the calendar was opened", *map(_turned_to, earlier))

    def plan(self, date: str, field: Node) -> list[Step]:
        month, unmet = int(date[:2]), (differs("date", date),)
        arrows = [self.arrows[other, 1 if other < month else -1] for other in self.months if other != month]
        return [Step(node, when=unmet) for node in (self.days[date], *arrows, field)]


def _date_box(spec: str) -> Node:
    opens = Operation(Does.COPY, PAGE, "month"), *reaches("the calendar was opened")
    return el(spec, operations=opens, **showing("date"))


def _calendar(months: range) -> _Calendar:
    whole = _Calendar(months, [], {}, {})
    for page, month in enumerate(months, 1):
        for way, name, side in ((-1, "prev", "w"), (1, "next", "e")):
            icon, can = el(f"span.ui-icon ui-icon-circle-triangle-{side}", name.title()), month + way in months
            spec = f"a.ui-datepicker-{name} ui-corner-all" + (" ui-state-disabled" if not can else "")
            whole.arrows[month, way] = el(
                spec, icon, **goes_to(page + way, *reaches(_turned_to(month + way))) if can else {}
            )
        weeks = []
        for week in calendar.Calendar(calendar.SUNDAY).monthdayscalendar(_YEAR, month):
            cells = []
            for weekday, day in enumerate(week):
                spec, date = "td." + (_WEEKEND if weekday in (0, 6) else ""), f"{month:02}/{day:02}/{_YEAR}"
                picks = goes_to(0, *sets("date", date), *sets("month", page))
                whole.days[date] = el("a.ui-state-default", str(day), background=0xF6F6F6)
                cells.append(el(spec, whole.days[date], **picks) if day else el(f"{spec} {_UNSELECTABLE}"))
            weeks.append(el("tr", *cells))
        title = el("span.ui-datepicker-month", MONTHS[month - 1]), el("span.ui-datepicker-year", str(_YEAR))
        header = "div.ui-datepicker-header ui-widget-header ui-helper-clearfix ui-corner-all"
        names = (el("th." + (_WEEKEND if name[0] == "S" else ""), el("span", name)) for name in _DAYS)
        whole.nodes.append(
            el(
                "div#ui-datepicker-div.ui-datepicker ui-widget ui-widget-content ui-helper-clearfix ui-corner-all",
                el(
                    header,
                    whole.arrows[month, -1],
                    whole.arrows[month, 1],
                    el("div.ui-datepicker-title", *title),
                    background=0xE9E9E9,
                ),
                el("table.ui-datepicker-calendar", el("thead", el("tr", *names)), el("tbody", *weeks)),
                background=WHITE,
                pages=(page,),
            )
        )
    return whole


def _date(rng: Random, months: range) -> str:
    month = rng.choice(months)
    return f"{month:02}/{rng.randint(1, calendar.monthrange(_YEAR, month)[1]):02}/{_YEAR}"


@functools.cache
def _date_page(first_month: int) -> tuple[list[Node], _Calendar, Node, Node]:
    """All of a task's instances share it."""
    picker, field, done = _calendar(range(first_month, 13)), _date_box("input_text#datepicker.hasDatepicker"), submit()
    return body([el("p", el("t", "Date:"), field), done], *picker.nodes), picker, field, done


def choose_date(rng: Random, first_month: int = 1) -> Task:
    page, picker, field, done = _date_page(first_month)
    date = _date(rng, picker.months)
    fields = dict(zip(("month", "day", "year"), map(int, date.split("/")), strict=True))
    plan, wanted = [*picker.plan(date, field), Step(done)], {"date": date} | picker.milestones(date)
    return task(say("choose-date", date=date), fields, page, plan, wanted, picker.cells())


def choose_date_easy(rng: Random) -> Task:
    return choose_date(rng, 12)


def choose_date_medium(rng: Random) -> Task:
    return choose_date(rng, 11)


def _airports(rng: Random) -> tuple[str, list[str], str]:
    """What the request calls one, the suggestions for that, and the one that it means."""

    def airport(city: str, code: str = "") -> str:
        state, letters = ("".join(rng.choices(string.ascii_uppercase, k=count)) for count in (2, 3))
        return f"{city}, {state} ({code or letters})"

    meant = airport(rng.choice(PLACES))
    if rng.random() < 0.5:
        return meant[:-6], [meant], meant
    cities = rng.sample(PLACES, rng.choice((0, 0, 0, 1, 2, 4)))
    code = meant[-4:-1]
    return code, sorted([meant, *(airport(city[:3] + code.lower() + city[3:]) for city in cities)]), meant


def _detail(name: str, label: str, *lines: Node) -> Node:
    return el(f"div.flight-{name}", el("div.label-container", el("label", label)), el("div.details-container", *lines))


def _offers(rng: Random, count: int, criterion: str, most: int, spec: str, text: str) -> tuple[list[list[Node]], Node]:
    """Each flight's duration and button, and the button of the best."""
    minutes, prices = rng.sample(range(5, 2000), count), rng.sample(range(50, most), count)
    measures = minutes if criterion.startswith(("short", "long")) else prices
    best = measures.index(min(measures) if criterion.startswith(("short", "cheap")) else max(measures))
    buttons = [el(spec, f"{text} ${price}", **decides(i == best)) for i, price in enumerate(prices)]
    lasts = (_detail("duration", "Duration:", el("div.time-duration", f"{m // 60}h {m % 60}m")) for m in minutes)
    return [[last, el("div.book", button)] for last, button in zip(lasts, buttons, strict=True)], buttons[best]


def buy_ticket(rng: Random) -> Task:
    target = rng.choice(("cheapest cost", "shortest duration", "longest duration", "most expensive cost"))
    offers, best = _offers(rng, 4, target, 2000, "button.buy-ticket", "Book for")
    page = body([el("div.flight", *offer, background=WHITE) for offer in offers])
    return task(say("buy-ticket", target=target), {"target": target}, page, [Step(best)])


def _results(rng: Random, criterion: str, date: str, page: int) -> tuple[Node, Node]:
    def leg(name: str, label: str, cell: str) -> Node:
        time = el(f"div.{name}-time", f"{rng.randint(1, 12)}:{rng.randrange(60):02} {rng.choice(('AM', 'PM'))}")
        day = el(
            f"div.{name}-day",
            f"{rng.choice(('Mon', 'Wed', 'Fri'))} {MONTHS[int(date[:2]) - 1][:3]} {date[3:5]} {_YEAR}",
        )
        return _detail(name, label, time, day, el(f"div.{name}-city", **showing(cell)))

    offers, best = _offers(rng, rng.randint(3, 4), criterion, 1200, "button.flight-price", "Book flight for")
    flights = (
        el("div.flight", leg("depart", "Depart:", "from"), leg("arrive", "Arrives:", "to"), *o, background=WHITE)
        for o in offers
    )
    told = el("span.flight-codes", "One way"), el("span", "|"), el("span.flight-date", **showing("date"))
    back = el("span", el("button#menu-back", "Back", **goes_to(0)))
    header = el("div.flight-header", back, el("div.flight-summary", *told, background=0x333333))
    return el("div#results", header, *flights, pages=(page,)), best


def book_flight(rng: Random) -> Task:
    picker, criterion = _calendar(range(10, 13)), rng.choice(("cheapest", "shortest"))
    date, results_page = _date(rng, picker.months), len(picker.months) + 1
    fields, boxes, outside = {"criterion": criterion}, [], []
    wanted: dict[str, Any] = {"date": date, CHOICE: RIGHT} | picker.milestones(date) | milestones("the search was sent")
    plan: list[Step] = []
    for number, name in enumerate(("from", "to"), 1):
        fields[name], texts, wanted[name] = _airports(rng)
        boxes.append(box(f"input_text#flight-{name}.flight-input ui-autocomplete-input", name))
        # Suggestions show only once the field is typed, and picking one then replaces it in the box.
        boxes[-1].operations += (Operation(Does.APPEND, f"{name}, as typed"),)
        wanted[f"{name}, as typed"] = fields[name]
        menu, items = _suggestions(rng, number, name, fields[name], texts, pages=(0,))
        # The status is a node of its own beside the menus, so that the calendars' pages keep no room for those.
        outside += [
            menu,
            *(_status(name, len(texts), pages=on) for on in ((0,), range(1, results_page), (results_page,))),
        ]
        plan = [Step(items[texts.index(wanted[name])]), *plan, types(boxes[-1], name)]
    ready = (*(Test(name, ("", fields[name], GARBLED), False) for name in ("from", "to")), differs("date", ""))
    is_right = tuple(equals(name, wanted[name]) for name in ("from", "to", "date"))
    sends = Operation(Does.SET, PAGE, results_page, ready), Operation(Does.SET, "the search was sent", TICKED, is_right)
    search = el("button#search", "Search", operations=sends)
    field = _date_box("input_text#datepicker.flight-input hasDatepicker")
    departure = (
        el("div.departure-header", "Departure Date", background=0x003399),
        el("div.input-container", field, background=WHITE),
    )
    form = el(
        "div#menu",
        el("h2#header-book", "Book Your One-Way Flight"),
        *(el("div.input-container", each) for each in boxes),
        el("div.departure-container", *departure),
        el("div.search-container", search),
        pages=range(results_page),
    )
    results, best = _results(rng, criterion, date, results_page)
    instruction = say("book-flight", date=date, **fields)
    plan = [Step(best), *plan, *picker.plan(date, field), Step(search, when=(differs(PAGE, results_page),))]
    page = body([form, results], *outside, *picker.nodes)
    return task(instruction, fields | {"date": date}, page, plan, wanted, picker.cells(), boxes=("from", "to"))
