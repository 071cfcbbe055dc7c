"""The expert's plan for a task. It takes the first step whose node shows and whose tests pass."""

from collections.abc import Iterator, Sequence

from gwob_jax.apps import cells
from gwob_jax.apps.application import PASSWORD, USER, Application
from gwob_jax.apps.cells import row_cell
from gwob_jax.apps.goals import Goal
from gwob_jax.apps.screens import Screens
from gwob_jax.sites.blueprint import PAGE, Step, differs, equals


def _on_the_record(app: Application, screens: Screens, goal: Goal, number: int) -> Iterator[Step]:
    """Once it is open."""
    if goal.kind == "delete":
        yield from map(Step, screens.deleters)
        yield from [Step(screens.yes)] if screens.views[cells.View.CONFIRMATION] else []
        return
    yield from map(Step, screens.editors)
    for column in screens.in_order:
        box, wanted = screens.boxes[column], goal.after[column]
        is_wrong = (differs(box.cell, wanted),)
        if screens.table.columns[column].type == "flag" or not wanted:
            yield Step(box, None, is_wrong)
        elif column in goal.given:
            yield Step(box, f"{number}.{column}", is_wrong)
        else:  # it has lost a value that the instruction does not give, so the form must be loaded again
            on_the_form = equals(PAGE, cells.page_of(screens.number, cells.View.FORM))
            yield Step(app.ways_out[-1], None, (*is_wrong, on_the_form))
    yield from map(Step, screens.savers)


def _in_the_list(screens: Screens, goal: Goal, number: int) -> Iterator[Step]:
    if goal.record is None:
        yield Step(screens.adder)
        return
    for row, controls in enumerate(screens.rows):
        shows_it = (equals(row_cell(row), goal.record + 1),)
        deleter = controls.deleter if goal.kind == "delete" else None
        yield from (Step(node, None, shows_it) for node in (deleter or controls.opener, controls.menu) if node)
    unfiltered = (equals(cells.FILTER, ""),)
    if screens.search_box:
        yield Step(screens.search_box, f"{number} key", (*unfiltered, differs(screens.search_box.cell, goal.key)))
    if screens.search_button:
        yield Step(screens.search_button, None, (*unfiltered, differs(cells.QUERY, goal.key)))
    yield from (Step(node, None, (*unfiltered, *tests)) for node, tests in screens.turners)


def _for_goal(app: Application, goal: Goal, number: int) -> Iterator[Step]:
    screens = app.screens[goal.table]
    is_open = equals(cells.OPEN, 0 if goal.record is None else goal.record + 1)
    for step in _on_the_record(app, screens, goal, number):
        yield step._replace(when=(is_open, *step.when))
    yield from _in_the_list(screens, goal, number)
    yield from (Step(each.no) for each in app.screens if each.views[cells.View.CONFIRMATION])
    # A node that several pages share has a slot that others use otherwise, so those of one page come first.
    yield from (Step(node) for node in reversed(app.entries[goal.table]))
    for crumb in app.crumbs[goal.table]:
        yield from (Step(crumb, None, (equals(PAGE, page),)) for page in crumb.pages or ())


def plan_for(app: Application, goals: Sequence[Goal]) -> list[Step]:
    steps = []
    if app.schema.login:
        user, password = app.schema.login
        steps.append(Step(app.user_box, USER, (differs(USER, user),)))
        steps += [Step(app.password_box, PASSWORD, (differs(PASSWORD, password),)), Step(app.login_button)]
    steps.append(Step(app.done, None, (equals(cells.DUE, cells.GOALS + 1),)))
    for number, goal in enumerate(goals, 1):
        steps += [step._replace(when=(equals(cells.DUE, number), *step.when)) for step in _for_goal(app, goal, number)]
    return steps + [Step(node) for node in app.ways_out]
