"""The real MiniWoB++ in headless Chromium."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType
from typing import Any, Self
from urllib.parse import unquote

from gwob_jax.browser.chromium import chromium_path
from gwob_jax.browser.miniwob.actions import ACTION_TYPES
from gwob_jax.errors import InputError, needs_extra

# It waits for the page's short timers, which it counts from its first call on, and for jQuery's animations.
_WAIT_FOR_REST = """
const done = arguments[0], start = Date.now();
if (!window.gwobPending) {
  const pending = (window.gwobPending = new Set()), [set, clear] = [window.setTimeout, window.clearTimeout];
  window.gwobLater = set.bind(window);
  window.setTimeout = (call, delay = 0, ...rest) => {
    if (delay > 900 || typeof call !== "function") return set(call, delay, ...rest);
    const id = set(() => { pending.delete(id); call(...rest); }, delay);
    pending.add(id);
    return id;
  };
  window.clearTimeout = (id) => { pending.delete(id); clear(id); };
}
const canMove = () => !WOB_DONE_GLOBAL && !!window.jQuery;
const isBusy = () => canMove() && (gwobPending.size || jQuery.timers.length);
const wait = () => (isBusy() && Date.now() - start < 3000 ? gwobLater(wait, 20) : done(canMove()));
wait();
"""


def at_rest(env: Any, observation: Mapping[str, Any], has_acted: bool) -> Mapping[str, Any]:
    """The observation, with the elements that the page has once it is at rest. The env's own `step` does not wait."""
    instance = getattr(getattr(env, "unwrapped", env), "instance", None)
    if instance is None or instance.died:
        return observation
    may_have_moved = instance.driver.execute_async_script(_WAIT_FOR_REST)
    if not (may_have_moved and has_acted):
        return observation
    fresh, _ = instance.get_observation(use_cached_fields=True)
    return {**observation, "dom_elements": fresh["dom_elements"], "screenshot": fresh["screenshot"]}


def why_no_miniwob() -> str | None:
    try:
        import miniwob  # noqa: F401
    except ImportError:
        return needs_extra("playing the real tasks", "miniwob")
    has_programs = "MINIWOB_CHROMEDRIVER" in os.environ or (chromium_path() and shutil.which("chromedriver"))
    return None if has_programs else "the real tasks need Chromium and its driver (in Debian, chromium-driver) on PATH"


def pages_in(folder: Path) -> list[str]:
    """The names of a folder's tasks, which are written for MiniWoB++ as CompWoB's are."""
    if not (names := sorted(page.stem for page in folder.glob("*.html"))):
        raise InputError(f"{folder}: is no folder with .html pages")
    return names


class BrokenPageError(InputError):
    """No episode of the task can start."""


class RealTask:
    """`env` is MiniWoB++'s own. The page is loaded afresh for each episode, since its state outlives a reset.

    Without `clock`, an episode may take any time. `pages` is a folder that has the task, and then it has no fields.
    """

    def __init__(self, name: str, screenshots: bool = False, clock: bool = False, pages: Path | None = None) -> None:
        if reason := why_no_miniwob():
            raise InputError(reason)
        from miniwob.action import ActionSpaceConfig, ActionTypes
        from miniwob.environment import MiniWoBEnvironment
        from miniwob.selenium_instance import HTML_DIR

        # With these, Selenium downloads nothing and reports nothing.
        programs = {"MINIWOB_CHROME_BINARY": chromium_path(), "MINIWOB_CHROMEDRIVER": shutil.which("chromedriver")}
        for variable, value in (programs | {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}).items():
            os.environ.setdefault(variable, value or "")
        actions = ActionSpaceConfig(action_types=[ActionTypes[kind] for kind in ACTION_TYPES])
        self._screenshots, self._has_clock, self._closing = screenshots, clock, contextlib.ExitStack()
        self._folder, self._has_fields = Path(HTML_DIR, "miniwob"), pages is None
        if pages is not None:  # they look for MiniWoB++'s scripts beside their folder
            root = Path(self._closing.enter_context(tempfile.TemporaryDirectory()))
            for part in ("core", "common"):
                shutil.copytree(Path(HTML_DIR, part), root / part)
            self._folder = shutil.copytree(pages, root / "pages")
        self.env: Any = MiniWoBEnvironment("click-test", action_space_config=actions)
        self._closing.callback(self.env.close)
        self._instance = self.env.instance
        self.turn_to(name)

    def turn_to(self, name: str) -> None:
        """Another task in the same browser, which takes seconds to start."""
        from miniwob.fields import get_field_extractor

        self._instance.url = (self._folder / f"{name}.html").as_uri()
        self._instance.field_extractor = get_field_extractor(name) if self._has_fields else lambda utterance: []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._closing.close()

    def reset(self, seed: int) -> Any:
        from selenium.common.exceptions import JavascriptException

        file = unquote(self._instance.url.rpartition("/")[2])
        self._instance.driver.get(self._instance.url)
        if self._instance.driver.execute_script("return typeof core") == "undefined":
            raise InputError(f"{file}: does not load ../core/core.js")
        if not self._has_clock:
            self._instance.driver.execute_script("core.EPISODE_MAX_TIME = 1e9")
        try:
            return self.env.reset(seed=seed, options={"record_screenshots": self._screenshots})[0]
        except JavascriptException as error:
            raise BrokenPageError(f"{file}: its own script fails: {str(error.msg).splitlines()[0]}") from error

    def step(self, action: Mapping[str, Any]) -> tuple[Any, bool, bool]:
        """The observation, whether the episode has ended, and whether it was won."""
        observation, _, done, _, info = self.env.step(action)
        return observation, done, done and info["raw_reward"] == 1
