"""What every id's reward must do."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import SMALL_ENVS, made, mostly_expert

from gwob_jax import Outcome
from gwob_jax.core.rows import judge
from gwob_jax.envs import ENVS

EPISODES = 96


def played(env, params, choose, steps):
    """[episodes, steps] columns. `choose(key, time, observation, state)` acts."""

    def episode(key, params):
        def step(carry, time):
            action = choose(jax.random.fold_in(key, time), time, *carry)
            observation, state, reward, _, _, info = env.step_without_reset(key, carry[1], action, params)
            # Judged afresh from the state that the agent is shown, and not taken from the step's own account.
            potential = judge(env.family.verdicts_in_parts(state.scene, params), env.family.kinds, params)[0]
            is_live = (carry[1].outcome == Outcome.RUNNING) & (carry[1].time < params.max_steps_in_episode)
            told = {"reward": reward, "base": info["unshaped_reward"], "potential": potential, "is_live": is_live}
            return (observation, state), told | {"outcome": state.outcome}

        return jax.lax.scan(step, env.reset(key, params), jnp.arange(steps))[1]

    keys = jax.random.split(jax.random.key(0), EPISODES)
    return jax.device_get(jax.jit(jax.vmap(episode, (0, None)))(keys, params))


@pytest.mark.parametrize("env_id", SMALL_ENVS)
def test_shaping_is_the_change_of_the_potential(env_id):
    env, params = made(env_id, **SMALL_ENVS[env_id])

    def choose(key, time, observation, state):
        return mostly_expert(env, params, key, observation, state, 0.7)

    steps = played(env, params, choose, 40)
    before = np.pad(steps["potential"], ((0, 0), (1, 0)))[:, :-1]
    kept = np.where(steps["outcome"] != Outcome.RUNNING, params.terminal_potential, 1) * steps["potential"]
    expected = np.where(steps["is_live"], params.shaping_gamma * kept - before, 0)
    np.testing.assert_allclose(steps["reward"] - steps["base"], expected, atol=1e-5)
    assert (expected > 0).sum() > EPISODES // 2


@pytest.mark.parametrize("env_id", [env_id for env_id in ENVS if ENVS[env_id].has_page_format])
def test_stalling_never_pays(env_id):
    """Each episode is played as it is, with idle steps put in at some point, and idle from there to the time-out."""
    env, params = made(env_id, **SMALL_ENVS[env_id])
    limit, pause = params.max_steps_in_episode, 2

    def episode(key, idle_from, idle_until):
        def step(carry, time):
            (observation, state), is_idle = carry, (time >= idle_from) & (time < idle_until)
            move = jax.random.fold_in(key, time - pause * (time >= idle_until))
            action = jnp.where(is_idle, -1, mostly_expert(env, params, move, observation, state, 0.6))
            observation, state, reward, *_ = env.step_without_reset(key, state, action, params)
            return (observation, state), (reward, state.outcome)

        return jax.lax.scan(step, env.reset(key, params), jnp.arange(limit))[1]

    play, keys = jax.jit(jax.vmap(episode)), jax.random.split(jax.random.key(0), 4 * EPISODES)
    never = np.full(len(keys), 2 * limit, np.int32)
    rewards, outcomes = jax.device_get(play(keys, never, never))
    last = (outcomes == Outcome.RUNNING).sum(axis=1, dtype=np.int32)  # the step that ends the episode
    ends_in_time = last + pause < limit
    assert {Outcome.SUCCESS} < set(outcomes[ends_in_time, -1].tolist())  # wins and losses
    for idle_until in (last + pause, never):
        stalled = np.asarray(play(keys, last, idle_until)[0])
        for gamma in (0.8, 0.9, 0.99, 1):
            discounts = gamma ** np.arange(limit)
            assert (stalled @ discounts < rewards @ discounts)[ends_in_time].all(), gamma
