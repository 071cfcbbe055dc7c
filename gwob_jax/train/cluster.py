"""Joining the processes of a run on several hosts."""

import functools
from dataclasses import dataclass

import jax
from jax.experimental import multihost_utils

from gwob_jax.errors import InputError

PEER_TIMEOUT_SECONDS = 30
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


@dataclass(frozen=True)
class Cluster:
    """How this process joins others. With the defaults it joins none, and looks for none."""

    coordinator: str | None = None  # HOST:PORT of process 0
    num_processes: int | None = None
    process_id: int | None = None
    detect: bool = False  # let JAX find the cluster, as on SLURM or a TPU pod
    bind: str | None = None  # ADDRESS:PORT on which process 0 listens

    @property
    def _is_on_loopback(self) -> bool:
        return (self.coordinator or "").rpartition(":")[0] in _LOOPBACK

    @property
    def bind_address(self) -> str | None:
        """None leaves it to JAX, which takes every interface. A host's own name may well resolve to loopback."""
        return self.bind or (self.coordinator if self._is_on_loopback else None)

    def join(self) -> None:
        """Call it before anything else uses JAX."""
        given = [value is not None for value in (self.coordinator, self.num_processes, self.process_id)]
        if not self.detect and not any(given):
            return
        if not self.detect and not all(given):
            raise InputError("give the coordinator, the number of processes and the process id together")
        if all(given) and not 0 <= self.process_id < self.num_processes:  # type: ignore[operator]
            raise InputError(f"the process id must be from 0 to one less than {self.num_processes}")
        for what, address in (("the coordinator", self.coordinator), ("its bind address", self.bind)):
            if address and not address.rpartition(":")[2].isdigit():
                raise InputError(f"{what} must be HOST:PORT, got {address!r}")
        # JAX would otherwise take over SIGTERM, on which the run saves and stops.
        jax.config.update("jax_enable_preemption_service", False)
        jax.distributed.initialize(
            self.coordinator,
            self.num_processes,
            self.process_id,
            coordinator_bind_address=self.bind_address,
            cluster_detection_method=None if self.detect else "deactivate",
            heartbeat_timeout_seconds=PEER_TIMEOUT_SECONDS,
        )
        if self._is_on_loopback:
            _keep_cpu_collectives_on((self.coordinator or "").rpartition(":")[0].strip("[]"))


def _keep_cpu_collectives_on(host: str) -> None:
    """Gloo listens on whatever the machine's name resolves to, and JAX has no public setting for that."""
    from jax._src import distributed, xla_bridge
    from jax._src.lib import _jax

    gloo = _jax.make_gloo_tcp_collectives(distributed.global_state.client, hostname=host)
    factory = functools.partial(xla_bridge.make_cpu_client, gloo)
    xla_bridge.register_backend_factory("cpu", factory, fail_quietly=False)


def wait_for_peers(reason: str) -> None:
    """Unlike JAX's barrier at shutdown, which aborts the job, this waits as long as the slowest process lives."""
    multihost_utils.sync_global_devices(reason)
