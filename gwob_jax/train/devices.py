"""PPO over every device of every host, and over many seeds."""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.state import Params
from gwob_jax.errors import InputError
from gwob_jax.networks.interface import Weights
from gwob_jax.train.losses import Metrics
from gwob_jax.train.parts import Parts
from gwob_jax.train.playing import Player, play_out
from gwob_jax.train.ppo import PPO, TrainState
from gwob_jax.train.results import Evaluation
from gwob_jax.train.settings import Settings

AXIS = "envs"


def _for_each_seed(function: Callable[[Any], Any], tree: PyTree) -> Any:
    if len(jax.tree.leaves(tree)[0]) > 1:
        return jax.vmap(function)(tree)
    # A batch axis of one would turn XLA's fast matrix products into slower batched ones.
    return jax.tree.map(lambda x: x[None], function(jax.tree.map(lambda x: x[0], tree)))


def _check_shares(settings: Settings, has_memory: bool, devices: int) -> None:
    for name in ("num_envs", "buffer_size")[: 1 + (settings.curriculum == "replay")]:
        if getattr(settings, name) % devices:
            raise InputError(f"{name} ({getattr(settings, name)}) must be a multiple of the {devices} devices")
    what = "the envs on each device, for a network with memory" if has_memory else "rollout_steps"
    if (count := settings.num_envs // devices if has_memory else settings.rollout_steps) % settings.minibatches:
        raise InputError(f"minibatches ({settings.minibatches}) must divide {what} ({count})")


class ShardedPPO:
    """The weights, the optimizer and the actors start with a seeds axis. Only the actors are sharded."""

    def __init__(self, settings: Settings, parts: Parts, devices: list[Any] | None = None) -> None:
        self.settings, self.parts = settings, parts
        self.mesh = Mesh(np.array(devices or jax.devices()), (AXIS,))
        _check_shares(settings, parts.agent.has_memory, self.mesh.size)
        self.ppo = PPO(settings, parts, AXIS)
        everywhere = PartitionSpec()
        self._specs = TrainState(everywhere, everywhere, PartitionSpec(None, AXIS), everywhere, everywhere)  # type: ignore[arg-type]
        self.shardings = jax.tree.map(self._sharding, self._specs)
        self._init = jax.jit(self._init_seeds, out_shardings=self.shardings, compiler_options=self._on_a_cpu(0))
        self._teach = jax.jit(self._taught_generator, out_shardings=self.shardings.generator)
        self.compiled_update, self._compiled_imitation = map(self._compiled, (False, True))

    @functools.cached_property
    def params(self) -> Any:
        return jax.tree.map(self._replicated, self.parts.params)

    @functools.cached_property
    def _first_generator(self) -> Any:
        return jax.tree.map(self._replicated, self.parts.generator)

    def lowered_update(self, imitates: bool = False) -> Any:
        """From shapes alone, so the devices need not be there."""
        params = jax.tree.map(self._shape_of, self.parts.params)
        control = jax.ShapeDtypeStruct((self.mesh.size, 2), np.float32, sharding=self._sharding(PartitionSpec(AXIS)))
        return self._program(imitates).lower(self.abstract_state(), params, control)

    def _program(self, imitates: bool) -> Any:
        return self._compiled_imitation if imitates else self.compiled_update

    def _shape_of(self, value: PyTree) -> jax.ShapeDtypeStruct:
        dtype = jax.dtypes.canonicalize_dtype(jax.dtypes.result_type(value))
        return jax.ShapeDtypeStruct(np.shape(value), dtype, sharding=self._sharding(PartitionSpec()))

    def _compiled(self, imitates: bool) -> Any:
        def update_shard(state: TrainState, params: Params, control: Array) -> tuple[TrainState, Metrics]:
            (progress, wants_to_stop), generator = control[0], state.generator
            state, metrics = _for_each_seed(
                lambda one: self.ppo.update(one, params, progress, generator, imitates), state.replace(generator=None)
            )
            return state.replace(generator=generator), metrics | {"stop": jax.lax.pmean(wants_to_stop, AXIS)}

        sharded = jax.shard_map(
            update_shard,
            mesh=self.mesh,
            in_specs=(self._specs, PartitionSpec(), PartitionSpec(AXIS)),
            out_specs=(self._specs, PartitionSpec()),
            check_vma=False,  # with it, the gradient of a replicated weight is summed before our mean
        )
        # On a CPU, level 1 compiles sooner than the default, and the update also runs faster.
        return jax.jit(sharded, donate_argnums=0, compiler_options=self._on_a_cpu(1))

    def _on_a_cpu(self, level: int) -> dict[str, Any] | None:
        return {"xla_backend_optimization_level": level} if self.mesh.devices.flat[0].platform == "cpu" else None

    def _sharding(self, spec: PartitionSpec) -> NamedSharding:
        return NamedSharding(self.mesh, spec)

    def _replicated(self, value: PyTree) -> Array:
        value = np.asarray(value, jax.dtypes.canonicalize_dtype(np.asarray(value).dtype))
        return jax.make_array_from_callback(value.shape, self._sharding(PartitionSpec()), lambda _: value)

    def _init_seeds(self, params: Params, generator: PyTree) -> TrainState:
        seeds = np.arange(self.settings.seeds, dtype=np.uint32) + np.uint32(self.settings.seed)
        state = _for_each_seed(lambda seed: self.ppo.init(seed, params, generator), seeds)
        # Weak types, as of a Python number in a state, would not survive a checkpoint, and would cost a second trace.
        return jax.tree.map(lambda x: jnp.asarray(x, x.dtype), state.replace(generator=generator))

    def init(self) -> TrainState:
        return self._init(self.params, self._first_generator)

    def start(self, weights: Weights | None = None) -> TrainState:
        """`init`, which XLA compiles while Python traces the first update. JAX keeps the trace.

        `weights` replace the random ones.
        """
        given = self.params, self._first_generator
        with ThreadPoolExecutor(1) as pool:
            compiling = pool.submit(self._init.lower(*given).compile)
            self.lowered_update(imitates=self.settings.phase_at(0)[0])
        state = compiling.result()(*given)
        return state if weights is None else state.replace(weights=jax.tree.map(self._replicated, weights))

    def abstract_state(self) -> TrainState:
        """Shapes, dtypes and shardings, to restore a checkpoint into."""

        def place(sharding: NamedSharding, part: PyTree) -> Any:
            return jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding), part)

        given = jax.tree.map(self._shape_of, (self.parts.params, self.parts.generator))
        return jax.tree.map(place, self.shardings, self._init.eval_shape(*given))

    def control(self, progress: float = 0.0, wants_to_stop: bool = False) -> Array:
        """[devices, 2]. A signal may reach one host only, so the wish to stop travels with the metrics."""
        row = np.array([[progress, wants_to_stop]], np.float32)
        return jax.make_array_from_callback((self.mesh.size, 2), self._sharding(PartitionSpec(AXIS)), lambda _: row)

    def _taught_generator(self, generator: PyTree, weights: Weights, params: Params, update: Array) -> Any:
        player = Player(self.parts.agent, sample=True)

        def play(key: Array, levels: PyTree) -> Evaluation:
            keys = jax.random.split(key, len(jax.tree.leaves(levels)[0]))
            columns = _for_each_seed(
                lambda one: play_out(self.parts.played, player, one, params, keys, levels=levels), weights
            )
            return Evaluation(None, *columns)  # type: ignore[arg-type]

        return generator.updated(jax.random.fold_in(jax.random.key(self.settings.seed), update), play)

    def update(self, state: TrainState, step: int, wants_to_stop: bool = False) -> tuple[TrainState, Metrics]:
        """The update that starts at `step`. It donates the state, and gives [seeds] metrics on the host."""
        imitates, progress = self.settings.phase_at(step)
        state, metrics = self._program(imitates)(state, self.params, self.control(progress, wants_to_stop))
        if hasattr(state.generator, "updated"):
            update = np.int32(step // self.settings.steps_per_update)
            state = state.replace(generator=self._teach(state.generator, state.weights, self.params, update))
        return state, jax.device_get(metrics)
