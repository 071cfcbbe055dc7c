"""Files to bytes and to text."""

import codecs
import gzip
import io
import zlib
from pathlib import Path

from gwob_jax import limits
from gwob_jax.errors import InputError, brief

SAVE_AS_UTF_8 = "save it as UTF-8"
NAME_THE_ENCODING = f"{SAVE_AS_UTF_8}, or name its encoding, as in --encoding cp1252"
_MARKS = (
    (codecs.BOM_UTF8, "UTF-8"),
    (codecs.BOM_UTF32_LE, "UTF-32"),  # before UTF-16's, which it starts with
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)


def suffix_of(path: Path) -> str:
    """That of the file inside, for a gzipped one."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    try:
        if not isinstance(path, Path):  # in a bucket
            return path.read_bytes()
        if path.is_char_device():
            raise InputError("is a device, not a file")
        limits.check("file size in bytes", path.stat().st_size, limits.FILE_BYTES)
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as file, io.BytesIO() as data:
            while chunk := file.read(2**24):
                limits.check("unpacked size in bytes", data.tell() + data.write(chunk), limits.FILE_BYTES)
            return data.getvalue()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def decoded(data: bytes, encoding: str | None = None, advice: str = NAME_THE_ENCODING) -> str:
    """A byte-order mark decides, then `encoding`, and else it is UTF-8. Nothing is guessed."""
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    encoding = marked or encoding or "UTF-8"
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except LookupError:
        raise InputError(f"unknown encoding {brief(encoding)}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line}: is not {encoding}; {advice}") from None


def read_text(path: Path, encoding: str | None = None, advice: str = NAME_THE_ENCODING) -> str:
    """The file's text, with Unix line ends."""
    text = decoded(read_bytes(path), encoding, advice).rstrip("\x1a")
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise InputError(f"line {line}: has a NUL character, so it is no text in UTF-8; {advice}")
    if not text or text.isspace():
        raise InputError("is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")
