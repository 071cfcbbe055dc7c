"""The declarations that win on each element, from the page's own style sheets and attributes."""

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

import regex
import tinycss2
from cssselect2 import SelectorError
from cssselect2 import parser as selectors
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from gwob_jax import limits

Style = dict[str, list[Any]]  # the tokens of each property's value
WINDOW = {"width": 1280, "height": 720}

_PIXELS = {"px": 1, "em": 16, "rem": 16, "ex": 8, "ch": 8, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78}
_PIXELS |= {"vw": WINDOW["width"] / 100, "vh": WINDOW["height"] / 100}
_SIDES = ("top", "right", "bottom", "left")
_OF_FOUR_SIDES = {"inset": _SIDES, "margin": tuple(f"margin-{side}" for side in _SIDES)}
_MEDIA = {"orientation": "landscape", "hover": "hover", "pointer": "fine", "prefers-color-scheme": "light"}
_MEDIA |= {"prefers-reduced-motion": "no-preference", "scripting": "enabled"}
# The matcher does not know these states. Like `:hover`, none of them holds on a page that has just opened.
_STATES = regex.compile(r":(?:focus-within|focus-visible|target|visited)(?![\w-])", regex.IGNORECASE)
_DEEPEST_RULE, _UNLAYERED = 8, 10**9
_COMPARISONS: dict[str, Callable] = {"<": operator.lt, ">": operator.gt, "=": operator.eq}


class _Rule(NamedTuple):
    selector: str
    layer: int
    declarations: list[Any]


def solid(tokens: list[Any]) -> list[Any]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def pixels(token: Any) -> float | None:
    if token.type == "number" and token.value == 0:
        return 0
    if token.type == "dimension" and token.lower_unit in _PIXELS:
        return float(token.value * _PIXELS[token.lower_unit])
    return None


def _parted(tokens: list[Any]) -> list[list[Any]]:
    parts: list[list[Any]] = [[]]
    for token in tokens:
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _has_feature(tokens: list[Any]) -> bool:
    """Such as `min-width: 40em`, or `400px <= width < 900px`."""
    names = [token.lower_value for token in tokens if token.type == "ident"]
    side = names[0].rpartition("-")[2] if names else ""
    if side not in WINDOW:
        return bool(names) and names[0] in _MEDIA and names[1:] in ([], [_MEDIA[names[0]]])
    amounts = [WINDOW[side] if token.type == "ident" else pixels(token) for token in tokens if token.type != "literal"]
    signs = "".join(token.value if token.type == "literal" else " " for token in tokens).split()
    signs = [{"min": ">=", "max": "<="}.get(names[0][:3], "=") if sign == ":" else sign for sign in signs]
    return None not in amounts and all(
        any(mark in sign and holds(left, right) for mark, holds in _COMPARISONS.items())
        for left, sign, right in zip(amounts, signs, amounts[1:], strict=False)
    )


def _is_our_medium(tokens: list[Any]) -> bool:
    for query in _parted(solid(tokens)):
        words = {token.lower_value for token in query if token.type == "ident"}
        features = [_has_feature(solid(token.content)) for token in query if token.type == "() block"]
        is_screen = words <= {"screen", "all", "only", "not", "and", "or"}
        if (is_screen and (any if "or" in words else all)(features)) != ("not" in words):
            return True
    return False


def _rules(
    content: list[Any], layers: list[str], parent: str = "", layer: int = _UNLAYERED, depth: int = 0
) -> Iterator[_Rule]:
    """`layers` gathers the names of cascade layers in their order, and `parent` is the selector of a nesting rule."""
    if parent:
        yield _Rule(parent, layer, [each for each in content if each.type == "declaration"])
    for rule in content:
        selector, inner_layer = parent, layer
        if rule.type == "qualified-rule":
            parts = [tinycss2.serialize(part).strip() for part in _parted(rule.prelude)]
            if parent:
                parts = [(part if "&" in part else f"& {part}").replace("&", f":is({parent})") for part in parts]
            selector = ",".join(parts)
            limits.check("characters in a selector", len(selector), limits.SELECTOR_CHARACTERS)
        elif rule.type != "at-rule":
            continue
        elif rule.lower_at_keyword == "layer":
            names = [tinycss2.serialize(part).strip() or str(len(layers)) for part in _parted(rule.prelude)]
            layers += [name for name in names if name not in layers]
            inner_layer = min(layer, layers.index(names[0]))
        elif rule.lower_at_keyword == "supports":
            if tinycss2.serialize(rule.prelude).strip().lower().startswith("not"):
                continue
        elif rule.lower_at_keyword != "media" or not _is_our_medium(rule.prelude):
            continue
        if rule.content is not None and depth < _DEEPEST_RULE:
            yield from _rules(tinycss2.parse_blocks_contents(rule.content), layers, selector, inner_layer, depth + 1)


