"""A reply to one of BrowserGym's actions, and an action back to text."""

import ast
import inspect
import warnings
from typing import Any, NamedTuple

import regex

from gwob_jax import limits
from gwob_jax.errors import InputError, brief

ACTIONS = """\
click('12') clicks the element with the number 12.
fill('12', 'text') replaces what a box holds.
select_option('12', 'text') chooses an option of a list.
press('12', 'Enter') presses a key on an element.
noop() does nothing."""


class Call(NamedTuple):
    name: str
    bid: str = ""
    text: str = ""  # what is entered or chosen, or the key

    def __str__(self) -> str:
        arguments = {"noop": [], "click": [self.bid]}.get(self.name, [self.bid, self.text])
        return f"{self.name}({', '.join(map(repr, arguments))})"


# BrowserGym's signatures. Each gives the element and the text.


def _click(bid: Any, button: Any = "left", modifiers: Any = ()) -> tuple[Any, Any]:
    if button != "left" or modifiers:
        raise InputError("only a plain click of the left button is possible")
    return bid, ""


def _fill(bid: Any, value: Any, enable_autocomplete_menu: Any = False) -> tuple[Any, Any]:
    return bid, value


def _select_option(bid: Any, options: Any) -> tuple[Any, Any]:
    if isinstance(options, list | tuple) and len(options) != 1:
        raise InputError("a list takes one option")
    return bid, options[0] if isinstance(options, list | tuple) else options


def _press(bid: Any, key_comb: Any) -> tuple[Any, Any]:
    return bid, key_comb


def _noop(wait_ms: Any = 1000) -> tuple[Any, Any]:
    return "", ""


_FUNCTIONS: dict[str, Any] = {each.__name__[1:]: each for each in (_click, _fill, _select_option, _press, _noop)}
_SIGNATURES = {name: inspect.signature(function) for name, function in _FUNCTIONS.items()}
_STRING = "|".join(rf"{q * 3}(?:\\.|(?!{q * 3})[^\\])*+{q * 3}|{q}(?:\\.|[^\\\n{q}])*+{q}" for q in "'\"")
# A call within another's string is part of that string.
_CALL = regex.compile(
    rf"""(?<![\w.])(?:{"|".join(_FUNCTIONS)}) ?\((?:{_STRING}|[^()'"]|\([^()]*+\))*+\)""", regex.DOTALL
)
_MARKS = regex.compile(r"(?i)<action>|</action>|<think>|</think>|```|(?<!\w)action\W{0,2}:")
_PATIENCE_SECONDS = 0.2


def _chosen(reply: str) -> str | None:
    """The first call after the last mark of an action that has one, or else the last call. Thoughts do not count."""
    calls = list(_CALL.finditer(reply, timeout=_PATIENCE_SECONDS))
    blanked = _CALL.sub(lambda call: " " * len(call[0]), reply, timeout=_PATIENCE_SECONDS)
    marks = [(mark.start(), mark[0].lower()) for mark in _MARKS.finditer(blanked)]
    events = sorted([*marks, *((call.start(), call[0]) for call in calls)])
    last, marked = None, None
    is_thinking = is_marked = is_fenced = False
    for _, event in events:
        if event in ("<think>", "</think>"):
            is_thinking = event == "<think>"
            last, marked = (last, marked) if is_thinking else (None, None)
        elif is_thinking:
            continue
        elif event == "```":
            is_marked = is_fenced = not is_fenced
        elif not event.endswith(")"):
            is_marked = event != "</action>"
        else:
            last, marked, is_marked = event, event if is_marked else marked, False
    return marked or last


def _evaluated(text: str) -> tuple[str, Any, Any]:
    """Its arguments must be literals, so nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of an escape that Python does not know
            call: Any = ast.parse(text, mode="eval").body
        arguments = [ast.literal_eval(argument) for argument in call.args]
        named = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError, MemoryError):
        raise InputError(f"{brief(text)} is no call with plain arguments; put each text in quotes") from None
    try:
        _SIGNATURES[call.func.id].bind(*arguments, **named)
    except TypeError as error:
        raise InputError(f"{call.func.id}: {error}") from None
    return call.func.id, *_FUNCTIONS[call.func.id](*arguments, **named)


def parse_call(reply: object) -> Call:
    """From an action alone, or from a reply that has reasoning around it."""
    if not isinstance(reply, str):
        raise InputError(f"a reply is text, got {brief(reply)}")
    limits.check("characters in a reply", len(reply), limits.ACTION_CHARACTERS)
    try:
        text = _chosen(reply)
    except TimeoutError:
        raise InputError("the reply has too many calls that never close") from None
    if text is None:
        raise InputError(f"found no action in the reply; the actions are {', '.join(_FUNCTIONS)}")
    name, bid, value = _evaluated(text)
    if not all(type(each) in (str, int, float) for each in (bid, value)):
        raise InputError(f"{name} takes texts, got {brief(text)}")
    return Call(name, str(bid).strip(" []"), str(value).encode(errors="replace").decode())
