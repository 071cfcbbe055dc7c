import random

import gymnasium
import jax
import numpy as np
import pytest
from helpers import made, replies

import gwob_jax
from gwob_jax import InputError, Outcome
from gwob_jax.miniwob.tasks import TASKS, TIER_1, TIER_2
from gwob_jax.miniwob.words import POOLS
from gwob_jax.page.seen import read_back
from gwob_jax.page.tables import POOL
from gwob_jax.sites.layout import lay_out
from gwob_jax.sites.proof import expert_steps

INSTANCES = 12


@pytest.fixture(scope="module")
def every_task():
    return made("MiniWoB-v0", instances=INSTANCES)


def test_the_expert_wins_every_task_and_chance_does_not(every_task):
    env, params = every_task
    assert (len(TIER_1), len(TIER_2), env.num_tasks()) == (42, 34, 76 * INSTANCES)
    assert (env.config.elements, env.config.cells) == (128, 48)
    assert expert_steps(env.family, params, range(env.num_tasks())).all()
    assert gwob_jax.evaluate("random", env, params, env.num_tasks()).success_rate < 0.3


def test_the_expert_looks_through_the_tabs_in_order(every_task):
    env, params = every_task
    first, lengths = list(TASKS).index("click-tab-2-hard") * INSTANCES, set()
    for site in range(first, first + INSTANCES):
        episode = gwob_jax.record_episode(env, params, site=site)
        clicks = [env.describe_action(*step) for step in zip(episode.actions, episode.observations, strict=False)]
        assert clicks[:-1] == [f'click link "{tab}"' for tab in range(2, len(clicks) + 1)]
        lengths.add(len(clicks))
    assert max(lengths) > 2


def test_words_are_drawn_again_and_still_agree(every_task):
    env, params = every_task
    assert [len(set(pool)) for pool in POOLS] == [POOL] * 3
    assert len({word for pool in POOLS for word in pool}) == 3 * POOL
    site, targets = list(TASKS).index("click-option") * INSTANCES, set()
    for seed in range(20):
        seen = read_back(env.world.library, env.reset_to(jax.random.key(seed), params, site=site)[0])
        targets.add(target := seen.rows[1][1])
        assert seen.instruction == f"Select {target} and click Submit."
        assert [element.content for element in seen.elements].count(target) == 1
    assert len(targets) > 15


def test_typing_twice_is_final_and_a_select_shows_nothing():
    env = gwob_jax.FormTextEnv(env_id="MiniWoB-v0", tasks=["enter-text", "choose-list"], instances=1)
    for times, wins in ((1, True), (2, False)):
        env.reset(0)
        assert replies(env, *["type[tt][target]"] * times, "click[tt]", "click[Submit]")[3]["success"] == wins
    env.reset(1)
    assert "[options] select, empty" in replies(env, "type[options][target]")[0]
    assert replies(env, "click[Submit]")[3]["success"]


def test_the_sparse_task_pays_only_at_the_end(every_task):
    env, params = every_task
    site = list(TASKS).index("login-user") * INSTANCES
    shaped, sparse = (
        gwob_jax.record_episode(env, params.replace(shaping_weight=weight, timestep_penalty=0.0), site=site)
        for weight in (1.0, 0.0)
    )
    assert (shaped.rewards, sparse.rewards) == ([0.5, 0.5, 1], [0, 0, 1])
    assert sparse.states[-1].outcome == Outcome.SUCCESS


@pytest.mark.parametrize("name", ["book-flight", "choose-date", "email-inbox-reply", "form-sequence-3"])
def test_each_step_of_a_long_task_is_rewarded(every_task, name):
    env, params = every_task
    first = list(TASKS).index(name) * INSTANCES
    for site in range(first, first + 3):
        assert min(gwob_jax.record_episode(env, params, site=site).rewards[:-1], default=1) > 0


def test_a_message_may_be_forwarded_to_another_sender():
    sites = [TASKS["email-inbox-forward-nl"](random.Random(seed)) for seed in range(40)]
    is_a_sender = [site.profile["to"] in {each.node.text for each in lay_out(site.body).placed} for site in sites]
    assert 10 < sum(is_a_sender) < 30


def test_every_task_can_be_drawn(every_task):
    env, params = every_task
    for site in range(0, env.num_tasks(), INSTANCES):
        assert len(gwob_jax.draw(env.reset_to(jax.random.key(0), params, site=site)[1], env).getcolors(2**16)) > 10


def test_gymnasiums_vector_env():
    envs = gymnasium.make_vec("MiniWoB-v0", 4, tasks="click-test", instances=2)
    observation, _ = envs.reset(seed=0)
    assert observation in envs.observation_space
    _, rewards, terminated, *_ = envs.step(np.full(4, 3))
    assert terminated.all()
    assert (rewards == 2).all()  # the win, and the whole potential


def test_names_of_tasks():
    with pytest.raises(InputError, match="unknown task 'click-buton'; did you mean 'click-button'"):
        gwob_jax.make("MiniWoB-v0", tasks=["click-buton"])
    env, _ = gwob_jax.make("MiniWoB-v0", tasks=["miniwob/click-link-v1", "click-link"], instances=1)
    assert env.world.names == ["click-link"]
