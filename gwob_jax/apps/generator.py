"""Schemas with seeded records. Some tables and columns have made-up names, so that no policy can rely on a name."""

import functools
import tomllib
import zlib
from collections.abc import Callable
from random import Random
from typing import Any

from gwob_jax.apps.schema import Column, Schema, Table, plural_of
from gwob_jax.files.bundled import DATA_DIR
from gwob_jax.page.tables import TICKED

TABLES, COLUMNS, RECORDS = 3, 6, 22  # at most

_TYPES = {"email": "email", "number": "number", "price": "number", "date": "date", "sentence": "long_text"}
_MADE_UP_TABLE, _MADE_UP_COLUMN, _BORROWED_COLUMN, _LOGIN = 0.25, 0.15, 0.2, 0.3  # chances
_MADE_UP_WORDS = 6000


@functools.cache
def vocabulary() -> dict[str, dict[str, str]]:
    return tomllib.loads((DATA_DIR / "apps.toml").read_text(encoding="utf-8"))


@functools.cache
def _words(name: str) -> list[str]:
    return vocabulary()["words"][name].split("|" if name == "places" else None)


@functools.cache
def _made_up_words() -> list[str]:
    rng = Random(0)

    def syllable() -> str:
        return rng.choice(_words("onsets")) + rng.choice(_words("endings"))

    return ["".join(syllable() for _ in range(rng.choice((2, 2, 3)))).title() for _ in range(_MADE_UP_WORDS)]


def made_up_word(rng: Random) -> str:
    return rng.choice(_made_up_words())


def is_held_out(name: str) -> bool:
    """One in six, of the tables' names and of the themes' layouts."""
    return zlib.crc32(name.encode()) % 6 == 0


def _maker(kind: str, rng: Random) -> Callable[[], str]:
    """Of a column's values. They share their words, so that a record has near misses."""

    def few(name: str) -> Callable[[], str]:
        known = rng.choice((0.1, 0.8))
        words = [rng.choice(_words(name)) if rng.random() < known else made_up_word(rng) for _ in range(9)]
        return lambda: rng.choice(words)

    first, last, word, place = map(few, ("first", "last", "common", "places"))
    prefix, most = word()[:3].upper() + rng.choice(("-", "")), rng.choice((30, 500, 2100))
    domain = rng.choice(_words("domains"))
    titles = rng.sample(("{} {}", "{} {}", "{} {}", "{} {} {}", "{}", "The {} {}", "{} of the {}", "{} 12"), 3)
    phone = rng.choice(("555-{:04}", "0171 55{:04}", "+44 20 {:04}"))
    makers: dict[str, Callable[[], str]] = {
        "first": first,
        "last": last,
        "person": lambda: f"{first()} {last()}",
        "word": lambda: made_up_word(rng) if rng.random() < 0.6 else rng.choice(_words("common")),
        "title": lambda: rng.choice(titles).format(word(), word(), word()),
        "place": lambda: place() if rng.random() < 0.7 else made_up_word(rng),
        "street": lambda: f"{rng.randrange(1, 30)} {word()} {rng.choice(('Street', 'Road', 'Lane'))}",
        "handle": lambda: made_up_word(rng).lower(),
        "email": lambda: f"{made_up_word(rng).lower()}@{domain}",
        "url": lambda: f"https://{made_up_word(rng).lower()}.test",
        "phone": lambda: phone.format(rng.randrange(2000)),
        "code": lambda: f"{prefix}{rng.randrange(100, 160)}",
        "number": lambda: str(rng.randrange(1, most)),
        "price": lambda: f"{rng.randrange(1, 300)}.{rng.choice(('5', '99', '25', '50'))}",
        "date": lambda: f"{rng.randrange(2019, 2028)}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}",
        "sentence": lambda: " ".join(word() for _ in range(rng.randint(2, 6))).capitalize(),
    }
    return makers[kind]


def _column(spec: str, is_first: bool, rng: Random) -> tuple[Column, Callable[[], str]]:
    name, kind = spec.split(":")
    if not is_first and rng.random() < _MADE_UP_COLUMN:
        name = " ".join(made_up_word(rng).lower() for _ in range(rng.choice((1, 1, 2))))
    required = is_first or rng.random() < 0.4
    if kind == "flag":
        return Column(name, "flag", default=rng.choice(("", TICKED))), lambda: rng.choice(("", TICKED))
    if "/" in kind:
        options = tuple(made_up_word(rng) if rng.random() < 0.3 else option for option in kind.split("/"))
        default = rng.choice(("", options[0]))
        return Column(name, "choice", required, options, default=default), lambda: rng.choice(options)
    return Column(name, _TYPES.get(kind, "text"), required), _maker(kind, rng)


def _table(name: str, names: list[str], parents: list[Table], rng: Random) -> Table:
    tables = vocabulary()["tables"]
    specs = tables[name].split("|")
    name_columns = 2 if specs[1].endswith(":last") else 1
    others = specs[name_columns:]
    if rng.random() < _BORROWED_COLUMN:
        others.append(rng.choice(tables[rng.choice(names)].split("|")[1:]))
    room = COLUMNS - name_columns - len(parents)
    kept = sorted(rng.sample(range(len(others)), rng.randint(1, min(room, len(others)))))
    drawn = [_column(spec, True, rng) for spec in specs[:name_columns]]
    drawn += [_column(others[index], False, rng) for index in kept]
    for parent in parents:
        options = tuple(record[0] for record in parent.records)
        column = Column(parent.name, "reference", rng.random() < 0.6, options, parent.name)
        drawn.insert(rng.randint(name_columns, len(drawn)), (column, functools.partial(rng.choice, options[:4])))
    by_name: dict[str, Any] = {}
    for column, make in drawn:
        by_name.setdefault(column.name, (column, make))
    columns = tuple(column for column, _ in by_name.values())

    count = rng.choice((rng.randint(4, 9), RECORDS, RECORDS))
    records = (
        tuple(make() if column.required or rng.random() < 0.95 else "" for column, make in by_name.values())
        for _ in range(count)
    )
    distinct = {record[:name_columns]: record for record in records}
    name = made_up_word(rng).lower() if rng.random() < _MADE_UP_TABLE else name
    return Table(name, columns, tuple(distinct.values()), plural_of(name), name_columns)


def generate_schema(rng: Random, held_out: bool) -> Schema:
    names = [name for name in vocabulary()["tables"] if is_held_out(name) == held_out]
    tables: list[Table] = []
    for name in rng.sample(names, rng.randint(2, TABLES)):
        parents = [table for table in tables if table.name_columns == 1 and rng.random() < 0.5]
        tables.append(_table(name, names, parents, rng))
    rng.shuffle(tables)
    user = rng.choice(("admin", "root", "demo", _maker("handle", rng)(), _maker("email", rng)()))
    password = rng.choice(("{}{}", "{}-{}", "{}_{}x", "{}")).format(made_up_word(rng), rng.randrange(100))
    return Schema(tuple(tables), (user, password) if rng.random() < _LOGIN else None)
