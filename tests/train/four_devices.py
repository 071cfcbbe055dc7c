"""Run by test_devices.py with four CPU devices, which must be asked for before JAX starts."""

import re

import jax
import numpy as np

from gwob_jax.train.devices import ShardedPPO
from gwob_jax.train.parts import Parts
from gwob_jax.train.settings import make_settings

assert jax.device_count() == 4
settings = make_settings({"num_envs": 64, "difficulty": 1})
parts = Parts.of(settings)
one, four = ShardedPPO(settings, parts, jax.devices()[:1]), ShardedPPO(settings, parts)

start = jax.device_get(one.init().weights)
(alone, alone_metrics), (state, metrics) = (learner.update(learner.init(), 0) for learner in (one, four))
jax.tree.map(np.testing.assert_array_equal, jax.device_get(alone.actors.keys), jax.device_get(state.actors.keys))
jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-5), alone_metrics, metrics)
# Adam hides a gradient's scale, so its moments are compared too.
jax.tree.map(
    lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-3, atol=1e-5),
    jax.device_get((alone.weights, alone.optimizer)),
    jax.device_get((state.weights, state.optimizer)),
)
assert max(jax.tree.leaves(jax.tree.map(lambda a, b: np.abs(a - b).max(), start, jax.device_get(state.weights)))) > 1e-2

for _ in range(40):
    state, metrics = four.update(state, 0)
assert metrics["successes"] / metrics["episodes"] > 0.8
for weight in jax.tree.leaves(state.weights):
    first, *others = (np.asarray(shard.data) for shard in weight.addressable_shards)
    assert len(others) == 3 and all(np.array_equal(first, other) for other in others)

settings = make_settings({"num_envs": 64, "curriculum": "replay", "buffer_size": 64})
replay = ShardedPPO(settings, Parts.of(settings))
hlo = replay.compiled_update.lower(replay.abstract_state(), replay.params, replay.control()).compile().as_text()
assert not re.search(r"all-gather|all-to-all|collective-|reduce-scatter", hlo)
results = re.findall(r"= (.*?) all-reduce(?:-start)?\(", hlo)
reduced = sum(
    np.prod([int(n) for n in shape.split(",") if n]) for r in results for shape in re.findall(r"f32\[([\d,]*)\]", r)
)
weights = sum(weight.size for weight in jax.tree.leaves(state.weights))
assert 0.9 * weights < reduced <= weights + len(metrics), (reduced, weights)
print("done")
