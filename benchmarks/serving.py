"""What `gwob serve` gives 256 sessions at once in each protocol, and the text env beside BrowserGym.

    python benchmarks/serving.py
    python benchmarks/serving.py --browsergym

Both protocols play the same sites, and each step clicks a box or enters a text. The clients share the machine with the
server. `--other FOLDER` serves WebShop's protocol from another checkout.
"""

import argparse
import asyncio
import contextlib
import json
import re
import socket
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator

from websockets.asyncio.client import connect

import gwob_jax

SESSIONS, STEPS, DESIGNS = 256, 20, "level2"
TASKS = ("click-button", "click-checkboxes", "enter-text", "login-user")

Player = Callable[[], Awaitable[None]]


@contextlib.contextmanager
def serving(folder: str, *flags: str) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "gwob_jax", "serve", "--designs", DESIGNS, "--port", str(port), *flags]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "running on" in line)
            yield port
        finally:
            server.terminate()


async def over_a_socket(port: int, seed: int, stack: contextlib.AsyncExitStack) -> Player:
    client = await stack.enter_async_context(connect(f"ws://127.0.0.1:{port}/ws", proxy=None))
    await client.send(json.dumps({"type": "reset", "data": {"seed": seed}}))
    box = re.search(r"\[(\d+)\] textbox", json.loads(await client.recv())["data"]["observation"]["axtree_txt"])
    message = json.dumps({"type": "step", "data": {"action_str": f"click('{box[1]}')" if box else "noop()"}})

    async def step() -> None:
        await client.send(message)
        assert not json.loads(await client.recv())["data"]["done"]

    return step


async def over_http(port: int, seed: int, stack: contextlib.AsyncExitStack) -> Player:
    """A bare client leaves the cores to the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    stack.callback(writer.close)

    async def post(path: str, record: dict) -> dict:
        body = json.dumps(record)
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        answer = (await reader.readuntil(b"\r\n\r\n")).lower()
        return json.loads(await reader.readexactly(int(answer.partition(b"content-length: ")[2].split()[0])))

    page = await post("/sessions", {"env": "sites", "task": seed})
    box = re.search(r"\[(.+)\] text box", page["observation"])

    async def step() -> None:
        result = await post(f"/sessions/{page['id']}/step", {"action": f"click[{box[1]}]" if box else "think[hm]"})
        assert not result["done"]

    return step


async def steps_per_second(port: int, start: Callable[..., Awaitable[Player]]) -> float:
    async def play(step: Player) -> None:
        for _ in range(STEPS):
            await step()

    async with contextlib.AsyncExitStack() as stack:
        players = await asyncio.gather(*(start(port, seed, stack) for seed in range(SESSIONS)))
        await asyncio.gather(*(step() for step in players))  # the first step compiles
        started = time.perf_counter()
        await asyncio.gather(*map(play, players))
        return SESSIONS * STEPS / (time.perf_counter() - started)


def beside_browsergym() -> None:
    """Episodes of five steps that do nothing, with their resets."""
    from language_model import BrowserGymTask

    def rate(env: object, episodes: int, replies: str | list[str], sessions: int = 1) -> float:
        started = time.perf_counter()
        for seed in range(episodes):
            env.reset(seed=seed * sessions)
            for _ in range(5):
                env.step(replies)
        return 5 * episodes * sessions / (time.perf_counter() - started)

    one, batch = gwob_jax.TextEnv("MiniWoB-v0", tasks=TASKS), gwob_jax.TextBatch("MiniWoB-v0", SESSIONS, tasks=TASKS)
    for name, case in {
        "TextEnv": (one, 400, "noop(0)"),
        "TextBatch": (batch, 4, ["noop(0)"] * SESSIONS, SESSIONS),
    }.items():
        print(f"{name}: {max(rate(*case) for _ in range(2)):,.0f} steps/s")  # the first round compiles
    rates = []
    for task in TASKS:
        with contextlib.closing(BrowserGymTask(task)) as real:
            rates.append(rate(real, 2, "noop(0)"))
    print(f"BrowserGym: {len(rates) / sum(1 / each for each in rates):.1f} steps/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", default=".", metavar="FOLDER")
    parser.add_argument("--browsergym", action="store_true")
    options = parser.parse_args()
    if options.browsergym:
        beside_browsergym()
        sys.exit()
    with serving(".", "--env", "Sites-v0") as port:
        print(f"OpenEnv's protocol: {asyncio.run(steps_per_second(port, over_a_socket)):,.0f} steps/s", flush=True)
    with serving(options.other) as port:
        print(f"WebShop's protocol: {asyncio.run(steps_per_second(port, over_http)):,.0f} steps/s")
