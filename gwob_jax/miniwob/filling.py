"""Forms: boxes to tick, fields to type, and lists to choose from."""

from dataclasses import dataclass
from random import Random
from typing import Any

from gwob_jax.miniwob.page import (
    INERT,
    WHITE,
    Task,
    body,
    box,
    el,
    follows,
    look,
    mends,
    milestones,
    reaches,
    sets,
    showing,
    submit,
    task,
    toggles,
    types,
)
from gwob_jax.miniwob.wordings import Wording, say
from gwob_jax.miniwob.words import CODES, NAMES, PLACES, ordinal, prose, synonyms
from gwob_jax.page.tables import TICKED
from gwob_jax.sites.blueprint import Cell, Node, Operation, Step, differs, equals
from gwob_jax.sites.controls import Control
from gwob_jax.sites.tables import Content, Does, Ending

_GENRES = (
    "action adventure comedy crime drama fantasy horror musical mystery romance satire thriller war western".split()
)
_HEIGHTS = ("", "5ft 9in", "5ft 10in", "5ft 11in", "6 ft", "6ft 1in", "6ft 2in")


@dataclass(frozen=True)
class _Picker(Control):
    """A control that a few spellings set, each to a value of its own."""

    spellings: tuple[tuple[str, str], ...] = ()

    def entered(self, value: str) -> str | None:
        return dict(self.spellings).get(value)


def _labelled(kind: str, i: int, text: str, **behaviour: Any) -> tuple[Node, Node]:
    tick = el(f"input_{kind}#ch{i}", content=Content.TICK, **behaviour)
    return el("label", tick, el("t", text, operations=INERT), operations=tick.operations), tick


def click_checkboxes(rng: Random, least: int = 2, most: int = 6, fewest_targets: int = 0) -> Task:
    texts = rng.sample(CODES, rng.randint(least, most))
    targets = rng.sample(texts, rng.randint(fewest_targets, len(texts)))
    return _checkboxes("click-checkboxes", texts, targets, targets, in_columns=most > 6)


