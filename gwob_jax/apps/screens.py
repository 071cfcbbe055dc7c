"""One table's pages in a theme: its list, its form, a record's details, and the question before one is deleted."""

from dataclasses import dataclass
from typing import Any

from gwob_jax.apps import cells
from gwob_jax.apps.backend import SEARCHED
from gwob_jax.apps.cells import ADDED, ELSEWHERE, Request, View, form_cell, grid_cell, page_of, row_cell
from gwob_jax.apps.nodes import Parts, box, copies, group, loads, node, sets, switch, text, value_of
from gwob_jax.apps.schema import Column, Table, plural_of
from gwob_jax.apps.themes import Theme
from gwob_jax.page.plain import ROW
from gwob_jax.page.tables import Role
from gwob_jax.sites.blueprint import Node, Operation, Test, differs, equals
from gwob_jax.sites.tables import Content, Does

MOST_TERMS = 12  # words of a value in a column that is searched
_MOST_NUMBERS, _MOST_FILTERS = 5, 4
_NO_ROW = cells.ROWS + 1  # the tick for all rows picks none, so that one click cannot delete a table
_BOX_ROLES = {"number": Role.NUMBER_BOX, "choice": Role.SELECT, "reference": Role.SELECT}
_IS_NEW, _IS_STORED = (equals(cells.OPEN, 0),), (differs(cells.OPEN, 0),)


@dataclass
class RowControls:
    opener: Node  # it leads to the record's form, or to its details
    deleter: Node | None
    menu: Node | None  # which shows those two


def _can_be_searched(table: Table, column: int) -> bool:
    is_short = all(len(record[column].split()) <= MOST_TERMS for record in table.records)
    return is_short and (column == 0 or table.columns[column].type in ("text", "email"))


