"""Saved pages and their labels files."""

from pathlib import Path
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, located
from gwob_jax.files.documents import read_document
from gwob_jax.files.text import read_bytes, read_text, suffix_of
from gwob_jax.files.values import as_text, check_version, fields_of
from gwob_jax.sites.html.page import Page, read_page
from gwob_jax.sites.html.task import Imported, Labels, site_with_task

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_LABELS_SUFFIXES = (".labels.json", ".labels.yaml", ".labels.yml")
_LABELS_VERSION = 1


def is_page(path: Path) -> bool:
    return suffix_of(path) in PAGE_SUFFIXES


def is_labels_file(path: Path) -> bool:
    return path.name.lower().endswith(_LABELS_SUFFIXES)


def texts_by_key(record: Any, what: str) -> dict[str, str]:
    """An object of texts. Null is the empty text, and true and false are words."""
    if not isinstance(record, dict):
        raise InputError(f"{what} must be an object, with a text for each key")
    spelt = {key: "" if x is None else str(x).lower() if isinstance(x, bool) else x for key, x in record.items()}
    return {as_text(key, f"a key of {what}"): as_text(value, f"{what}: {key}") for key, value in spelt.items()}


def read_labels(path: Path, encoding: str | None = None) -> Labels:
    """`answers` and `profile`, or else the answers alone."""
    with located(str(path)):
        record = read_document(path, encoding, as_typed=True)
        if not isinstance(record, dict) or not any(isinstance(value, dict) for value in record.values()):
            return Labels(texts_by_key(record, "the answers"))
        fields = fields_of(record, allowed=("version", "answers", "profile"))
        check_version(fields, _LABELS_VERSION)
        answers = texts_by_key(fields["answers"], "answers") if "answers" in fields else None
        return Labels(answers, texts_by_key(fields.get("profile", {}), "profile"))


def read_page_file(path: Path, encoding: str | None = None) -> Page:
    """`encoding` overrides what the page declares."""
    with located(str(path)):
        if path.is_file():
            limits.check("bytes in a page", path.stat().st_size, limits.PAGE_BYTES)
        return read_page(read_text(path, encoding) if encoding else read_bytes(path))


def import_page(path: Path, labels: Path | None = None, encoding: str | None = None) -> Imported:
    """By default the labels of page.html are in page.labels.json or page.labels.yaml, if there is such a file."""
    beside = (path.with_name(path.stem + suffix) for suffix in _LABELS_SUFFIXES)
    labels = labels or next(filter(Path.is_file, beside), None)
    given, page = read_labels(labels, encoding) if labels else Labels(), read_page_file(path, encoding)
    with located(str(path)):
        return site_with_task(page._replace(title=page.title or path.stem), given)
