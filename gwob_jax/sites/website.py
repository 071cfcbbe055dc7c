"""A site as one HTML file with real controls. Its script shares no code with the step, so each checks the other."""

from collections.abc import Sequence
from html import escape
from typing import Any

from gwob_jax.page.seen import BOX_ROLES, TICK_ROLES
from gwob_jax.page.tables import Role
from gwob_jax.page.website import Website, asset
from gwob_jax.sites.blueprint import Blueprint, Node
from gwob_jax.sites.controls import Control
from gwob_jax.sites.layout import lay_out
from gwob_jax.sites.tables import Content

_ARIA_ROLES = {Role.TAB: "tab", Role.DIALOG: "dialog", Role.ALERT: "alert"}
_TAGS = {Role.HEADING: "h2", Role.LINK: "a", Role.GROUP: "fieldset", Role.DIALOG: "fieldset"}
_TAGS |= dict.fromkeys((Role.BUTTON, Role.TAB, Role.DISCLOSURE, Role.MENU), "button")


def attributes(values: dict[str, Any]) -> str:
    given = {name: value for name, value in values.items() if value is not None and value is not False and value != ""}
    return "".join(f" {name}" if value is True else f' {name}="{escape(str(value))}"' for name, value in given.items())


def _control(site: Blueprint, node: Node, shared: dict[str, Any]) -> str:
    look, control = node.look, site.cell(node.cell).control or Control()
    shared |= {"required": look.required, "readonly": look.read_only, "placeholder": look.placeholder}
    shared |= {"pattern": control.pattern, "minlength": control.min_length, "maxlength": control.max_length}
    shared |= {"min": control.min, "max": control.max, "step": control.type == "number" and "any"}
    if look.role == Role.SELECT:
        options = "".join(f'<option value="{escape(text)}">{escape(text)}</option>' for text in control.options)
        field = f'<select{attributes(shared)}><option value="">{escape(look.placeholder)}</option>{options}</select>'
    elif look.tag == "textarea":
        field = f"<textarea{attributes(shared)}></textarea>"
    else:
        field = f"<input{attributes(shared | {'type': look.tag.removeprefix('input_')})}>"
    caption = f"<span>{escape(look.label)}</span>"
    if look.role in TICK_ROLES:  # a form of its own keeps apart radio buttons that only share a name
        return f"<form data-field><label>{field} {caption}</label> <small>{escape(look.near)}</small></form>"
    if look.label:  # an empty label would keep the placeholder from naming the box
        field = f"<label>{caption}{field}</label>"
    return f"<div data-field><small>{escape(look.near)}</small>{field}</div>"


def _markup(site: Blueprint, nodes: Sequence[Node], numbers: dict[Node, int]) -> str:
    parts = []
    for node in nodes:
        look = node.look
        shared = {"data-node": numbers[node], "id": look.id, "name": look.name, "class": look.classes}
        if look.role in BOX_ROLES + TICK_ROLES:
            parts.append(_control(site, node, shared))
            continue
        tag, text = _TAGS.get(look.role, "p" if not node.children else "div"), escape(look.label or node.text)
        shared |= {"role": _ARIA_ROLES.get(look.role), "href": "#" if tag == "a" else ""}
        shared |= {"aria-haspopup": "menu" if look.role == Role.MENU else ""}
        shared |= {"aria-expanded": "false" if look.role == Role.DISCLOSURE else ""}
        inside = (f"<legend>{text}</legend>" if tag == "fieldset" else text) + _markup(site, node.children, numbers)
        parts.append(f"<{tag}{attributes(shared)}>{inside}</{tag}>")
    return "\n".join(parts)


def rules_of(site: Blueprint) -> tuple[dict[str, Any], dict[Node, int]]:
    """What site.js runs on, and the number by which the markup names each node."""
    placed = lay_out(site.body).placed
    nodes = [
        {
            "slot": slot,
            "pages": list(pages),
            "show": show,
            "enable": enable,
            "cell": node.cell,
            "option": node.option,
            "isError": node.content == Content.ERROR,
            "showsItsCell": node.content == Content.VALUE and node.look.role not in BOX_ROLES,
            "operations": [(does.name, *rest) for does, *rest in actor.operations],
            "checks": actor.checks,
            "ending": actor.ending.name,
        }
        for node, slot, _, pages, show, enable, actor in placed
    ]
    rules = ("initial", "form", "required", "same_as", "live")
    cells = {name: {rule: getattr(cell, rule) for rule in rules} for name, cell in site.cells.items()}
    task = {"nodes": nodes, "cells": cells, "wanted": {name: goal.value for name, goal in site.wanted.items()}}
    return task, {each.node: number for number, each in enumerate(placed)}


def website(site: Blueprint) -> Website:
    task, numbers = rules_of(site)
    rows = "".join(f"<dt>{escape(key)}</dt><dd>{escape(value)}</dd>" for key, value in site.profile.items())
    brief = f"<p>{escape(' '.join(site.instruction) or 'Fill in the form, and submit it.')}</p><dl>{rows}</dl>"
    style = f"<style>{asset(__package__, 'site.css')}</style>"
    return Website(
        site.name or "Site", style + _markup(site, site.body, numbers), brief, task, asset(__package__, "site.js")
    )
