"""Saved pages and their labels files."""

import email
import email.policy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, located
from gwob_jax.files.documents import read_document
from gwob_jax.files.text import SAVE_AS_UTF_8, decoded, read_bytes, suffix_of
from gwob_jax.files.values import as_text, check_version, fields_of
from gwob_jax.sites.html.page import Page, read_page
from gwob_jax.sites.html.parsing import page_text
from gwob_jax.sites.html.task import Imported, Labels, site_with_task

_ARCHIVE_SUFFIXES = (".mhtml", ".mht")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml", *_ARCHIVE_SUFFIXES)
_LABELS_SUFFIXES = (".labels.json", ".labels.yaml", ".labels.yml")
_LABELS_VERSION = 1


def is_page(path: Path) -> bool:
    return suffix_of(path) in PAGE_SUFFIXES


def is_labels_file(path: Path) -> bool:
    return path.name.lower().endswith(_LABELS_SUFFIXES)


def _as_typed(value: Any, place: str) -> str:
    if isinstance(value, Mapping | list | tuple | set | bytes):  # not quoted, since it may hold a secret
        raise InputError(f"{place}: must be a text, not a {'group of keys' if isinstance(value, Mapping) else 'list'}")
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    text = value.isoformat() if hasattr(value, "isoformat") else str(value)
    limits.check(f"{place}: characters", len(text), limits.INSTRUCTION_CHARACTERS)
    return text


def texts_by_key(record: Any, what: str) -> dict[str, str]:
    """An object of texts, each as it was typed. Null is the empty text, and true and false are words."""
    if not isinstance(record, Mapping):
        raise InputError(f"{what} must be an object, with a text for each key")
    return {as_text(key, f"a key of {what}"): _as_typed(x, f"{what}: {brief(key)}") for key, x in record.items()}


def read_profile(path: Path) -> dict[str, str]:
    with located(str(path)):
        return texts_by_key(read_document(path, as_typed=True, advice=SAVE_AS_UTF_8), "the profile")


def read_labels(path: Path) -> Labels:
    """`answers` and `profile`, or else the answers alone."""
    with located(str(path)):
        record = read_document(path, as_typed=True, advice=SAVE_AS_UTF_8)
        if not isinstance(record, dict) or not any(isinstance(value, dict) for value in record.values()):
            return Labels(texts_by_key(record, "the answers"))
        fields = fields_of(record, allowed=("version", "answers", "profile"))
        check_version(fields, _LABELS_VERSION)
        answers = texts_by_key(fields["answers"], "answers") if "answers" in fields else None
        profile = texts_by_key(fields.get("profile", {}), "profile")
        return Labels(answers, {key: value for key, value in profile.items() if value})


def _read_archive(data: bytes, encoding: str | None) -> Page:
    """A page saved as a single file is a MIME message, with the page first and its style sheets after it."""
    parts: list[Any] = list(email.message_from_bytes(data.lstrip(), policy=email.policy.default).walk())
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise InputError("holds no page; save it again from the browser")
    linked = {
        address: decoded(part.get_payload(decode=True), "latin-1")  # what hides an element is all ASCII
        for part in parts
        if part.get_content_type() == "text/css"
        for address in (str(part["Content-Location"]), f"cid:{str(part['Content-ID']).strip('<>')}")
    }
    return read_page(page_text(page.get_payload(decode=True), encoding or page.get_content_charset()), linked)


def read_page_file(path: Path, encoding: str | None = None) -> Page:
    """`encoding` overrides what the page declares."""
    with located(str(path)):
        if path.is_file():
            limits.check("bytes in a page", path.stat().st_size, limits.PAGE_BYTES)
        data = read_bytes(path)
        if suffix_of(path) in _ARCHIVE_SUFFIXES:
            return _read_archive(data, encoding)
        return read_page(page_text(data, encoding))


def labels_beside(page: Path) -> Path | None:
    """Those of page.html are in page.labels.json or page.labels.yaml, in any letter case."""
    stem = Path(page.name.lower().removesuffix(".gz")).stem
    names = [stem + suffix for suffix in _LABELS_SUFFIXES]
    return min((path for path in page.parent.iterdir() if path.name.lower() in names), default=None)


def import_page(path: Path, labels: Path | None = None, encoding: str | None = None) -> Imported:
    page, labels = read_page_file(path, encoding), labels or labels_beside(path)
    given = read_labels(labels) if labels else Labels()
    with located(str(path)):
        return site_with_task(page._replace(title=page.title or path.stem), given)