def _sheets(tree: LexborHTMLParser, linked: Mapping[str, str]) -> Iterator[str]:
    for node in tree.css("style, link[rel~=stylesheet i]:not([rel~=alternate i]):not([disabled])"):
        attributes = node.attributes
        is_css = (attributes.get("type") or "text/css").lower() == "text/css"
        if is_css and _is_our_medium(tinycss2.parse_component_value_list(attributes.get("media") or "")):
            yield node.text() if node.tag == "style" else linked.get(attributes.get("href") or "", "")


def _longhands(declarations: list[Any], wanted: Collection[str]) -> list[tuple[bool, str, list[Any]]]:
    found = []
    for each in declarations:
        if each.type != "declaration" or not (value := solid(each.value)):
            continue
        if each.lower_name in _OF_FOUR_SIDES and len(value) <= 4:
            places = ((0, 0, 0, 0), (0, 1, 0, 1), (0, 1, 2, 1), (0, 1, 2, 3))[len(value) - 1]
            found += [
                (each.important, n, [value[i]]) for n, i in zip(_OF_FOUR_SIDES[each.lower_name], places, strict=True)
            ]
        elif each.lower_name in wanted:
            found.append((each.important, each.lower_name, value))
    return found


def _matches(tree: LexborHTMLParser, selector_list: str) -> Iterator[tuple[Any, tuple[int, int, int]]]:
    for part in _parted(tinycss2.parse_component_value_list(_STATES.sub(":hover", selector_list))):
        try:
            (selector,) = selectors.parse(part)
            if selector.pseudo_element is None:
                yield from ((node, selector.specificity) for node in tree.css(tinycss2.serialize(part).strip()))
        except (SelectorError, SelectolaxError, RecursionError):
            continue


def styles_of(tree: LexborHTMLParser, wanted: Collection[str], linked: Mapping[str, str]) -> dict[int, Style]:
    """The `wanted` properties of elements, by `mem_id`. `linked` has the text of style sheets, by their address."""
    layers: list[str] = []
    rules = [rule for sheet in _sheets(tree, linked) for rule in _rules(tinycss2.parse_stylesheet(sheet), layers)]
    useful = [(rule, longhands) for rule in rules if (longhands := _longhands(rule.declarations, wanted))]
    selector_count = sum(rule.selector.count(",") + 1 for rule, _ in useful)
    limits.check("selectors times elements", selector_count * len(tree.css("*")), limits.SELECTOR_TESTS)

    ranked: dict[int, dict[str, tuple[Any, list[Any]]]] = defaultdict(dict)

    def declare(node: Any, longhands: list[Any], is_inline: bool, layer: int, specificity: tuple[int, ...]) -> None:
        own = ranked[node.mem_id]
        for is_important, name, value in longhands:
            rank = (is_important, is_inline, -layer if is_important else layer, specificity)
            if name not in own or rank >= own[name][0]:
                own[name] = rank, value

    for rule, longhands in useful:
        for node, specificity in _matches(tree, rule.selector):
            declare(node, longhands, False, rule.layer, specificity)
    for node in tree.css("[style]"):
        declare(node, _longhands(tinycss2.parse_blocks_contents(node.attributes["style"] or ""), wanted), True, 0, ())
    return {element: {name: value for name, (_, value) in own.items()} for element, own in ranked.items()}
