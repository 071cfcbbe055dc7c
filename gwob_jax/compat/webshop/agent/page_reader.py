"""A shop's page, read back from its text in any mode but html."""

import re
from dataclasses import dataclass, field

from gwob_jax.errors import InputError, brief
from gwob_jax.files.values import as_cents
from gwob_jax.shop.design import Screen

HOME, PREV, NEXT, BUY = "Back to Search", "< Prev", "Next >", "Buy Now"
DETAIL_TABS = ("Description", "Features")

_BUTTONS = {HOME, PREV, NEXT, BUY, *DETAIL_TABS, "Reviews", "Attributes", "Search"}
_RICH_BUTTON = re.compile(r"\s*\[(clicked )?button\] (.*) \[(?:clicked )?button_\]")
_PRICE = re.compile(r"(?:Price: )?(\$[\d,.]+)(?: (?:to|-) (\$[\d,.]+))?")
_LABELLED = re.compile(r"(Title|Options|Selected|Actions)(?: \((.*?)\))?: (.*)")
_GROUP_NAMES = (
    "color size style flavor scent fit type pattern name material shape quantity packaging number of items item package"
)


@dataclass
class ReadPage:
    instruction: str = ""
    screen: Screen | None = None  # None for a receipt or an 'OK.'
    buttons: list[str] = field(default_factory=list)
    results: list[tuple[str, str, int]] = field(default_factory=list)  # id, title, top price in cents
    title: str = ""
    cents: int | None = None  # the top of a range
    options: list[tuple[str, str]] = field(default_factory=list)  # group, value; the group may be ''
    selected: list[str] = field(default_factory=list)
    text: str = ""  # a tab's


def _top_price(text: str) -> int | None:
    match = _PRICE.fullmatch(text.strip())
    return max(as_cents(amount.rstrip("."), mark=".") for amount in match.groups() if amount) if match else None


def _bracketed(text: str) -> list[str]:
    """The values of '[a] [b]' or '[a][b]'."""
    text = text.strip()
    return re.split(r"\] ?\[", text[1:-1]) if text.startswith("[") and text.endswith("]") else []


def read_page(observation: str, group_names: frozenset[str] = frozenset()) -> ReadPage:
    """`group_names` helps in the mode `text`, which prints an option group's name like one more option."""
    if observation.lstrip().lower().startswith(("<!doctype", "<html")):
        raise InputError("the agent reads every text mode but html")
    is_flat = " [SEP] " in observation
    lines = [line for line in observation.split(" [SEP] " if is_flat else "\n") if line.strip()]
    page = ReadPage()
    page.selected = [m[1] for line in lines if (m := re.fullmatch(r"You have clicked (.*)\.", line.strip()))]
    lines = [line for line in lines if not line.startswith("You have clicked ")]
    lines = _take_instruction(lines, page)

    items: list[tuple[str, str]] = []  # (role, text), with the role button, option or text
    for line in lines:
        stripped = line.strip()
        labelled = None if is_flat else _LABELLED.fullmatch(stripped)
        if is_flat:
            items.append(("button" if stripped in _BUTTONS else "text", stripped))
        elif rich := _RICH_BUTTON.fullmatch(line):
            items.append(("option" if line.startswith("  ") and rich[2] not in _BUTTONS else "button", rich[2]))
        elif labelled and labelled[1] == "Title":
            page.title = labelled[3]
        elif labelled and (values := _bracketed(labelled[3])):
            if labelled[1] == "Options":
                page.options += [(labelled[2] or "", value) for value in values]
            page.selected += values * (labelled[1] == "Selected")
            items += [("button", value) for value in values if labelled[1] == "Actions"]
        elif (values := _bracketed(stripped)) and (len(values) == 1 or _BUTTONS.issuperset(values)):
            items += [("button", value) for value in values]
        else:
            items.append(("text", stripped))
    page.buttons = [text for role, text in items if role == "button"]
    body = [(role, text) for role, text in items if text not in _BUTTONS or role != "button"]

    if BUY in page.buttons:
        page.screen = Screen.PRODUCT
        _read_product(page, body, is_flat, group_names)
    elif body and re.fullmatch(r"Page \d+ \(Total results: \d+\)", body[0][1]):
        page.screen = Screen.RESULTS
        _read_results(page, [text for _, text in body[1:]])
    elif PREV in page.buttons:
        page.screen, page.text = Screen.TAB, "\n".join(text for _, text in body)
    elif "Search" in page.buttons:
        page.screen = Screen.SEARCH
    return page


def _take_instruction(lines: list[str], page: ReadPage) -> list[str]:
    """The instruction follows 'Instruction:', or else is whatever stands before the first button."""
    for i, line in enumerate(lines):
        before, marker, rest = line.partition("Instruction:")
        if marker and not before.strip():
            text, *after = [rest, *lines[i + 1 :]] if rest.strip() else lines[i + 1 :] or [""]
            page.instruction = text.strip()
            return after
        if line.lstrip().startswith("[") or line.strip() in _BUTTONS:
            page.instruction = " ".join(lines[:i]).strip()
            return lines[i:]
    return lines


def _read_results(page: ReadPage, texts: list[str]) -> None:
    card: list[str] = []
    for text in texts:
        if card and (cents := _top_price(text)) is not None:
            page.results.append((card[0], " ".join(card[1:]), cents))
            card = []
        else:
            card.append(text)


def _read_product(page: ReadPage, body: list[tuple[str, str]], is_flat: bool, group_names: frozenset[str]) -> None:
    prices = [i for i, (_, text) in enumerate(body) if text.startswith("Price:")]
    if not prices:
        raise InputError(f"a product's page has no price: {brief(body)}")
    page.cents = _top_price(body[prices[-1]][1])
    above = body[: prices[-1]]
    if not page.title and above and above[-1][0] == "text":
        page.title = above.pop()[1]
    group, generic = "", set(_GROUP_NAMES.split())
    for role, text in above:
        name, bracket, values = text.partition(" [")
        if role == "option":
            page.options.append((group, text))
        elif not is_flat and bracket:
            page.options += [(name, value) for value in _bracketed(f"[{values}")]
        elif not is_flat or not group or text in group_names or generic.issuperset(text.split()):
            group = text
        else:
            page.options.append((group, text))
