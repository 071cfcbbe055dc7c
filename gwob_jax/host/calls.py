"""Moving values between Python and the jitted step."""

import operator
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import jax
import numpy as np

from gwob_jax.core.env import Env
from gwob_jax.core.state import Params
from gwob_jax.errors import InputError, RunError, brief

_forked_from_live_jax = False


def _note_fork() -> None:
    global _forked_from_live_jax
    from jax._src import xla_bridge  # JAX has no public way to ask this without starting a backend

    _forked_from_live_jax = bool(xla_bridge._backends)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def refuse_after_fork() -> None:
    """XLA's threads do not survive a fork, and the first step would wait for them for ever."""
    if _forked_from_live_jax:
        raise RunError(
            "this process was forked from one that had already run JAX; start workers with "
            "context='spawn' or 'forkserver', or use gymnasium.make_vec, which needs none"
        )


@contextmanager
def on_the_cpu() -> Iterator[None]:
    """Also a decorator. One env at a time gains nothing from an accelerator, whose memory a language model may need."""
    refuse_after_fork()
    with jax.default_device(jax.local_devices(backend="cpu")[0] if _has_cpu_backend() else None):
        yield


def _has_cpu_backend() -> bool:
    return "cpu" in (jax.config.jax_platforms or "cpu").split(",")  # type: ignore[attr-defined]


def traced_params(env: Env) -> Params:
    """With every number on the device, so that no call has to put it there."""
    return jax.device_put(env.default_params)


def key_from(generator: np.random.Generator | np.random.RandomState) -> np.ndarray:
    """A raw key of JAX's default kind, made without a call to the device."""
    words = 2 if jax.default_prng_impl.value == "threefry2x32" else 4
    return np.frombuffer(generator.bytes(4 * words), np.uint32)


def as_action(action: Any) -> np.int32:
    try:
        number = operator.index(action.item() if getattr(action, "size", None) == 1 else action)
    except TypeError:
        raise InputError(f"an action is one integer, got {brief(action)}") from None
    return np.int32(number if 0 <= number < 2**31 else -1)


def to_host(arrays: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Arrays that the caller owns and may write to."""
    return {name: np.array(array) for name, array in arrays.items()}
