"""The host's side of Apps-v0."""

from typing import Any

import jax
import numpy as np

from gwob_jax import limits
from gwob_jax.apps.application import Application
from gwob_jax.apps.backend import SEARCHED, Applications, Texts
from gwob_jax.apps.bank import TASKS_PER_APPLICATION, Bank, Task
from gwob_jax.apps.cells import ADDED, GOALS
from gwob_jax.apps.family import Apps, AppTables, Goals
from gwob_jax.apps.schema import load_schema
from gwob_jax.apps.website import website
from gwob_jax.core.arrays import checksum_of
from gwob_jax.core.options import size_option
from gwob_jax.core.rows import Verdict
from gwob_jax.core.state import State
from gwob_jax.core.strings import padded, ragged
from gwob_jax.errors import counted, unknown
from gwob_jax.files.values import as_int
from gwob_jax.page.library import Library
from gwob_jax.page.plain import LOOK_GRAMS, SIZES
from gwob_jax.sites.blueprint import Blueprint
from gwob_jax.sites.columns import Numbering
from gwob_jax.sites.controls import Control
from gwob_jax.sites.tables import NOTHING
from gwob_jax.sites.world import SiteWorld

_SPLITS = ("train", "test")
_NUMBER = Control("number")


def sorting_key(text: str) -> tuple[int, float, str]:
    """The empty text comes first, then numbers by their size, and then the rest in any case."""
    if text and _NUMBER.entered(text):
        return 1, float(text), ""
    return (2 if text else 0), 0, text.lower()


def _texts(strings: list[str], terms: int, least: int) -> Texts:
    """A text with more words than any that is searched gets one that nothing has."""
    numbers = Numbering({"": 0})
    words = (text.lower().split() for text in strings)
    rows = ([numbers[word] for word in each] if len(each) <= terms else [-1] for each in words)
    keys = list(map(sorting_key, strings))
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    rank = np.array([ranks[key] for key in keys], np.int32)
    return Texts(padded(ragged(rows, terms, 0, np.int32), least), padded(rank, least))


def _stacked(rows: list[Any]) -> Any:
    return jax.tree.map(lambda *columns: padded(np.stack(columns), 16), *rows)


class AppWorld(SiteWorld):
    """It takes the options of `make`."""

    def __init__(
        self, step_limit: int, designs: Any = None, split: str = "train", seed: int = 0, **options: Any
    ) -> None:
        if split not in _SPLITS:
            raise unknown("split", split, _SPLITS)
        schema = None if designs is None else load_schema(designs, options.get("encoding"))
        count = size_option(options, "instances", 100, limits.SITES // TASKS_PER_APPLICATION)
        bank = Bank(schema, count, split == "test", as_int(seed, "seed"))
        self.shape, self._applications, self._goals = bank.shape, list[Applications](), list[Goals]()
        super().__init__(bank, SIZES, library=Library(look_grams=LOOK_GRAMS))
        self.family = Apps(self.family.config, self.shape)
        texts = _texts(self.library.strings, self.shape.terms, len(self._tables.strings.words))
        own: dict[str, Any] = {
            "applications": _stacked(self._applications),
            "texts": texts,
            "goals": _stacked(self._goals),
        }
        own["fingerprint"] = np.array(checksum_of((self._tables.fingerprint, own)), np.uint32)
        self._tables = AppTables(**vars(self._tables) | own)
        del self._applications, self._goals

    def _ids(self, record: tuple[str, ...]) -> list[int]:
        return [*map(self.library.string, record), *[0] * (self.shape.columns - len(record))]

    def _backend_of(self, app: Application) -> Applications:
        shape, names = self.shape, [table.name for table in app.schema.tables]
        records = np.zeros((shape.tables, shape.columns, shape.records), np.int32)
        defaults, refers_to = np.zeros_like(records[..., 0]), np.full_like(records[..., 0], -1)
        searched, filtered = np.zeros((shape.tables, SEARCHED), np.int32), np.zeros(shape.tables, np.int32)
        for number, screens in enumerate(app.screens):
            table = screens.table
            records[number, :, : len(table.records)] = np.transpose([self._ids(record) for record in table.records])
            for record in table.records:  # so that a text env can search for any one word
                self._ids(tuple(word for column in screens.searched for word in record[column].split()))
            defaults[number] = self._ids(tuple(column.default for column in table.columns))
            for index, column in enumerate(table.columns):
                refers_to[number, index] = names.index(column.table) if column.table else -1
            searched[number], filtered[number] = np.resize(screens.searched, SEARCHED), screens.filtered
        return Applications(
            records,
            defaults,
            refers_to,
            searched,
            filtered,
            np.array(app.page_size, np.int32),
            np.array(app.newest_first),
        )

    def _on_site(self, site: Blueprint) -> None:
        assert isinstance(site, Task)
        if len(self._goals) % TASKS_PER_APPLICATION == 0:
            self._applications.append(self._backend_of(site.application))
        tables, records = np.zeros(GOALS, np.int32), np.full(GOALS, NOTHING, np.int32)
        values = np.zeros((GOALS, self.shape.columns), np.int32)
        for number, goal in enumerate(site.goals):
            tables[number], values[number] = goal.table, self._ids(goal.after)
            records[number] = self.shape.records - ADDED if goal.record is None else goal.record
        self._goals.append(Goals(np.array(len(self._applications) - 1, np.int32), tables, records, values))

    def contents(self) -> list[str]:
        return [counted(len(self.sites) // TASKS_PER_APPLICATION, "application"), counted(len(self.sites), "task")]

    def _checks(self, state: State, verdicts: np.ndarray, wanted: np.ndarray) -> dict[str, Verdict]:
        task: Any = self.site(int(state.site))
        tables, checks = task.application.schema.tables, {}
        for goal, verdict in zip(task.goals, verdicts, strict=False):
            checks[f"{goal.kind} the {tables[goal.table].name} {goal.key or goal.after[0]}"] = Verdict(verdict)
        return checks | {"nothing else has changed": Verdict(verdicts[GOALS] or Verdict.MET)}

    def export_html(self, state: State) -> str:
        task: Any = self.site(int(np.asarray(state.site)))
        return website(task).html()