class Screens:
    """`views` has the nodes of each page. The expert's plans name the other attributes."""

    def __init__(self, number: int, table: Table, theme: Theme, page_size: int) -> None:
        self.number, self.table, self.theme, self.page_size = number, table, theme, page_size
        rng, columns, named = theme.rng, range(len(table.columns)), table.name_columns
        self.listed = [column for column in columns if column < named or rng.random() < 0.8]
        searchable = [column for column in self.listed if _can_be_searched(table, column)]
        self.searched = searchable[: rng.randint(named, SEARCHED)]
        choices = [column for column in columns if 0 < len(table.columns[column].options) <= _MOST_FILTERS]
        self.filtered = rng.choice(choices) if choices and theme.has("filters") else 0
        self.in_order = list(columns)
        if theme.has("references first", 0.25):
            self.in_order.sort(key=lambda column: not table.columns[column].table)
        elif theme.has("any order", 0.1):
            rng.shuffle(self.in_order)

        self.search_box: Node | None = None
        self.search_button: Node | None = None
        self.rows: list[RowControls] = []
        self.turners: list[tuple[Node, tuple[Test, ...]]] = []  # each leads to the next sheet, while its tests pass
        self.boxes: dict[int, Node] = {}
        self.savers: Parts = []
        self.deleters: Parts = []  # of the open record
        self.editors: Parts = []
        self.views = {View.LIST: self._list(), View.FORM: self._form()}
        self.views |= {View.DETAILS: self._details(), View.CONFIRMATION: self._confirmation()}

    def _word(self, name: str, **more: str) -> str:
        return self.theme.word(name, self.table, **more)

    def _control(self, name: str, *operations: Operation, **more: Any) -> Node:
        role = Role.LINK if self.theme.has(f"{name} is a link") else Role.BUTTON
        return node(role, self._word(name), *operations, **more)

    def _clutter(self, name: str, most: int) -> Parts:
        roles = {word: Role.LINK if self.theme.has(word) else Role.BUTTON for word in self.theme.some(name, most)}
        return [node(role, word) for word, role in roles.items()]

    def _label(self, column: Column) -> str:
        return column.name.title() if self.theme.has("title case") else column.name.capitalize()

    def goes_to(self, view: View, request: Request = Request.LOAD) -> tuple[Operation, ...]:
        return loads(page_of(self.number, view), request)

    def adds(self) -> tuple[Operation, ...]:
        return (*self.goes_to(View.FORM), sets(cells.OPEN, 0))

    def _stores(self, request: Request, view: View) -> tuple[Operation, ...]:
        forgets = (sets(cells.QUERY), sets(cells.TYPED)) if self.theme.has("forgets the search") else ()
        return (*self.goes_to(view, request), *forgets)

    def _asks_to_delete(self) -> tuple[Operation, ...]:
        if self.theme.layout.confirming == "browser":
            return self.goes_to(View.LIST, Request.DELETE)
        return self.goes_to(View.CONFIRMATION)

    def _search(self) -> Parts:
        theme, searching = self.theme, self.theme.layout.searching
        if searching == "none" or 0 not in self.searched or theme.rng.random() < 0.08:
            return []
        name = self._word("search", searched=", ".join(self.table.columns[column].name for column in self.searched))
        self.search_box = box(Role.TEXT_BOX, name, cells.TYPED if searching == "button" else cells.QUERY)
        parts = [self.search_box]
        if searching == "button":
            searches = (*loads(), copies(cells.TYPED, cells.QUERY), sets(cells.SHEET, 0))
            self.search_button = node(Role.BUTTON, self._word("search_button"), *searches)
            parts.append(self.search_button)
        if theme.has("clears"):
            clears = loads(request=Request.LOAD_AFRESH)
            parts.insert(
                theme.rng.randint(1, 2), self._control("clear_search", *clears, show=(differs(cells.QUERY, ""),))
            )
        return group(parts) if theme.has("search is grouped", 0.7) else parts

    def _bulk_actions(self) -> Parts:
        if not self.theme.has("ticks", 0.6) or not self.theme.has("bulk actions"):
            return []
        ready = (differs(cells.PICKED_RECORD, 0), differs(cells.BULK_ACTION, ""))
        deletes = (*self._asks_to_delete(), copies(cells.PICKED_RECORD, cells.OPEN))
        go = node(Role.BUTTON, self._word("bulk_go"), *(each._replace(when=ready) for each in deletes))
        return [box(Role.SELECT, self._word("bulk"), cells.BULK_ACTION), go, text(self._word("count"))]

    def _header(self) -> Parts:
        theme, parts = self.theme, []
        for column in self.listed:
            label, is_sorted = self._label(self.table.columns[column]), equals(cells.ORDER, column + 1)
            ascends = sets(cells.ORDER, column + 1)._replace(when=(differs(cells.ORDER, column + 1),))
            descends = sets(cells.ORDER, -column - 1)._replace(when=(is_sorted,))
            parts.append(
                node(Role.LINK, label, *loads(), ascends, descends) if theme.has("sorts", 0.75) else text(label)
            )
        if theme.has("heads its actions", 0.3):
            parts.insert(0 if theme.has("actions first") else len(parts), text(self._word("actions")))
        return group(
            [switch(Role.CHECKBOX, self._word("tick_all"), cells.PICKED, _NO_ROW), *parts]
            if theme.has("ticks", 0.6)
            else parts
        )

    def _row(self, row: int) -> Parts:
        theme, layout = self.theme, self.theme.layout
        picks = copies(row_cell(row), cells.OPEN)
        opens = (*self.goes_to(View.DETAILS if layout.has_details else View.FORM), picks)
        values = {
            column: value_of(grid_cell(row, column), in_a_row=True) for column in self.in_order if column in self.listed
        }
        if layout.opening == "name" or (layout.opening != "row" and theme.has("names are links", 0.2)):
            values[0] = value_of(grid_cell(row, 0), Role.LINK, *opens, in_a_row=True)
        controls, actions = RowControls(values[0], None, None), []
        if layout.opening in ("actions", "menu"):
            shown = (equals(cells.MENU, row + 1),) if layout.opening == "menu" else ()
            if layout.has_details:
                controls.opener = self._control("view", *opens, in_a_row=True, show=shown)
                actions.append(controls.opener)
            if not layout.has_details or theme.has("edits from rows", 0.85):
                controls.opener = self._control("edit", *self.goes_to(View.FORM), picks, in_a_row=True, show=shown)
                actions.append(controls.opener)
            if layout.deletes_in_rows:
                controls.deleter = self._control("delete", *self._asks_to_delete(), picks, in_a_row=True, show=shown)
                actions.append(controls.deleter)
            actions = actions[::-1] if theme.has("actions backwards", 0.1) else actions
            if shown:
                controls.menu = switch(Role.BUTTON, self._word("row_menu"), cells.MENU, row + 1, in_a_row=True)
                actions.insert(0, controls.menu)
        self.rows.append(controls)

        parts = list(values.values())
        if theme.has("shows ids", 0.4):
            parts.insert(0, text(str(theme.rng.randrange(1, 60)), in_a_row=True))
        parts = actions + parts if theme.has("actions first") else parts + actions
        if theme.has("ticks", 0.6):
            parts.insert(0, switch(Role.CHECKBOX, "", cells.PICKED, row + 1, in_a_row=True))
        whole_row = opens if layout.opening == "row" else ()
        return group(parts, ROW, show=(differs(row_cell(row), 0),), operations=whole_row)

    def _pager(self) -> Parts:
        theme, sheets = self.theme, -(-(len(self.table.records) + ADDED) // self.page_size)
        paging = theme.layout.paging if sheets <= _MOST_NUMBERS else "next"
        parts: Parts = []
        for sheet in range(0 if paging == "next" else sheets):
            is_there, turns = Test(cells.SHEETS, tuple(range(sheet + 1)), False), (*loads(), sets(cells.SHEET, sheet))
            link = node(Role.LINK, str(sheet + 1), *turns, show=(is_there,))
            if paging == "numbers" or theme.has("its own number is no link"):
                link.show += (differs(cells.SHEET, sheet),)
                parts.append(text(str(sheet + 1), show=(is_there, equals(cells.SHEET, sheet))))
            if paging == "numbers" and sheet:
                self.turners.append((link, (equals(cells.SHEET, sheet - 1),)))
            parts.append(link)
        if paging != "numbers":
            has_more = (equals(cells.HAS_MORE, 1),)
            back, on = (
                self._control(name, *loads(), Operation(Does.ADD, cells.SHEET, by))
                for name, by in (("previous", -1), ("next", 1))
            )
            if theme.has("disables its ends"):
                back.enable, on.enable = (differs(cells.SHEET, 0),), has_more
            self.turners.append((on, has_more))
            parts = [back, *parts, on]
        if paging == "both" and theme.has("first and last", 0.4):
            first, last = self._word("ends").split()
            to_first, to_last = (*loads(), sets(cells.SHEET, 0)), (*loads(), sets(cells.SHEET, sheets))
            parts = [node(Role.LINK, first, *to_first), *parts, node(Role.LINK, last, *to_last)]
        several = (Test(cells.SHEETS, (0, 1), False),) if theme.has("hides a lone sheet", 0.7) else ()
        return group(parts, show=several) + ([text(self._word("count"))] if theme.has("counts") else [])

    def _filters(self) -> Parts:
        if not self.filtered:
            return []
        column = self.table.columns[self.filtered]
        names = {self._word("all"): "", **{option: option for option in column.options}}
        links = [node(Role.LINK, name, *loads(), sets(cells.FILTER, value)) for name, value in names.items()]
        return group([text(self._word("filter", column=column.name), Role.HEADING), *links])

    def _list(self) -> Parts:
        theme = self.theme
        self.adder = self._control("add", *self.adds())
        tools = [[self.adder], self._search(), *([each] for each in self._clutter("toolbar", 4))]
        if theme.has("tools in any order", 0.6):
            theme.rng.shuffle(tools)
        toolbar = [part for tool in tools for part in tool]
        rows = [part for row in range(self.page_size) for part in self._row(row)]
        nothing = text(self._word("nothing"), show=(equals(cells.SHEETS, 0),))
        listing = [*self._bulk_actions(), *group([*self._header(), *rows]), nothing, *self._pager()]
        return [
            text(self._word("list_title"), Role.HEADING),
            *(group(toolbar) if theme.has("tools are grouped") else toolbar),
            *(self._filters() + listing if theme.has("filters first", 0.3) else listing + self._filters()),
        ]

    def _field(self, number: int) -> Parts:
        theme, column, cell = self.theme, self.table.columns[number], form_cell(self.number, number)
        if column.type == "flag":
            self.boxes[number] = switch(Role.CHECKBOX, self._label(column), cell)
            return [self.boxes[number]]
        role = (
            _BOX_ROLES.get(column.type, Role.TEXT_BOX)
            if theme.has("typed boxes", 0.8) or column.options
            else Role.TEXT_BOX
        )
        self.boxes[number] = box(role, self._label(column), cell, column.required and theme.has("marks required", 0.8))
        parts = [self.boxes[number], text(self._word("error"), cell=cell, content=Content.ERROR)]
        if column.table:
            parent = Table(column.table, (), (), plural_of(column.table))
            parts += [node(Role.LINK, word, *loads(ELSEWHERE)) for word in theme.some("related", 4, parent)]
        if column.type == "date":
            parts += self._clutter("date_tools", 2)
        return parts + ([text(self._word("hint"))] if theme.rng.random() < 0.1 else [])

    def _form_buttons(self) -> Parts:
        theme, layout = self.theme, self.theme.layout

        def saves(name: str, request: Request, view: View, show: tuple[Test, ...] = ()) -> Node:
            return node(Role.BUTTON, self._word(name), *self._stores(request, view), checks=(self.number,), show=show)

        then = View[layout.after_saving.upper()]
        if theme.has("creating has its own word", 0.25):
            self.savers = [saves("create", Request.SAVE, then, _IS_NEW), saves("save", Request.SAVE, then, _IS_STORED)]
        else:
            self.savers = [saves("save", Request.SAVE, then)]
        buttons = [self.savers]
        if theme.has("several ways to save"):
            buttons.append([saves("save_another", Request.SAVE_AND_ADD, View.FORM)])
            buttons.append([saves("save_stay", Request.SAVE, View.FORM)])
        if theme.has("cancels", 0.7):
            buttons.append([self._control("cancel", *self.goes_to(View.LIST))])
        comes_after_details = layout.has_details and layout.opening in ("name", "row")
        if not (layout.deletes_in_rows or comes_after_details) or theme.has("deletes in forms", 0.3):
            self.deleters.append(self._control("delete", *self._asks_to_delete(), show=_IS_STORED))
            buttons.append(self.deleters[-1:])
        if theme.has("buttons in any order"):
            theme.rng.shuffle(buttons)
        return [button for each in buttons for button in each]

    def _titles(self, name: str, **more: Any) -> Parts:
        own = [value_of(cells.TITLE, Role.HEADING, show=_IS_STORED)] if self.theme.has("names the record") else []
        return [text(self._word(name), Role.HEADING, **more), *own]

    def _form(self) -> Parts:
        theme, buttons = self.theme, self._form_buttons()
        fields = [part for column in self.in_order for part in self._field(column)]
        fields = group(fields) if theme.has("fields are grouped") else fields
        return [
            text(self._word("add_title"), Role.HEADING, show=_IS_NEW),
            *self._titles("edit_title", show=_IS_STORED),
            *self._clutter("form_tools", 3),
            *group(buttons + fields if theme.has("buttons on top", 0.12) else fields + buttons),
        ]

    def _details(self) -> Parts:
        layout = self.theme.layout
        if not layout.has_details:
            return []
        values: Parts = []
        for column in self.in_order:
            in_a_row = self.theme.has("details are a table")
            pair = [text(self._label(self.table.columns[column]), in_a_row=in_a_row)]
            pair.append(value_of(form_cell(self.number, column), in_a_row=in_a_row))
            values += group(pair, ROW) if in_a_row else pair
        self.editors.append(self._control("edit", *self.goes_to(View.FORM)))
        self.deleters.append(self._control("delete", *self._asks_to_delete()))
        buttons = [self._control("cancel", *self.goes_to(View.LIST)), self.editors[0], self.deleters[-1]]
        self.theme.rng.shuffle(buttons)
        parts = buttons + group(values) if self.theme.has("details end the page") else group(values) + buttons
        return self._titles("detail_title") + parts

    def _confirmation(self) -> Parts:
        theme = self.theme
        self.yes = self._control("yes", *self._stores(Request.DELETE, View.LIST))
        self.no = self._control("no", *self.goes_to(View.LIST))
        if theme.layout.confirming == "browser":
            return []
        parts = [text(self._word("sure_title"), Role.HEADING), text(self._word("sure"))]
        if theme.has("says which", 0.6):
            is_a_link = theme.has("links what it deletes", 0.4)
            parts.append(
                value_of(cells.TITLE, Role.LINK, *self.goes_to(View.FORM)) if is_a_link else value_of(cells.TITLE)
            )
        if theme.has("sums up", 0.3):
            parts[2:2] = [text(self._word("detail_title"), Role.HEADING), text(self._word("count"))]
        if theme.has("can be closed", 0.3):
            parts.insert(1, node(Role.BUTTON, "Close", *self.goes_to(View.LIST)))
        buttons = [self.yes, self.no] if theme.has("yes first") else [self.no, self.yes]
        return parts + (group(buttons) if theme.has("answers are grouped") else buttons)
