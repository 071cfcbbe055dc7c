"""The server, and its routes in WebShop's protocol.

They run on the event loop, so a session needs no lock. One about many sessions lets others in between two of them.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Annotated, Any, TypeVar

import pydantic
from fastapi import Body, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gwob_jax import limits
from gwob_jax.compat.webshop.env import WebAgentTextEnv
from gwob_jax.errors import InputError
from gwob_jax.serve.sessions import NoSuchSession, Pool, PoolIsFull, TextEnv
from gwob_jax.version import VERSION

T = TypeVar("T")


class _Body(pydantic.BaseModel, extra="forbid", strict=True, str_max_length=limits.ACTION_CHARACTERS):
    pass


class Reset(_Body):
    task: int | None = pydantic.Field(default=None, ge=0, description="A goal's or a site's index, or else any.")
    instruction: str | None = pydantic.Field(default=None, description="In the shop, any request in place of a goal.")


class Create(Reset):
    env: str | None = pydantic.Field(default=None, description="One of the server's envs. By default its first.")


class Step(_Body):
    action: str = pydantic.Field(description="Such as search[red mug], or a whole reply that ends in an action.")


class Named(_Body):
    id: str


class NamedReset(Reset, Named):
    pass


class NamedStep(Step, Named):
    pass


class Page(pydantic.BaseModel):
    id: str
    observation: str
    available_actions: dict[str, Any]


class Result(Page):
    reward: float
    done: bool
    info: dict[str, Any] = pydantic.Field(description="An invalid action changes nothing, and `error` says why.")


_Batch = Body(min_length=1, max_length=limits.BATCHED_REQUESTS)


class _BodyLimit:
    """It counts the bytes as they come, since a request need not declare its length."""

    def __init__(self, app: ASGIApp, most: int) -> None:
        self.app, self.most = app, most

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > self.most:
                raise HTTPException(413, f"the request is past the limit of {self.most:,} bytes")
            return message

        await self.app(scope, counted, send)


def _started(env: TextEnv, how: Reset) -> TextEnv:
    if how.instruction is None:
        env.reset(how.task)
    elif how.task is None and isinstance(env, WebAgentTextEnv):
        env.reset(instruction_text=how.instruction)
    else:
        raise InputError("an instruction is for the shop, and stands in place of a task")
    return env


def _page(id: str, env: TextEnv) -> dict[str, Any]:
    return {"id": id, "observation": env.observation, "available_actions": env.get_available_actions()}


async def _in_turns(items: Iterable[T]) -> AsyncIterator[T]:
    for number, item in enumerate(items):
        if number:
            await asyncio.sleep(0)
        yield item


def _refuse_with(app: FastAPI, kind: type[Exception], status: int) -> None:
    async def refuse(request: Request, error: Exception) -> JSONResponse:
        problems = error.errors()[:5] if isinstance(error, RequestValidationError) else ()
        text = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in problems) or str(error)
        return JSONResponse({"detail": text.encode(errors="replace").decode()}, status)

    app.add_exception_handler(kind, refuse)


def make_app(pool: Pool, hosts: Sequence[str] = ("*",), most_bytes: int = limits.REQUEST_BYTES) -> FastAPI:
    """`hosts` are the names by which it may be called. On loopback that keeps other sites' pages out."""
    app = FastAPI(title="gwob_jax", version=VERSION, summary="Web tasks as text, for language models.")
    app.add_middleware(_BodyLimit, most=most_bytes)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    for kind, status in ((InputError, 422), (RequestValidationError, 422), (NoSuchSession, 404), (PoolIsFull, 429)):
        _refuse_with(app, kind, status)

    @app.get("/")
    async def status_of_the_server() -> dict[str, Any]:
        return {"envs": list(pool.envs), "sessions": len(pool), "most": pool.most, "idle_seconds": pool.idle_seconds}

    @app.post("/batch/create", status_code=201)
    async def create_many(wanted: Annotated[list[Create], _Batch]) -> list[Page]:
        pool.make_room_for(len(wanted))
        envs = [await asyncio.to_thread(lambda how: _started(pool.new_env(how.env), how), how) for how in wanted]
        pool.make_room_for(len(wanted))
        return [Page(**_page(pool.add(env), env)) for env in envs]

    @app.post("/batch/reset")
    async def reset_many(wanted: Annotated[list[NamedReset], _Batch]) -> list[Page]:
        ids = [how.id for how in wanted]
        pairs = zip(pool.get(ids), wanted, strict=True)
        envs = [await asyncio.to_thread(_started, env.fork(), how) for env, how in pairs]
        for id, env in zip(ids, envs, strict=True):
            pool.put(id, env)
        return [Page(**_page(id, env)) for id, env in zip(ids, envs, strict=True)]

    @app.post("/batch/step")
    async def step_many(steps: Annotated[list[NamedStep], _Batch]) -> list[Result]:
        results = []
        async for env, step in _in_turns(zip(pool.get([step.id for step in steps]), steps, strict=True)):
            page, reward, done, info = env.step(step.action)
            results.append(Result(**_page(step.id, env) | {"observation": page}, reward=reward, done=done, info=info))
        return results

    @app.post("/batch/fork", status_code=201)
    async def fork_many(sessions: Annotated[list[Named], _Batch]) -> list[Page]:
        """Name a session several times for as many forks."""
        envs = pool.get([session.id for session in sessions])
        pool.make_room_for(len(envs))
        return [Page(**_page(pool.add(env.fork()), env)) for env in envs]

    @app.post("/batch/close", status_code=204)
    async def close_many(sessions: Annotated[list[Named], _Batch]) -> None:
        pool.close([session.id for session in sessions])

    @app.post("/sessions", status_code=201)
    async def create(how: Create | None = None) -> Page:
        return (await create_many([how or Create()]))[0]

    @app.post("/sessions/{id}/reset")
    async def reset(id: str, how: Reset | None = None) -> Page:
        return (await reset_many([NamedReset(id=id, **dict(how or Reset()))]))[0]

    @app.post("/sessions/{id}/step")
    async def step(id: str, step: Step) -> Result:
        return (await step_many([NamedStep(id=id, action=step.action)]))[0]

    @app.post("/sessions/{id}/fork", status_code=201)
    async def fork(id: str) -> Page:
        return (await fork_many([Named(id=id)]))[0]

    @app.delete("/sessions/{id}", status_code=204)
    async def close(id: str) -> None:
        pool.close([id])

    return app
