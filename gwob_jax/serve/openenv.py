"""OpenEnv's protocol: a session on each WebSocket at /ws, and /schema, /health and /metadata."""

import asyncio
import json
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI, WebSocket, WebSocketDisconnect

from gwob_jax.errors import InputError, brief, refuse_unknown_arguments
from gwob_jax.serve.sessions import Pool, PoolIsFull
from gwob_jax.text.calls import ACTIONS
from gwob_jax.text.sessions import BATCH, Session, Stage
from gwob_jax.version import VERSION


def _object(title: str, required: Sequence[str] = (), **descriptions: str) -> dict[str, Any]:
    properties = {name: {"type": "string", "description": text} for name, text in descriptions.items()}
    return {"title": title, "type": "object", "properties": properties, "required": list(required)}


_SCHEMA = {
    "action": _object("BrowserGymAction", ["action_str"], action_str=f"One action.\n{ACTIONS}"),
    "observation": _object(
        "BrowserGymObservation",
        ["goal", "axtree_txt", "last_action_error"],
        goal="What to do.",
        axtree_txt="The page, as an accessibility tree.",
        last_action_error="Why the last action was invalid, or else nothing.",
    ),
    "state": _object("State", episode_id="The one that reset was given, or else the seed."),
}


class Batcher:
    """Steps that arrive together run as one batch, and other requests get their turn between two batches."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._waiting: list[tuple[Session, str, asyncio.Future[Session]]] = []
        self._turn = asyncio.Lock()
        session = stage.start(0)
        for size in (1, BATCH):  # so that no client waits for the compiler
            stage.step([session] * size, ["noop()"] * size)

    async def start(self, seed: int) -> Session:
        async with self._turn:
            await asyncio.sleep(0)
            return self.stage.start(seed)

    def step(self, session: Session, reply: str) -> asyncio.Future[Session]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._run)
        self._waiting.append((session, reply, result := loop.create_future()))
        return result

    def _run(self) -> None:
        batch, self._waiting = self._waiting[:BATCH], self._waiting[BATCH:]
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._run)
        sessions, replies, results = zip(*batch, strict=True)
        try:
            for result, session in zip(results, self.stage.step(sessions, replies), strict=True):
                if not result.done():  # its client may have gone
                    result.set_result(session)
        except Exception as error:  # nobody may be left waiting
            for result in results:
                if not result.done():
                    result.set_exception(error)


def _error(code: str, message: object) -> dict[str, Any]:
    return {"type": "error", "data": {"code": code, "message": str(message)}}


class _Client:
    def __init__(self, batcher: Batcher) -> None:
        self._batcher, self._episode_id = batcher, ""
        self._session: Session | None = None

    def _observation(self, session: Session, reward: float | None) -> dict[str, Any]:
        self._session = session
        data = {"observation": session.observation, "reward": reward, "done": session.done, "metadata": session.info}
        return {"type": "observation", "data": data}

    async def _reset(self, data: dict[str, Any]) -> dict[str, Any]:
        refuse_unknown_arguments(data, ("seed", "episode_id"))
        session = await self._batcher.start(secrets.randbits(31) if data.get("seed") is None else data["seed"])
        self._episode_id = str(data.get("episode_id") or session.seed)
        return self._observation(session, None)

    async def answer(self, kind: object, data: dict[str, Any]) -> dict[str, Any]:
        if kind == "reset":
            return await self._reset(data)
        if kind == "state":
            about = {"step_count": self._session.steps, **self._session.info} if self._session else {"step_count": 0}
            return {"type": "state", "data": {"episode_id": self._episode_id or None, **about}}
        if kind != "step":
            return _error("UNKNOWN_TYPE", f"the types are reset, step, state and close, got {brief(kind)}")
        if self._session is None:
            return _error("SESSION_ERROR", "reset comes before the first step")
        # A model's reply may become any object. It then counts as invalid, and does not end the trainer's run.
        session = await self._batcher.step(self._session, data.get("action_str", ""))
        return self._observation(session, session.reward)


async def _converse(socket: WebSocket, client: _Client, idle_seconds: float) -> None:
    while True:
        async with asyncio.timeout(idle_seconds):
            frame = await socket.receive()
        if frame["type"] == "websocket.disconnect":
            return
        try:
            message = json.loads(frame.get("text") or frame.get("bytes") or "")
            if not isinstance(message, dict) or not isinstance(data := message.get("data", {}), dict):
                raise InputError("a message is an object with a type, and its data is an object")
            if message.get("type") == "close":
                return
            answer = await client.answer(message.get("type"), data)
        except InputError as error:
            answer = _error("VALIDATION_ERROR", error)
        except (ValueError, RecursionError):
            answer = _error("INVALID_JSON", "the message is not JSON")
        await socket.send_text(json.dumps(answer))


def add_openenv(app: FastAPI, stage: Callable[[], Stage], pool: Pool, hosts: Sequence[str]) -> Callable[[], Batcher]:
    """The env is made when it is first needed. Calling the result does that beforehand."""
    made: list[Batcher] = []
    making = asyncio.Lock()

    def batcher() -> Batcher:
        if not made:
            made.append(Batcher(stage()))
        return made[0]

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "healthy"}

    @app.get("/schema")
    async def schema() -> dict[str, Any]:
        return _SCHEMA

    @app.get("/metadata")
    async def metadata() -> dict[str, str]:
        return {"name": "gwob_jax", "description": app.summary or "", "version": VERSION}

    @app.websocket("/ws")
    async def session(socket: WebSocket) -> None:
        origin = socket.headers.get("origin")  # any page in the user's browser may try to connect
        if origin and "*" not in hosts and urlsplit(origin).hostname not in hosts:
            await socket.close(1008)
            return
        await socket.accept()
        with suppress(WebSocketDisconnect, TimeoutError):
            try:
                with pool.seat():
                    async with making:
                        ready = made[0] if made else await asyncio.to_thread(batcher)
                    await _converse(socket, _Client(ready), pool.idle_seconds)
            except PoolIsFull as error:
                await socket.send_text(json.dumps(_error("CAPACITY_REACHED", error)))
        with suppress(WebSocketDisconnect, RuntimeError):  # the client may have closed it first
            await socket.close()

    return batcher
