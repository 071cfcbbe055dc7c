"""The sessions of a server: a bounded pool, in which idle ones expire."""

import functools
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from gwob_jax.errors import GwobError, InputError, brief, unknown

TextEnv = Any  # a WebAgentTextEnv or a FormTextEnv


class NoSuchSession(GwobError):
    pass


class PoolIsFull(GwobError):
    pass


class Pool:
    """Each session of WebShop's protocol is a fork of the env that one of `envs` makes when it is first needed.

    A request about several changes nothing unless all can be met. A session on a WebSocket takes a `seat`.
    """

    def __init__(
        self,
        envs: Mapping[str, Callable[[], TextEnv]],
        most: int,
        idle_seconds: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        if most < 1 or not idle_seconds > 0:
            raise InputError("a server needs room for a session, and an idle time above 0")
        self.envs = {name: functools.cache(make) for name, make in envs.items()}
        self.most, self.idle_seconds, self._clock, self._seats = most, idle_seconds, clock, 0
        self._sessions: OrderedDict[str, tuple[TextEnv, float]] = OrderedDict()  # the least recently used first

    def __len__(self) -> int:
        oldest = self._clock() - self.idle_seconds
        while self._sessions and next(iter(self._sessions.values()))[1] < oldest:
            self._sessions.popitem(last=False)
        return len(self._sessions) + self._seats

    def get(self, ids: Sequence[str]) -> list[TextEnv]:
        len(self)
        if missing := [id for id in ids if id not in self._sessions]:
            raise NoSuchSession(
                f"there is no session {brief(missing[0])}; one expires after {self.idle_seconds:g} seconds of rest"
            )
        for id in ids:
            self._sessions[id] = self._sessions.pop(id)[0], self._clock()
        return [self._sessions[id][0] for id in ids]

    def make_room_for(self, count: int) -> None:
        if len(self) + count > self.most:
            raise PoolIsFull(f"{count} more sessions would pass the limit of {self.most}; close some first")

    @contextmanager
    def seat(self) -> Iterator[None]:
        self.make_room_for(1)
        self._seats += 1
        try:
            yield
        finally:
            self._seats -= 1

    def add(self, env: TextEnv) -> str:
        self._sessions[id := secrets.token_urlsafe(12)] = env, self._clock()
        return id

    def put(self, id: str, env: TextEnv) -> None:
        if id in self._sessions:
            self._sessions[id] = env, self._sessions[id][1]

    def new_env(self, name: str | None) -> TextEnv:
        if (name := name or next(iter(self.envs))) not in self.envs:
            raise unknown("env", name, self.envs)
        return self.envs[name]().fork(seed=secrets.randbits(32))

    def close(self, ids: Sequence[str]) -> None:
        self.get(ids)
        for id in set(ids):
            del self._sessions[id]
