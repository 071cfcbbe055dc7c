"""A task's application as one HTML file. Its scripts share no code with the step, so each checks the other."""

from collections.abc import Sequence
from html import escape
from typing import Any

from gwob_jax.apps import cells
from gwob_jax.apps.bank import Task
from gwob_jax.page.plain import IN_A_ROW, ROW
from gwob_jax.page.seen import BOX_ROLES
from gwob_jax.page.tables import Role
from gwob_jax.page.website import Website, asset
from gwob_jax.sites.blueprint import Node
from gwob_jax.sites.controls import Control
from gwob_jax.sites.website import attributes, rules_of

_TAGS = {Role.HEADING: "h2", Role.LINK: "a", Role.BUTTON: "button", Role.OTHER: "div"}


def _control(task: Task, node: Node, own: dict[str, Any]) -> str:
    look, control = node.look, task.cell(node.cell).control or Control("checkbox")
    own |= {"required": look.required}
    if control.type == "select":
        options = (f'<option value="{escape(text)}">{escape(text)}</option>' for text in ("", *control.options))
        field = f"<select{attributes(own)}>{''.join(options)}</select>"
    elif control.type == "textarea":
        field = f"<textarea{attributes(own)}></textarea>"
    elif control.type == "number" and look.role != Role.NUMBER_BOX:
        field = f'<input{attributes(own)} inputmode="decimal">'
    else:
        kind = "password" if look.role == Role.PASSWORD_BOX else control.type
        field = f"<input{attributes(own | {'type': kind, 'step': kind == 'number' and 'any'})}>"
    return f"<label data-field><span>{escape(look.label)}</span>{field}</label>"


def _markup(task: Task, nodes: Sequence[Node], numbers: dict[Node, int]) -> str:
    parts = []
    for node in nodes:
        look, own = node.look, dict[str, Any]({"data-node": numbers[node]})
        if look.role in (*BOX_ROLES, Role.CHECKBOX):
            markup = _control(task, node, own)
        else:
            tag, role = _TAGS.get(look.role, "p"), look.tag if look.role in (Role.OTHER, Role.ALERT) else ""
            if any(child.look == ROW for child in node.children):
                role = "table"
            own |= {"role": role, "href": tag == "a" and "#", "aria-expanded": node.option is not None and "false"}
            own["data-names-a-record"] = tag == "a" and not look.label
            inside = escape(look.label or node.text) + _markup(task, node.children, numbers)
            markup = f"<{tag}{attributes(own)}>{inside}</{tag}>"
        parts.append(f'<div role="cell">{markup}</div>' if look.tag == IN_A_ROW else markup)
    return "\n".join(parts)


def website(task: Task) -> Website:
    rules, numbers = rules_of(task)
    app, names = task.application, [table.name for table in task.application.schema.tables]
    tables = [
        {
            "records": screens.table.records,
            "defaults": [column.default for column in screens.table.columns],
            "refersTo": [names.index(column.table) if column.table else None for column in screens.table.columns],
            "searched": screens.searched,
            "filtered": screens.filtered,
        }
        for screens in app.screens
    ]
    goals = [{"table": goal.table, "record": goal.record, "values": goal.after} for goal in task.goals]
    backend = {"tables": tables, "goals": goals, "pageSize": app.page_size, "newestFirst": app.newest_first}
    backend |= {"rows": cells.ROWS, "added": cells.ADDED}
    style = f"<style>{asset(__package__, 'app.css')}</style>"
    script = asset(__package__, "backend.js") + asset("gwob_jax.sites", "site.js")
    markup, brief = style + _markup(task, task.body, numbers), f"<p>{escape(task.text)}</p>"
    return Website("Application", markup, brief, rules | {"backend": backend}, script)
