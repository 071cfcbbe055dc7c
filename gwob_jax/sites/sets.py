"""Sites from whatever names them: a file, a folder, a bundled set, or objects."""

import bisect
import itertools
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, overload

import yaml

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, located, unknown, warn
from gwob_jax.files.documents import read_document
from gwob_jax.files.paths import local_path
from gwob_jax.files.text import read_text, suffix_of
from gwob_jax.files.values import as_int, check_version, fields_of
from gwob_jax.sites.blueprint import Blueprint
from gwob_jax.sites.design.generator import LEVELS, generate_site
from gwob_jax.sites.design.lowering import lower
from gwob_jax.sites.design.parts import FORMAT, FORMAT_VERSION, Site, SiteFile
from gwob_jax.sites.design.teacher import taught_words
from gwob_jax.sites.design.wild import wild_site
from gwob_jax.sites.html.files import import_page, is_labels_file, is_page, labels_beside
from gwob_jax.sites.html.formasaurus import formasaurus_sites

_DESIGN_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml")
_MIX = (1, 2, 2, 3, 3)  # of the levels in the training and the held-out set
_MOST_NOTES, _MOST_NAMES = 5, 20
_HAS_CONTENT = re.compile(r'(?i)content\s*"?\s*:\s*(?:[\[&#]|-\s)')  # a list of that name, in JSON or YAML


class Batch(NamedTuple):
    """Sites that are made when they are asked for, so that a large bank keeps only its tables."""

    size: int
    make: Callable[[int], Site | Blueprint]
    source: Callable[[int], str]
    is_ours: bool = False  # the tests have the expert win these


def _generated(make: Callable[[int], Site], usual: int, name: str, count: int | None) -> Batch:
    return Batch(count or usual, make, f"{name}, site {{}}".format, True)


def _real(test: bool, name: str, copies: int | None) -> Batch:
    return _listed(formasaurus_sites(test, copies or 1), name)._replace(is_ours=True)


def _of_mixed_levels(held_out: bool, seed: int) -> Site:
    return generate_site(seed, _MIX[seed % len(_MIX)], held_out)


BUNDLED: dict[str, Callable[[str, int | None], Batch]] = {
    "train": partial(_generated, partial(_of_mixed_levels, False), 6000),
    "heldout": partial(_generated, partial(_of_mixed_levels, True), 1000),
    "hardest": partial(_generated, partial(generate_site, level=4), 500),
    **{f"level{level}": partial(_generated, partial(generate_site, level=level), 1000) for level in LEVELS},
    "wild": partial(_generated, wild_site, 2000),
    "taught": partial(_generated, lambda seed: wild_site(seed, taught_words()), 2000),
    "formasaurus": partial(_real, False),
    "formasaurus-test": partial(_real, True),
}


def is_bundled(source: Any) -> bool:
    return isinstance(source, str) and all(part.strip().partition(":")[0] in BUNDLED for part in source.split(","))


def _place_in(source: str, count: int, index: int) -> str:
    return f"{source}: site {index}" if count > 1 else source


def _listed(sites: Sequence[Site | Blueprint], source: str) -> Batch:
    return Batch(len(sites), sites.__getitem__, partial(_place_in, source, len(sites)))


def sites_of(record: Any) -> list[Site]:
    """From a whole design file, one site, or a list of sites."""
    if not isinstance(record, Mapping):
        return SiteFile(sites=record).sites
    fields = fields_of(record)
    if not {"action", "action_page", "designs"}.isdisjoint(fields):
        raise InputError("is a design for Forms-v0, not for Sites-v0")
    check_version(fields, FORMAT_VERSION)
    fields = {name: value for name, value in fields.items() if name not in ("version", "$schema")}
    if "sites" in fields:
        return SiteFile(**fields).sites
    return [Site(**{name: value for name, value in fields.items() if name != "format"})]


def site_file_text(sites: Sequence[Site], path: Path) -> str:
    """YAML if the path asks for it, and else JSON."""
    record = {"format": FORMAT, "version": FORMAT_VERSION, "sites": [site.to_json() for site in sites]}
    if suffix_of(path) in (".yaml", ".yml"):
        return yaml.safe_dump(record, allow_unicode=True, sort_keys=False)
    return json.dumps(record, ensure_ascii=False, indent=2) + "\n"


def _is_design(path: Path, encoding: str | None) -> bool:
    """By a glance at its text."""
    if suffix_of(path) not in _DESIGN_SUFFIXES or is_labels_file(path):
        return False
    with located(str(path)):
        return bool(_HAS_CONTENT.search(read_text(path, encoding)))


