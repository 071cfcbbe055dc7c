"""Several tasks as one site. Each keeps its own cells, and must wait for its turn.

A screen shows one or more parts, and the last click of its last part leads to the next screen. One part of a screen
may turn real pages, which then follow those of the earlier screens. The other parts' pages become conditions.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from gwob_jax.miniwob.page import el, frame
from gwob_jax.page.tables import TICKED
from gwob_jax.sites.blueprint import (
    PAGE,
    Blueprint,
    Cell,
    Node,
    Operation,
    Step,
    Test,
    Value,
    Wanted,
    differs,
    equals,
    is_same,
)
from gwob_jax.sites.layout import lay_out
from gwob_jax.sites.planner import plan_for
from gwob_jax.sites.tables import Content, Does, Ending

_FRAME = 3  # the body, its wrapper and the area, which the parts share
_FINISHED = "finished"


@dataclass
class Part:
    """What the joined site needs to know of one task."""

    site: Blueprint
    waits: bool = True  # whether it keeps its last click. If not, it is done as soon as its cells are right
    closes: bool = False  # whether what it lays over the page, such as a dialog, goes once it is done

    def __post_init__(self) -> None:
        self.layout = lay_out(self.site.body)
        self.endings = [each.node for each in self.layout.placed if each.node.ending == Ending.SUBMIT]

    @property
    def can_lose_its_button(self) -> bool:
        return len(self.endings) == 1 and not self.endings[0].operations and not self.endings[0].checks


def _pager(screen: Sequence[Part]) -> Part:
    """The part that saves the most elements by turning real pages."""
    return max(screen, key=lambda part: (len(part.layout.placed) - part.layout.elements, part.layout.pages))


def elements_of(screen: Sequence[Part]) -> int:
    pager = _pager(screen)
    return _FRAME + sum(
        (part.layout.elements if part is pager else len(part.layout.placed)) - _FRAME for part in screen
    )


def _halves(site: Blueprint) -> tuple[Sequence[Node], Sequence[Node]]:
    """The nodes inside its area, and those that lie over it."""
    if site.body[0].look.tag != "body":
        return site.body, ()
    wrapper, *outside = site.body[0].children
    (area,) = wrapper.children
    return [area] if area.look.classes else area.children, outside


def _all_of(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from _all_of(node.children)


class _Renaming:
    """One part, in the names and pages of the joined site."""

    def __init__(
        self, part: Part, number: int, first_page: int | None, first_form: int, ready: tuple[Test, ...]
    ) -> None:
        """Without `first_page`, its pages become conditions. It is its turn once `ready` holds."""
        self.part, self.prefix, self.first_page, self.first_form = part, f"{number}. ", first_page, first_form
        self.ready, self.finished = ready, self.prefix + _FINISHED
        operations = (operation for each in part.layout.placed for operation in each.node.operations)
        self._paged = {PAGE} | {op.value for op in operations if op.does == Does.COPY and op.cell == PAGE}
        self.nodes: dict[Node, Node] = {}

    def name(self, cell: str) -> str:
        return PAGE if cell == PAGE and self.first_page is not None else self.prefix + cell

    def value(self, cell: str, value: Value) -> Value:
        return int(value or 0) + self.first_page if self.first_page and cell in self._paged else value

    def tests(self, tests: Sequence[Test]) -> tuple[Test, ...]:
        return tuple(
            Test(self.name(cell), tuple(self.value(cell, x) for x in values), holds) for cell, values, holds in tests
        )

    def goals(self, but: Collection[str] = ()) -> tuple[Test, ...]:
        return self.tests([equals(cell, goal.value) for cell, goal in self.part.site.wanted.items() if cell not in but])

    def _operations(self, operation: Operation) -> Iterator[Operation]:
        does, cell, value, when = operation
        if does == Does.TOGGLE and cell in self._paged and self.first_page:
            yield from self._operations(Operation(Does.SET, cell, value, (*when, differs(cell, value))))
            yield from self._operations(Operation(Does.SET, cell, 0, (*when, equals(cell, value))))
            return
        if does == Does.COPY:
            value = self.name(str(value))
        elif does == Does.SET:
            value = self.value(cell, value)
        yield Operation(does, self.name(cell), value, self.tests(when))

    def _ending(self, node: Node) -> tuple[Test, ...] | None:
        """What must hold for this last click to be right, or None if it never is."""
        wanted = self.part.site.wanted
        written = [op for op in node.operations if op.cell in wanted and op.does == Does.SET]
        if any(not is_same(op.value, wanted[op.cell].value) for op in written):
            return None
        return self.goals(but=[op.cell for op in written]) + self.tests([test for op in written for test in op.when])

    def node(self, node: Node, top: float, then: Sequence[Operation] | None) -> Node:
        """Moved down by `top`. `then` follows its last click, and is None for the last part."""
        operations, ending, turn = (
            [new for old in node.operations for new in self._operations(old)],
            node.ending,
            self.ready,
        )
        if then is not None and ending == Ending.SUBMIT:
            right = self._ending(node)
            ending = Ending.LEAVE if right is None else Ending.NONE
            operations += [Operation(Does.SET, self.finished, TICKED), *then]
            turn += right or ()
        if ending != Ending.LEAVE and (ending or any(operation.does for operation in operations)):
            not_yet_done = (differs(self.finished, TICKED),) if self.part.waits and then is not None else ()
            operations.append(Operation(Does.REQUIRE, PAGE, when=turn + not_yet_done))
        show, pages = self.tests(node.show), None
        if node.pages and self.first_page is None:
            others = tuple(page for page in range(self.part.layout.pages) if page not in node.pages)
            show += self.tests([equals(PAGE, node.pages[0]) if len(node.pages) == 1 else Test(PAGE, others, False)])
        elif node.pages:
            pages = [page + (self.first_page or 0) for page in node.pages]
        is_wired = node.option is not None or node.content != Content.TEXT
        left, old_top, *size = node.box
        self.nodes[node] = replace(
            node,
            children=self.all(node.children, top, then),
            show=show,
            enable=self.tests(node.enable),
            pages=pages,
            cell=self.name(node.cell) if is_wired else PAGE,
            option=None if node.option is None else self.value(node.cell, node.option),
            operations=tuple(operations),
            checks=tuple(form + self.first_form for form in node.checks),
            ending=ending,
            box=(left, old_top + top, size[0], size[1]),
        )
        return self.nodes[node]

    def all(self, nodes: Sequence[Node], top: float, then: Sequence[Operation] | None) -> list[Node]:
        return [self.node(node, top, then) for node in nodes if self.part.waits or node not in self.part.endings]

    def cells(self) -> dict[str, Cell]:
        site, cells = self.part.site, {}
        for name in [*site.cells, *(name for name in sorted(self._paged - {PAGE}) if name not in site.cells)]:
            cell = site.cell(str(name))
            cells[self.name(str(name))] = replace(
                cell,
                initial=self.value(str(name), cell.initial),
                title=cell.title and self.prefix + cell.title,
                form=None if cell.form is None else cell.form + self.first_form,
                same_as=cell.same_as and self.name(cell.same_as),
                live=self.tests(cell.live),
            )
        return cells

    def wanted(self, is_last: bool) -> dict[str, Wanted]:
        """A page that was wanted is left again, so only the part's turn checks that."""
        goals = {
            self.name(cell): Wanted(self.value(cell, value), key and self.prefix + key)
            for cell, (value, key) in self.part.site.wanted.items()
            if is_last or self.name(cell) != PAGE
        }
        return goals if is_last or not self.part.waits else goals | {self.finished: Wanted(TICKED)}

    def plan(self, until: tuple[Test, ...]) -> Iterator[Step]:
        site = self.part.site
        for node, source, when, once in plan_for(site, self.part.layout) if site.plan is None else site.plan:
            if node in self.nodes:
                origin = self.nodes[source] if isinstance(source, Node) else source and self.prefix + source
                yield Step(self.nodes[node], origin, self.tests(when) + until, once)


