"""A shop's page, read back from its text in any mode but html.

A product's text may hold anything, brackets and buttons' names too, so parts are known by their places.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gwob_jax.errors import InputError
from gwob_jax.files.values import as_cents
from gwob_jax.shop.design import Screen

HOME, PREV, NEXT, BUY = "Back to Search", "< Prev", "Next >", "Buy Now"
DETAIL_TABS = ("Description", "Features")

_SEP = " [SEP] "
_NAVIGATION, _ACTIONS = {HOME, PREV, NEXT, "Search"}, {BUY, HOME, *DETAIL_TABS, "Reviews", "Attributes"}
_RICH_BUTTON = re.compile(r"\s*\[(?:clicked )?button\] (.*) \[(?:clicked )?button_\]")
_PRICE = re.compile(r"(?:Price: )?(\$[\d,.]+)(?: (?:to|-) (\$[\d,.]+))?")
_PAGE_NUMBER = re.compile(r"Page \d+ \(Total results: \d+\)")
_LABELLED = re.compile(r"(Title|Options|Selected)(?: \((.*?)\))?: (.*)")
_HEADER = re.compile(r"(?:^|(?<=\n)|(?<=\[SEP\] ))Instruction:(?: \[SEP\] (.*?) \[SEP\] |\s*(.*))")
_GROUP_WORDS = frozenset(
    "color size style flavor scent fit type pattern name material shape quantity packaging number of items item "
    "package special team length width design model edition configuration".split()
)


class Price(NamedTuple):
    """In cents. WebShop shows some prices as a range, and judges a hidden draw from it."""

    low: int
    top: int


@dataclass
class ReadPage:
    instruction: str = ""
    screen: Screen | None = None  # None for a receipt, or for a reply such as 'OK.'
    buttons: list[str] = field(default_factory=list)
    results: list[tuple[str, str, Price]] = field(default_factory=list)  # id, title, price
    title: str = ""
    price: Price = Price(0, 0)
    options: list[tuple[str, str]] = field(default_factory=list)  # group, value; the group may be ''
    selected: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # a tab's


def _price(text: str) -> Price | None:
    match = _PRICE.fullmatch(text)
    amounts = [as_cents(amount.rstrip("."), mark=".") for amount in match.groups() if amount] if match else []
    return Price(min(amounts), max(amounts)) if amounts else None


def _bracketed(text: str) -> list[str]:
    """The values of '[a] [b]' or '[a][b [c]]'."""
    if not (text.startswith("[") and text.endswith("]")):
        return []
    values, depth, start = [], 0, 0
    for i, character in enumerate(text):
        start = i + 1 if character == "[" and not depth else start
        depth += (character == "[") - (character == "]")
        if character == "]" and not depth:
            values.append(text[start:i])
    return re.split(r"\] ?\[", text[1:-1]) if depth else values


def _buttons_of(line: str, is_flat: bool) -> list[str]:
    if is_flat:
        return [line]
    return [rich[1]] if (rich := _RICH_BUTTON.fullmatch(line)) else _bracketed(line.removeprefix("Actions: "))


def _current(observation: str) -> tuple[str, str, bool]:
    """The instruction, the page below it, and whether that is flat. Earlier pages stand before the current one."""
    headers = list(_HEADER.finditer(observation))
    if not headers:  # the instruction is then whatever stands before the first button
        instruction, bracket, rest = f"\n{observation}".partition("\n[")
        return (" ".join(instruction.split()), f"[{rest}", False) if bracket else ("", "", False)
    instructions = [(header[1] or header[2] or "").strip() for header in headers]
    last = headers[len(headers) - 1 - instructions[::-1].index(instructions[0])]
    return instructions[0], observation[last.end() :], last[1] is not None


def read_page(observation: str, group_names: Collection[str] = (), title: str = "") -> ReadPage:
    """The mode `text` marks neither an option group's name nor a title's start; `group_names` and `title` help."""
    if observation.lstrip().lower().startswith(("<!doctype", "<html")):
        raise InputError("the agent reads every text mode but html")
    instruction, text, is_flat = _current(observation)
    lines = [line.strip() for line in text.split(_SEP if is_flat else "\n") if line.strip()]
    page = ReadPage(instruction)
    while lines and not is_flat and lines[-1].startswith("You have clicked "):
        lines.pop()

    def take_buttons(end: int, known: Collection[str]) -> None:
        while lines and (buttons := _buttons_of(lines[end], is_flat)):
            if not set(buttons) <= set(known) - set(page.buttons) | ({HOME} if end else set()):
                return
            page.buttons += buttons
            lines.pop(end)

    take_buttons(0, _NAVIGATION)
    if HOME in page.buttons and lines and _PAGE_NUMBER.fullmatch(lines[0]):
        page.screen, _ = Screen.RESULTS, lines.pop(0)
        take_buttons(0, _NAVIGATION)
        page.results = list(_results(lines, is_flat))
    elif any(line.startswith("Price: ") and _price(line) for line in lines) and _ends_as_a_product(lines, is_flat):
        page.screen = Screen.PRODUCT
        take_buttons(-1, _ACTIONS)
        _read_product(page, lines, is_flat, group_names, title)
    elif PREV in page.buttons:
        page.screen, page.texts = Screen.TAB, lines
    elif "Search" in page.buttons:
        page.screen = Screen.SEARCH
    return page


def _ends_as_a_product(lines: list[str], is_flat: bool) -> bool:
    last = {button for line in lines[-5:] for button in _buttons_of(line, is_flat)}
    return BUY in _buttons_of(lines[-1], is_flat) and (DETAIL_TABS[0] in last or lines[-1].startswith("Actions: "))


def _results(lines: list[str], is_flat: bool) -> Iterator[tuple[str, str, Price]]:
    card: list[str] = []
    for line in lines:
        if len(card) > 1 and (price := _price(line)):
            yield (_buttons_of(card[0], is_flat) or card)[0], _SEP.join(card[1:]), price
            card = []
        else:
            card.append(line)


def _read_product(page: ReadPage, lines: list[str], is_flat: bool, group_names: Collection[str], title: str) -> None:
    at, page.price = max((i, price) for i, line in enumerate(lines) if line[0] == "P" and (price := _price(line)))
    above = lines[:at]
    if not is_flat and len(above) == 1 and above[0].startswith("Title: "):  # the verifier's own format
        for match in filter(None, map(_LABELLED.fullmatch, lines)):
            values = _bracketed(match[3])
            page.title = match[3] if match[1] == "Title" else page.title
            page.options += [(match[2] or "", value) for value in values if match[1] == "Options"]
            if match[1] == "Selected":
                page.selected += values
        return
    parts = title.split(_SEP) if is_flat and above[-1 - title.count(_SEP) :] == title.split(_SEP) else above[-1:]
    page.title, group = _SEP.join(parts), ""
    for line in above[: len(above) - len(parts)]:
        name, bracket, rest = line.partition(" [")
        if not is_flat and (rich := _RICH_BUTTON.fullmatch(line)):
            page.options.append((group, rich[1]))
        elif not is_flat and bracket:
            # ReAct's own pages put a second pair of brackets round what is selected.
            page.options += [(name, re.sub(r"^\[([^][]*)\]$", r"\1", v)) for v in _bracketed(f"[{rest}")]
        elif not is_flat or not group or line in group_names or _GROUP_WORDS.issuperset(line.split()):
            group = line
        else:
            page.options.append((group, line))
