"""A run's folder, on a disk or in a bucket: its settings and its metrics."""

import contextlib
import itertools
import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gwob_jax.errors import InputError, RunError, located, warn
from gwob_jax.files.documents import read_settings
from gwob_jax.files.paths import is_in_bucket
from gwob_jax.files.values import check_version
from gwob_jax.train.lease import PREFIX
from gwob_jax.train.settings import Settings

FORMAT_VERSION = 3


def read_settings_file(path: Path, encoding: str | None = None) -> dict[str, Any]:
    """A run configuration. A run's own config.json is one too."""
    with located(str(path)):
        settings = read_settings(path, encoding)
        check_version(settings, FORMAT_VERSION)
    return {name: value for name, value in settings.items() if name != "version"}


def default_folder(name: str) -> Path:
    return Path("runs") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"


def _parsed(line: bytes) -> dict[str, Any] | None:
    """None for a line that is no record, such as a blank one or a note."""
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) and isinstance(record.get("step"), int) else None


class RunFolder:
    def __init__(self, path: Any) -> None:
        self.path = path
        self.config, self._draft, self.metrics = (
            path / name for name in ("config.json", "config.tmp", "metrics.jsonl")
        )
        self._unwritten: list[str] = []

    def saved_settings(self) -> dict[str, Any] | None:
        """A whole draft means that config.json was being written."""
        with contextlib.suppress(InputError):
            return read_settings_file(self._draft)
        return read_settings_file(self.config) if self.config.exists() else None

    def refuse_if_taken(self, resume: bool) -> None:
        if not self.path.exists():
            return
        if not self.path.is_dir():
            raise InputError(f"{self.path}: is a file, not a folder")
        if self.config.exists():
            if not resume:
                raise InputError(f"{self.path}: already holds a run; pass --resume to go on, or another --out")
        elif any(entry.name != self._draft.name and not entry.name.startswith(PREFIX) for entry in self.path.iterdir()):
            raise InputError(f"{self.path}: is not empty and holds no run; choose another --out")

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"{self.path}: cannot write: {error.strerror or error}") from None

    def save_settings(self, settings: Settings) -> None:
        text = json.dumps({"version": FORMAT_VERSION, **settings.to_json()}, indent=2) + "\n"
        with self.writing():
            self._draft.write_text(text)
            self.config.write_text(text)
            self._draft.unlink()

    def _lines(self) -> list[bytes]:
        return self.metrics.read_bytes().splitlines(keepends=True) if self.metrics.exists() else []

    def set_aside_metrics_after(self, step: int) -> None:
        """Those steps will be played again. Their lines, and a half-written last one, move to a file of their own."""
        with self.writing():
            lines = self._lines()
            late = (i for i, line in enumerate(lines) if (_parsed(line) or {"step": 0})["step"] > step)
            count = next(late, len(lines) - bool(lines and not lines[-1].endswith(b"\n") and not _parsed(lines[-1])))
            kept = b"".join(lines[:count])
            if lines[count:]:
                names = (self.path / f"metrics-set-aside-{number}.jsonl" for number in itertools.count(1))
                (aside := next(path for path in names if not path.exists())).write_bytes(b"".join(lines[count:]))
                if not step:
                    warn(f"{self.path}: has no checkpoint, so the run starts again; its metrics are in {aside.name}")
                self.metrics.write_bytes(kept) if is_in_bucket(self.path) else os.truncate(self.metrics, len(kept))
            self._unwritten = ["\n"] if not kept.endswith(b"\n") and bool(kept) else []

    def append(self, metrics: Mapping[str, Any]) -> None:
        self._unwritten.append(json.dumps(metrics) + "\n")
        if not is_in_bucket(self.path):
            self.flush()

    def flush(self) -> None:
        """An object in a bucket cannot grow, so there the lines wait for a checkpoint, and it is written anew."""
        new, self._unwritten = "".join(self._unwritten).encode(), []
        with self.writing():
            if is_in_bucket(self.path):
                self.metrics.write_bytes(b"".join(self._lines()) + new)
            else:
                with self.metrics.open("ab") as file:
                    file.write(new)

    def read_metrics(self) -> Iterator[dict[str, Any]]:
        with self.metrics.open("rb") as file:
            yield from filter(None, map(_parsed, file))
