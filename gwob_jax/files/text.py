"""Files to text, in whichever encoding an editor or a spreadsheet saved them."""

import codecs
import re
from pathlib import Path

from gwob_jax import limits
from gwob_jax.errors import InputError

# UTF-32's marks begin with UTF-16's, so they are tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")


def read_text(path: Path) -> str:
    """The file's text, with Unix line ends."""
    try:
        if path.is_char_device():
            raise InputError("is a device, not a file")
        limits.check("file size in bytes", path.stat().st_size, limits.FILE_BYTES)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    text = _decode(data).lstrip("\ufeff").rstrip("\x1a")
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise InputError(f"line {line}: has a NUL character, so it is not plain text; save it as JSON or CSV")
    if not text or text.isspace():
        raise InputError("is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _declared_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return None


def _decode(data: bytes) -> str:
    declared = _declared_encoding(data)
    try:
        return data.decode(declared or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    # Reading a partly UTF-8 file as Windows-1252 would garble its accents without a word.
    if declared is None and not _UTF8_SEQUENCE.search(data):
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError:
            pass
    raise InputError(f"line {line}: damaged text or mixed encodings; save the file as UTF-8")
