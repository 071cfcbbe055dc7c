"""The compiled workloads: any gymnax env, PPO, and filling memory."""

import time
from typing import Any

import jax
import numpy as np
from jax import Array
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from gwob_jax.bench.timing import Workload
from gwob_jax.core.arrays import PyTree
from gwob_jax.core.protocol import Environment
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.train.devices import ShardedPPO
from gwob_jax.train.parts import Parts
from gwob_jax.train.settings import Settings

_BYTES_PER_CALL = 2**28
_SHORTEST, _LONGEST = 8, 512


def tree_bytes(tree: PyTree) -> int:
    return sum(leaf.size * leaf.dtype.itemsize for leaf in jax.tree.leaves(tree))


def shapes_of(env: Environment, params: Params) -> tuple[Any, Any]:
    """Those of one env's observation and state."""
    return jax.eval_shape(env.reset, jax.random.key(0), params)


def _memory(compiled: Any, devices: int) -> int | None:
    used = compiled.memory_analysis()
    if used is None:
        return None
    sizes = used.argument_size_in_bytes + used.output_size_in_bytes + used.temp_size_in_bytes
    return devices * (sizes - used.alias_size_in_bytes)


def env_workload(
    case: str, env: Environment, params: Params, envs: int, actions: str = "random", length: int | None = None
) -> Workload:
    """`env.step` with auto-reset, in a scan, with the envs split over the devices.

    The observation is part of the loop's carry, behind a barrier, so every step writes all of it. Keys
    and "random" actions, uniform over the action space, are drawn beforehand. "valid" and "expert"
    actions are chosen inside the loop, and their cost is counted. "learner" takes valid ones, and also keeps all
    that a learner needs: both ending flags, `info["success"]` and the final observation.
    """
    devices = jax.local_devices()
    mesh = Mesh(np.array(devices if envs % len(devices) == 0 and envs >= 8 * len(devices) else devices[:1]), ("envs",))
    observation_bytes = tree_bytes(shapes_of(env, params)[0])
    length = length or int(np.clip(_BYTES_PER_CALL // (envs * max(observation_bytes, 1024)), _SHORTEST, _LONGEST))

    def step(key: Array, observation: Observation, state: State, drawn: Any, params: Params) -> Any:
        if actions != "random":
            drawn = env.expert_action(state, params) if actions == "expert" else env.random_action(key, observation)
        observation, state, reward, terminated, truncated, info = env.step(key, state, drawn, params)
        if actions != "learner":
            return (observation, state, None), reward
        return (observation, state, info["final_observation"]), (reward, terminated, truncated, info["success"])

    def run(carry: PyTree, inputs: Any, params: Params) -> Any:
        def one(carry: PyTree, inputs: Any) -> Any:
            (observations, states, _), (keys, drawn) = carry, inputs
            carry, reward = jax.vmap(step, (0, 0, 0, 0, None))(keys, observations, states, drawn, params)
            return jax.lax.optimization_barrier(carry), reward

        return jax.lax.scan(one, carry, inputs)

    by_env, by_step, everywhere = specs = PartitionSpec("envs"), PartitionSpec(None, "envs"), PartitionSpec()
    key = jax.random.key(0)
    carry = jax.jit(jax.vmap(env.reset, (0, None)))(jax.random.split(key, envs), params)
    carry = *carry, jax.tree.map(jax.numpy.copy, carry[0]) if actions == "learner" else None
    inputs = (
        jax.random.split(key, (length, envs)),
        jax.random.randint(key, (length, envs), 0, env.num_actions),
    )
    carry, inputs, params = (
        jax.device_put(tree, NamedSharding(mesh, spec))
        for tree, spec in zip((carry, inputs, params), specs, strict=True)
    )
    sharded = jax.shard_map(
        run, mesh=mesh, in_specs=(by_env, by_step, everywhere), out_specs=(by_env, by_step), check_vma=False
    )
    started = time.perf_counter()
    compiled = jax.jit(sharded, donate_argnums=0).lower(carry, inputs, params).compile()
    compile_seconds = time.perf_counter() - started

    def call() -> None:
        nonlocal carry
        carry, _ = jax.block_until_ready(compiled(carry, inputs, params))

    memory = _memory(compiled, mesh.size)
    return Workload(case, envs, call, envs * length, compile_seconds, memory, observation_bytes, compiled)


def ppo_workload(case: str, settings: Settings) -> Workload:
    """The whole loop: rollout, advantages, gradient steps, and the metrics' trip to the host."""
    learner = ShardedPPO(settings, Parts.of(settings))
    state = learner.init()
    started = time.perf_counter()
    compiled = learner.compiled_update.lower(state, learner.params, learner.control()).compile()
    compile_seconds = time.perf_counter() - started

    def call() -> None:
        nonlocal state
        state, metrics = compiled(state, learner.params, learner.control())
        jax.device_get(metrics)

    memory = _memory(compiled, learner.mesh.size)
    return Workload(
        case, settings.num_envs, call, settings.steps_per_update, compile_seconds, memory, compiled=compiled
    )


def fill_workload() -> Workload:
    """Its steps are bytes of memory filled: by one thread of NumPy on a CPU, and by XLA on an accelerator."""
    size = 2**26
    if jax.default_backend() == "cpu":
        array = np.empty(size, np.float32)
        return Workload("fill", 1, lambda: array.fill(1.0), array.nbytes)
    fill = jax.jit(lambda value: jax.numpy.full(4 * size, value, np.float32))
    return Workload("fill", 1, lambda: fill(1.0).block_until_ready(), 16 * size)
