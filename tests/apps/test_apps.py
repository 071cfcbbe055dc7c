import jax
import numpy as np
import pytest
from helpers import SMALL_ENVS, assert_trees_equal, made

import gwob_jax
from gwob_jax import BrowserEnv, InputError, Outcome, Role
from gwob_jax.apps.bank import Bank
from gwob_jax.apps.generator import is_held_out, vocabulary
from gwob_jax.apps.schema import load_schema
from gwob_jax.browser.chromium import why_no_browser

LIBRARY = """
format: application
version: 1
tables:
  - name: author
    columns: [name, {name: born, type: number}]
    records: [{name: Jane Austen, born: 1775}, {name: "</script>", born: 1812}, {name: Nobody Read}]
  - name: book
    columns:
      - title
      - {name: author, type: reference, table: author, required: true}
      - {name: on loan, type: flag}
    records: books.csv
"""
BOOKS = "Title;Author;On loan\nEmma;jane austen;yes\nHard Times, Vol. 2;</script>;no\n"


@pytest.fixture
def library(tmp_path):
    (tmp_path / "books.csv").write_text(BOOKS, encoding="utf-8-sig")
    (tmp_path / "library.yaml").write_text(LIBRARY)
    return tmp_path / "library.yaml"


@pytest.mark.parametrize("split", ["train", "test"])
def test_the_expert_wins_every_task(split):
    env, params = gwob_jax.make("Apps-v0", instances=50, split=split)
    result = gwob_jax.evaluate("expert", env, params, episodes=500)
    assert result.success_rate == 1 and set(env.task_names()) == {"add", "change", "delete", "2 in turn", "3 in turn"}


def test_the_splits_share_no_table_and_no_layout():
    train, test = ([Bank(None, 60, held_out, 0)[task].application for task in range(0, 600, 10)] for held_out in (0, 1))
    assert {app.theme.layout for app in train}.isdisjoint(app.theme.layout for app in test)
    for apps, held_out in ((train, False), (test, True)):
        names = {table.name for app in apps for table in app.schema.tables} & vocabulary()["tables"].keys()
        assert {is_held_out(name) for name in names} == {held_out}


def test_the_verifier_judges_the_records_and_not_the_path():
    """Play that is mostly the expert's does harm often enough, and a plain comparison must agree at every step."""
    env, params = made("Apps-v0", **SMALL_ENVS["Apps-v0"])
    tasks, rng = np.tile(np.arange(40), 8), np.random.default_rng(0)
    observations, states = jax.vmap(lambda task: env.reset(jax.random.key(0), params.replace(task=task)))(tasks)
    first, goals = np.array(states.records), jax.device_get(params.tables.goals)
    wanted = first.copy()
    for episode, task in enumerate(tasks):
        for table, record, values in zip(goals.table[task], goals.record[task], goals.values[task], strict=True):
            if record >= 0:
                wanted[episode, table, :, record] = values
    step = jax.jit(jax.vmap(lambda state, action: env.step_without_reset(None, state, action, params)))
    expert = jax.jit(jax.vmap(lambda state: env.expert_action(state, params)))
    for time in range(40):
        keys = jax.random.split(jax.random.key(time), len(tasks))
        by_chance = np.array(jax.vmap(env.random_action)(keys, observations))
        is_random = (rng.random(len(tasks)) < np.linspace(0.1, 1, len(tasks))) & (by_chance % env.config.elements > 0)
        observations, states, *_, info = step(states, np.where(is_random, by_chance, expert(states)))
        harms = ((states.records != first) & (states.records != wanted)).any(axis=(1, 2, 3))
        np.testing.assert_array_equal(info["verdicts"][:, -1] == gwob_jax.Verdict.FAILED, harms)
    np.testing.assert_array_equal(states.outcome == Outcome.HARM, harms)
    assert (states.records == wanted).all(axis=(1, 2, 3))[states.outcome == Outcome.SUCCESS].all()
    assert (harms & (states.time == 40)).any() and (states.outcome == Outcome.SUCCESS).any()


