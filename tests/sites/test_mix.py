"""Several envs as one."""

import jax
import numpy as np
import pytest
from helpers import WALLET_SHOP, made

import gwob_jax
from gwob_jax import InputError

PARTS = {
    "MiniWoB-v0": {"tasks": "read-table,click-checkboxes", "instances": 2},
    "Sites-v0": {"designs": "level3:3"},
    "Shop-v1": {"catalog": WALLET_SHOP},
}


@pytest.fixture(scope="module")
def mix():
    return gwob_jax.make(",".join(PARTS), **{name: value for each in PARTS.values() for name, value in each.items()})


def test_it_follows_the_protocol(mix):
    gwob_jax.check_env(*mix)


def test_each_episode_is_its_parts_own(mix):
    env, params = mix
    tasks = iter(range(env.num_tasks()))
    for env_id, options in PARTS.items():
        part, own_params = gwob_jax.make(env_id, **options)
        for own_task in range(part.num_tasks()):
            task = next(tasks)
            mixed = gwob_jax.record_episode(env, params.replace(task=task))
            alone = gwob_jax.record_episode(part, own_params.replace(task=own_task))
            assert mixed.success and mixed.rewards == pytest.approx(alone.rewards)
            assert env.task_names()[task] == f"{env_id}: {part.task_names()[own_task]}"
            for ours, theirs in zip(mixed.observations, alone.observations, strict=True):
                words = gwob_jax.read_observation(ours, params).words
                for name, own in gwob_jax.read_observation(theirs, own_params).words.items():
                    np.testing.assert_array_equal(words[name][: len(own)], own)
                    assert not words[name][len(own) :].any()


def test_each_part_is_drawn_as_often(mix):
    env, params = mix
    parts = jax.vmap(env.reset, (0, None))(jax.random.split(jax.random.key(0), 900), params)[1].part
    assert np.bincount(parts) == pytest.approx([300] * 3, abs=50)


def test_what_cannot_be_mixed_is_refused():
    with pytest.raises(InputError, match="Forms-v0 has pages of another format"):
        made("Sites-v0,Forms-v0")
    with pytest.raises(InputError, match="has no use for the option 'catalog'"):
        made("Sites-v0,MiniWoB-v0", catalog="worded")
