"""A language model's reply to one action."""

import re
from typing import NamedTuple

from gwob_jax import limits
from gwob_jax.errors import InputError, brief

VERBS = ("search", "click", "type", "think")
_VERB = f"(?:{'|'.join(VERBS)})"
_MARKED = re.compile(
    rf"(?:(?<!\S)[*_]{{0,2}}(?i:Action)(?: ?\d+)?[*_]{{0,2}} ?:[*_]{{0,2}}|(?i:<action>))(?:\s|```\w*\r?\n|`){{0,40}}"
    rf"(?={_VERB}\[)"
)
_LINE_END = re.compile(r"[\r\n]|</action>|$", re.IGNORECASE)
_COMMAND = re.compile(r"(\w+)\[(.*)\]", re.DOTALL)


class Command(NamedTuple):
    verb: str
    argument: str  # for type, 'element][field'


def _last_marked(reply: str) -> str:
    """The command after the last marker that is not itself inside a command's brackets."""
    start = None
    for marker in _MARKED.finditer(reply):
        before = reply[start : marker.start()] if start is not None else ""
        if _LINE_END.search(before).start() < len(before) or before.count("[") <= before.count("]"):  # type: ignore[union-attr]
            start = marker.end()
    return reply if start is None else reply[start : _LINE_END.search(reply, start).start()]  # type: ignore[union-attr]


def parse_action(reply: object) -> Command:
    """From `click[x]`, from 'Thought: ... Action: click[x]', or from `<action>` tags. The last action counts."""
    if not isinstance(reply, str):
        raise InputError(f"an action is text, got {brief(reply)}")
    limits.check("characters in an action", len(reply), limits.ACTION_CHARACTERS)
    # As in WebShop, a bare action must start at the first character.
    command = _COMMAND.match(reply if re.match(rf"{_VERB}\[", reply) else _last_marked(reply))
    if not command or command[1] not in VERBS:
        raise InputError(f"expected search[keywords], click[value] or type[element][field], got {brief(reply)}")
    if not command[2].strip():
        raise InputError(f"{command[1]}[] has nothing in its brackets")
    if command[1] == "search" and "[" in command[2]:
        raise InputError("keywords cannot contain '[', as in WebShop")
    return Command(command[1], command[2])
