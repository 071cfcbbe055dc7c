"""CSV text to records, as spreadsheets save it."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from gwob_jax import limits
from gwob_jax.errors import InputError
from gwob_jax.files.values import as_name

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_LINES = 50


def parse_csv(text: str, required: Collection[str], aliases: Mapping[str, str]) -> Iterator[tuple[int, dict[str, str]]]:
    """(line number, filled cells by column name) for each row below the header.

    The header is the first line that names every `required` column. That also settles the
    delimiter, and lets a title stand above the table.
    """
    lines = text.split("\n")
    start, delimiter, header = _find_header(lines, required, aliases)
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"line {start + 1}: two columns are both read as {min(repeated)!r}")

    csv.field_size_limit(max(csv.field_size_limit(), min(limits.FILE_BYTES, 2**31 - 1)))
    body = io.StringIO("\n".join(lines[start + 1 :]))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 2
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and _names(cells, aliases) != header:
                yield line, _record(header, cells, line, delimiter)
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line}: a quoted cell is not closed properly ({error})") from None


def _names(cells: list[str], aliases: Mapping[str, str]) -> list[str]:
    return [aliases.get(name, name) for name in (as_name(cell[:100]) for cell in cells)]


def _find_header(lines: list[str], required: Collection[str], aliases: Mapping[str, str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_SEARCH_LINES]):
        for delimiter in _DELIMITERS:
            start = line[: limits.HEADER_CHARACTERS]  # a title may be of any length
            cells = next(csv.reader([start], delimiter=delimiter, skipinitialspace=True), [])
            if set(required) <= set(header := _names(cells, aliases)):
                limits.check(f"line {number + 1}: characters in the header", len(line), limits.HEADER_CHARACTERS)
                return number, delimiter, header
    columns = " and ".join(map(repr, required))
    raise InputError(f"none of the first {_HEADER_SEARCH_LINES} lines is a header with the columns {columns}")


def _record(header: list[str], cells: list[str], line: int, delimiter: str) -> dict[str, str]:
    # An unquoted 19,99 shifts the row even where its last cell is empty.
    may_be_shifted = delimiter == "," and any(
        a[-1:].isdigit() and b[:1].isdigit() for a, b in itertools.pairwise(cells)
    )
    if any(cells[len(header) :]) or (len(cells) > len(header) and may_be_shifted):
        raise InputError(
            f"line {line}: {len(cells)} cells under {len(header)} columns; "
            f"put a cell that contains {delimiter!r} in quotes"
        )
    return {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
