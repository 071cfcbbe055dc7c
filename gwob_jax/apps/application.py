"""A schema in a theme: the tables' pages, and what stands around them."""

from gwob_jax.apps import cells
from gwob_jax.apps.cells import ELSEWHERE, FIRST, ROWS, SECOND, Message, Request, View, form_cell, page_of
from gwob_jax.apps.nodes import Parts, box, group, loads, node, sets, switch, text, value_of
from gwob_jax.apps.schema import Schema
from gwob_jax.apps.screens import Screens
from gwob_jax.apps.themes import Theme
from gwob_jax.page.plain import DIALOG, DONE
from gwob_jax.page.tables import Role
from gwob_jax.sites.blueprint import PAGE, Cell, Node, equals
from gwob_jax.sites.controls import Control
from gwob_jax.sites.tables import Ending

USER, PASSWORD, _MENU_FILTER, _HAS_FAILED = "user", "password", "menu filter", "login has failed"
_NAVIGATION = ROWS + 1  # as the menu that is open


class Application:
    """`body` and `cells` are for the compiler. The expert's plans name the other attributes."""

    def __init__(self, schema: Schema, theme: Theme) -> None:
        self.schema, self.theme = schema, theme
        self.page_size, self.newest_first = theme.rng.randint(5, ROWS), theme.has("newest first", 0.4)
        self.screens = [Screens(number, table, theme, self.page_size) for number, table in enumerate(schema.tables)]
        self.home = SECOND if schema.login else FIRST
        self.entries: list[Parts] = [[] for _ in schema.tables]  # the links to each table's list
        self.crumbs: list[Parts] = [[] for _ in schema.tables]  # and back to it from its other pages
        self.ways_out: Parts = []  # toward those, where none of them shows
        self.done = Node(DONE, ending=Ending.SUBMIT)
        self.cells = self._cells()

        pages, dialogs = {}, []
        for screens in self.screens:
            for view, parts in screens.views.items():
                page = page_of(screens.number, view)
                if view == View.CONFIRMATION and theme.layout.confirming == "dialog":
                    dialogs += group(parts, DIALOG, pages=[page])  # it hides the rest of the page
                elif parts:
                    pages[page] = self._messages(screens, view) + parts
        framed = [self.home, ELSEWHERE, *pages]
        header = self._header(framed)
        crumbs = [part for screens in self.screens for part in self._breadcrumbs(screens, framed)]
        navigation = self._navigation(framed)
        pages |= {self.home: self._home_page(), ELSEWHERE: [text(theme.word("home_title"), Role.HEADING)]}
        self.body = [
            self.done,
            *self._login(),
            *header,
            *(crumbs + navigation if theme.has("crumbs first") else navigation + crumbs),
            *(part for page, parts in pages.items() for part in self._on(page, parts)),
            *group(self._links("footer", 3), pages=framed),
            *dialogs,
        ]

    def _cells(self) -> dict[str, Cell]:
        known = dict.fromkeys((cells.TYPED, cells.QUERY, _MENU_FILTER, USER, PASSWORD), Cell(control=Control()))
        first = self.schema.tables[0]
        known[cells.BULK_ACTION] = Cell(control=Control("select", (self.theme.word("bulk_delete", first),)))
        for number, table in enumerate(self.schema.tables):
            for index, column in enumerate(table.columns):
                known[form_cell(number, index)] = Cell(control=column.control, form=number, required=column.required)
        return known

    def _on(self, page: int, parts: Parts) -> Parts:
        if self.theme.has("has a main part", 0.6):
            return group(parts, pages=[page])
        for part in parts:
            part.pages = [page]
        return parts

    def _links(self, name: str, most: int) -> Parts:
        return [node(Role.LINK, word, *loads(ELSEWHERE)) for word in self.theme.some(name, most)]

    def _entry(self, screens: Screens, wording: str = "entry") -> Node:
        name = self.theme.word(wording, screens.table)
        return node(Role.LINK, name, *screens.goes_to(View.LIST, Request.LOAD_AFRESH))

    def _sections(self, with_adding: bool, on_the_home_page: bool = False) -> Parts:
        """Links to the tables, among links that lead elsewhere."""
        theme, sections = self.theme, []
        for screens in self.screens:
            self.entries[screens.number].append(entry := self._entry(screens))
            sections.append([entry, node(Role.LINK, theme.word("quick_add"), *screens.adds())])
            if on_the_home_page and theme.has("two links to a list"):
                sections[-1].append(self._entry(screens, "see_all"))
        others = [
            [link, node(Role.LINK, theme.word("quick_add"), *loads(ELSEWHERE))]
            for link in self._links("other_sections", 4)
        ]
        sections = others + sections if theme.has("other sections first") else sections + others
        return [part for links in sections for part in (group(links) if with_adding else links[:1])]

    def _header(self, framed: list[int]) -> Parts:
        theme = self.theme
        self.ways_out.append(brand := node(Role.LINK, theme.word("brand"), *loads(self.home)))
        greeting = [text(theme.word("welcome")), text("admin")] if theme.has("greets", 0.4) else []
        account = [
            node(Role.LINK, word, *loads(ELSEWHERE)) if theme.has(word) else node(Role.BUTTON, word)
            for word in theme.some("account", 6)
        ]
        return group([brand, *greeting, *account], pages=framed)

    def _navigation(self, framed: list[int]) -> Parts:
        theme, style = self.theme, self.theme.layout.navigation
        if style == "home":
            return []
        parts = self._sections(with_adding=style == "sidebar")
        if style == "menu":
            self.ways_out.insert(0, opener := switch(Role.BUTTON, theme.word("section"), cells.MENU, _NAVIGATION))
            parts = [opener, *group(parts, show=(equals(cells.MENU, _NAVIGATION),))]
        if theme.has("links home", 0.6):
            parts.insert(0, node(Role.LINK, theme.word("home"), *loads(self.home)))
        if theme.has("filters its menu", 0.5 if style == "sidebar" else 0.1):
            parts.insert(0, box(Role.TEXT_BOX, theme.word("nav_filter"), _MENU_FILTER))
        return group(parts, pages=[page for page in framed if style != "sidebar" or page != self.home])

    def _breadcrumbs(self, screens: Screens, framed: list[int]) -> Parts:
        theme, pages = self.theme, [page_of(screens.number, view) for view in View]
        if not theme.has("has crumbs"):
            return []
        deeper = [page for page in pages[1:] if page in framed]
        back = self._entry(screens)
        back.pages = deeper
        self.crumbs[screens.number].append(back)
        here = [text(screens.table.plural.title(), pages=pages[:1]), value_of(cells.TITLE, pages=deeper)]
        home = node(Role.LINK, theme.word("home"), *loads(self.home))
        return group([home, back, *here], pages=[pages[0], *deeper])

    def _home_page(self) -> Parts:
        theme, style = self.theme, self.theme.layout.navigation
        parts = [text(theme.word("home_title"), Role.HEADING)]
        if style in ("sidebar", "home") or theme.has("lists its tables", 0.25):
            parts += group(self._sections(theme.has("adds from home", 0.7), on_the_home_page=True))
        if theme.has("shows what is recent", 0.4):
            parts.append(text(theme.word("recent"), Role.HEADING))
            for table in theme.rng.choices(self.schema.tables, k=theme.rng.randint(0, 6)):
                link = node(Role.LINK, theme.rng.choice(table.records)[0], *loads(ELSEWHERE))
                parts += group([link, text(table.name.title())])
        return parts

    def _messages(self, screens: Screens, view: View) -> Parts:
        if view == View.CONFIRMATION:
            return []
        theme, parts = self.theme, []
        role = Role.ALERT if theme.has("alerts") else Role.TEXT
        for message in list(Message)[1:]:
            if words := theme.word(message.name.lower(), screens.table):
                parts.append(text(words, role, show=(equals(cells.MESSAGE, int(message)),)))
        if theme.has("links what it saved", 0.3):
            opens = screens.goes_to(View.FORM)
            for message in (Message.ADDED, Message.SAVED):
                parts.append(value_of(cells.TITLE, Role.LINK, *opens, show=(equals(cells.MESSAGE, int(message)),)))
        return parts

    def _login(self) -> Parts:
        if not self.schema.login:
            return []
        theme, (user, password) = self.theme, self.schema.login
        is_right = (equals(USER, user), equals(PASSWORD, password))
        self.user_box = box(Role.TEXT_BOX, theme.word("user"), USER, theme.has("marks required", 0.8))
        self.password_box = box(Role.PASSWORD_BOX, theme.word("password"), PASSWORD, theme.has("marks required", 0.8))
        enters = sets(PAGE, self.home)._replace(when=is_right)
        self.login_button = node(Role.BUTTON, theme.word("login"), enters, sets(_HAS_FAILED, 1), *loads())
        failure = text(theme.word("login_failed"), show=(equals(_HAS_FAILED, 1),))
        others = [node(Role.LINK, word) for word in theme.some("login_links", 3)]
        form = group([self.user_box, self.password_box, self.login_button])
        parts = others + form if theme.has("links before the login") else form + others
        return self._on(FIRST, [text(theme.word("login_title"), Role.HEADING), failure, *parts])
