"""A run's folder: its settings, its metrics and the lock that keeps other runs out."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gwob_jax.errors import InputError, RunError, located
from gwob_jax.files.documents import read_settings
from gwob_jax.files.values import check_version
from gwob_jax.train.settings import Settings

FORMAT_VERSION = 1
_LOCK = ".lock"


def read_settings_file(path: Path) -> dict[str, Any]:
    """A run configuration. A run's own config.json is one too."""
    with located(str(path)):
        settings = read_settings(path)
        check_version(settings, FORMAT_VERSION)
    return {name: value for name, value in settings.items() if name != "version"}


def default_folder(name: str) -> Path:
    return Path("runs") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config, self.metrics = path / "config.json", path / "metrics.jsonl"

    def saved_settings(self) -> dict[str, Any] | None:
        return read_settings_file(self.config) if self.config.is_file() else None

    def refuse_if_taken(self, resume: bool) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path}: is a file, not a folder")
        if self.config.is_file():
            if not resume:
                raise InputError(f"{self.path}: already holds a run; pass --resume to go on, or another --out")
        elif {entry.name for entry in self.path.glob("*")} - {_LOCK, "config.tmp"}:
            raise InputError(f"{self.path}: is not empty and holds no run; choose another --out")

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"{self.path}: cannot write: {error.strerror or error}") from None

    @contextmanager
    def claimed(self, settings: Settings, resume: bool) -> Iterator[None]:
        """Hold the folder. The system frees the lock when the process ends, however it ends."""
        import filelock  # here, since it would double the time of `gwob --help`

        lock = filelock.FileLock(self.path / _LOCK, timeout=0)
        with self.writing():
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except filelock.Timeout:
                raise InputError(f"{self.path}: another run is using this folder") from None
        try:
            self.refuse_if_taken(resume)
            with self.writing():
                draft = self.config.with_suffix(".tmp")
                draft.write_text(json.dumps({"version": FORMAT_VERSION, **settings.to_json()}, indent=2) + "\n")
                draft.replace(self.config)
            yield
        finally:
            lock.release()

    def forget_metrics_after(self, step: int) -> None:
        """Drop the lines that a killed run wrote after its last checkpoint, and any half-written one."""
        with self.writing(), self.metrics.open("ab+") as file:
            file.seek(0)
            kept = 0
            for line in file:
                try:
                    if not line.endswith(b"\n") or json.loads(line)["step"] > step:
                        break
                except (ValueError, KeyError):
                    break
                kept += len(line)
            file.truncate(kept)

    def append(self, metrics: Mapping[str, Any]) -> None:
        with self.writing(), self.metrics.open("a") as file:
            file.write(json.dumps(metrics) + "\n")

    def read_metrics(self) -> Iterator[dict[str, Any]]:
        with self.metrics.open() as file:
            yield from map(json.loads, file)