@pytest.mark.skipif(why_no_browser() is not None, reason=str(why_no_browser()))
def test_the_exported_application_and_the_simulator_agree_at_every_step(library):
    rng, outcomes = np.random.default_rng(0), set()
    for options, tasks in (
        (SMALL_ENVS["Apps-v0"], range(0, 40, 3)),
        ({"designs": library, "instances": 2}, range(0, 20, 7)),
    ):
        env, params = gwob_jax.make("Apps-v0", **options)
        with BrowserEnv(env, params) as browser:
            for task in tasks:
                expected, state = env.reset_to(jax.random.key(0), params, site=task)
                observation, terminated = browser.reset(state), False
                while not terminated:
                    assert_trees_equal(observation, expected)
                    action = env.expert_action(state, params) if state.time < 30 else 0
                    if state.time < 25 and (rng.random() < 0.6 or action == 0) and task % 2:
                        roles = params.tables.looks.role[expected["look"]]
                        elements = np.flatnonzero(~np.isin(roles, (Role.NONE, Role.OTHER, Role.TEXT, Role.HEADING)))[1:]
                        action = rng.choice(elements) + env.config.elements * rng.integers(expected["row_mask"].sum())
                    expected, state, _, terminated, _, info = env.step_without_reset(None, state, action, params)
                    observation, *_, page_info = browser.step(action)
                    assert page_info["outcome"] == info["outcome"]
                outcomes.add(page_info["outcome"])
    assert outcomes >= {Outcome.SUCCESS, Outcome.HARM}


def test_a_users_schema_plays(library):
    authors, books = load_schema(library).tables
    assert books.records == (("Emma", "Jane Austen", "True"), ("Hard Times, Vol. 2", "</script>", ""))
    assert authors.records[2] == ("Nobody Read", "")
    env, params = gwob_jax.make("Apps-v0", designs=library, instances=10)
    assert gwob_jax.evaluate("expert", env, params, episodes=100).success_rate == 1


def test_a_folder_of_csv_files_is_a_schema(tmp_path):
    (tmp_path / "author.csv").write_text("name,born\nJane Austen,1775\n")
    (tmp_path / "book.csv").write_text("title,author\nEmma,Jane Austen\n")
    assert load_schema(tmp_path).tables[1].columns[1].options == ("Jane Austen",)


def test_an_empty_column_between_two_others_is_skipped(tmp_path):
    (tmp_path / "shop.csv").write_text("name,,city\nAda,,Hull\n")
    assert load_schema(tmp_path).tables[0].records == (("Ada", "Hull"),)


def test_headings_above_a_table_and_a_total_below_it_are_no_records(tmp_path):
    (tmp_path / "shop.csv").write_text("Who,,,Money\nname,city,phone,due\nAda,Hull,1,5\nTotal,York,2,7\nTotal,,,12\n")
    with pytest.warns(gwob_jax.GwobWarning, match="line 5: was left out"):
        (table,) = load_schema(tmp_path).tables
    assert table.records == (("Ada", "Hull", "1", "5"), ("Total", "York", "2", "7"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 2", "format version 2"),
        ("type: number", "type: numbr", r"tables\[0\]: columns\[1\]: .*number"),
        ("born: 1775", "born: long ago", r"author: records\[0\]: born: 'long ago' is no number"),
        ("born: 1775", "bron: 1775", r"records\[0\]: .*born"),
        ("table: author", "table: writer", "book: .*writer"),
        ("name: Jane Austen", "name: Jane", "books.csv: line 2: author: 'jane austen' names no author"),
        ("name: Nobody Read", "name: Jane Austen", "stands twice"),
        ("books.csv", "none.csv", "none.csv"),
        ("{name: Nobody Read}", ", ".join(f"{{name: n{i}}}" for i in range(249)), "251 is past the limit of 250"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_schema_is_refused_with_the_place(library, old, new, message):
    library.write_text(LIBRARY.replace(old, new))
    with pytest.raises(InputError, match=f"library.yaml: .*{message}"):
        load_schema(library)


def test_a_picture_shows_no_password():
    env, params = made("Apps-v0", **SMALL_ENVS["Apps-v0"])
    task = next(task for task in range(40) if env.world.sites[task].application.schema.login)
    password = env.world.sites[task].application.schema.login[1]
    view, _ = env.world._view(env.reset_to(jax.random.key(0), params, site=task)[1], params)
    assert password in env.world.sites[task].text and password not in view.picture.instruction
