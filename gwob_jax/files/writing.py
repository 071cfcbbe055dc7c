"""Writing a file whole, or not at all."""

import io
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from gwob_jax.files.paths import is_in_bucket


@contextmanager
def replacing(path: Any) -> Iterator[IO[bytes]]:
    """What is written goes into a draft, which takes the file's place once it is whole."""
    if is_in_bucket(path) or (path.exists() and not path.is_file()):  # an object is uploaded whole; a pipe has no place
        yield (whole := io.BytesIO())
        path.write_bytes(whole.getvalue())
        return
    target = Path(path).resolve()  # so that a link stays one
    draft = target.with_name(f".draft-{secrets.token_hex(6)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        shutil.move(draft, target)  # it renames, and copies only on a mount that cannot
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Any, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