def join_screens(screens: Sequence[Sequence[Part]], places: Sequence[float]) -> Blueprint:
    """The parts are in the order of their turns. On a screen they stand in the order of their `places`."""
    count, first_page, first_form = sum(map(len, screens)), 0, 0
    renamings: list[_Renaming] = []
    areas, overlays, ready = [], [], tuple[Test, ...]()
    for screen in screens:
        pager = _pager(screen)
        pages = range(first_page, first_page + pager.layout.pages)
        for part in screen:
            renamings.append(
                own := _Renaming(part, len(renamings) + 1, first_page if part is pager else None, first_form, ready)
            )
            ready = (equals(own.finished, TICKED),) if part.waits else ready + own.goals()
            first_form += 1 + max((cell.form or 0 for cell in part.site.cells.values()), default=0)
        inside, top = [], 0.0
        for index in sorted(range(len(renamings) - len(screen), len(renamings)), key=places.__getitem__):
            own = renamings[index]
            turns_the_screen = (Operation(Does.SET, PAGE, pages.stop),) if own.part is screen[-1] else ()
            then = None if index == count - 1 else turns_the_screen
            within, over = (own.all(nodes, top, then) for nodes in _halves(own.part.site))
            for node in over:
                node.pages = node.pages or pages
                if own.part.closes and own.part.waits:
                    node.show += (differs(own.finished, TICKED),)
            inside += within
            overlays += over
            top = max([top, *(node.box[1] + node.box[3] + 4 for node in _all_of(within))])
        areas.append(el("div#area", *inside, pages=pages))
        first_page = pages.stop

    profile, cells, wanted, plan = dict[str, str](), dict[str, Cell](), dict[str, Wanted](), list[Step]()
    for index, own in enumerate(renamings):
        closing = next(later for later in renamings[index:] if later.part.waits)
        profile |= {own.prefix + key: value for key, value in own.part.site.profile.items()}
        cells |= own.cells()
        wanted |= own.wanted(is_last=index == count - 1)
        plan += own.plan(until=() if closing is renamings[-1] else (differs(closing.finished, TICKED),))
    root = frame(areas, overlays)
    if any(own.part.site.body[0].look.tag != "body" for own in renamings):  # a user's parts have no boxes
        for node in _all_of([root]):
            node.box = (0, 0, 0, 0)
    return Blueprint([root], profile, cells, wanted, plan=plan)
