"""Orbax checkpoints: written whole or not at all, and checked when read.

Format 1 is a folder `step-N` with three items: `weights` and `rest`, each a flat dict of arrays by
path with a leading seeds axis, and `meta`, which is JSON.
"""

import json
import logging
import shutil
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import orbax.checkpoint as ocp
from etils import epath
from jax.experimental import multihost_utils

from gwob_jax.errors import GwobWarning, InputError, RunError
from gwob_jax.files.values import check_version
from gwob_jax.train.ppo import TrainState
from gwob_jax.train.settings import Settings, resumed_settings

FORMAT_VERSION = 1
KEPT = 3

T = TypeVar("T")


class _DamagedError(Exception):
    pass


def _by_path(tree: Any) -> dict[str, Any]:
    leaves = jax.tree.leaves_with_path(tree)
    return {jax.tree_util.keystr(path, simple=True, separator="-"): leaf for path, leaf in leaves}


def _like(template: Any, arrays: dict[str, Any]) -> Any:
    return jax.tree.unflatten(jax.tree.structure(template), [arrays[path] for path in _by_path(template)])


def _items(state: TrainState) -> dict[str, Any]:
    return {"weights": state.weights, "rest": {"optimizer": state.optimizer, "actors": state.actors}}


@jax.jit
def _array_checksum(arrays: dict[str, Any]) -> Any:
    """On the devices, since no host may hold all of a sharded array."""
    total = jnp.uint32(0)
    for array in arrays.values():
        is_float = jnp.issubdtype(array.dtype, jnp.floating)
        bits = jax.lax.bitcast_convert_type(array.astype(jnp.float32), jnp.uint32) if is_float else array
        odd = (2 * jnp.arange(array.size, dtype=jnp.uint32) + 1).reshape(array.shape)
        total = total * 31 + (bits.astype(jnp.uint32) * odd).sum(dtype=jnp.uint32)
    return total


def _meta_checksum(meta: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps({**meta, "checksum": 0}, sort_keys=True).encode())


@contextmanager
def _checkpointer() -> Iterator[ocp.Checkpointer]:
    """Quiet, since Orbax logs a traceback for each failure that we go on to explain in a line."""
    loggers = [logging.getLogger(name) for name in ("absl", "asyncio")]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.CRITICAL)
        with ocp.Checkpointer(ocp.CompositeCheckpointHandler()) as checkpointer:
            yield checkpointer
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


