"""An application's tables, columns and records, and the files that they are read from."""

import os
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, located, unknown, warn
from gwob_jax.files.documents import read_document
from gwob_jax.files.paths import local_path
from gwob_jax.files.tables import Header, Sheet, is_only_a_sum, parse_csv
from gwob_jax.files.text import read_text, suffix_of
from gwob_jax.files.values import as_bool, as_list, as_name, as_text, check_version, fields_of
from gwob_jax.page.tables import TICKED
from gwob_jax.sites.controls import Control

FORMAT, FORMAT_VERSION = "application", 1
TYPES = ("text", "long_text", "email", "number", "date", "choice", "flag", "reference")

Record = tuple[str, ...]  # a value for each column; a flag is TICKED or empty


@dataclass(frozen=True)
class Column:
    name: str
    type: str = "text"
    required: bool = False
    options: tuple[str, ...] = ()  # of a choice, or the names of the records that a reference can point to
    table: str = ""  # that a reference points to
    default: str = ""

    @property
    def control(self) -> Control | None:
        if self.type == "flag":
            return None
        if self.type in ("choice", "reference"):
            return Control("select", self.options)
        return Control("textarea" if self.type == "long_text" else self.type)


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]  # the first names a record
    records: tuple[Record, ...]
    plural: str
    name_columns: int = 1  # or 2, for a first and a last name


@dataclass(frozen=True)
class Schema:
    tables: tuple[Table, ...]
    login: tuple[str, str] | None = None  # a user and a password


