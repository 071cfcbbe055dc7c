"""The `pattern` of a control: whether a browser heeds it, what fits it, and a value that does."""

import functools
import random
from collections.abc import Iterator

import regex

from gwob_jax.errors import InputError, brief

_SECONDS = 0.5
_ATTEMPTS, _LONGEST_VALUE, _ALPHABET = 12, 40, "0257aenAKZ -.@/!"

# A browser compiles a pattern with JavaScript's `v` flag, which is strict about marks, above all within a class.
_GRAMMAR = regex.compile(
    r"""(?x)(?(DEFINE)
    (?<escape>\\(?:[fnrtv0]|c[A-Za-z]|x\p{AHex}{2}|u\p{AHex}{4}|u\{\p{AHex}+\}|[\^$\\.*+?()\[\]{}|/]))
    (?<set>\\(?:[dDsSwW]|[pP]\{[\w=]+\}))
    (?<letter>(?&escape)|\\[b&\-!\#%,:;<=>@`~]|(?!(?<mark>[&!\#$%*+,.:;<=>?@^`~])(?P=mark))[^()\[\]{}/\-\\|])
    (?<operand>(?>(?&class)|(?&set)|(?&letter)))
    (?<class>\[\^?+(?:(?&operand)(?:(?:&&(?&operand))++|(?:--(?&operand))++)|(?:(?&letter)-(?&letter)|(?&operand))*+)\])
    (?<atom>(?&class)|(?&escape)|(?&set)|\\[1-9]\d*|\\k<\w+>|\((?:\?(?:[ims-]*:|<\w+>))?(?&all)\)|[^\[\]{}()\\*+?|^$])
    (?<all>(?:[|^$]|\\[bB]|\(\?<?[=!](?&all)\)|(?&atom)(?:(?:[*+?]|\{\d+(?:,\d*)?\})\??)?)*+)
    )(?&all)"""
)
_IN_PYTHON = {r"\d": "[0-9]", r"\D": "[^0-9]", r"\w": "[0-9A-Za-z_]", r"\W": "[^0-9A-Za-z_]"}


def is_heeded_by_a_browser(pattern: str) -> bool:
    try:
        return bool(_GRAMMAR.fullmatch(pattern, timeout=_SECONDS) and compiled_pattern(pattern))
    except (InputError, TimeoutError):
        return False


def _in_python(escape: regex.Match[str]) -> str:
    if escape["code"]:
        return f"\\U{int(escape['code'], 16):08x}"
    return f"(?P={escape['group']})" if escape["group"] else _IN_PYTHON.get(escape[0], escape[0])


@functools.lru_cache(maxsize=1024)
def compiled_pattern(pattern: str) -> regex.Pattern[str]:
    """As JavaScript reads it. A design may also have one that only Python reads."""
    try:
        if not _GRAMMAR.fullmatch(pattern, timeout=_SECONDS):
            return regex.compile(pattern, regex.ASCII if "\\p{" not in pattern else 0)
        escapes = r"\\(?:u\{(?<code>\w+)\}|k<(?<group>\w+)>|.)"
        return regex.compile(regex.sub(escapes, _in_python, pattern), regex.VERSION1)
    except (regex.error, RecursionError, OverflowError, TimeoutError) as error:
        raise InputError(f"the pattern {brief(pattern)} cannot be read: {error}") from None


def _match(pattern: str, text: str, partial: bool = False) -> regex.Match[str] | None:
    try:
        return compiled_pattern(pattern).fullmatch(text, partial=partial, timeout=_SECONDS)
    except TimeoutError:
        raise InputError(f"the pattern {brief(pattern)} takes too long") from None


def fits_pattern(pattern: str, text: str) -> bool:
    return bool(_match(pattern, text))


def values_that_fit(pattern: str, rng: random.Random) -> Iterator[str]:
    """Each is grown a character at a time, among those after which it can still fit."""
    alphabet = sorted({*_ALPHABET, *pattern})
    for _ in range(_ATTEMPTS):
        text = ""
        while len(text) < _LONGEST_VALUE:
            growths = (text + character for character in rng.sample(alphabet, len(alphabet)))
            if not (text := next((grown for grown in growths if _match(pattern, grown, partial=True)), "")):
                break
            if text == " ".join(text.split()) and fits_pattern(pattern, text):
                yield text
