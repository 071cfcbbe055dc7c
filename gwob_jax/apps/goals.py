"""What is asked of an application, and how that is put into words."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from gwob_jax.apps.application import PASSWORD, USER, Application
from gwob_jax.apps.generator import made_up_word, vocabulary
from gwob_jax.apps.schema import Column, Record, Table
from gwob_jax.page.spans import LONGEST_SPAN
from gwob_jax.page.tables import TICKED

KINDS = ("add", "change", "delete")

_BARE = re.compile(r"""[^\s"“”,()]*[^\s"“”,().:;!?](?<!['’]s)""")  # a word that is one row without quotes
_CASES: list[Callable[[str], str]] = [*[str] * 8, str.capitalize, str.title]  # of the names of tables and columns
_BY_ANOTHER_COLUMN, _IN_PART = 0.15, 0.15  # chances: of how a record is named, and of "email" for "email address"


@dataclass(frozen=True)
class Goal:
    kind: str
    table: int
    record: int | None  # None is a new one
    before: Record
    after: Record  # all empty for one that is deleted
    given: tuple[int, ...]  # the columns whose values the instruction gives
    key: str = ""  # what the record is found by
    key_column: int = 0


def _can_be_said(value: str) -> bool:
    return bool(value) and not re.search('["“”]', value)


def _name_of(table: Table, record: Record) -> str:
    return " ".join(record[: table.name_columns])


def _like(value: str, column: Column, rng: Random) -> str:
    """Another value of its sort."""
    if column.type == "date":
        return f"{value[:-2]}{rng.randint(1, 28):02}"
    if column.type == "email":
        return made_up_word(rng).lower() + value[value.index("@") :]
    if re.search("[0-9]", value):
        return re.sub("[0-9]{1,2}(?=[^0-9]*$)", str(rng.randint(10, 99)), value)
    *kept, last = value.split()
    return " ".join([*kept, made_up_word(rng).lower() if last.islower() else made_up_word(rng)])


def _new_value(table: Table, number: int, old: str, rng: Random) -> str | None:
    """None where no other can be said."""
    column = table.columns[number]
    if column.type == "flag":
        return "" if old else TICKED
    known = [value for value in column.options or [record[number] for record in table.records] if _can_be_said(value)]
    if not known:
        return None
    value = rng.choice(known)
    if not column.options and (number == 0 or column.type == "email" or value == old or rng.random() < 0.5):
        value = _like(value, column, rng)
    is_taken = number == 0 and any(record[0] == value for record in table.records)
    return None if value == old or is_taken else value


def _is_referred_to(app: Application, table: Table, name: str) -> bool:
    return any(
        column.table == table.name and any(record[number] == name for record in other.records)
        for other in app.schema.tables
        for number, column in enumerate(other.columns)
    )


def _to_add(number: int, table: Table, rng: Random) -> Goal | None:
    values, given, eagerness = [], [], rng.choice((0.3, 0.9))
    for index, column in enumerate(table.columns):
        is_needed = column.required and not column.default
        value = _new_value(table, index, column.default, rng) if is_needed or rng.random() < eagerness else None
        if value is None and is_needed:
            return None
        if column.options and column.default and rng.random() < 0.1:  # an instruction may give what is there anyway
            value = column.default
        values.append(column.default if value is None else value)
        given += [] if value is None else [index]
    return Goal("add", number, None, tuple(column.default for column in table.columns), tuple(values), tuple(given))


def draw_goal(app: Application, kind: str, rng: Random) -> Goal | None:
    """None if this draw gave nothing that can be asked."""
    screens = rng.choice(app.screens)
    number, table = screens.number, screens.table
    if kind == "add":
        return _to_add(number, table, rng)
    before = table.records[record := rng.randrange(len(table.records))]
    key_column = rng.choice(screens.searched or [0]) if rng.random() < _BY_ANOTHER_COLUMN else 0
    keys = [each[key_column] if key_column else _name_of(table, each) for each in table.records]
    key, is_protected = keys[record], _is_referred_to(app, table, before[0])
    if not _can_be_said(key) or [each.casefold() for each in keys].count(key.casefold()) > 1:
        return None
    if kind == "delete":
        return None if is_protected else Goal(kind, number, record, before, ("",) * len(before), (), key, key_column)
    changeable = range(1 if is_protected else 0, len(before))
    columns = rng.sample(changeable, min(rng.choice((1, 1, 1, 1, 2)), len(changeable)))
    changes = {
        column: value for column in columns if (value := _new_value(table, column, before[column], rng)) is not None
    }
    after = tuple(changes.get(column, value) for column, value in enumerate(before))
    return Goal(kind, number, record, before, after, tuple(changes), key, key_column) if changes else None


def go_together(first: Goal, second: Goal) -> bool:
    """They are about different records, and neither takes a name that the other has, gives or needs."""
    if first.table == second.table and first.record == second.record:
        return False
    names = [{goal.before[0], goal.after[0], goal.key} - {""} for goal in (first, second)]
    values = [
        {goal.after[column] for column in goal.given} | own for goal, own in zip((first, second), names, strict=True)
    ]
    return names[0].isdisjoint(values[1]) and names[1].isdisjoint(values[0])


class _Speaker:
    def __init__(self, rng: Random) -> None:
        self.rng, self.quote = rng, rng.choice(('"{}"', '"{}"', '"{}"', "“{}”", "{}", "{}", "{}", "{}"))
        self.quotes_numbers = rng.random() < 0.4
        self.cased = rng.choice(_CASES)

    def pick(self, name: str, without: Sequence[str] = ()) -> str:
        wordings = vocabulary()["instructions"][name].split("|")
        return self.rng.choice([wording for wording in wordings if not any(part in wording for part in without)])

    def said(self, value: str, column: Column | None = None) -> str:
        if column and column.type == "flag":
            return self.pick("yes" if value else "no")
        words = value.split()
        if len(words) > LONGEST_SPAN or not all(map(_BARE.fullmatch, words)):
            return f'"{value}"'
        return value if column and column.type == "number" and not self.quotes_numbers else self.quote.format(value)

    def named(self, column: Column, table: Table) -> str:
        """By its label, or by a word of it that no other column has."""
        words = [word for word in column.name.split() if len(word) > 3]
        own = [word for word in words if sum(word in other.name for other in table.columns) == 1]
        return self.cased(self.rng.choice(own) if own and self.rng.random() < _IN_PART else column.name)

    def listings(self, table: Table, values: Record, columns: Sequence[int]) -> dict[str, str]:
        """The values with their columns, in each of the ways in which a wording may hold them."""
        pairs = [
            {"column": self.named(table.columns[i], table), "value": self.said(values[i], table.columns[i])}
            for i in columns
        ]
        ways = {"pairs": self.pick("pair"), "settings": self.pick("setting"), "clauses": "{column} is {value}"}
        between, last = self.rng.choice(
            ((", ", " and "), (", ", " and "), (", ", ", and "), (", ", ", "), (" and ",) * 2)
        )
        listings = {}
        for name, way in ways.items():
            *first, final = [way.format_map(pair) for pair in pairs] or [""]
            listings[name] = last.join(filter(None, [between.join(first), final]))
        return listings | (pairs[0] if pairs else {})

    def clause(self, goal: Goal, table: Table) -> str:
        rng, given = self.rng, list(goal.given)
        words = {"table": self.cased(table.name), "tables": self.cased(table.plural), "key": self.said(goal.key)}
        if goal.kind == "add":
            if rng.random() < 0.25:
                rng.shuffle(given)
            if table.name_columns > 1 or rng.random() < 0.55:
                return self.pick("add").format_map(words | self.listings(table, goal.after, given))
            given.remove(0)
            wording = self.pick("add_named") + (self.pick("add_more") if given else "")
            return wording.format_map(
                words | self.listings(table, goal.after, given) | {"key": self.said(goal.after[0])}
            )

        key_column = table.columns[goal.key_column]
        is_by_column = goal.key_column or (table.name_columns == 1 and rng.random() < 0.15)
        words["which"] = self.pick("which_by" if is_by_column else "which").format(column=key_column.name, **words)
        without = ["{key}"] if goal.key_column else []
        if goal.kind == "delete":
            return self.pick("delete", without).format_map(words)
        old = goal.before[given[0]]
        words |= self.listings(table, goal.after, given) | {"old": self.said(old, table.columns[given[0]])}
        name = "change_one" if len(given) == 1 and rng.random() < 0.65 else "change"
        if given == [0] and table.name_columns == 1 and rng.random() < 0.4:
            name = "rename"
        return self.pick(name, without if _can_be_said(old) else [*without, "{old}"]).format_map(words)


def instruction_for(app: Application, goals: Sequence[Goal], rng: Random) -> str:
    speaker = _Speaker(rng)
    clauses = [speaker.clause(goal, app.schema.tables[goal.table]) for goal in goals]
    if app.schema.login:
        user, password = map(speaker.said, app.schema.login)
        clauses.insert(0, speaker.pick("login").format(user=user, password=password))
    is_a_command = clauses[0].split()[0] not in (
        "using",
        "the",
        "we",
        "new",
        "in",
        *(t.name for t in app.schema.tables),
    )
    text = (speaker.pick("opening") if is_a_command else "") + clauses[0]
    for clause in clauses[1:]:
        link = speaker.pick("then")
        text += link + (clause[0].upper() + clause[1:] if link == ". " and clause[0].islower() else clause)
    for table in app.schema.tables:
        text = re.sub(rf"\ba (?=(?=[aeiou]){re.escape(table.name)}\b)", "an ", text)
    starts_with_a_value = not text[0].islower()
    return (text if starts_with_a_value else text[0].upper() + text[1:]) + rng.choice((".", ".", ".", ""))


def values_to_type(app: Application, goals: Sequence[Goal]) -> Mapping[str, str]:
    """By keys that only the expert's plan knows."""
    values = dict(zip((USER, PASSWORD), app.schema.login or (), strict=False))
    for number, goal in enumerate(goals, 1):
        columns = app.schema.tables[goal.table].columns
        values |= {f"{number} key": goal.key} if goal.key else {}
        values |= {f"{number}.{column}": goal.after[column] for column in goal.given if columns[column].control}
    return values
