"""A policy as one small file, and those that ship with the package.

Format 1 is NumPy's .npz: `meta` is JSON, and every other entry is a weight in float16, named by its path.
"""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from flax import traverse_util

from gwob_jax.errors import InputError, located
from gwob_jax.files.values import check_version
from gwob_jax.files.writing import replacing
from gwob_jax.networks.interface import Weights

FORMAT_VERSION = 1
SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("shipped").glob("*.npz"))}


def write_policy_file(path: Path, weights: Weights, meta: dict[str, Any]) -> None:
    arrays: dict[str, Any] = {
        name: np.asarray(weight, np.float16) for name, weight in traverse_util.flatten_dict(weights, sep="/").items()
    }
    with replacing(path) as file:
        np.savez_compressed(file, meta=np.array(json.dumps(meta | {"version": FORMAT_VERSION})), **arrays)


def read_policy_file(path: Path) -> tuple[Any, dict[str, Any]]:
    """The weights, with an axis for one seed as in a checkpoint, and `meta`."""
    with located(str(path)):
        try:
            with np.load(path, allow_pickle=False) as file:
                meta = json.loads(file["meta"].item())
                arrays = {name: file[name].astype(np.float32)[None] for name in file if name != "meta"}
        except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error):
            raise InputError("is not a whole policy file") from None
        check_version(meta, FORMAT_VERSION)
    return traverse_util.unflatten_dict(arrays, sep="/"), meta
