"""An env's tasks as real pages in headless Chromium, with the same observation and action."""

from concurrent.futures import ThreadPoolExecutor
from types import TracebackType
from typing import Any

from gwob_jax.apps.world import AppWorld
from gwob_jax.browser.apps import AppDriver
from gwob_jax.browser.chromium import launch, why_no_browser
from gwob_jax.browser.driver import Driver
from gwob_jax.browser.pages import PageDriver
from gwob_jax.browser.sites import SiteDriver
from gwob_jax.browser.thread import OnThread
from gwob_jax.classic.dom.world import DomWorld
from gwob_jax.core.env import Env
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.errors import InputError, RunError
from gwob_jax.host.calls import as_action
from gwob_jax.render import BODY_WIDTH, WINDOW_HEIGHT
from gwob_jax.sites.world import SiteWorld

_DRIVERS: dict[type, Any] = {AppWorld: AppDriver, SiteWorld: SiteDriver, DomWorld: PageDriver}


class BrowserEnv:
    """`reset(state)` opens the task of a simulated episode's first state. From there only the page decides.

    The reward is the unshaped final one: the page has no verdicts to give before the end.

    `env` and `params` are from `make`. Observations have their shapes, and come from the live page.

    Example, with Chromium:
        with gwob_jax.BrowserEnv(env, params) as browser:
            seen = browser.reset(state)
            seen, reward, terminated, truncated, info = browser.step(env.expert_action(state, params))
    """

    def __init__(self, env: Env, params: Params | None = None) -> None:
        if not isinstance(env.world, DomWorld | SiteWorld):
            raise InputError(f"{env.name} has no real pages")
        self._world = env.world
        if isinstance(env.world, DomWorld) and (env.config.dense or not env.config.actionable):
            raise InputError("the browser env gives the compact, actionable observation only")
        if reason := why_no_browser():
            raise InputError(reason)
        from playwright.sync_api import sync_playwright

        self.env, self.params = env, env.default_params if params is None else params
        self._driver: Driver | None = None
        self._thread = ThreadPoolExecutor(1)
        self._playwright = OnThread(lambda: sync_playwright().start(), self._thread)()
        try:
            self._browser = launch(self._playwright)
        except RunError:
            self._playwright.stop()
            self._thread.shutdown()
            raise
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
        html = self._world.export_html(state)
        self.page.goto("about:blank")  # a new window object, so that the last page's script is gone
        self.page.set_content(html)
        driver = next(driver for kind, driver in _DRIVERS.items() if isinstance(self._world, kind))
        self._driver, self._time, self._is_over = driver(self.page, self.env, self.params, state), 0, False
        return self._driver.observe(0)[0]

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._driver is None:
            raise InputError("call reset before step")
        action = int(as_action(action))
        is_known = action >= 0 and (action < self.env.num_actions or not isinstance(self._world, SiteWorld))
        if is_known and not self._is_over:
            self._driver.act(*divmod(action, self.env.config.elements))
        self._time += not self._is_over
        observation, outcome = self._driver.observe(self._time)
        success, terminated = outcome == Outcome.SUCCESS, outcome != Outcome.RUNNING
        final = self.params.success_reward if success else self.params.failure_reward
        reward = float(final) if terminated and not self._is_over else 0.0
        truncated = bool(self._time >= self.params.max_steps_in_episode)
        self._is_over = terminated or truncated
        return observation, reward, terminated, truncated, {"success": success, "outcome": outcome}
