"""Orbax checkpoints: they count once whole, and are checked when read. Nothing here relies on a rename.

A checkpoint is a folder `step-N` with three items: `weights` and `rest`, each a flat dict of arrays by path,
and `meta`, which is JSON. Orbax writes the commit file last. migrations.py tells the versions apart.
"""

import contextlib
import functools
import json
import logging
import os
import re
import shutil
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import unquote

import jax
import jax.numpy as jnp
import numpy as np
import orbax.checkpoint as ocp
from etils import epath

from gwob_jax.core.arrays import PyTree, as_bits
from gwob_jax.errors import GwobWarning, InputError, RunError
from gwob_jax.files.paths import is_in_bucket
from gwob_jax.files.values import check_version
from gwob_jax.train.ppo import TrainState

FORMAT_VERSION = 3
KEPT = 3
_COMMIT_FILE = "commit_success.txt"
_IN_PLACE = ocp.options.AtomicityOptions(ocp.options.AtomicityMode.COMMIT_FILE, allow_legacy_atomic_rename=True)

T = TypeVar("T")
Arrays = dict[str, Any]


class _DamagedError(Exception):
    pass


def _is_key(leaf: Any) -> bool:
    return jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key)


def name_of_path(path: Sequence[Any]) -> str:
    keys = (jax.tree_util.keystr((key,), simple=True) for key in path)
    return "-".join(re.sub(r"[^\w ]", lambda mark: "".join(f"%{b:02X}" for b in mark[0].encode()), key) for key in keys)


def by_path(tree: PyTree) -> Arrays:
    """Orbax stores neither keys nor empty arrays."""
    leaves = jax.tree.leaves_with_path(tree)
    return {name_of_path(path): jax.random.key_data(x) if _is_key(x) else x for path, x in leaves if x.size}


def like(template: PyTree, arrays: Arrays) -> Any:
    """The reverse of `by_path`. A KeyError or a ValueError tells of arrays that do not fit."""

    def leaf(path: Any, wanted: Any) -> Any:
        if not wanted.size:
            return jnp.zeros(wanted.shape, wanted.dtype, device=wanted.sharding)
        array = arrays[name := name_of_path(path)]
        array = jax.random.wrap_key_data(array, dtype=wanted.dtype) if _is_key(wanted) else array
        if (array.shape, array.dtype) != (wanted.shape, wanted.dtype):
            raise ValueError(f"{name} is {array.dtype}{list(array.shape)}, not {wanted.dtype}{list(wanted.shape)}")
        return array

    return jax.tree.map_with_path(leaf, template)


def items_of_state(state: TrainState) -> dict[str, Any]:
    rest = {"optimizer": state.optimizer, "actors": state.actors, "generator": state.generator, "tally": state.tally}
    return {"weights": state.weights, "rest": rest}


@jax.jit
def _array_checksum(arrays: dict[str, Any]) -> Any:
    """On the devices, since no host may hold all of a sharded array."""
    total = jnp.uint32(0)
    for array in arrays.values():
        odd = (2 * jnp.arange(array.size, dtype=jnp.uint32) + 1).reshape(array.shape)
        total = total * 31 + (as_bits(array) * odd).sum(dtype=jnp.uint32)
    return total


def _meta_checksum(meta: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps({**meta, "checksum": 0}, sort_keys=True).encode())


@contextmanager
def _checkpointer() -> Iterator[ocp.Checkpointer]:
    """Quiet, since Orbax logs a traceback for each failure that we go on to explain in a line."""
    loggers = [logging.getLogger(name) for name in ("absl", "asyncio")]
    levels = [logger.level for logger in loggers]
    handler = ocp.CompositeCheckpointHandler(composite_options=ocp.CompositeOptions(atomicity_options=_IN_PLACE))
    try:
        for logger in loggers:
            logger.setLevel(logging.CRITICAL)
        with ocp.Checkpointer(handler, atomicity_options=_IN_PLACE) as checkpointer:
            yield checkpointer
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _is_finished(path: Any) -> bool:
    """Format 1 was renamed into place, and may have no commit file."""
    with contextlib.suppress(_DamagedError):
        return (path / _COMMIT_FILE).exists() or _read_meta(path)["version"] == 1
    return False