def plural_of(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _line(value: Any, what: str) -> str:
    text = " ".join(as_text(str(value) if isinstance(value, bool) else value, what).split())
    limits.check(f"characters in {what}", len(text), limits.LABEL_CHARACTERS)
    return text


def _needed(fields: Mapping[str, Any], name: str) -> Any:
    if fields.get(name) in (None, "", []):
        raise InputError(f"needs {name!r}")
    return fields[name]


def _column(record: Any, is_first: bool) -> Column:
    allowed = ("name", "type", "required", "options", "table", "default")
    fields = fields_of({"name": record} if isinstance(record, str) else record, allowed=allowed)
    kind = as_name(str(fields.get("type", "text")))
    if kind not in TYPES:
        raise unknown("type", kind, TYPES)
    if is_first and kind in ("choice", "flag", "reference"):
        raise InputError(f"the first column names a record, so it cannot be a {kind}")
    for key, owner in (("options", "choice"), ("table", "reference")):
        if key in fields and kind != owner:
            raise InputError(f"only a {owner} has {key!r}")
    options = as_list(_needed(fields, "options"), "options") if kind == "choice" else []
    return Column(
        _line(_needed(fields, "name"), "name"),
        kind,
        is_first or as_bool(fields.get("required", False), "required"),
        tuple(_line(option, "an option") for option in options),
        _line(_needed(fields, "table"), "table") if kind == "reference" else "",
        _line(fields.get("default", ""), "default"),
    )


def _value(column: Column, text: str) -> str:
    """As its control would hold it."""
    if not text:
        return ""
    if (control := column.control) is None:
        return TICKED if as_bool(text, column.name) else ""
    if objection := control.objection(text):
        cause = f"names no {column.table}" if column.table else objection
        raise InputError(f"{column.name}: {brief(text)} {cause}")
    return control.entered(text) or ""


def _record(columns: Sequence[Column], given: Any) -> Record:
    fields = fields_of(given, allowed=[as_name(column.name) for column in columns])
    record = tuple(_value(column, _line(fields.get(as_name(column.name), ""), column.name)) for column in columns)
    for column, value in zip(columns, record, strict=True):
        if column.required and not value:
            raise InputError(f"needs {column.name!r}")
    return record


def _is_a_header(names: Collection[str]) -> bool:
    """A row of headings above the header leaves gaps between them."""
    named = [place for place, name in enumerate(names) if name]
    return len(named) > 1 and 3 * len(named) >= 2 * (named[-1] - named[0] + 1)


def _sheet(path: Path, encoding: str | None, first_column: str | None = None) -> Sheet:
    if first_column:
        header = Header(lambda names: as_name(first_column) in names, f"the column {first_column!r}")
    else:
        header = Header(_is_a_header, "two columns or more")
    with located(str(path)):
        sheet = parse_csv(read_text(path, encoding), header)
    if len(sheet.columns) > 1 and sheet.records[1:] and is_only_a_sum(sheet.records[-1][1].values()):
        place, _ = sheet.records.pop()
        warn(f"{path}: {place}: was left out, as a row that sums up others")
    return sheet


@dataclass
class _Draft:
    """A table whose references are not yet followed."""

    name: str
    plural: str
    columns: list[Column]
    records: Sequence[tuple[str, Any]]  # each with its place


def _draft(record: Any, folder: Path, encoding: str | None) -> _Draft:
    fields = fields_of(record, allowed=("name", "plural", "columns", "records"))
    name, columns = _line(_needed(fields, "name"), "name"), []
    for number, column in enumerate(as_list(_needed(fields, "columns"), "columns")):
        with located(f"columns[{number}]"):
            columns.append(_column(column, is_first=number == 0))
    if isinstance(source := _needed(fields, "records"), str):
        sheet = _sheet(folder / source, encoding, columns[0].name)
        records = [(f"{source}: {place}", cells) for place, cells in sheet.records]
    else:
        records = [(f"records[{number}]", each) for number, each in enumerate(as_list(source, "records"))]
    return _Draft(name, _line(fields.get("plural", plural_of(name)), "plural"), columns, records)


def _drafts_of_csv(paths: Sequence[Path], encoding: str | None) -> list[_Draft]:
    """A file is a table of its name. A column that has another table's name refers to it, and the rest are text."""
    names = [as_name(unicodedata.normalize("NFC", path.stem)).replace("_", " ") for path in paths]
    drafts = []
    for name, path in zip(names, paths, strict=True):
        sheet = _sheet(path, encoding)
        first, *rest = (column.replace("_", " ") for column in sheet.columns if column)
        others = [Column(each, "reference", table=each) if each in names else Column(each) for each in rest]
        records = [(f"{path.name}: {place}", cells) for place, cells in sheet.records]
        drafts.append(_Draft(name, plural_of(name), [Column(first, required=True), *others], records))
    return drafts


def _refuse_repeats(what: str, names: Sequence[str]) -> None:
    for number, name in enumerate(names):
        if name in names[:number]:
            raise InputError(f"{what} {brief(name)} stands twice")


def _names_of_records(draft: _Draft) -> tuple[str, ...]:
    names = []
    for place, record in draft.records:
        with located(place):
            names.append(_line(_needed(fields_of(record), as_name(draft.columns[0].name)), draft.columns[0].name))
    _refuse_repeats(f"other records refer to a {draft.name} by its name, and", names)
    return tuple(names)


def _table(draft: _Draft, drafts: Mapping[str, _Draft]) -> Table:
    limits.check("columns", len(draft.columns), limits.APP_COLUMNS)
    limits.check("records", len(draft.records), limits.APP_RECORDS)
    if not draft.records:
        raise InputError("has no record")
    _refuse_repeats("the column", [as_name(column.name) for column in draft.columns])
    columns = []
    for column in draft.columns:
        if column.table:
            if (target := drafts.get(as_name(column.table))) is None:
                raise unknown("table", column.table, drafts)
            column = replace(column, table=target.name, options=_names_of_records(target))
        columns.append(replace(column, default=_value(column, column.default)))
    records = []
    for place, record in draft.records:
        with located(place):
            records.append(_record(columns, record))
    return Table(draft.name, tuple(columns), tuple(records), draft.plural)


def _schema(drafts: Sequence[_Draft], login: tuple[str, str] | None = None) -> Schema:
    limits.check("tables", len(drafts), limits.APP_TABLES)
    _refuse_repeats("the table", names := [as_name(draft.name) for draft in drafts])
    tables = []
    for draft in drafts:
        with located(draft.name):
            tables.append(_table(draft, dict(zip(names, drafts, strict=True))))
    return Schema(tuple(tables), login)


def _schema_of(document: Any, folder: Path, encoding: str | None) -> Schema:
    check_version(fields_of(document), FORMAT_VERSION)
    fields = fields_of(document, allowed=("format", "version", "login", "tables"))
    if as_name(str(fields.get("format", FORMAT))) != FORMAT:
        raise InputError(f"has the format {brief(fields['format'])}, and not {FORMAT!r}")
    drafts, login = [], None
    for number, table in enumerate(as_list(_needed(fields, "tables"), "tables")):
        with located(f"tables[{number}]"):
            drafts.append(_draft(table, folder, encoding))
    if "login" in fields:
        with located("login"):
            if not isinstance(fields["login"], Mapping):  # the usual message would quote it
                raise InputError("needs 'user' and 'password'")
            given = fields_of(fields["login"], allowed=("user", "password"))
            login = _line(_needed(given, "user"), "user"), _line(_needed(given, "password"), "password")
            if any(mark in "".join(login) for mark in '"“”'):
                raise InputError("an instruction cannot give a user or a password that has a quotation mark")
    return _schema(drafts, login)


def load_schema(source: Any, encoding: str | None = None) -> Schema:
    """From a YAML or JSON file, a dict of the same, a CSV file, or a folder of CSV files."""
    if isinstance(source, Mapping):
        return _schema_of(source, Path(), encoding)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"designs must be a file, a folder or a dict, got {brief(source)}")
    path = local_path(source)
    if path.is_dir():
        files = [file for file in sorted(path.iterdir()) if suffix_of(file) == ".csv" and file.name[0] != "."]
        if not files:
            raise InputError(f"{path}: holds no CSV file")
        drafts = _drafts_of_csv(files, encoding)
    elif suffix_of(path) == ".csv":
        drafts = _drafts_of_csv([path], encoding)
    else:
        with located(str(path)):
            return _schema_of(read_document(path, encoding, as_typed=True), path.parent, encoding)
    with located(str(path)):
        return _schema(drafts)
