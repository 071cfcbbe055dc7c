"""Files to bytes and to text."""

import gzip
import io
import math
import zlib
from pathlib import Path

import charset_normalizer

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, warn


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


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text, with Unix line ends. Without an `encoding` it is Unicode, or else Windows-1252."""
    data = read_bytes(path)
    try:
        text = data.decode(encoding) if encoding else _detected(data)
    except LookupError:
        raise InputError(f"unknown encoding {brief(encoding)}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: is not {encoding}") from None
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise InputError(f"line {line}: has a NUL character, so it is not plain text; save it as JSON or CSV")
    if not text or text.isspace():
        raise InputError("is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _detected(data: bytes) -> str:
    wide = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
    known = ["ascii", "utf_8", *(wide if b"\0" in data else ["cp1252"])]
    matches = charset_normalizer.from_bytes(data, cp_isolation=known, threshold=math.inf, preemptive_behaviour=False)
    best = max(matches, key=lambda match: _ascii_share(str(match)), default=None)
    if best is None:
        raise InputError("is neither Unicode nor Windows-1252; save it as UTF-8, or name its encoding")
    if best.encoding == "cp1252":
        warn("is not Unicode, so it was read as Windows-1252; if letters look wrong, name its encoding")
    return str(best)


def _ascii_share(text: str) -> float:
    """A wrong reading of a table or of JSON has less. The library's own ranking misreads some short files."""
    printable = text.encode("ascii", "ignore").translate(None, bytes(range(9)) + bytes(range(14, 32)))
    return (len(printable) - text.count("\0")) / max(len(text), 1)
