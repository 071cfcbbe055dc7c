"""A language model's reply to one action."""

import re
from typing import NamedTuple

from gwob_jax import limits
from gwob_jax.errors import InputError, brief

_ACTION_LINE = re.compile(r"(?:^|\s)[*_]{0,2}Action(?: ?\d+)?[*_]{0,2} ?:[*_]{0,2}[ \t]*\n?[ \t]*", re.IGNORECASE)
_COMMAND = re.compile(r"(\w+)\[(.*)\]", re.DOTALL)
VERBS = ("search", "click", "type", "think")


class Command(NamedTuple):
    verb: str
    argument: str  # for type, 'element][field'


def parse_action(reply: object) -> Command:
    """From `click[x]`, or from a whole 'Thought: ... Action: click[x]', where the last Action counts."""
    if not isinstance(reply, str):
        raise InputError(f"an action is text, got {brief(reply)}")
    limits.check("characters in an action", len(reply), limits.ACTION_CHARACTERS)
    text = reply  # as in WebShop, a bare action must start at the first character
    if not text.startswith(tuple(f"{verb}[" for verb in VERBS)):
        for marker in reversed(list(_ACTION_LINE.finditer(text))):
            line = text[marker.end() : marker.end() + limits.INSTRUCTION_CHARACTERS].partition("\n")[0].lstrip("`")
            if line.startswith(tuple(f"{verb}[" for verb in VERBS)):
                text = line
                break
    command = _COMMAND.match(text)
    if not command or command[1] not in VERBS:
        raise InputError(f"expected search[keywords], click[value] or type[element][field], got {brief(reply)}")
    if not command[2].strip():
        raise InputError(f"{command[1]}[] has nothing in its brackets")
    if command[1] == "search" and "[" in command[2]:
        raise InputError("keywords cannot contain '[', as in WebShop")
    return Command(command[1], command[2])
