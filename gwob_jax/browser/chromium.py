"""Finding and starting the user's Chromium."""

import os
import shutil
from typing import Any

from gwob_jax.errors import RunError, needs_extra

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
          "--no-first-run", "--disable-gpu")  # fmt: skip
_OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def chromium_path() -> str | None:
    return next(filter(None, map(shutil.which, (os.environ.get("GWOB_CHROMIUM") or "", *_NAMES))), None)


def why_no_browser() -> str | None:
    try:
        import playwright  # noqa: F401
    except ImportError:
        return needs_extra("playing real pages", "browser")
    return None if chromium_path() else "no Chromium is on PATH; install it, or name it in GWOB_CHROMIUM"


def launch(playwright: Any, offline: bool = True, headless: bool = True) -> Any:
    """One that is `offline` reaches nothing but 127.0.0.1."""
    from playwright.sync_api import Error

    flags = [*_QUIET, _OFFLINE] if offline else _QUIET
    try:
        return playwright.chromium.launch(executable_path=chromium_path(), args=flags, headless=headless)
    except Error as error:
        raise RunError(f"Chromium did not start: {str(error).splitlines()[0]}") from None
