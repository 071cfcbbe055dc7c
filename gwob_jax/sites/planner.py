"""The expert's plan for a site that brings none, found by working back from what is wanted.

The plan fills in what is in view, then opens each section once, as a policy must, and only then uses what it knows
to reach whatever is still wrong. A site that cannot be won is refused here, with the reason.
"""

from collections import defaultdict
from collections.abc import Iterator

from gwob_jax.errors import InputError, brief
from gwob_jax.page.tables import Role
from gwob_jax.sites.blueprint import NEVER, PAGE, Blueprint, Step, Test, Value, differs, equals, is_same
from gwob_jax.sites.layout import Layout, Placed
from gwob_jax.sites.tables import Does, Ending

_ENTERS = (Does.ENTER, Does.APPEND)


class _UnwinnableError(InputError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"cannot be won: {reason}")


class _Planner:
    def __init__(self, site: Blueprint, layout: Layout) -> None:
        self.site, self.layout = site, layout
        self.actors = [placed for placed in layout.placed if placed.node.acts]
        self.writers: dict[str, list[tuple[Placed, Does, Value]]] = defaultdict(list)
        for placed in self.actors:
            for does, cell, value, _ in placed.node.operations if placed.node.ending != Ending.LEAVE else ():
                self.writers[cell].append((placed, does, value))

    def giver(self, cell: str, value: Value) -> Placed | None:
        """An element that can give the cell this value."""
        for placed, does, given in self.writers[cell]:
            sets = does in (Does.SET, Does.TOGGLE) and is_same(given, value)
            if does in _ENTERS or sets or (does == Does.TOGGLE and not value):
                return placed
        return None

    def way_to(self, target: Placed, pursued: frozenset[str] = frozenset()) -> list[tuple[Placed, Test]]:
        """The clicks that make an element usable, each with the test that it is still needed."""
        name, way = brief(target.node.look.label or target.node.look.name or target.node.text), []
        for test in (test for test in target.show + target.enable if test.cell not in pursued):
            if test == NEVER:
                raise _UnwinnableError(f"{name} is {'hidden' if test in target.show else 'disabled'}")
            title, wanted = brief(self.site.title(test.cell)), self.site.wanted.get(test.cell)
            if wanted:
                if not test.passes(wanted.value):
                    raise _UnwinnableError(f"{name} is out of reach when {title} holds {brief(wanted.value)}")
                continue
            for placed, does, value in self.writers[test.cell]:
                value = "" if does == Does.TOGGLE and not test.passes(value) else value
                if does in (Does.SET, Does.TOGGLE) and test.passes(value):
                    way += [(placed, differs(test.cell, value)), *self.way_to(placed, pursued | {test.cell})]
                    break
            else:
                if not test.passes(self.site.cell(test.cell).initial):
                    raise _UnwinnableError(f"{name} waits for {title}, which nothing sets")
        return way

    def depth_of(self, cell: str, above: frozenset[str] = frozenset()) -> int:
        """How many other answers must come first."""
        if cell in above:
            raise _UnwinnableError(f"{brief(self.site.title(cell))} waits for itself")
        tests = (test for placed, *_ in self.writers[cell][:1] for test in placed.show + placed.enable)
        return max((1 + self.depth_of(t.cell, above | {cell}) for t in tests if t.cell in self.site.wanted), default=0)

    def goals(self) -> Iterator[tuple[Step, Placed, list[tuple[Placed, Test]]]]:
        """For each wanted cell: the step that mends it, its element, and the way there."""
        ends = {cell for cell, writers in self.writers.items() if any(placed.node.ending for placed, *_ in writers)}
        for cell in sorted(self.site.wanted, key=lambda cell: (cell in ends, self.depth_of(cell))):
            value, key = self.site.wanted[cell]
            starts_right, giver = is_same(value, self.site.cell(cell).initial), self.giver(cell, value)
            if giver is None and not starts_right:
                raise _UnwinnableError(f"nothing gives {brief(self.site.title(cell))} the value {brief(value)}")
            if giver is None or (starts_right and value and key is None and giver.node.operations[0].does in _ENTERS):
                continue
            try:
                way = self.way_to(giver)
            except _UnwinnableError:
                if not starts_right:
                    raise
                way = []
            yield Step(giver.node, key, (differs(cell, value),)), giver, way

    def explorations(self) -> Iterator[Step]:
        """Sections that have a control in them, from the innermost out."""
        sections = {test for placed in self.actors if placed.node.cell in self.site.wanted for test in placed.show}
        for placed in sorted(self.actors, key=lambda placed: -len(placed.show)):
            node = placed.node
            is_section = (
                node.look.role in (Role.TAB, Role.DISCLOSURE) and equals(node.cell, node.option or "") in sections
            )
            if is_section and not is_same(self.site.cell(node.cell).initial, node.option or ""):
                yield Step(node, when=(differs(node.cell, node.option or ""),), once=True)

    def turner(self, page: int, by: int) -> Placed | None:
        turners = (p for p, does, to in self.writers[PAGE] if does == Does.SET and is_same(to, page + by))
        return next((placed for placed in turners if page in placed.pages), None)

    def finishes(self) -> Iterator[Placed]:
        """For each page in turn, the button that ends it."""
        for page in range(self.layout.pages):
            submits = [p for p in self.actors if p.node.ending == Ending.SUBMIT and page in p.pages]
            finish = self.turner(page, 1) or next((p for p in submits if NEVER not in p.show + p.enable), None)
            finish = finish or next(iter(submits), None)
            if finish is None:
                raise _UnwinnableError(f"step {page + 1} has no button that goes on or submits")
            yield finish
            if finish.node.ending:
                return

    def plan(self) -> list[Step]:
        goals = list(self.goals())
        steps = [step for step, *_ in goals] + list(self.explorations())
        for goal, _, way in goals:
            steps += [Step(placed.node, None, (*goal.when, test)) for placed, test in way]
        for page in range(1, self.layout.pages):
            if back := self.turner(page, -1):
                steps += [Step(back.node, None, goal.when) for goal, giver, _ in goals if max(giver.pages) < page]
        for finish in self.finishes():
            on_page = (equals(PAGE, max(finish.pages)),) if finish.node.ending else ()
            steps.append(Step(finish.node, None, on_page))
            steps += [Step(placed.node, None, (*on_page, test)) for placed, test in self.way_to(finish)]
        return steps


def _check_rules(site: Blueprint) -> None:
    """The answers must pass the site's own checks."""

    def final(name: str) -> Value:
        return site.wanted[name].value if name in site.wanted else site.cell(name).initial

    for name, cell in site.cells.items():
        if cell.form is None or not all(test.passes(final(test.cell)) for test in cell.live):
            continue
        title, value = brief(site.title(name)), final(name)
        if cell.required and not value:
            raise _UnwinnableError(f"{title} is required, but has no answer")
        if cell.same_as and not is_same(value, final(cell.same_as)):
            raise _UnwinnableError(f"{title} must equal {brief(site.title(cell.same_as))}, but their answers differ")
        if cell.control and (fault := cell.control.fault(str(value))):
            raise _UnwinnableError(f"{title} would hold a value that {fault}")


def plan_for(site: Blueprint, layout: Layout) -> list[Step]:
    _check_rules(site)
    return _Planner(site, layout).plan()
