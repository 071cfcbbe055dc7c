"""Drawing text and boxes with Pillow, in whichever installed font has each character."""

import functools
import itertools
from collections.abc import Iterator

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont, ImageOps

from gwob_jax.render import Box

INK, MUTED, LINE, PAPER, SHADE = "#212529", "#6c757d", "#ced4da", "#ffffff", "#f1f3f5"
LINK, GOOD, BAD, MARK = "#0b5ed7", "#198754", "#dc3545", "#fd7e14"


@functools.cache
def _default_font(bold: bool) -> str:
    """DejaVu Sans comes with matplotlib, so pictures look the same on every machine."""
    return font_manager.findfont(font_manager.FontProperties(family="DejaVu Sans", weight="bold" if bold else "normal"))


@functools.cache
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()


@functools.cache
def _system_fonts() -> list[str]:
    return sorted(font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, "Sans" not in path, path))


@functools.cache
def _font_with(character: str, bold: bool) -> str | None:
    if ord(character) in _characters(_default_font(bold)):
        return _default_font(bold)
    return next(
        (path for path in _system_fonts() if ord(character) in _characters(path) and "Emoji" not in path),
        None,
    )


_font = functools.cache(ImageFont.truetype)


def _runs(text: str, size: int, bold: bool) -> Iterator[tuple[str, ImageFont.FreeTypeFont]]:
    """A character that no font has is spelt as its code point, so it is never lost in a blank box."""
    for path, run in itertools.groupby(" ".join(text.split()), lambda character: _font_with(character, bold)):
        characters = "".join(character if path else f"\\u{ord(character):04x}" for character in run)
        yield characters, _font(path or _default_font(bold), size)


def text_width(text: str, size: int = 12, bold: bool = False) -> float:
    return sum(font.getlength(run) for run, font in _runs(text, size, bold))


def _fitting(text: str, width: float, size: int, bold: bool) -> int:
    """How many of the first characters fit."""
    count = min(len(text), int(width / size * 4) + 1)
    while count > 1 and (needed := text_width(text[:count], size, bold)) > width:
        count = min(count - 1, int(count * width / needed) + 1)
    return count


def wrapped(text: str, width: float, size: int = 12, bold: bool = False) -> list[str]:
    lines, text = [], " ".join(text.split())
    while text:
        count = _fitting(text, width, size, bold)
        if count < len(text) and " " in text[1 : count + 1]:
            count = text.rindex(" ", 1, count + 1)
        lines.append(text[:count])
        text = text[count:].lstrip()
    return lines


class Canvas:
    def __init__(self, width: int, height: int, colour: str = PAPER) -> None:
        self.image = Image.new("RGB", (width, height), colour)
        self._draw = ImageDraw.Draw(self.image, "RGBA")

    def box(
        self, box: Box, fill: str | None = None, outline: str | None = None, radius: int = 4, line: int = 1
    ) -> None:
        left, top, width, height = map(round, box)
        self._draw.rounded_rectangle((left, top, left + width, top + height), radius, fill, outline, line)

    def text(
        self,
        text: str,
        box: Box,
        size: int = 12,
        colour: str = INK,
        bold: bool = False,
        centred: bool = False,
    ) -> None:
        """One line, in the middle of the box's height. What does not fit ends in an ellipsis."""
        left, top, width, height = box
        if (count := _fitting(text, width, size, bold)) < len(text):
            text = text[: max(count - 2, 0)] + "…"
        left += (width - text_width(text, size, bold)) / 2 if centred else 0
        for run, font in _runs(text, size, bold):
            self._draw.text((left, top + height / 2 + size * 0.36), run, colour, font, anchor="ls")
            left += font.getlength(run)

    def paragraph(
        self,
        text: str,
        left: float,
        top: float,
        width: float,
        size: int = 12,
        colour: str = INK,
        bold: bool = False,
    ) -> float:
        """Wrapped text. Gives the top of whatever follows."""
        for line in wrapped(text, width, size, bold):
            self.text(line, (left, top, width, size * 1.4), size, colour, bold)
            top += size * 1.4
        return top


def on_one_size(images: list[Image.Image]) -> list[Image.Image]:
    """Each is filled up at its right and its bottom."""
    size = max(image.width for image in images), max(image.height for image in images)
    return [ImageOps.expand(image, (0, 0, size[0] - image.width, size[1] - image.height), PAPER) for image in images]


def side_by_side(images: list[Image.Image], gap: int = 12, columns: int = 4) -> Image.Image:
    """For images of one size."""
    width, height, rows = images[0].width + gap, images[0].height + gap, -(-len(images) // columns)
    sheet = Image.new("RGB", (width * min(len(images), columns) + gap, height * rows + gap), SHADE)
    for i, image in enumerate(images):
        sheet.paste(image, (gap + width * (i % columns), gap + height * (i // columns)))
    return sheet
