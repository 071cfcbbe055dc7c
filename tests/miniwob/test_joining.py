"""Instructions in words, a user's tasks, and tasks that are joined."""

import itertools
import random

import jax
import numpy as np
import pytest
from helpers import made

import gwob_jax
from gwob_jax import InputError, Outcome, Part, Site
from gwob_jax.miniwob import wordings
from gwob_jax.miniwob.banks import bank, is_held_out_pair
from gwob_jax.miniwob.tasks import ALL_TASKS
from gwob_jax.page.seen import read_back
from gwob_jax.page.spans import rows_of, spans_of
from gwob_jax.sites.proof import expert_steps


def greet(rng):
    name = rng.choice(["Mary Ann Evans", "Jean de La Fontaine"])
    parts = [Part(type="text", label="Guest", answer="name"), Part(type="button", label="Greet")]
    return Site(instruction=f"Greet {name}.", profile={"name": name}, content=parts)


ORDERS = [
    gwob_jax.join("click-test", greet, "login-user", in_turn=in_turn, named_last=named_last)
    for in_turn, named_last in ((False, 0), (False, 1), (True, 0))
]


def in_words(task):
    return made("MiniWoB-v0", tasks=(task,), fields=False, instances=2, wordings="original")


def seen_in(env, observation):
    return read_back(env.world.library, observation)


def test_an_instruction_is_only_split():
    rows = rows_of('Send "Hi, you." to Ada\'s aunt (Mary Ann), at 9:51 PM.')
    assert [value for _, value in rows] == ["Send", "Hi, you.", "to", "Ada", "aunt", "Mary", "Ann", "at", "9:51", "PM"]
    spans = spans_of(dict(enumerate(rows, 1)), 16)
    assert (spans[6], spans[9], spans[16 + 4]) == ("Mary Ann", "9:51 PM", "Ada's aunt (Mary")


def test_the_expert_wins_every_task_and_length_from_the_words():
    env, params = made("MiniWoB-v0", tasks="all", fields=False, parts=8, instances=1)
    assert set(env.task_names()) == {*ALL_TASKS, *(f"{count} parts" for count in range(2, 9))}
    assert expert_steps(env.family, params, range(env.num_tasks())).all()
    for site in range(0, env.num_tasks(), 20):
        seen = seen_in(env, env.reset_to(jax.random.key(site), params, site=site)[0])
        assert [value for _, value in seen.rows.values()] == [value for _, value in rows_of(seen.instruction)]


@pytest.mark.parametrize("task", ORDERS, ids=["one page", "reversed", "in turn"])
def test_parts_are_done_in_order_and_each_earns_shaping(task):
    env, params = in_words(task)
    episode = gwob_jax.record_episode(env, params, site=0)
    first = seen_in(env, episode.observations[0])
    said = [env.describe_action(*step) for step in zip(episode.actions, episode.observations, strict=False)]
    assert episode.success and min(episode.rewards) > 0
    assert "Click Me" in said[0] and said[1].startswith(('enter "Mary Ann Evans"', 'enter "Jean de La Fontaine"'))
    assert first.instruction.startswith("Greet" if task.named_last else "Click the button")
    assert any(element.look.id == "username" for element in first.elements) != task.in_turn


def test_a_part_that_is_begun_too_early_loses():
    env, params = in_words(ORDERS[0])
    episode = gwob_jax.record_episode(env, params, site=0)
    for early in episode.actions[1:-1]:
        _, state, _, terminated, *_ = env.step_without_reset(None, episode.states[0], np.int32(early), params)
        assert terminated and state.outcome != Outcome.SUCCESS


def test_training_never_meets_a_held_out_pair_or_wording():
    def pairs(lengths, style, salt):
        sites = bank(list(ALL_TASKS), 1, lengths, style, salt)
        return {pair for site in sites for pair in itertools.pairwise(site.source.split(" + "))}

    assert not any(itertools.starmap(is_held_out_pair, pairs([3], "varied", "train 0")))
    assert all(itertools.starmap(is_held_out_pair, pairs([7], "held-out", "unseen 0")))
    rng = random.Random(0)
    for name, task in ALL_TASKS.items():
        choices = task(rng).wordings
        varied = {wordings.drawn(choices, "varied", rng) for _ in range(60)}
        assert len(varied) >= 2 and wordings.drawn(choices, "held-out", rng) not in varied, name


def test_the_first_steps_can_be_named_last():
    steps = ['Enter "type it" and press Submit.', "Close the dialog."]
    texts = {wordings.joined(steps, 1, "varied", random.Random(seed)) for seed in range(20)}
    assert 'Close the dialog, after entering "type it" and pressing Submit.' in texts


def with_instruction(text):
    return lambda rng: greet(rng).model_copy(update={"instruction": text})


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (lambda rng: "a page", "must give a Site"),
        (with_instruction("Greet the guest."), "Mary Ann Evans|Jean de La Fontaine"),
        (with_instruction("Greet " + "very " * 400 + "kindly."), "words"),
        ("click-everything", "unknown task"),
    ],
)
def test_a_task_that_cannot_be_played_is_refused(task, cause):
    with pytest.raises(InputError, match=cause):
        gwob_jax.make("MiniWoB-v0", tasks=[task], fields=False, instances=1)


@pytest.mark.parametrize("count", [1, 9])
def test_join_takes_two_to_eight(count):
    with pytest.raises(InputError, match="2 to 8"):
        gwob_jax.join(*["click-test"] * count)


def test_a_users_joined_task_trains_from_the_shipped_policy(tmp_path):
    env, params = in_words(ORDERS[1])
    settings = {"start_from": "miniwob-words", "steps": 1280, "num_envs": 8, "minibatches": 1, "pictures": False}
    policy = gwob_jax.train_policy(tmp_path / "run", env=env, params=params, **settings).policy
    assert policy.settings.fields is False and np.isfinite(gwob_jax.evaluate(policy, env, params, 4).returns).all()
    with pytest.raises(InputError, match="trained without fields"):
        gwob_jax.evaluate(policy, *made("MiniWoB-v0", tasks=("click-test",), instances=2), episodes=2)
