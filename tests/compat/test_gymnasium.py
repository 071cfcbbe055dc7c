import runpy

import gymnasium
import jax
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ENV_IDS, ROOT, assert_trees_equal, made, site, usual_options

from gwob_jax import FiveValueStep, FlatObservation, InputError
from gwob_jax.compat.gymnasium.vector import GymnasiumVectorEnv

ORIGINAL_IDS = ["WebNavigation-v0", *(f"WebNavigation-Difficulty-0{level}-v0" for level in (1, 2, 3))]


@pytest.mark.parametrize("env_id", [*ENV_IDS, *ORIGINAL_IDS])
@pytest.mark.slow
def test_check_env(env_id):
    check_env(gymnasium.make(env_id, **usual_options(env_id) if env_id in ENV_IDS else {}).unwrapped)


def test_the_vector_env_counts_episodes_rightly():
    native = gymnasium.make_vec("Forms-v0", 2, designs=[site("forgotusername")], step_limit=3)
    assert isinstance(native, GymnasiumVectorEnv)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(native)
    observations, _ = envs.reset(seed=0)
    for _ in range(8):  # the first env follows the link, and the second misses the page until it times out
        observations, *_ = envs.step(np.array([0, 63]))
    assert observations in envs.observation_space
    episodes = sorted(zip(envs.length_queue, np.round(envs.return_queue, 2), strict=True))
    assert episodes == [(1, -1)] * 4 + [(3, pytest.approx(-1.65))] * 2


def test_the_originals_ids_have_a_native_vector_env():
    envs = gymnasium.make_vec(ORIGINAL_IDS[1], 3, num_websites=5)
    observations, _ = envs.reset(seed=0)
    assert observations["dom_elements"].shape == (3, 250, 5, 10) and envs.single_action_space.n == 12500
    assert envs.step(envs.action_space.sample())[0] in envs.observation_space


def test_a_billion_envs_are_refused():
    with pytest.raises(InputError, match="past the limit"):
        gymnasium.make_vec("Forms-v0", 10**9)


def test_the_flat_observation_loses_nothing():
    env, params = made("Shop-v0")
    wrapped, key = FlatObservation(FiveValueStep(env)), jax.random.key(0)
    _, state = wrapped.reset(key, params)
    flat, state, _, done, _ = wrapped.step(key, state, 0, params)
    assert flat.shape == wrapped.observation_space(params).shape and not done
    assert_trees_equal(wrapped.unflatten(flat), env.get_obs(state, params))
    extreme = env.observation_space(params).sample(key)
    assert_trees_equal(wrapped.unflatten(wrapped.flatten(extreme)), dict(extreme))


@pytest.mark.learns
@pytest.mark.slow
def test_rejax_learns_small_forms():
    assert runpy.run_path(str(ROOT / "benchmarks" / "rejax_forms.py"))["success_rate"]() >= 0.9


def same_episodes(observations):
    return [all(np.array_equal(part[0], part[i]) for part in observations.values()) for i in (1, 2)]


def test_each_env_of_a_vector_can_have_its_own_seed():
    envs = gymnasium.make_vec("Forms-v0", 3, designs="code", step_limit=1)
    observations, _ = envs.reset(seed=[4, 5, 4])
    alone, _ = gymnasium.make("Forms-v0", designs="code").reset(seed=5)
    assert_trees_equal(alone, {name: part[1] for name, part in observations.items()})
    later = [envs.step(np.zeros(3, int))[0] for _ in range(2)][-1]
    assert same_episodes(observations) == same_episodes(later) == [False, True]
    assert not np.array_equal(later["row_value"], observations["row_value"])
    with pytest.raises(InputError, match="one seed or 3"):
        envs.reset(seed=[1, 2])


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_autoreset_modes_and_masked_resets(mode):
    envs = gymnasium.make_vec("Forms-v0", 2, designs=[site("forgotusername")], step_limit=4, autoreset_mode=mode)
    envs.reset(seed=0)
    first, _, terminated, _, info = envs.step(np.array([0, 63]))
    second, rewards, *_ = envs.step(np.array([63, 63]))
    times, paid = {"NextStep": ((1, 0), 0), "SameStep": ((0, 1), -0.55), "Disabled": ((1, 1), 0)}[mode.value]
    assert terminated.tolist() == [True, False] and envs.metadata["autoreset_mode"] == mode
    assert (4 * first["time_step"][0, 0], 4 * second["time_step"][0, 0], rewards[0]) == pytest.approx((*times, paid))
    if mode.value == "SameStep":
        assert info["final_obs"][0]["time_step"] == 0.25 and info["_final_info"].tolist() == [True, False]
    after, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert after["time_step"].ravel().tolist() == [0, 0.5]


def test_the_originals_ids_default_to_seed_zero():
    def chosen(**seed):
        return gymnasium.make(ORIGINAL_IDS[2], num_websites=5, **seed).unwrapped._designs

    assert chosen() == chosen(seed=0) != chosen(seed=1)
