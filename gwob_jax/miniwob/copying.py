"""Tasks whose answer is no field, but the text of another element."""

from random import Random

from gwob_jax.miniwob.page import (
    Task,
    body,
    box,
    el,
    submit,
    task,
    types,
)
from gwob_jax.miniwob.wordings import say
from gwob_jax.miniwob.words import NAMES, PLACES, ordinal, prose
from gwob_jax.sites.blueprint import Node, Step

_FACTS = {
    "Color": "red teal amber violet grey olive pink navy".split(),
    "First name": NAMES,
    "Last name": NAMES,
    "Country": PLACES,
    "Gender": ("Male", "Female"),
    "Language": "Malay Bengali Dutch Tamil Polish Swahili Korean Greek".split(),
    "Year of Birth": [str(year) for year in range(1940, 2016)],
    "Religion": "Buddhism Islam Judaism Hinduism Christianity Shinto None".split(),
}


def _table(rng: Random) -> tuple[Node, dict[str, Node]]:
    cells = {key: el("td", rng.choice(_FACTS[key])) for key in rng.sample(list(_FACTS), 5)}
    shades = (None, 0xDDDDDD, None, 0xDDDDDD, None)
    rows = (el("tr", el("td", key), cells[key], background=shade) for key, shade in zip(cells, shades, strict=True))
    return el("div#tab", el("table", *rows)), cells


def read_table(rng: Random) -> Task:
    table, cells = _table(rng)
    key, page = (
        rng.choice(list(cells)),
        body([table, el("div#form", field := box("input_text#tt", "text"), done := submit())]),
    )
    instruction, plan = (
        say("read-table", target=key),
        [types(field, cells[key]), Step(done)],
    )
    return task(instruction, {"target": key}, page, plan, {"text": cells[key].text}, boxes=["text"])


def read_table_2(rng: Random) -> Task:
    table, cells = _table(rng)
    fields = [box(f"input_text#tt{i}", key) for i, key in enumerate(rng.sample(list(cells), 2), 1)]
    rows = (el("div", el(f"label#ll{i}", f"{field.cell}:"), field) for i, field in enumerate(fields, 1))
    page, wanted = body([table, el("div#form", *rows, done := submit())]), {f.cell: cells[f.cell].text for f in fields}
    instruction = say("read-table-2")
    return task(instruction, {}, page, [*(types(f, cells[f.cell]) for f in fields), Step(done)], wanted, boxes=wanted)


def copy_paste(rng: Random) -> Task:
    source, field = el("textarea#to-copy", prose(rng, 3, 14)), box("input_text#answer-input", "text")
    page = body([el("div#container", *rng.sample([source, field], 2)), done := submit()])
    instruction = say("copy-paste")
    return task(instruction, {}, page, [types(field, source), Step(done)], {"text": source.text}, boxes=["text"])


def copy_paste_2(rng: Random) -> Task:
    sources, target = [el(f"textarea#text-{i}", prose(rng, 3, 9)) for i in (1, 2, 3)], rng.randint(1, 3)
    page = body([*sources, field := box("input_text#answer-input", "text"), done := submit()])
    instruction = say("copy-paste-2", nth=ordinal(target))
    plan, wanted = [types(field, sources[target - 1]), Step(done)], {"text": sources[target - 1].text}
    return task(instruction, {"target": target}, page, plan, wanted, boxes=wanted)
