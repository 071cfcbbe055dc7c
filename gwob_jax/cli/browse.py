"""gwob browse"""

import argparse
from typing import Any
from urllib.parse import urlsplit

from gwob_jax.cli.shared import Commands, add_command
from gwob_jax.errors import InputError, RunError


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "browse", _browse, "let a policy carry out an instruction in a live application")
    parser.add_argument("url", metavar="URL")
    parser.add_argument("instruction", metavar="INSTRUCTION")
    parser.add_argument("--policy", metavar="DIR", help="a run's folder or a policy file (default: the shipped one)")
    parser.add_argument("--step-limit", type=int, default=40, metavar="N", help="default: 40")
    parser.add_argument("--show", action="store_true", help="open a window to watch it in")


def _ask(change: Any) -> bool:
    print(f"This can change stored data:\n{change}")
    try:
        return input("Send it? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _browse(options: argparse.Namespace) -> int:
    from gwob_jax.browser.chromium import launch, why_no_browser

    if urlsplit(options.url).scheme not in ("http", "https"):
        raise InputError("the URL must begin with http:// or https://")
    if reason := why_no_browser():
        raise InputError(reason)
    from playwright.sync_api import Error, sync_playwright

    from gwob_jax.agents.browsing import browse

    with sync_playwright() as playwright, launch(playwright, offline=False, headless=not options.show) as browser:
        page = browser.new_page()
        try:
            page.goto(options.url)
        except Error as error:  # its message goes on with the URL, which may hold a password
            raise RunError(f"the page did not open: {error.message.partition(' at ')[0].splitlines()[0]}") from None
        visit = browse(page, options.instruction, options.policy, _ask, options.step_limit, print)
    print(f"Ended: {visit.ending}. Steps: {len(visit.steps)}. Changes sent: {len(visit.changes)}.")
    return 0 if visit.done else 1
