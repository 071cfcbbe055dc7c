"""What an application's pages and its back end tell each other: the cells that both know, and their codes."""

from dataclasses import dataclass

from gwob_jax.core.arrays import Code

ROWS = 8  # slots of a list's page
ADDED = 2  # slots at the end of each table, for new records
GOALS = 3  # of one task

# Cell 0 is the page. Records, rows and columns count from 1 in a cell, so that 0 is none.
REQUEST, MESSAGE = "request", "message"
OPEN, TITLE = "open record", "its name"
TYPED, QUERY, FILTER, ORDER, SHEET = "typed", "query", "filter", "order", "sheet"  # a sheet is a page of a list
SHEETS, HAS_MORE = "sheets", "has more"
PICKED, PICKED_RECORD, BULK_ACTION, MENU = "picked row", "picked record", "bulk action", "menu"
DUE = "due"  # for the expert alone: the goal that it works on, from 1

OF_THE_VIEW = (TYPED, QUERY, FILTER, ORDER, SHEET)
FLEETING = (REQUEST, PICKED, BULK_ACTION, MENU)  # every request clears them
SINGLE = (MESSAGE, OPEN, TITLE, SHEETS, HAS_MORE, PICKED_RECORD, DUE, *OF_THE_VIEW, *FLEETING)

FIRST, SECOND, ELSEWHERE, FIRST_OF_TABLES = 0, 1, 2, 3  # pages: the login if there is one, and the home page


class View(Code):
    """Each table has these pages."""

    LIST = 0
    FORM = 1
    DETAILS = 2
    CONFIRMATION = 3


class Request(Code):
    NONE = 0
    LOAD = 1  # the page, and the open record
    LOAD_AFRESH = 2  # with no search, filter or order
    SAVE = 3
    SAVE_AND_ADD = 4
    DELETE = 5


class Message(Code):
    NONE = 0
    ADDED = 1
    SAVED = 2
    DELETED = 3
    REFUSED = 4


def page_of(table: int, view: View) -> int:
    return FIRST_OF_TABLES + table * len(View) + view


def form_cell(table: int, column: int) -> str:
    return f"form {table}.{column}"


def row_cell(row: int) -> str:
    """It holds the record that the row shows."""
    return f"row {row}"


def grid_cell(row: int, column: int) -> str:
    return f"grid {row}.{column}"


@dataclass(frozen=True)
class Shape:
    """The most that any application of a bank has."""

    tables: int
    columns: int
    records: int  # with the ADDED slots
    terms: int  # words of a value that is searched

    @property
    def cells(self) -> tuple[str, ...]:
        """In the order in which they follow the page's cell."""
        forms = [form_cell(table, column) for table in range(self.tables) for column in range(self.columns)]
        grid = [grid_cell(row, column) for column in range(self.columns) for row in range(ROWS)]
        return (*SINGLE, *forms, *map(row_cell, range(ROWS)), *grid)
