"""Playwright on a thread of its own. Its blocking calls refuse a thread whose event loop runs, as a notebook's does."""

import inspect
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any


class OnThread:
    """Stands for one of Playwright's objects. Each use of it happens on `thread`, and is waited for."""

    def __init__(self, target: Any, thread: Executor) -> None:
        self._target, self._thread = target, thread

    def _run(self, work: Callable[[], Any]) -> Any:
        return self._wrapped(self._thread.submit(work).result())

    def _wrapped(self, result: Any) -> Any:
        if isinstance(result, list):
            return list(map(self._wrapped, result))
        is_playwrights = callable(result) or type(result).__module__.startswith("playwright.sync_api")
        return OnThread(result, self._thread) if is_playwrights else result

    def __getattr__(self, name: str) -> Any:
        if inspect.isfunction(getattr(type(self._target), name, None)):  # finding a method needs no trip
            return OnThread(getattr(self._target, name), self._thread)
        return self._run(lambda: getattr(self._target, name))

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._run(lambda: self._target(*arguments, **options))
