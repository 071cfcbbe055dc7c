"""Designs sampled, mutated and compiled on the device."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import assert_trees_equal, made, mostly_expert, site

from gwob_jax import InputError, Level, make, mutate_level, sample_level
from gwob_jax.train import curriculum

KEYS = jax.random.split(jax.random.key(0), 200)


@pytest.mark.parametrize("elements", ["actionable", "all"])
@pytest.mark.slow
def test_a_level_gives_the_same_episodes_as_the_host_compiler(elements):
    rng = np.random.default_rng(0)
    levels = jax.device_get(jax.vmap(lambda key: mutate_level(key, sample_level(key)))(KEYS))
    pages = np.where(rng.random(levels.page.shape) < 0.05, -1, levels.page).astype(np.int8)
    primitives = np.where(rng.random(pages.shape) < 0.02, rng.choice([-5, 41, 127], pages.shape), levels.primitive)
    levels = Level(primitives.astype(np.int8), pages)
    env, params = make(
        "Forms-v0",
        designs=[Level(*row).to_design() for row in zip(levels.primitive, pages, strict=True)],
        elements=elements,
    )

    def run(key, start):
        def step(carry, key):
            observation, state = carry
            action = mostly_expert(env, params, key, observation, state, 0.9)
            observation, state, *rest = env.step_without_reset(key, state, action, params)
            return (observation, state), (observation, rest)

        return jax.lax.scan(step, start, jax.random.split(key, 30))[1]

    on_device = jax.jit(jax.vmap(lambda key, level: run(key, env.reset_to_level(key, level, params))))(KEYS, levels)
    on_host = jax.jit(jax.vmap(lambda key, i: run(key, env.reset_to(key, params, site=i))))(KEYS, jnp.arange(len(KEYS)))
    assert_trees_equal(on_device, on_host)
    assert on_host[1][3]["success"].any(axis=1).mean() > 0.3


def test_samples_differ_and_mutations_are_small():
    levels = jax.vmap(sample_level)(KEYS)
    changed = (jax.vmap(mutate_level)(KEYS, levels).primitive != levels.primitive).sum(axis=1)
    assert len(np.unique(levels.primitive, axis=0)) > 195
    assert changed.max() == 3 and changed.mean() > 2


def test_a_design_becomes_a_level_and_back():
    assert Level.from_design(site("navbar city", "state")).to_design().pages == (
        ("navbar", "city"),
        ("state",),
    )
    with pytest.raises(InputError, match="default max_elements"):
        made("Forms-v0", designs="login:1", max_elements=8)[0].reset_to_level(KEYS[0], sample_level(KEYS[0]))


def test_the_buffer_keeps_the_best_levels_once_each():
    buffer = curriculum.first_buffer(KEYS[:4], sample_level).replace(scores=jnp.array([0.9, 0.5, 0.2, 0.1]))
    fresh = jax.vmap(sample_level)(KEYS[4:6])
    # Three envs for two steps: one replays the best level, one finishes a new one, and one finishes nothing.
    played = jax.tree.map(lambda old, new: jnp.stack([jnp.concatenate([old[:1], new])] * 2), buffer.levels, fresh)
    done = jnp.array([[False, True, False], [True, False, False]])
    after = curriculum.updated_buffer(buffer, played, done, jnp.array([[0.6, 0.7, 5.0], [-1.0, 5.0, 5.0]]))
    np.testing.assert_allclose(after.scores, [0.7, 0.5, 0.3, 0.2])
    assert after.ages.tolist() == [0, 1, 0, 1]
    np.testing.assert_array_equal(after.levels.primitive[::2], [fresh.primitive[0], buffer.levels.primitive[0]])
    assert curriculum.replay_probabilities(after.replace(ages=jnp.zeros(4))).argmax() == 0
