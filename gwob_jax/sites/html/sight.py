"""Whether a person can see an element. Nothing is laid out, so this goes by its style and that of its ancestors."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gwob_jax.sites.html.cascade import WINDOW, Style, pixels, solid

PROPERTIES = frozenset(
    """display visibility content-visibility opacity filter position top right bottom left margin-top margin-left
    text-indent width height max-width max-height min-width min-height flex flex-grow overflow overflow-x overflow-y
    clip clip-path transform scale translate animation animation-name""".split()
)
_NEVER_SHOWN = ("head", "script", "style", "template", "noscript", "datalist")
_INLINE = frozenset("a abbr b bdi bdo cite code em font i kbd label mark q s small span strong sub sup u".split())
_BOXES = ("input", "select", "textarea", "button", "img")
_FAINTEST = 0.05
_OUT_OF_FLOW, _IN_FLOW, _BEYOND = 500, 1500, 3000  # pixels; layouts in columns shift elements by up to a page's width


class Sight(NamedTuple):
    is_displayed: bool = True
    is_visible: bool = True  # CSS's `visibility`, which a descendant can take back
    is_in_view: bool = True
    opacity: float = 1.0

    @property
    def is_spoken(self) -> bool:
        """A screen reader reads what is out of view, too."""
        return self.is_displayed and self.is_visible

    @property
    def is_seen(self) -> bool:
        return self.is_spoken and self.is_in_view and self.opacity > _FAINTEST


def _word(style: Style, name: str, default: str = "") -> str:
    return getattr(style[name][0], "lower_value", default) if name in style else default


def _amount(token: Any) -> float | None:
    if token.type == "percentage":
        return float(token.value / 100)
    return float(token.value) if token.type == "number" else None


def _arguments(style: Style, name: str, *functions: str) -> list[Any]:
    calls = (token for token in style.get(name, []) if token.type == "function" and token.lower_name in functions)
    return [argument for call in calls for argument in solid(call.arguments) if argument != ","]


def _length(style: Style, name: str, whole: float = 0) -> float | None:
    """A percentage is one of `whole`."""
    if name not in style:
        return None
    token = style[name][0]
    return token.value * whole / 100 if token.type == "percentage" and (whole or not token.value) else pixels(token)


def is_inline(name: str, style: Style) -> bool:
    is_lifted = _word(style, "position") in ("absolute", "fixed")
    return not is_lifted and _word(style, "display", "inline" if name in _INLINE else "block") in ("inline", "contents")


def _is_displayed(name: str, attributes: Mapping[str, str], style: Style) -> bool:
    if name in _NEVER_SHOWN or (name == "input" and attributes.get("type", "").lower() == "hidden"):
        return False
    is_shut = (name == "dialog" or "popover" in attributes) and "open" not in attributes
    is_replaced = name in ("video", "audio", "canvas") or (name == "object" and "data" in attributes)
    is_folded = _word(style, "content-visibility") == "hidden" or attributes.get("hidden") == "until-found"
    default = "none" if is_shut or "hidden" in attributes else "block"
    return _word(style, "display", default) != "none" and not is_replaced and not (is_folded and name not in _BOXES)


def _is_off_screen(style: Style) -> bool:
    position = _word(style, "position", "static")
    is_lifted = position in ("absolute", "fixed")
    for start, end, side in (("left", "right", "width"), ("top", "bottom", "height")):
        shift = _length(style, f"margin-{start}") or 0
        if position != "static":
            whole = WINDOW[side] if position == "fixed" or (is_lifted and side == "width") else 0
            forwards, backwards = _length(style, start, whole), _length(style, end, whole)
            is_pushed_from_the_end = not is_lifted or abs(backwards or 0) >= WINDOW[side]
            if forwards is not None:
                shift += forwards
            elif is_pushed_from_the_end:
                shift -= backwards or 0
        if position == "fixed" and not -(_length(style, side) or _OUT_OF_FLOW) < shift < WINDOW[side]:
            return True
        if shift <= -(_OUT_OF_FLOW if is_lifted else _IN_FLOW) or (side == "width" and shift >= _BEYOND):
            return True
    return (_length(style, "text-indent") or 0) <= -_IN_FLOW


def _is_transformed_away(style: Style) -> bool:
    scales = _arguments(style, "transform", "scale", "scalex", "scaley") + style.get("scale", [])
    shifts = _arguments(style, "transform", "translate", "translatex", "translatey", "translate3d")
    is_far = any(abs(pixels(shift) or 0) >= _IN_FLOW for shift in shifts + style.get("translate", []))
    return is_far or any(amount is not None and abs(amount) <= _FAINTEST for amount in map(_amount, scales))


def _has_no_size(name: str, style: Style) -> bool:
    """What a container holds spills out of it, unless it clips."""
    overflows = {_word(style, each, "visible") for each in ("overflow", "overflow-x", "overflow-y")}
    if name not in _BOXES and (overflows == {"visible"} or is_inline(name, style) or name in ("html", "body")):
        return False
    growth = style.get("flex-grow") or style.get("flex")
    grows = bool(growth) and getattr(growth[0], "lower_value", "") != "none" and _amount(growth[0]) != 0  # type: ignore[index]
    for side, whole in WINDOW.items():
        lengths = [_length(style, f"max-{side}"), None if grows else _length(style, side)]
        least = _length(style, f"min-{side}", whole) or 0
        if any(length is not None and max(length, least) <= 1 for length in lengths):
            return True
    return False


def _is_clipped_away(style: Style) -> bool:
    edges = [pixels(token) if token.type != "number" else token.value for token in _arguments(style, "clip", "rect")]
    if len(edges) == 4 and None not in edges and _word(style, "position") in ("absolute", "fixed"):
        top, right, bottom, left = edges
        if min(right - left, bottom - top) <= 1:  # type: ignore[operator]
            return True
    insets = [token.value if token.type == "percentage" else 0 for token in _arguments(style, "clip-path", "inset")]
    top, right, bottom, left = (insets * 4 + [0] * 4)[:4] if len(insets) != 3 else (*insets, insets[1])
    sizes = _arguments(style, "clip-path", "circle", "ellipse")[:1] or _arguments(style, "clip-path", "polygon")
    is_a_point = bool(sizes) and all(getattr(size, "value", 1) == 0 for size in sizes)
    return top + bottom >= 100 or left + right >= 100 or is_a_point


def sight_of(name: str, attributes: Mapping[str, str], style: Style, around: Sight) -> Sight:
    is_displayed = around.is_displayed and "inert" not in attributes and _is_displayed(name, attributes, style)
    if not style:
        return around._replace(is_displayed=is_displayed)
    visibility = _word(style, "visibility")
    is_visible = {"visible": True, "initial": True, "hidden": False, "collapse": False}.get(
        visibility, around.is_visible
    )
    is_gone, opacity = _is_off_screen(style) or _has_no_size(name, style) or _is_clipped_away(style), around.opacity
    is_animated = any(name in style and _word(style, name) != "none" for name in ("animation", "animation-name"))
    if not is_animated:  # else these are only where it starts from
        is_gone |= _is_transformed_away(style)
        for amount in map(_amount, style.get("opacity", []) + _arguments(style, "filter", "opacity")):
            opacity *= 1 if amount is None else min(max(amount, 0), 1)
    return Sight(is_displayed, is_visible, around.is_in_view and not is_gone, opacity)