def is_for_sites(source: str, encoding: str | None = None) -> bool:
    """Whether a file, a folder or a name can only mean sites of Sites-v0. Both envs have a `train` and a `heldout`."""
    path = Path(source).expanduser()
    if path.exists():
        files = filter(Path.is_file, path.iterdir() if path.is_dir() else [path])
        return any(is_page(file) or _is_design(file, encoding) for file in files)
    if "," in source:
        return any(is_for_sites(part.strip(), encoding) for part in source.split(",") if part.strip())
    return is_bundled(source) and source.partition(":")[0] not in ("train", "heldout")


def files_of(path: Path, encoding: str | None = None) -> list[Path]:
    """A folder's pages and designs, with a warning of whatever else it holds."""
    if not path.is_dir():
        return [path]
    entries = [entry for entry in sorted(path.iterdir()) if not entry.name.startswith(".")]
    files = [entry for entry in entries if entry.is_file() and (is_page(entry) or _is_design(entry, encoding))]
    if not files:
        raise InputError(f"{path}: holds no page and no design file")
    pages = list(filter(is_page, files))
    # A browser saves a page's pictures and scripts in a folder beside it.
    used = {*files, *map(labels_beside, pages), *(page.with_name(f"{page.stem}_files") for page in pages)}
    if unread := [entry.name for entry in entries if entry not in used]:
        more = f", and {len(unread) - _MOST_NAMES:,} more" if unread[_MOST_NAMES:] else ""
        warn(f"{path}: not read, being neither a page nor a design: {', '.join(unread[:_MOST_NAMES])}{more}")
    return files


def _read(path: Path, encoding: str | None) -> list[Batch]:
    batches, notes = [], []
    for file in files_of(path, encoding):
        if is_page(file):
            site, its_notes = import_page(file, encoding=encoding)
            batches.append(_listed([site], str(file)))
            if its_notes:
                notes.append(f"{file}: {'; '.join(its_notes)}")
        else:
            with located(str(file)):
                batches.append(_listed(sites_of(read_document(file, encoding, as_typed=True)), str(file)))
    for note in notes[:_MOST_NOTES]:
        warn(note)
    if notes[_MOST_NOTES:]:
        warn(f"{len(notes) - _MOST_NOTES:,} more pages have notes; gwob designs import prints them all")
    return batches


def _batches(source: Any, encoding: str | None) -> list[Batch]:
    if isinstance(source, Site | Blueprint):
        return [_listed([source], source.name or "the site")]
    if isinstance(source, Mapping):
        return [_listed(sites_of(source), "the design")]
    if isinstance(source, list | tuple):
        if all(isinstance(each, Site | Blueprint) for each in source):
            return [_listed(source, "the designs")]
        return [batch for each in source for batch in _batches(each, encoding)]
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"designs must be a file, a folder, a bundled name or sites, got {brief(source)}")
    name, _, count = str(source).partition(":")
    source = os.path.expanduser(source)
    if os.path.isfile(source) or (name not in BUNDLED and os.path.exists(source)):
        return _read(local_path(source), encoding)
    if "," in str(source):
        return _batches([part.strip() for part in str(source).split(",")], encoding)
    if name not in BUNDLED:
        is_path = Path(source).suffix or os.sep in str(source)
        raise InputError(f"{source}: there is no such file") if is_path else unknown("set of sites", name, BUNDLED)
    number = as_int(count, f"the number after {name}:") if count else None
    if number is not None and not 1 <= number <= limits.SITES:
        raise InputError(f"the number after {name}: must be from 1 to {limits.SITES:,}, got {number}")
    return [BUNDLED[name](name, number)]


class SiteSet(Sequence[Blueprint]):
    """Blueprints by index. `design(i)` gives the design that one was made from."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self.batches = batches
        self._starts = [0, *itertools.accumulate(batch.size for batch in batches)]

    def __len__(self) -> int:
        return self._starts[-1]

    def _find(self, index: int) -> tuple[Batch, int]:
        if not 0 <= index < len(self):
            raise IndexError(index)
        which = bisect.bisect_right(self._starts, index) - 1
        return self.batches[which], index - self._starts[which]

    def design(self, index: int) -> Site | Blueprint:
        batch, i = self._find(index)
        return batch.make(i)

    def source(self, index: int) -> str:
        batch, i = self._find(index)
        return batch.source(i)

    def unproven(self) -> list[int]:
        """The sites that came from outside."""
        spans = zip(self.batches, itertools.pairwise(self._starts), strict=True)
        return [index for batch, span in spans if not batch.is_ours for index in range(*span)]

    @overload
    def __getitem__(self, index: int) -> Blueprint: ...
    @overload
    def __getitem__(self, index: slice) -> list[Blueprint]: ...
    def __getitem__(self, index: int | slice) -> Blueprint | list[Blueprint]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        design = self.design(index)
        return lower(design, self.source(index)) if isinstance(design, Site) else design


def load_sites(source: Any, encoding: str | None = None) -> SiteSet:
    """Several sources may be given as a list, or parted by commas. `train:100000` asks for that many sites."""
    return source if isinstance(source, SiteSet) else SiteSet(_batches(source, encoding))
