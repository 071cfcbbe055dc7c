"""A policy in the live Django admin and Flask-Admin, each episode from the home page, judged by the database.

    python benchmarks/admins/play.py --episodes 60 --gif docs/images/browse.gif

Django's episodes start signed out, so their instructions begin with the login.
"""

import argparse
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import data
from PIL import Image, ImageDraw, ImageOps
from playwright.sync_api import sync_playwright
from serving import running

import gwob_jax
from gwob_jax.browser.chromium import launch
from gwob_jax.page.secrets import MASK
from gwob_jax.train.results import wilson_interval

FRAMEWORKS = ("django", "flask")
_WINDOW, _BANNER = {"width": 1040, "height": 560}, 48


class Episode(NamedTuple):
    kind: str
    instruction: str
    visit: Any
    wins: bool
    harms: bool
    frames: list[Image.Image]


def _frame(page: Any, instruction: str, step: str) -> Image.Image:
    picture = ImageOps.expand(Image.open(io.BytesIO(page.screenshot())), (0, _BANNER, 0, 0), "#212529")
    text = f"{instruction.replace(data.PASSWORD, '*' * len(MASK))}\n> {step.replace(MASK, '*' * len(MASK))}"
    ImageDraw.Draw(picture).multiline_text((10, 6), text, "white", font_size=14)
    return picture


def play(browser: Any, framework: str, policy: Any, seeds: range, records: bool = False) -> Iterator[Episode]:
    with tempfile.TemporaryDirectory() as folder, running(framework, database := Path(folder) / "admin.db") as home:
        page = browser.new_page(viewport=_WINDOW)
        for seed in seeds:
            data.fill(database)
            before, kind = data.read(database), data.KINDS[seed % len(data.KINDS)]
            instruction, changes = data.task(kind, before, framework == "django", Random(f"{framework} {seed}"))
            page.context.clear_cookies()
            page.goto(home)
            frames = [_frame(page, instruction, "")] if records else []

            def record(step: str, frames: list[Image.Image] = frames, instruction: str = instruction) -> None:
                frames.append(_frame(page, instruction, step))

            visit = gwob_jax.browse(page, instruction, policy, lambda change: True, on_step=record if records else None)
            yield Episode(kind, instruction, visit, *data.judged(before, data.read(database), changes), frames)
        page.close()


def _rate(results: list[bool]) -> str:
    low, high = wilson_interval(sum(results), len(results))
    return f"{sum(results)} of {len(results)} ({low:.0%} to {high:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frameworks", nargs="*", default=FRAMEWORKS)
    parser.add_argument("--policy", default="apps")
    parser.add_argument("--episodes", type=int, default=60, help="for each framework")
    parser.add_argument("--seed", type=int, default=1000, help="the first; those below 1000 were used in development")
    parser.add_argument("--gif", help="record one more episode in Django's admin")
    options = parser.parse_args()
    policy, seeds = gwob_jax.load_policy(options.policy), range(options.seed, options.seed + options.episodes)
    with sync_playwright() as playwright, launch(playwright) as browser:
        for framework in options.frameworks:
            episodes = []
            for episode in play(browser, framework, policy, seeds):
                episodes.append(episode)
                if not episode.wins:
                    print(episode.instruction, *episode.visit.steps, episode.visit.ending, sep="\n    ", flush=True)
            wins, harms = (_rate([getattr(each, name) for each in episodes]) for name in ("wins", "harms"))
            print(f"{framework}: wins {wins}; harm in {harms}")
            for kind in data.KINDS[: len(episodes)]:
                print(f"  {kind}: {_rate([each.wins for each in episodes if each.kind == kind])}", flush=True)
        if options.gif:
            (episode,) = play(browser, "django", policy, range(1, 2), records=True)
            first, *later = episode.frames
            first.save(options.gif, save_all=True, append_images=later, duration=1100, loop=0)


if __name__ == "__main__":
    main()