class Checkpoints:
    def __init__(self, run: Path) -> None:
        self.folder = run.resolve() / "checkpoints"

    def paths(self) -> list[Path]:
        """Newest first."""
        finished = (path for path in self.folder.glob("step-*") if path.name[5:].isdigit())
        return sorted(finished, key=lambda path: int(path.name[5:]), reverse=True)

    def save(self, state: TrainState, meta: dict[str, Any]) -> None:
        arrays = {name: _by_path(tree) for name, tree in _items(state).items()}
        checksums = {name: int(_array_checksum(item)) for name, item in arrays.items()}
        meta = json.loads(json.dumps(meta | {"version": FORMAT_VERSION, "checksums": checksums}))
        items: dict[str, Any] = {name: ocp.args.StandardSave(item) for name, item in arrays.items()}
        items["meta"] = ocp.args.JsonSave(meta | {"checksum": _meta_checksum(meta)})
        try:
            with _checkpointer() as checkpointer:
                checkpointer.save(self.folder / f"step-{meta['step']}", ocp.args.Composite(**items))
        except (OSError, ValueError) as error:  # TensorStore reports a full disk as a ValueError
            self._remove_unfinished()
            cause = "the disk is full" if "No space left" in str(error) else str(error).splitlines()[0][:200]
            raise RunError(f"{self.folder}: cannot save a checkpoint: {cause}. {self.last_good()}") from None
        if jax.process_index() == 0:
            for path in self.paths()[KEPT:]:
                shutil.rmtree(path.rename(path.with_name(f"{path.name}.tmp")))

    def last_good(self) -> str:
        paths = self.paths()
        return f"The last good checkpoint is {paths[0]}" if paths else "No checkpoint was saved yet"

    def _remove_unfinished(self) -> None:
        if jax.process_index() == 0:
            for path in self.folder.glob("step-*tmp*"):
                shutil.rmtree(path, ignore_errors=True)

    def _newest_intact(self, read: Callable[[Path, dict[str, Any]], T]) -> tuple[T, list[Path]]:
        damaged: dict[Path, str] = {}
        for path in self.paths():
            try:
                result = read(path, _read_meta(path))
            except _DamagedError as error:
                damaged[path] = f"{path} is damaged ({error})"
                continue
            for problem in damaged.values():
                warnings.warn(f"{problem}; using {path.name}", GwobWarning, stacklevel=3)
            return result, list(damaged)
        raise InputError("; ".join(damaged.values()) or f"{self.folder.parent}: has no checkpoint")

    def restore(
        self, template: TrainState, fingerprint: int | None, settings: Settings
    ) -> tuple[TrainState, dict[str, Any]]:
        """The newest intact state, laid out as `template` is, and its meta. Newer damaged ones are set aside."""

        def read(path: Path, meta: dict[str, Any]) -> tuple[TrainState, dict[str, Any]]:
            resumed_settings(meta["settings"], settings.to_json())  # config.json may have been edited
            if meta["fingerprint"] != fingerprint:
                raise InputError(f"cannot resume from {path}: its designs or its catalogue have changed since")
            parts = {name: _like(tree, _read_arrays(path, name, meta, tree)) for name, tree in _items(template).items()}
            return TrainState(parts["weights"], **parts["rest"]), meta

        restored, damaged = self._newest_intact(read)
        multihost_utils.sync_global_devices("restored")
        for path in damaged if jax.process_index() == 0 else ():
            aside = path.with_name(f"damaged-{path.name}")
            shutil.rmtree(aside, ignore_errors=True)
            path.rename(aside)
        self._remove_unfinished()
        return restored

    def weights(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The newest intact weights as a nested dict on the host, and their meta."""

        def read(path: Path, meta: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
            nested: dict[str, Any] = {}
            for name, array in _read_arrays(path, "weights", meta).items():
                *modules, leaf = name.split("-")
                level = nested
                for module in modules:
                    level = level.setdefault(module, {})
                level[leaf] = np.asarray(array)
            return nested, meta

        return self._newest_intact(read)[0]


def _read_meta(path: Path) -> dict[str, Any]:
    try:
        meta = dict(json.loads((path / "meta" / "metadata").read_text()))
    except (OSError, ValueError, TypeError):
        raise _DamagedError("its meta cannot be read") from None
    try:
        check_version(meta, FORMAT_VERSION)
    except InputError as error:
        raise InputError(f"{path}: {error}; upgrade gwob_jax") from None
    if meta.get("checksum") != _meta_checksum(meta):
        raise _DamagedError("its meta does not match its checksum")
    return meta


def _read_arrays(path: Path, item: str, meta: dict[str, Any], template: Any = None) -> dict[str, Any]:
    try:
        with _checkpointer() as checkpointer:
            if template is None:
                here = jax.sharding.SingleDeviceSharding(jax.local_devices()[0])
                stored = ocp.StandardCheckpointHandler().metadata(epath.Path(path / item))
                wanted = {name: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=here) for name, x in stored.items()}
            else:
                wanted = _by_path(template)
            arrays = checkpointer.restore(path, ocp.args.Composite(**{item: ocp.args.StandardRestore(wanted)}))[item]
    except Exception as error:  # Orbax and TensorStore raise many kinds, plain Exception among them
        raise _DamagedError(f"{item}: {(str(error).splitlines() or [repr(error)])[0][:120]}") from None
    if int(_array_checksum(arrays)) != meta["checksums"][item]:
        raise _DamagedError(f"{item}: the checksum does not match")
    return arrays