def _checkboxes(name: str, texts: list[str], targets: list[str], asked: list[str], in_columns: bool = False) -> Task:
    labels, ticks = zip(
        *(_labelled("checkbox", i, text, **toggles(f"box {i}")) for i, text in enumerate(texts)), strict=True
    )
    wanted, half = (
        {tick.cell: TICKED if text in targets else "" for tick, text in zip(ticks, texts, strict=True)},
        -(-len(texts) // 2),
    )
    columns = [el("div#boxes-left", *labels[:half]), el("div#boxes-right", *labels[half:])]
    page = body([*(columns if in_columns else [el("div#boxes", *labels)]), done := submit()])
    fields = {f"target {i}": text for i, text in enumerate(asked)} | {"button": "submit"}
    plan = [*(mends(tick, wanted[tick.cell]) for tick in ticks), Step(done)]
    return task(say(name, targets=", ".join(asked) or "nothing"), fields, page, plan, wanted)


def click_checkboxes_large(rng: Random) -> Task:
    return click_checkboxes(rng, 7, 12, 5)


def click_checkboxes_soft(rng: Random) -> Task:
    count = rng.randint(1, 5)
    meanings = rng.sample(synonyms(), rng.randint(max(3, count + 1), 6))
    texts, places = [rng.choice(words) for words in meanings], rng.sample(range(len(meanings)), count)
    asked = [rng.choice(meanings[place]) for place in places]
    return _checkboxes("click-checkboxes-soft", texts, [texts[place] for place in places], asked)


def _radio(value: str) -> dict[str, Any]:
    return {"cell": "radio", "option": value, "operations": sets("radio", value)}


def click_option(rng: Random) -> Task:
    texts = rng.sample(CODES, rng.randint(2, 6))
    labels, ticks = zip(*(_labelled("radio", i, text, **_radio(text)) for i, text in enumerate(texts)), strict=True)
    target, page = rng.choice(texts), body([el("div#boxes", *labels), done := submit()])
    plan = [mends(ticks[texts.index(target)], target), Step(done)]
    return task(say("click-option", target=target), {"target": target}, page, plan, {"radio": target})


def _one_field(instruction: list[Wording], spec: str, typed: str, held: str) -> Task:
    page = body([el("div#form", field := box(spec, "text"), done := submit())])
    cells = {"text": Cell(control=Control() if typed == held else _Picker(spellings=((typed, held),)))}
    return task(instruction, {"target": typed}, page, [types(field, "target"), Step(done)], {"text": held}, cells)


def enter_text(rng: Random, words: list[str] = NAMES) -> Task:
    text = rng.choice(words)
    return _one_field(say("enter-text", target=text), "input_text#tt", text, text)


def enter_text_dynamic(rng: Random) -> Task:
    return enter_text(rng, CODES)


def enter_date(rng: Random) -> Task:
    year, month, day = rng.randint(2010, 2019), rng.randint(1, 12), rng.randint(1, 28)
    typed = f"{month:02}/{day:02}/{year}"
    return _one_field(say("enter-date", target=typed), "input_date#tt", typed, f"{year}-{month:02}-{day:02}")


def enter_time(rng: Random) -> Task:
    hour, minute = rng.randrange(24), rng.randrange(60)
    clock, half = f"{hour % 12 or 12}:{minute:02}", "AM" if hour < 12 else "PM"
    instruction = say("enter-time", target=f"{clock} {half}")
    return _one_field(instruction, "input_time#tt", clock + half, f"{hour:02}:{minute:02}")


def enter_password(rng: Random) -> Task:
    text, fields = rng.choice(CODES), [box(f"input_password#{name}", name) for name in ("password", "verify")]
    rows = [
        el("p", el("label", label), field) for label, field in zip(("Password", "Verify password"), fields, strict=True)
    ]
    page, wanted = body([el("div#form", *rows, done := submit())]), {"password": text, "verify": text}
    instruction = say("enter-password", target=text)
    return task(
        instruction, {"target": text}, page, [*(types(f, "target") for f in fields), Step(done)], wanted, boxes=wanted
    )


def login_user(rng: Random, popup: bool = False) -> Task:
    """A popup opens on the first touch of one field, whose keys are then lost."""
    wanted = {"username": rng.choice(NAMES), "password": rng.choice(CODES)}
    fields = [box("input_text#username", "username"), box("input_password#password", "password")]
    rows = [el("p", el("label.bold", field.cell.title()), field) for field in fields]
    done = submit(text="OK" if popup else "Login")
    nodes, plan = [el("div#form", *rows, done)], [*(types(field, field.cell) for field in fields), Step(done)]
    if popup and rng.random() < 0.5:
        trigger, cancel = rng.choice(fields), el("button#popup-cancel", "Cancel", operations=sets("popup", "closed"))
        trigger.operations = (
            Operation(Does.APPEND, trigger.cell, when=(equals("popup", "closed"),)),
            Operation(Does.SET, "popup", "open", when=(equals("popup", ""),)),
        )
        for node in (*fields, done):
            node.enable = (differs("popup", "open"),)
        buttons = el("p", el("button#popup-ok", "OK", ending=Ending.LEAVE), cancel)
        warning = el("p", rng.choice(("Your session is nearly over.", "Your session ends soon.", prose(rng, 3, 7))))
        inside = warning, el("p", "Exit to home page?"), buttons
        nodes.append(el("div#popup", *inside, background=WHITE, show=(equals("popup", "open"),)))
        plan.insert(0, Step(cancel))
    instruction = say("login-user", **wanted)
    return task(instruction, wanted, body(nodes), plan, wanted, boxes=wanted)


def login_user_popup(rng: Random) -> Task:
    return login_user(rng, popup=True)


def _movie_form(layout: int, fields: list[Node]) -> tuple[list[Node], Node]:
    def rows(*labels: str) -> list[tuple[str, Node]]:
        return [(labels[("genre", "director", "year").index(field.cell)], field) for field in fields]

    if layout == 0:
        done = submit("button")
        return [*(el("p", el("span", text), f) for text, f in rows("Genre:", "Director:", "Year:")), done], done
    if layout == 1:
        lines = (el("div.row", el("div", text), f) for text, f in rows("Genre", "Director Name", "Year"))
        return [*lines, el("div.submit-row", done := submit("button", "Search"))], done
    if layout == 2:
        lines = (el("tr", el("th", text), el("td", f)) for text, f in rows("Genre", "Director", "Year"))
        done = submit("div.final", background=0xFFEEDD)
        return [el("div.title-div", "Movie Search"), el("table", el("tbody", *lines)), done], done
    if layout == 3:
        named = rows("Movie Genre", "Director Name", "Released Date")
        lines = (el("div.field", el("div.label", text), el("div.input", f), background=0xDDDDDD) for text, f in named)
        return [*lines, el("div.submit-row", done := submit("button", "Go!"))], done
    lines = (el("div.ui-entry", f, el("div.ui-label", text)) for text, f in rows("Genre", "Director", "Year"))
    return [
        el("div.ui-entry-wrap", *lines, background=0x333333),
        el("div.ui-footer", done := submit("div.ui-submit", "Search", background=0xBBBBBB)),
    ], done


def multi_layouts(rng: Random, layouts: tuple[int, ...] = (0, 1, 2, 3, 4)) -> Task:
    wanted = {"genre": rng.choice(_GENRES), "director": rng.choice(NAMES), "year": str(rng.randint(1970, 2018))}
    fields = [box("input_text", name) for name in rng.sample(list(wanted), 3)]
    nodes, done = _movie_form(rng.choice(layouts), fields)
    instruction = say("multi-layouts", **wanted)
    return task(
        instruction, wanted, body(nodes), [*(types(f, f.cell) for f in fields), Step(done)], wanted, boxes=wanted
    )


def multi_orderings(rng: Random) -> Task:
    return multi_layouts(rng, (2,))


def form_sequence_2(rng: Random) -> Task:
    """As in the original, any radio button will do."""
    radio, place, number = rng.randint(1, 3), rng.randint(1, 3), str(rng.randint(-10, 50))
    radios = [el("input_radio", content=Content.TICK, **_radio(str(i))) for i in (1, 2, 3)]
    for node in radios:
        node.operations += sets("a radio button", TICKED)
    fields = [box(f"input_text#input-{i}", f"box {i}") for i in (1, 2, 3)]
    page = body([el("div", *radios), el("div", *fields), el("div", done := submit())])
    texts = {field.cell: number if i == place else "" for i, field in enumerate(fields, 1)}
    return task(
        say("form-sequence-2", radio=ordinal(radio), number=number, box=ordinal(place)),
        {"radio target": radio, "textbox text": number, "textbox target": place},
        page,
        [mends(radios[radio - 1], str(radio)), types(fields[place - 1], "textbox text"), Step(done)],
        texts | {"a radio button": TICKED},
        boxes=texts,
    )


def choose_list(rng: Random) -> Task:
    options = rng.sample(rng.choice((NAMES, PLACES)), rng.randint(3, 9))
    target, select = rng.choice(options), el("select#options", operations=(Operation(Does.ENTER, "option"),))
    page = body([select, done := submit("button.secondary-action")])
    plan = [Step(select, "target", once=True), Step(select, "target", (differs("option", target),)), Step(done)]
    cells = {"option": Cell(options[0], _Picker(options=tuple(options), spellings=((target, target),)))}
    return task(say("choose-list", target=target), {"target": target}, page, plan, {"option": target}, cells)


def form_sequence_3(rng: Random) -> Task:
    wanted = {"height": rng.choice(_HEIGHTS[1:]), "button": rng.choice(("Yes", "No", "Maybe"))}
    specs = ["li.selected highlighted", *["li"] * (len(_HEIGHTS) - 2), "li.last"]
    items = {
        text: el(spec, text, operations=sets("height", text) + sets("list"))
        for spec, text in zip(specs, _HEIGHTS, strict=True)
    }
    arrow = el("b.button", "▾", background=0xF8F8F8)
    opener = el("div.selectric", el("span.label", **showing("height")), arrow, background=0xF8F8F8, **toggles("list"))
    opener.operations += reaches("the list was opened")
    menu = el("div.selectric-scroll", el("ul", *items.values()))
    wrapper = el(
        "div.selectric-wrapper",
        opener,
        el("div.selectric-items", menu, background=0xF8F8F8, show=(equals("list", TICKED),)),
        el("input_text.selectric-input", box=(0, 0, 0.5, 0.5)),
        **follows("list", TICKED, look("div.selectric-wrapper selectric-open selectric-focus")),
    )
    buttons = {
        t: submit(f"button#{t.lower()}.secondary-action", t, operations=sets("button", t))
        for t in ("Yes", "No", "Maybe")
    }
    unmet = (differs("height", wanted["height"]),)
    return task(
        say("form-sequence-3", **wanted),
        {"dropdown target": wanted["height"], "button target": wanted["button"]},
        body([el("div#dropdown-container", wrapper), el("div#buttons", *buttons.values())]),
        [Step(items[wanted["height"]], when=unmet), Step(opener, when=unmet), Step(buttons[wanted["button"]])],
        wanted | milestones("the list was opened"),
    )
