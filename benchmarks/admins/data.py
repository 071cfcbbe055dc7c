"""The records that both live applications start with, and the tasks on them. Tasks are judged by the database."""

import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random
from typing import NamedTuple

USER, PASSWORD = "manager", "quiet-Harbour-41"
PLANS = ("Trial", "Standard", "Enterprise")

# None of these words is in the simulator's lists.
_FIRST = "Odile Bastian Corinna Thaddeus Philippa Leopold Marisol Ignatius Rosalind Evander".split()
_LAST = "Quill Thornbury Vasseur Oakhurst Lindqvist Marchetti Pemberton Szabo".split()
_CITIES = ("Tromsø", "Bilbao", "Cork", "Palo Alto", "Graz", "Port Louis", "Leiden")
_QUALITIES = "Walnut Cobalt Linen Folding Cordless Enamel".split()
_THINGS = "Stool Teapot Easel Lantern Whisk Hammock Trowel".split()
_SUPPLIERS = ("Norrland Works", "Halcyon Goods", "Bramble", "Ostrava Supply", "Kestrel Trading")

Record = dict[str, str]
Database = dict[str, dict[int, Record]]  # by table and id, with a supplier's name in place of its id

_QUERIES = {
    "customer": "SELECT id, name, email, city, plan FROM customer",
    "supplier": "SELECT id, name, phone FROM supplier",
    "product": "SELECT p.id, title, stock, name AS supplier FROM product p LEFT JOIN supplier s ON s.id = supplier_id",
}
_KEYS = {"customer": "name", "supplier": "name", "product": "title"}
_ADDING = ("Add a {table} with {values}", "Create a new {table} with {values}", "Register a {table}: {values}")
_CHANGING = (
    "Change the {column} of the {table} {key} to {value}",
    "Set {column} to {value} for the {table} {key}",
    "Find the {table} named {key} and update its {column} to {value}",
)
_DELETING = ("Delete the {table} {key}", "Remove the {table} called {key}", "Find the {table} {key} and delete it")


def _drawn(table: str, rng: Random) -> Record:
    if table == "customer":
        name = f"{rng.choice(_FIRST)} {rng.choice(_LAST)}"
        email = f"{name.split()[1].lower()}{rng.randrange(1000)}@example.org"
        return {"name": name, "email": email, "city": rng.choice(_CITIES), "plan": rng.choice(PLANS)}
    title = f"{rng.choice(_QUALITIES)} {rng.choice(_THINGS)}"
    return {"title": title, "stock": str(rng.randrange(1, 500)), "supplier": rng.choice(_SUPPLIERS)}


def _new(table: str, taken: list[Record], rng: Random) -> Record:
    keys = {record[_KEYS[table]] for record in taken}
    while (record := _drawn(table, rng))[_KEYS[table]] in keys:
        pass
    return record


def fill(path: Path) -> None:
    """Both applications have these tables. They show 20 rows on a page."""
    rng, records = Random(0), {"customer": list[Record](), "product": list[Record]()}
    for table, count in (("customer", 55), ("product", 30)):
        for _ in range(count):
            records[table].append(_new(table, records[table], rng))
    with closing(sqlite3.connect(path)) as database, database:
        for table in ("product", "customer", "supplier"):
            database.execute(f"DELETE FROM {table}")
        suppliers = [(id, name, f"555-01{id:02}") for id, name in enumerate(_SUPPLIERS, 1)]
        database.executemany("INSERT INTO supplier (id, name, phone) VALUES (?, ?, ?)", suppliers)
        customers = "INSERT INTO customer (name, email, city, plan) VALUES (:name, :email, :city, :plan)"
        database.executemany(customers, records["customer"])
        products = "INSERT INTO product (title, stock, supplier_id) SELECT :title, :stock, id FROM supplier"
        database.executemany(f"{products} WHERE name = :supplier", records["product"])


def read(path: Path) -> Database:
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        return {
            table: {
                row["id"]: {name: str(value or "") for name, value in dict(row).items() if name != "id"}
                for row in database.execute(query)
            }
            for table, query in _QUERIES.items()
        }


class Change(NamedTuple):
    table: str
    id: int | None  # None adds a record
    after: Record | None  # None deletes it
    clause: str


def _change(kind: str, table: str, before: Database, quote: str, rng: Random) -> Change:
    records = before[table]
    id, new = rng.choice(list(records)), _new(table, list(records.values()), rng)
    if kind == "add":
        *first, last = (f"{column} {quote}{value}{quote}" for column, value in new.items())
        return Change(
            table, None, new, rng.choice(_ADDING).format(table=table, values=f"{', '.join(first)} and {last}")
        )
    key = quote + records[id][_KEYS[table]] + quote
    if kind == "delete":
        return Change(table, id, None, rng.choice(_DELETING).format(table=table, key=key))
    column = rng.choice([column for column in new if new[column] != records[id][column]])
    clause = rng.choice(_CHANGING).format(table=table, key=key, column=column, value=quote + new[column] + quote)
    return Change(table, id, records[id] | {column: new[column]}, clause)


KINDS = ("add", "change", "delete", "two in turn")


def task(kind: str, before: Database, logs_in: bool, rng: Random) -> tuple[str, list[Change]]:
    """An instruction, and what it asks for. Half of them quote their values."""
    kinds, quote = rng.choices(KINDS[:3], k=2) if kind == KINDS[3] else [kind], rng.choice(('"', ""))
    tables = rng.sample(["customer", "product"], len(kinds))
    changes = [_change(each, table, before, quote, rng) for each, table in zip(kinds, tables, strict=True)]
    clauses = [change.clause for change in changes]
    if logs_in:
        clauses.insert(0, f"Log in as {quote}{USER}{quote} with the password {quote}{PASSWORD}{quote}")
    return ", then ".join([clauses[0], *(each[0].lower() + each[1:] for each in clauses[1:])]) + ".", changes


def judged(before: Database, after: Database, changes: list[Change]) -> tuple[bool, bool]:
    """Whether all that was asked for is done and no more, and whether anything changed that was not asked for."""
    found = [
        (table, id if id in before[table] else None, after[table].get(id))
        for table in before
        for id in before[table].keys() | after[table].keys()
        if before[table].get(id) != after[table].get(id)
    ]
    asked = [change[:3] for change in changes]
    harms = any(found.count(change) > asked.count(change) for change in found)
    return not harms and len(found) == len(asked), harms
