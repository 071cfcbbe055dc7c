"""Hidden controls and locked buttons: reading them, and refusing those that make a site unwinnable."""

import graphlib
from dataclasses import replace
from typing import Any

from gwob_jax import limits
from gwob_jax.classic.forms.design.primitives import SPELLINGS
from gwob_jax.classic.forms.design.site import Design, Lock
from gwob_jax.errors import InputError, brief, located
from gwob_jax.files.values import as_int, as_list, as_name, as_text, fields_of


def with_dependencies(design: Design, records: Any) -> Design:
    records = as_list(records, "dependencies")
    limits.check("dependencies", len(records), limits.DESIGN_ENTRIES)
    shown_after: dict[str, str] = {}
    locks = []
    for number, record in enumerate(records):
        with located(f"dependency {number}"):
            fields = fields_of(record, allowed=("show", "enable", "after", "page"))
            if ("show" in fields) == ("enable" in fields) or "after" not in fields:
                raise InputError("needs 'after', and either 'show' or 'enable'")
            after = _triggers(design, fields["after"])
            if "enable" in fields:
                locks.append(_lock(design, fields, after))
                continue
            name = _used_name(design, fields["show"])
            if not design.block(name).in_form or design.block(name).exit:
                raise InputError(f"{name!r} cannot be hidden: only a form's fields, links and headings can")
            if len(after) != 1 or name in shown_after or "page" in fields:
                raise InputError(f"{name!r} can appear after one field only, and does so on every page")
            shown_after[name] = after[0]
    design = replace(design, shown_after=shown_after, locks=tuple(locks))
    limits.check("fields that others depend on", len(design.triggers()), limits.TRIGGERS)
    _refuse_cycles(design)
    _refuse_unwinnable(design)
    return design


def _used_name(design: Design, value: Any) -> str:
    name = as_name(as_text(value, "a name"))
    name = SPELLINGS.get(name, name)
    if not any(name in page for page in design.pages):
        raise InputError(f"refers to {brief(value)}, which is not on the site")
    return name


def _triggers(design: Design, value: Any) -> tuple[str, ...]:
    listed = [value] if isinstance(value, str) else as_list(value, "after")
    names = tuple(dict.fromkeys(_used_name(design, name) for name in listed))
    for name in names:
        if not design.block(name).field or not design.block(name).in_form:
            raise InputError(f"waits for {name!r}, which is not a field")
    return names


def _lock(design: Design, fields: dict[str, Any], after: tuple[str, ...]) -> Lock:
    button = _used_name(design, fields["enable"])
    if not design.block(button).exit:
        raise InputError(f"{button!r} is not a button")
    page = as_int(fields["page"], "page") if "page" in fields else None
    if page is not None and not (0 <= page < len(design.pages) and button in design.pages[page]):
        raise InputError(f"{button!r} is not on page {page}")
    return Lock(button, after, page)


def _refuse_cycles(design: Design) -> None:
    try:
        graphlib.TopologicalSorter({name: [after] for name, after in design.shown_after.items()}).prepare()
    except graphlib.CycleError as error:
        raise InputError(f"dependency cycle: {' -> '.join(error.args[1])}") from None


def _refuse_unwinnable(design: Design) -> None:
    reached: set[str] = set()
    for page, names in enumerate(design.pages):
        while fresh := {
            name for name in set(names) - reached
            if name not in design.shown_after or design.shown_after[name] in reached
        }:  # fmt: skip
            reached |= fresh
        exits = [name for name, block in design.layout(page).form if block.exit == design.exit_effect(page)]
        if all(design.needs(name, page) - reached for name in exits):
            missing = min(design.needs(exits[-1], page) - reached)
            raise InputError(
                f"cannot be won: {exits[-1]!r} on page {page} waits for {missing!r}, which cannot be visited by then"
            )
    filled = {field.key for name in reached if (field := design.block(name).field)}
    for name, block in design.blocks():
        if block.field and block.field.key and block.field.key not in filled:
            raise InputError(
                f"cannot be won: {name!r} appears after {design.shown_after[name]!r}, which cannot be visited by then"
            )
