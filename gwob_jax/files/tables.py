"""Tables to records, as spreadsheets save them: CSV, Excel's workbooks, and XML feeds."""

import csv
import io
import itertools
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, warn
from gwob_jax.files.values import as_name

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_LINES = 50
SUM = re.compile(
    r"(?:(?:grand|sub)\W?)?(?:totals?|totale|totaal|sum|summe|gesamt\w*|итого|合计|合計|average)\b\W*(?P<rest>.*)",
    re.IGNORECASE,
)

Record = tuple[str, dict[str, str]]  # its place in the file, and its filled cells by column name


class Header(NamedTuple):
    """How to know the header, which also settles the delimiter and lets a title stand above the table."""

    matches: Callable[[Collection[str]], bool]
    description: str

    def not_found(self) -> InputError:
        return InputError(f"none of the first {_HEADER_SEARCH_LINES} lines is a header with {self.description}")


class Sheet(NamedTuple):
    columns: list[str]
    records: list[Record]


def with_words(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if re.search(r"[^\W\d]", cell)]


def is_only_a_sum(cells: Iterable[str]) -> bool:
    """Whether a row has numbers, and no word but one such as Total."""
    labels = [SUM.fullmatch(text) for text in with_words(cells)]
    return len(labels) == 1 and labels[0] is not None and not labels[0]["rest"]


def _names(cells: Iterable[str]) -> list[str]:
    return [as_name(cell[:100]) for cell in cells]


def _sheet(header: list[str], rows: Iterable[tuple[str, list[str]]]) -> Sheet:
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"the header has two columns that are both read as {min(repeated)!r}")
    filled = ((place, cells) for place, cells in rows if any(cells) and _names(cells) != header)
    return Sheet(
        header,
        [(place, {k: cell for k, cell in zip(header, cells, strict=False) if k and cell}) for place, cells in filled],
    )


def parse_csv(text: str, wanted: Header) -> Sheet:
    lines = text.split("\n")
    start, delimiter, header = _find_header(lines, wanted)
    csv.field_size_limit(max(csv.field_size_limit(), min(limits.FILE_BYTES, 2**31 - 1)))
    return _sheet(header, _rows(lines, start + 1, delimiter, len(header)))


def _find_header(lines: list[str], wanted: Header) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_SEARCH_LINES]):
        for delimiter in _DELIMITERS:
            start = line[: limits.HEADER_CHARACTERS]  # a title may be of any length
            cells = next(csv.reader([start], delimiter=delimiter, skipinitialspace=True), [])
            if wanted.matches(header := _names(cells)):
                limits.check(f"line {number + 1}: characters in the header", len(line), limits.HEADER_CHARACTERS)
                return number, delimiter, header
    raise wanted.not_found()


def _rows(lines: list[str], at: int, delimiter: str, width: int) -> Iterator[tuple[str, list[str]]]:
    while at < len(lines):
        rest = (lines[i] + "\n" for i in range(at, len(lines)))
        reader, place = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True), f"line {at + 1}"
        try:
            cells, used = next(reader), reader.line_num
            is_stray = used > 1 and _are_rows(lines[at : at + used], delimiter, width)
        except csv.Error as error:
            if delimiter != "\t":
                raise InputError(f"{place}: a quoted cell is not closed properly ({error})") from None
            is_stray = True
        if is_stray and delimiter == "\t":  # such files are often written with no quoting at all
            warn(f"{place}: a quote there does not enclose a cell, so it was read as part of the text")
            cells, used = lines[at].split(delimiter), 1
        elif is_stray:
            warn(f"{place}: a quoted cell runs on to line {at + used}, over what look like rows; is a quote stray?")
        cells = [cell.strip() for cell in cells]
        _check_width(cells, width, place, delimiter)
        yield place, cells
        at += used


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the lines of one quoted record would each make a row, with a number in some cell."""
    rows = [line.split(delimiter) for line in lines if line.strip()]
    return (
        all(
            len(row) > 1 and any(re.fullmatch(r"\W*\d[\d.,]*\W*(?:[A-Z]{3})?", cell.strip()) for cell in row)
            for row in rows
        )
        and sum(map(len, rows)) > width
    )


def _check_width(cells: list[str], width: int, place: str, delimiter: str) -> None:
    # An unquoted 19,99 shifts the row even where its last cell is empty.
    may_be_shifted = delimiter == "," and any(
        a[-1:].isdigit() and b[:1].isdigit() for a, b in itertools.pairwise(cells)
    )
    if any(cells[width:]) or (len(cells) > width and may_be_shifted):
        raise InputError(
            f"{place}: {len(cells)} cells under {width} columns; put a cell that contains {delimiter!r} in quotes"
        )


def parse_workbook(data: bytes, wanted: Header) -> Sheet:
    """The first sheet that has the header. A formula gives the value that Excel last stored for it."""
    import openpyxl  # here, since it takes a quarter of a second

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        limits.check("unpacked size in bytes", unpacked, limits.FILE_BYTES)
        sheets = {}
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers state them wrongly, which would cut the table
            sheets[sheet.title] = [list(map(_cell_text, row)) for row in sheet.iter_rows(values_only=True)]
    except InputError:
        raise
    except Exception as error:  # openpyxl raises many kinds
        raise InputError(f"is not an Excel workbook that can be read: {error}") from None
    starts = {
        title: next((i for i, row in enumerate(rows[:_HEADER_SEARCH_LINES]) if wanted.matches(_names(row))), -1)
        for title, rows in sheets.items()
    }
    if not (tables := [title for title, start in starts.items() if start >= 0]):
        raise wanted.not_found()
    if tables[1:]:
        warn(f"only the sheet {brief(tables[0])} was read, and not {brief(tables[1:])}")
    rows, start = sheets[tables[0]], starts[tables[0]]
    return _sheet(_names(rows[start]), ((f"row {i + 1}", rows[i]) for i in range(start + 1, len(rows))))


def _cell_text(value: Any) -> str:
    """A number with three decimals gets a fourth, so that its point is never taken to group thousands."""
    if not isinstance(value, float):
        return "" if value is None else str(value).strip()
    text = f"{value:.15g}"
    return text + "0" if re.fullmatch(r"\d+\.\d{3}", text) else text


def parse_feed(data: bytes) -> Sheet:
    """The items of an RSS or Atom feed, by their tags without namespaces. The file declares its own encoding."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"not XML: {error}") from None
    items = root.findall(".//{*}item") or root.findall(".//{*}entry")
    records = [
        (
            f"item {number}",
            {
                as_name(part.tag.rpartition("}")[2]): text
                for part in reversed(item)
                if (text := (part.text or "").strip())
            },
        )
        for number, item in enumerate(items)
    ]
    return Sheet(list({name for _, cells in records for name in cells}), records)