class Checkpoints:
    def __init__(self, run: Any) -> None:
        self.folder = epath.Path(run if is_in_bucket(run) else run.resolve()) / "checkpoints"

    def _folders(self) -> list[Any]:
        entries = self.folder.iterdir() if self.folder.exists() else ()  # epath's glob would expand the folder's name
        return [path for path in entries if path.name.startswith("step-")]

    def paths(self) -> list[Any]:
        """Newest first."""
        finished = (path for path in self._folders() if path.name[5:].isdigit() and _is_finished(path))
        return sorted(finished, key=lambda path: int(path.name[5:]), reverse=True)

    def save(self, state: TrainState, meta: dict[str, Any]) -> None:
        arrays = {name: by_path(tree) for name, tree in items_of_state(state).items()}
        checksums = {name: int(_array_checksum(item)) for name, item in arrays.items()}
        meta = json.loads(json.dumps(meta | {"version": FORMAT_VERSION, "checksums": checksums}))
        items: dict[str, Any] = {name: ocp.args.StandardSave(item) for name, item in arrays.items()}
        items["meta"] = ocp.args.JsonSave(meta | {"checksum": _meta_checksum(meta)})
        try:
            with _checkpointer() as checkpointer:
                checkpointer.save(self.folder / f"step-{meta['step']}", ocp.args.Composite(**items))
        except (OSError, ValueError) as error:  # TensorStore reports a full disk as a ValueError
            self.remove_unfinished()
            cause = "the disk is full" if "No space left" in str(error) else str(error).splitlines()[0][:200]
            raise RunError(f"{self.folder}: cannot save a checkpoint: {cause}. {self.last_good()}") from None
        if jax.process_index() == 0:
            for path in self.paths()[KEPT:]:
                (path / _COMMIT_FILE).unlink(missing_ok=True)
                path.rmtree()

    def last_good(self) -> str:
        paths = self.paths()
        return f"The last good checkpoint is {paths[0]}" if paths else "No checkpoint was saved yet"

    def remove_unfinished(self) -> None:
        for path in set(self._folders()) - set(self.paths()) if jax.process_index() == 0 else ():
            if re.fullmatch(r"step-\d+(\..*tmp.*)?", path.name):
                with contextlib.suppress(OSError):
                    path.rmtree()

    def _newest_intact(self, read: Callable[[Any, dict[str, Any]], T]) -> tuple[T, list[Any]]:
        damaged: dict[Any, str] = {}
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

    def newest_meta(self) -> dict[str, Any]:
        with warnings.catch_warnings(action="ignore", category=GwobWarning):  # `restore` tells of any damage
            return self._newest_intact(lambda _, meta: meta)[0]

    def restore(self, sharding_of: Callable[[str], Any]) -> tuple[dict[str, Arrays], dict[str, Any], list[Any]]:
        """The newest intact checkpoint's items and meta, and the newer ones that are damaged."""

        def read(path: Any, meta: dict[str, Any]) -> tuple[dict[str, Arrays], dict[str, Any]]:
            return {item: _read_arrays(path, item, meta, sharding_of) for item in ("weights", "rest")}, meta

        restored, damaged = self._newest_intact(read)
        return *restored, damaged

    def set_aside(self, damaged: Iterable[Any]) -> None:
        for path in damaged if jax.process_index() == 0 else ():
            if (aside := path.with_name(f"damaged-{path.name}")).exists():
                aside.rmtree()
            (path.rename if is_in_bucket(path) else functools.partial(shutil.move, os.fspath(path)))(aside)

    def weights(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The newest intact weights as a nested dict on the host, and their meta."""

        def read(path: Any, meta: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
            here = jax.sharding.SingleDeviceSharding(jax.local_devices()[0])
            nested: dict[str, Any] = {}
            for name, array in _read_arrays(path, "weights", meta, lambda _: here).items():
                *modules, leaf = map(unquote, name.split("-"))
                level = nested
                for module in modules:
                    level = level.setdefault(module, {})
                level[leaf] = np.asarray(array)
            return nested, meta

        return self._newest_intact(read)[0]


def _read_meta(path: Any) -> dict[str, Any]:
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


def _read_arrays(path: Any, item: str, meta: dict[str, Any], sharding_of: Callable[[str], Any]) -> Arrays:
    try:
        with _checkpointer() as checkpointer:
            stored = ocp.StandardCheckpointHandler().metadata(path / item)
            wanted = {
                name: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding_of(name)) for name, x in stored.items()
            }
            arrays = checkpointer.restore(path, ocp.args.Composite(**{item: ocp.args.StandardRestore(wanted)}))[item]
    except Exception as error:  # Orbax and TensorStore raise many kinds, plain Exception among them
        raise _DamagedError(f"{item}: {(str(error).splitlines() or [repr(error)])[0][:120]}") from None
    if int(_array_checksum(arrays)) != meta["checksums"][item]:
        raise _DamagedError(f"{item}: the checksum does not match")
    return arrays
