"""Where output goes. pathlib would quietly make a local folder of a URL."""

import os
import re
from pathlib import Path
from typing import Any

from gwob_jax.errors import InputError, needs_extra

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]+):[/\\]")


def local_path(text: str | os.PathLike[str]) -> Path:
    if scheme := _SCHEME.match(os.fspath(text)):
        raise InputError(f"{os.fspath(text)}: {scheme[1]}:// is not supported here; give a local or a mounted path")
    return Path(text).expanduser()


def is_in_bucket(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).startswith("gs://")


def run_path(text: str | os.PathLike[str]) -> Any:
    """A Path, or its like in Google Cloud Storage, which is the one remote store that Orbax writes to."""
    if not is_in_bucket(text):
        return local_path(text)
    from etils import epath  # here, to keep `gwob --help` quick

    try:
        (path := epath.Path(text)).exists()
    except ImportError:
        raise InputError(needs_extra(f"{text}: gs://", "gcs")) from None
    return path
