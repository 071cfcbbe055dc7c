"""A design as a blueprint. Each widget is a few cells, conditions and operations."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, located, unknown
from gwob_jax.page.library import Look
from gwob_jax.page.tables import TICKED, Role
from gwob_jax.sites.blueprint import NEVER, PAGE, Blueprint, Cell, Node, Operation, Test, Wanted, differs, equals
from gwob_jax.sites.design.fields import (
    control_node,
    control_of,
    error_node,
    held_by,
    look_of,
    one_line,
    wanted_of,
)
from gwob_jax.sites.design.parts import CONTROLS, Condition, Part, Site, all_parts
from gwob_jax.sites.tables import Does, Ending


class _Scope(NamedTuple):
    """Where a part stands."""

    heading: str = ""
    live: tuple[Test, ...] = ()  # the conditions above it that the design states; a closed tab is not among them
    step: int | None = None  # of the wizard
    is_last_step: bool = True
    dialog: str | None = None  # its cell
    menu: str | None = None

    @property
    def form(self) -> int:
        return 0 if self.step is None else 1 + self.step


def _button(label: str, heading: str, *operations: Operation, role: Role = Role.BUTTON) -> Node:
    return Node(Look(role, "button", one_line(label), heading=heading), operations=operations, takes_focus=True)


def _opener(label: str, heading: str, role: Role, does: Does, cell: str, value: int) -> Node:
    node = _button(label, heading, Operation(does, cell, value), role=role)
    node.cell, node.option = cell, value
    return node


def _has(parts: Sequence[Part], *does: str) -> bool:
    return any(
        (part.does or ("submit" if part.type == "button" and not part.sets else "")) in does
        for part in all_parts(parts)
    )


class _Lowering:
    def __init__(self, site: Site) -> None:
        parts = list(all_parts(site.content))
        self.profile = {one_line(key): one_line(value) for key, value in site.profile.items()}
        self.cells: dict[str, Cell] = {}
        self.wanted: dict[str, Wanted] = {}
        self.dialogs: list[tuple[str, Node]] = []
        self.variables = {name for part in parts for name in part.sets}
        self.id_counts = Counter(part.id for part in parts if part.type in CONTROLS and part.id)
        self.by_id = {part.id: part for part in parts if part.type in CONTROLS and part.id}
        self.watched = {name for part in parts for name in (*part.show, *part.enable)}
        if sum(part.type == "wizard" for part in parts) > 1:
            raise InputError("a site has at most one wizard")
        if both := self.variables & self.by_id.keys():
            raise InputError(f"{brief(min(both))} is both a variable and the id of a control")

    def new_cell(self, initial: int = 0) -> str:
        self.cells[name := f"#{len(self.cells)}"] = Cell(initial)
        return name

    def control_named(self, id: str) -> Part:
        if id not in self.by_id:
            raise unknown("id or variable", id, [*self.by_id, *self.variables])
        if self.id_counts[id] > 1:
            raise InputError(f"several controls have the id {brief(id)}")
        return self.by_id[id]

    def tests(self, condition: Condition) -> tuple[Test, ...]:
        return tuple(self.test(name, [v] if isinstance(v, str) else v) for name, v in condition.items())

    def test(self, name: str, values: list[str]) -> Test:
        if name in self.variables:
            return Test(f"={name}", tuple(values))
        part = self.control_named(name)
        if part.type != "checkbox" and values in (["true"], ["false"]) and values[0] not in part.options:
            return Test(f"={name}", ("",), values == ["false"])  # whether it is filled in
        return Test(f"={name}", tuple(held_by(part, control_of(part), value) for value in values))

    def nodes(self, parts: Sequence[Part], scope: _Scope) -> list[Node]:
        nodes = []
        for part in parts:
            try:
                nodes += self.part(part, scope)
            except InputError:
                with located(brief(part.label or part.id or part.name or part.type)):
                    raise
            if part.type == "heading":
                scope = scope._replace(heading=one_line(part.label))
        return nodes

    def part(self, part: Part, scope: _Scope) -> list[Node]:
        show, enable = self.tests(part.show), self.tests(part.enable) + (NEVER,) * part.disabled
        if show or enable:
            scope = scope._replace(live=scope.live + show + enable)
        method = (
            "control" if part.type in CONTROLS else {"link": "button", "banner": "dialog"}.get(part.type, part.type)
        )
        nodes: list[Node] = getattr(self, f"_{method}")(part, scope)
        for node in nodes:
            node.show, node.enable = show + node.show, enable + node.enable
        return nodes

    def _control(self, part: Part, scope: _Scope) -> list[Node]:
        name = f"={part.id}" if self.id_counts[part.id] == 1 else self.new_cell()
        control = control_of(part)
        initial, error = held_by(part, control, part.value), error_node(part, name, scope.heading)
        twin = f"={self.control_named(part.same_as).id}" if part.same_as else None
        self.cells[name] = Cell(
            initial,
            None if part.type in ("checkbox", "radio") else control,
            one_line(part.label or part.placeholder or part.near or part.name or part.id or part.type),
            form=scope.form if error else None,
            required=part.required,
            same_as=twin,
            live=scope.live,
        )
        if part.answer:
            self.wanted[name] = wanted_of(part, control, self.profile)
        elif part.type == "checkbox" and part.required and part.enforced and not part.disabled:
            self.wanted[name] = Wanted(TICKED)
        elif not (part.free or part.read_only or part.disabled or part.id in self.watched):
            self.wanted[name] = Wanted(initial)
        return [control_node(part, control, name, scope.heading), *filter(None, [error])]

    def _heading(self, part: Part, scope: _Scope) -> list[Node]:
        return [Node(look_of(part, Role.HEADING, "h2", scope.heading))]

    def _paragraph(self, part: Part, scope: _Scope) -> list[Node]:
        return [Node(look_of(part, Role.TEXT, "p", scope.heading))]

    def _button(self, part: Part, scope: _Scope) -> list[Node]:
        is_link = part.type == "link"
        usual = "leave" if is_link else "submit"
        does = part.does or ("nothing" if part.sets else usual)
        operations = [Operation(Does.SET, f"={name}", value) for name, value in part.sets.items()]
        node = Node(look_of(part, *((Role.LINK, "a") if is_link else (Role.BUTTON, "button")), scope.heading))
        step = () if scope.step is None else (1 + scope.step,)
        if does in ("next", "back"):
            if scope.step is None or (scope.is_last_step if does == "next" else scope.step == 0):
                raise InputError(f"there is no step of a wizard to go {'on' if does == 'next' else 'back'} to")
            operations.append(Operation(Does.SET, PAGE, scope.step + (1 if does == "next" else -1)))
            node.checks = step if does == "next" else ()
        elif does == "close":
            if scope.dialog is None:
                raise InputError("there is no dialog to close")
            operations.append(Operation(Does.SET, scope.dialog))
        elif does == "submit":
            node.checks, node.ending = (0, *step), Ending.SUBMIT
        elif does == "leave":
            node.ending = Ending.LEAVE
        if scope.menu:
            operations.append(Operation(Does.SET, scope.menu))
        node.operations, node.takes_focus = tuple(operations), True
        return [node]

    def _frame(self, part: Part, scope: _Scope, children: Sequence[Node], role: Role = Role.GROUP) -> Node:
        return Node(look_of(part, role, "dialog" if role == Role.DIALOG else "fieldset", scope.heading), "", children)

    def _inside(self, part: Part, scope: _Scope) -> _Scope:
        return scope._replace(heading=one_line(part.label) or scope.heading)

    def _group(self, part: Part, scope: _Scope) -> list[Node]:
        return [self._frame(part, scope, self.nodes(part.content, self._inside(part, scope)))]

    def _section(self, part: Part, scope: _Scope, opener: Node) -> Node:
        """A group that shows while its opener is selected."""
        if part.type != "group":
            raise InputError(f"each section must be a group, got a {part.type}")
        (group,) = self.nodes([part], scope)
        opener.show, opener.enable = group.show, group.enable
        group.show += (equals(opener.cell, opener.option or 0),)
        return group

    def _details(self, part: Part, scope: _Scope) -> list[Node]:
        role, cell = Role.MENU if part.type == "menu" else Role.DISCLOSURE, self.new_cell(int(part.open))
        (group,) = self._group(part, scope._replace(menu=cell) if part.type == "menu" else scope)
        group.show = (equals(cell, 1),)
        return [_opener(part.label, scope.heading, role, Does.TOGGLE, cell, 1), group]

    _menu = _details

    def _tabs(self, part: Part, scope: _Scope) -> list[Node]:
        is_tabs, inside = part.type == "tabs", self._inside(part, scope)
        cell, kind = self.new_cell(int(is_tabs)), (Role.TAB, Does.SET) if is_tabs else (Role.DISCLOSURE, Does.TOGGLE)
        openers = [_opener(each.label, inside.heading, *kind, cell, i) for i, each in enumerate(part.content, 1)]
        panels = [self._section(each, inside, opener) for each, opener in zip(part.content, openers, strict=True)]
        in_turn = [node for pair in zip(openers, panels, strict=True) for node in pair]
        return [self._frame(part, scope, [*openers, *panels] if is_tabs else in_turn)]

    _accordion = _tabs

    def _list(self, part: Part, scope: _Scope) -> list[Node]:
        inside, cell, size = self._inside(part, scope), self.new_cell(1), part.page_size
        pages = [self.nodes(part.content[start : start + size], inside) for start in range(0, len(part.content), size)]
        for number, nodes in enumerate(pages, 1):
            for node in nodes:
                node.show += (equals(cell, number),)
        numbers = [_opener(str(i), inside.heading, Role.TAB, Does.SET, cell, i) for i in range(1, len(pages) + 1)]
        back, on = (_button(text, inside.heading, Operation(Does.ADD, cell, by)) for text, by in (("‹", -1), ("›", 1)))
        back.enable, on.enable = (differs(cell, 1),), (differs(cell, len(pages)),)
        pager = [back, *numbers, on] if len(pages) > 1 else []
        return [self._frame(part, scope, [*(node for nodes in pages for node in nodes), *pager])]

    def _dialog(self, part: Part, scope: _Scope) -> list[Node]:
        """It moves to the end of the page, and disables all else while it is open."""
        if scope.dialog:
            raise InputError("a dialog cannot stand in another")
        if (scope.live or scope.step) and not part.opener:
            raise InputError("a dialog needs an opener if it has a condition or is in a later step of a wizard")
        cell = self.new_cell(0 if part.opener else 1)
        content = part.content + (
            [Part(type="button", label="Close", does="close")] if not _has(part.content, "close") else []
        )
        inside = scope._replace(heading=one_line(part.label), dialog=cell, menu=None)
        node = self._frame(part, _Scope(), self.nodes(content, inside), Role.DIALOG)
        node.show, node.pages = (equals(cell, 1),), None if scope.step is None else (scope.step,)
        self.dialogs.append((cell, node))
        return [_opener(part.opener, scope.heading, Role.DISCLOSURE, Does.SET, cell, 1)] if part.opener else []

    def _wizard(self, part: Part, scope: _Scope) -> list[Node]:
        """A step gets the buttons that it lacks."""
        limits.check("steps of a wizard", len(part.content), limits.SITE_STEPS)
        inside, steps = self._inside(part, scope), []
        for i, step in enumerate(part.content):
            is_last = i == len(part.content) - 1
            if step.type != "group" or step.show or step.enable:
                raise InputError("each step of a wizard must be a group without a condition")
            usual = {"Back": "back"} if i else {}
            usual |= {} if is_last else {"Next": "next"}
            added = [Part(type="button", label=k, does=v) for k, v in usual.items() if not _has(step.content, v)]  # type: ignore[arg-type]
            step = step.model_copy(update={"content": step.content + added})
            (group,) = self.nodes([step], inside._replace(step=i, is_last_step=is_last))
            group.pages = (i,)
            steps.append(group)
        return [self._frame(part, scope, steps)]


def lower(site: Site, source: str = "") -> Blueprint:
    with located(source or site.name or "the site"):
        lowering = _Lowering(site)
        if len(lowering.profile) < len(site.profile) or "" in lowering.profile:
            raise InputError("each key of the profile must have a text of its own")
        body = lowering.nodes(site.content, _Scope())
        for cell, dialog in lowering.dialogs:
            for node in body:
                node.enable += (equals(cell, 0),)
            body.append(dialog)
        for name, value in site.expect.items():
            if name not in lowering.variables:
                raise unknown("variable", name, lowering.variables)
            lowering.cells[f"={name}"], lowering.wanted[f"={name}"] = Cell(title=name), Wanted(value)
    words = site.instruction.split()
    return Blueprint(
        body, lowering.profile, lowering.cells, lowering.wanted, words, None, site.name, source, site.instruction
    )
