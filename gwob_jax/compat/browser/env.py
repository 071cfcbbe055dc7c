"""An env's tasks as real pages in headless Chromium, with the same observation and action."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import TracebackType
from typing import Any

import jax

from gwob_jax.compat.browser.observation import DomObserver, Read
from gwob_jax.compat.browser.thread import OnThread
from gwob_jax.compat.host.calls import as_action
from gwob_jax.core.env import Env
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.dom.nodes import BODY_WIDTH, WINDOW_HEIGHT
from gwob_jax.dom.tables import Trait
from gwob_jax.dom.website import asset
from gwob_jax.dom.world import PageWorld
from gwob_jax.errors import InputError, RunError
from gwob_jax.shop.compiler import goal_queries
from gwob_jax.shop.world import ShopWorld

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
          "--no-first-run", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND")  # fmt: skip
_READ_DOM = asset(__package__, "read_dom.js")
_POINT_AT = """(i) => {
  window.controls[i].scrollIntoView({block: "center"});
  const box = window.controls[i].getClientRects()[0];
  return [box.left + box.width / 2, box.top + box.height / 2];
}"""


def chromium_path() -> str | None:
    return next(filter(None, map(shutil.which, (os.environ.get("GWOB_CHROMIUM") or "", *_NAMES))), None)


def why_no_browser() -> str | None:
    try:
        import playwright  # noqa: F401
    except ImportError:
        return "real pages need the browser extra: pip install '.[browser]'"
    return None if chromium_path() else "no Chromium is on PATH; install it, or name it in GWOB_CHROMIUM"


class BrowserEnv:
    """`reset(state)` opens the task of a simulated episode's first state. From there only the page decides.

    The reward is the unshaped final one: the page has no verdicts to give before the end.
    """

    def __init__(self, env: Env, params: Params | None = None) -> None:
        if not isinstance(env.world, PageWorld):
            raise InputError(f"{env.name} has no real pages")
        self._world = env.world
        if env.config.dense or not env.config.actionable:
            raise InputError("the browser env gives the compact, actionable observation only")
        if reason := why_no_browser():
            raise InputError(reason)
        from playwright.sync_api import Error, sync_playwright

        self.env, self.params = env, env.default_params if params is None else params
        self._observer: DomObserver | None = None
        self._thread = ThreadPoolExecutor(1)
        self._playwright = OnThread(lambda: sync_playwright().start(), self._thread)()
        try:
            self._browser = self._playwright.chromium.launch(executable_path=chromium_path(), args=_QUIET)
        except Error as error:
            self._playwright.stop()
            self._thread.shutdown()
            raise RunError(f"Chromium did not start: {str(error).splitlines()[0]}") from None
        self.page = self._browser.new_page(viewport={"width": BODY_WIDTH, "height": WINDOW_HEIGHT})

    def close(self) -> None:
        if self._browser is not None:
            self._browser.close()
            self._playwright.stop()
            self._thread.shutdown()
            self._browser = None

    def __enter__(self) -> "BrowserEnv":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def reset(self, state: State) -> Observation:
        world, html = self._world, self._world.export_html(state)
        self.page.goto("about:blank")  # a new window object, so that the last page's script is gone
        self.page.set_content(html)
        self._queries = goal_queries(world.goal_of(state)) if isinstance(world, ShopWorld) else []
        self._first = jax.device_get(self.env.get_obs(state, self.params))
        self._traits, self._is_over = world.host_tables.words.traits, False
        self._observer, self._time = DomObserver(world, self._first), 0
        return self._observe()

    def _observe(self) -> Observation:
        assert self._observer is not None
        self._read = self.page.evaluate(_READ_DOM)
        return self._observer.observe(self._read, self._time, self.params.max_steps_in_episode)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._observer is None:
            raise InputError("call reset before step")
        row, element = divmod(int(as_action(action)), self.env.config.elements)
        source = self._observer.sources.get(element, -1) if row >= 0 else -1
        if source >= 0 and not self._is_over:
            self._act(source, self._read["elements"][source], row)
        self._time += not self._is_over
        observation, outcome = self._observe(), Outcome[self._read["outcome"].upper()]
        success, terminated = outcome == Outcome.SUCCESS, outcome != Outcome.RUNNING
        final = self.params.success_reward if success else self.params.failure_reward
        reward = float(final) if terminated and not self._is_over else 0.0
        truncated = bool(self._time >= self.params.max_steps_in_episode)
        self._is_over = terminated or truncated
        return observation, reward, terminated, truncated, {"success": success, "outcome": outcome}

    def _click(self, source: int) -> None:
        self.page.mouse.click(*self.page.evaluate(_POINT_AT, source))

    def _act(self, source: int, element: Read, row: int) -> None:
        """Do what a person would with this control and this row's value."""
        assert self._observer is not None
        tag, values = element["tag"], self._first["row_value"]
        if not tag.startswith(("input", "select")):
            self._click(source)
            return
        text_id = values[row] if row < len(values) else 0
        value, traits = self._world.library.texts.strings[text_id], Trait(int(self._traits[text_id]))
        control = self.page.evaluate_handle("(i) => window.controls[i]", source).as_element()
        assert control is not None
        control.focus()
        if element["id"] == "box":
            if row < len(self._queries) and self._queries[row]:
                control.fill(self._queries[row])
                self.page.keyboard.press("Enter")
                self._observer.searched |= 1 << row
        elif tag == "select":
            control.select_option(value=[value] if value in element["options"] else [])
        elif tag == "input_radio":
            if value in element["options"]:
                self._click(source - element["options"].index(element["option"]) + element["options"].index(value))
        elif tag == "input_checkbox":
            if Trait.TRUTHY in traits:
                self._click(source)
        else:
            control.fill("" if tag == "input_number" and Trait.NUMBER not in traits else value)
