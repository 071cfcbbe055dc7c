"""Keeping two runs out of one folder, where there may be no `flock` and no atomic rename.

Each claimant writes a file of its own, and rewrites it every few seconds. It then looks at the others' files:
one that changes belongs to a live run, and one that does not is removed. A run whose file is gone stops.
"""

import contextlib
import json
import os
import socket
import threading
import time
import uuid
from typing import Any, Self

import psutil

from gwob_jax.errors import InputError, RunError
from gwob_jax.files.paths import is_in_bucket

PREFIX = ".lock"
_BEAT_SECONDS, _PATIENCE_SECONDS = 2.0, 15.0


def _read(path: Any) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _is_known_dead(content: bytes | None) -> bool:
    """A run on this host needs no waiting for."""
    try:
        holder = json.loads(content or b"")
        return holder["host"] == socket.gethostname() and psutil.Process(holder["pid"]).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except (ValueError, KeyError, TypeError, psutil.Error):
        return content is None


class Lease:
    def __init__(self, folder: Any) -> None:
        self._folder, self._file = folder, folder / f"{PREFIX}-{uuid.uuid4().hex}"
        self._stop, self._is_lost = threading.Event(), False
        self._heart = threading.Thread(target=self._keep_beating, daemon=True)

    def _beat(self) -> None:
        self._file.write_text(json.dumps({"host": socket.gethostname(), "pid": os.getpid(), "time": time.time()}))

    def _keep_beating(self) -> None:
        while not self._stop.wait(_BEAT_SECONDS) and not self._is_lost:
            with contextlib.suppress(OSError):  # the run's own writes tell of a full disk
                self._is_lost = not self._file.exists()
                if not self._is_lost:
                    self._beat()

    def check(self) -> None:
        """Call it before writing."""
        if self._is_lost or not (is_in_bucket(self._file) or self._file.exists()):
            raise RunError(f"{self._folder}: another run took this folder over while this one gave no sign of life")

    def __enter__(self) -> Self:
        self._beat()
        self._heart.start()
        try:
            self._outlive_others()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _outlive_others(self) -> None:
        files = (path for path in self._folder.iterdir() if path.name.startswith(f"{PREFIX}-"))
        others = {path: _read(path) for path in files if path.name != self._file.name}
        end = time.monotonic() + _PATIENCE_SECONDS
        while not all(map(_is_known_dead, others.values())) and time.monotonic() < end:
            time.sleep(_BEAT_SECONDS / 4)
            before, others = others, {path: _read(path) for path in others}
            if any(content not in (None, before[path]) for path, content in others.items()):
                raise InputError(f"{self._folder}: another run is using this folder")
        for path in others:
            path.unlink(missing_ok=True)

    def __exit__(self, *_: Any) -> None:
        self._stop.set()
        self._heart.join()
        with contextlib.suppress(OSError):
            self._file.unlink(missing_ok=True)
