"""Tasks by their index. Several in a row share an application, which is made again whenever it is asked for."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from gwob_jax.apps import generator
from gwob_jax.apps.application import Application
from gwob_jax.apps.cells import ADDED, Shape
from gwob_jax.apps.goals import KINDS, Goal, draw_goal, go_together, instruction_for, values_to_type
from gwob_jax.apps.plans import plan_for
from gwob_jax.apps.schema import Schema
from gwob_jax.apps.screens import MOST_TERMS
from gwob_jax.apps.themes import Theme
from gwob_jax.errors import InputError
from gwob_jax.page.plain import SIZES
from gwob_jax.page.spans import instruction_words, rows_of
from gwob_jax.sites.blueprint import Blueprint

_KINDS_IN_TURN = ("add", "change", "delete", "change", 2, "add", "change", "delete", 2, 3)  # or how many of any kind
TASKS_PER_APPLICATION = len(_KINDS_IN_TURN)
_TRIES = 200


@dataclass(eq=False)
class Task(Blueprint):
    application: Any = None
    goals: Sequence[Goal] = ()


def _shape_of(schema: Schema | None) -> Shape:
    if schema is None:
        return Shape(generator.TABLES, generator.COLUMNS, generator.RECORDS + ADDED, terms=4)
    tables = schema.tables
    longest = max(len(value.split()) for table in tables for record in table.records for value in record)
    columns, records = max(len(table.columns) for table in tables), max(len(table.records) for table in tables)
    return Shape(len(tables), columns, records + ADDED, min(max(longest, 4), MOST_TERMS))


def _goals_and_words(app: Application, wanted: str | int, rng: Random) -> tuple[list[Goal], str]:
    """An application that allows no goal of the kind that is wanted gets another, as do goals too long to say."""
    found = None
    for attempt in range(_TRIES):
        count = wanted if isinstance(wanted, int) and attempt < _TRIES // 2 else 1
        kinds = [wanted] if isinstance(wanted, str) and attempt < _TRIES // 2 else rng.choices(KINDS, k=count)
        goals = [goal for kind in kinds if (goal := draw_goal(app, kind, rng))]
        if len(goals) == count and all(go_together(goal, other) for i, goal in enumerate(goals) for other in goals[:i]):
            found = goals, instruction_for(app, goals, rng)
            if len(rows_of(found[1])) < SIZES.rows:
                break
    if found is None:
        raise InputError("no task can be put into words: records need names that differ, without quotation marks")
    return found


class Bank(Sequence[Task]):
    """Of a user's schema in many themes, or else of generated schemas."""

    def __init__(self, schema: Schema | None, applications: int, held_out: bool, seed: int) -> None:
        self.schema, self.applications, self.held_out, self.seed = schema, applications, held_out, seed
        self.shape = _shape_of(schema)
        self._last: tuple[int, Application] | None = None

    def __len__(self) -> int:
        return self.applications * TASKS_PER_APPLICATION

    @functools.cached_property
    def _first_cells(self) -> tuple[str, ...]:
        return self.shape.cells

    def _application(self, number: int) -> Application:
        last = self._last
        if last is None or last[0] != number:
            rng = Random(f"application {self.held_out} {self.seed} {number}")
            schema = self.schema or generator.generate_schema(rng, self.held_out)
            last = self._last = number, Application(schema, Theme(rng, self.held_out))
        return last[1]

    def __getitem__(self, index: Any) -> Any:
        number, place = divmod(range(len(self))[index], TASKS_PER_APPLICATION)
        app, rng = self._application(number), Random(f"task {self.held_out} {self.seed} {index}")
        goals, text = _goals_and_words(app, _KINDS_IN_TURN[place], rng)
        return Task(
            app.body,
            values_to_type(app, goals),
            app.cells,
            instruction=instruction_words(text),
            plan=plan_for(app, goals),
            name=goals[0].kind if len(goals) == 1 else f"{len(goals)} in turn",
            text=text,
            first_cells=self._first_cells,
            application=app,
            goals=goals,
        )
