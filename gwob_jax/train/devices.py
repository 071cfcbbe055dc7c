"""PPO over every device of every host, and over many seeds."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from jax._src import distributed, xla_bridge
from jax._src.lib import _jax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from gwob_jax.compiler.tables import Array
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.state import Params
from gwob_jax.errors import InputError
from gwob_jax.train.ppo import PPO, Metrics, TrainState
from gwob_jax.train.settings import Settings

AXIS = "envs"
PEER_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Cluster:
    """How this process joins others. With the defaults it joins none, and looks for none."""

    coordinator: str | None = None  # HOST:PORT of process 0, which listens on that address alone
    num_processes: int | None = None
    process_id: int | None = None
    detect: bool = False  # let JAX find the cluster, as on SLURM or a TPU pod

    def join(self) -> None:
        """Call it before anything else uses JAX."""
        given = [value is not None for value in (self.coordinator, self.num_processes, self.process_id)]
        if not self.detect and not any(given):
            return
        if not self.detect and not all(given):
            raise InputError("give the coordinator, the number of processes and the process id together")
        if all(given) and not 0 <= self.process_id < self.num_processes:  # type: ignore[operator]
            raise InputError(f"the process id must be from 0 to one less than {self.num_processes}")
        if self.coordinator and not self.coordinator.rpartition(":")[2].isdigit():
            raise InputError(f"the coordinator must be HOST:PORT, got {self.coordinator!r}")
        # JAX would otherwise take over SIGTERM, on which the run saves and stops.
        jax.config.update("jax_enable_preemption_service", False)
        jax.distributed.initialize(
            self.coordinator,
            self.num_processes,
            self.process_id,
            coordinator_bind_address=self.coordinator,
            cluster_detection_method=None if self.detect else "deactivate",
            heartbeat_timeout_seconds=PEER_TIMEOUT_SECONDS,
            shutdown_timeout_seconds=PEER_TIMEOUT_SECONDS,
        )
        if (host := (self.coordinator or "").rpartition(":")[0]) in ("127.0.0.1", "localhost"):
            _keep_cpu_collectives_on(host)


def _keep_cpu_collectives_on(host: str) -> None:
    """Gloo listens on whatever the machine's name resolves to, and JAX has no public setting for that."""
    gloo = _jax.make_gloo_tcp_collectives(distributed.global_state.client, hostname=host)
    factory = functools.partial(xla_bridge.make_cpu_client, gloo)
    xla_bridge.register_backend_factory("cpu", factory, fail_quietly=False)


def _for_each_seed(function: Callable[[Any], Any], tree: Any) -> Any:
    if len(jax.tree.leaves(tree)[0]) > 1:
        return jax.vmap(function)(tree)
    # A batch axis of one would turn XLA's fast matrix products into slower batched ones.
    return jax.tree.map(lambda x: x[None], function(jax.tree.map(lambda x: x[0], tree)))


class ShardedPPO:
    """Every leaf of its state starts with a seeds axis. Weights are replicated, and the actors sharded."""

    def __init__(self, settings: Settings, env: WebEnv, devices: list[Any] | None = None) -> None:
        self.settings = settings
        self.mesh = Mesh(np.array(devices or jax.devices()), (AXIS,))
        for name in ("num_envs", "buffer_size")[: 1 + (settings.curriculum == "replay")]:
            if getattr(settings, name) % self.mesh.size:
                raise InputError(
                    f"{name} ({getattr(settings, name)}) must be a multiple of the {self.mesh.size} devices"
                )
        self.ppo = PPO(settings, env.config, env.settings["max_steps_in_episode"], AXIS)  # type: ignore[arg-type]
        self._specs = TrainState(PartitionSpec(), PartitionSpec(), PartitionSpec(None, AXIS))  # type: ignore[arg-type]
        self.shardings = jax.tree.map(self._sharding, self._specs)
        self.params = jax.tree.map(self._replicated, Params(tables=env.world.host_tables, **env.settings))  # type: ignore[arg-type]
        self._init = jax.jit(self._init_seeds, out_shardings=self.shardings)
        self.compiled_update = jax.jit(
            jax.shard_map(
                self._update_shard,
                mesh=self.mesh,
                in_specs=(self._specs, PartitionSpec(), PartitionSpec(AXIS)),
                out_specs=(self._specs, PartitionSpec()),
                check_vma=False,  # with it, the gradient of a replicated weight is summed before our mean
            ),
            donate_argnums=0,
        )

    def _sharding(self, spec: PartitionSpec) -> NamedSharding:
        return NamedSharding(self.mesh, spec)

    def _replicated(self, value: Any) -> Array:
        value = np.asarray(value, jax.dtypes.canonicalize_dtype(np.asarray(value).dtype))
        return jax.make_array_from_callback(value.shape, self._sharding(PartitionSpec()), lambda _: value)

    def _init_seeds(self, params: Params) -> TrainState:
        seeds = np.arange(self.settings.seeds, dtype=np.uint32) + np.uint32(self.settings.seed)
        return _for_each_seed(functools.partial(self.ppo.init, params=params), seeds)

    def init(self) -> TrainState:
        return self._init(self.params)

    def abstract_state(self) -> TrainState:
        """Shapes, dtypes and shardings, to restore a checkpoint into."""

        def place(sharding: NamedSharding, part: Any) -> Any:
            return jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding), part)

        return jax.tree.map(place, self.shardings, jax.eval_shape(self._init_seeds, self.params))

    def _update_shard(self, state: TrainState, params: Params, control: Array) -> tuple[TrainState, Metrics]:
        progress, wants_to_stop = control[0]
        state, metrics = _for_each_seed(lambda one: self.ppo.update(one, params, progress), state)
        return state, metrics | {"stop": jax.lax.pmean(wants_to_stop, AXIS)}

    def control(self, progress: float = 0.0, wants_to_stop: bool = False) -> Array:
        """[devices, 2]. A signal may reach one host only, so the wish to stop travels with the metrics."""
        row = np.array([[progress, wants_to_stop]], np.float32)
        return jax.make_array_from_callback((self.mesh.size, 2), self._sharding(PartitionSpec(AXIS)), lambda _: row)

    def update(self, state: TrainState, progress: float, wants_to_stop: bool = False) -> tuple[TrainState, Metrics]:
        """The old state is donated. The metrics are on the host, each [seeds], but for `stop`."""
        state, metrics = self.compiled_update(state, self.params, self.control(progress, wants_to_stop))
        return state, jax.device_get(metrics)
