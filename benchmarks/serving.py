"""How long a fork takes, and what `gwob serve` gives 256 sessions at once. The clients share the machine with it.

python benchmarks/serving.py
"""

import asyncio
import copy
import socket
import statistics
import subprocess
import sys
import time
import timeit

import httpx

import gwob_jax

SESSIONS, ROUNDS = 256, 3
ACTIONS = ("search[leather wallet]", "click[Next >]", "click[< Prev]", "click[Back to Search]")


def time_forks() -> None:
    envs = {"shop": gwob_jax.WebAgentTextEnv("text"), "sites": gwob_jax.FormTextEnv(env_id="Sites-v0", difficulty=2)}
    envs["shop"].step(ACTIONS[0])
    for name, env in envs.items():
        snapshot = env.snapshot()
        calls = {"fork": env.fork, "snapshot": env.snapshot, "restore": lambda e=env, s=snapshot: e.restore(s)}
        calls["deepcopy"] = lambda env=env: copy.deepcopy(env)
        times = (f"{what} {min(timeit.repeat(call, number=200)) / 200e-6:.0f} µs" for what, call in calls.items())
        print(f"{name}: {', '.join(times)}")


async def one_by_one(port: int, ids: list[str]) -> list[float]:
    """Each session has a connection of its own. A bare client leaves the cores to the server."""

    async def play(id: str) -> list[float]:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        waits = []
        for action in ACTIONS * ROUNDS:
            body, started = f'{{"action": "{action}"}}', time.perf_counter()
            head = f"POST /sessions/{id}/step HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            answer = (await reader.readuntil(b"\r\n\r\n")).lower()
            assert answer.startswith(b"http/1.1 200"), answer
            await reader.readexactly(int(answer.partition(b"content-length: ")[2].split()[0]))
            waits.append(time.perf_counter() - started)
        writer.close()
        return waits

    return [wait for waits in await asyncio.gather(*map(play, ids)) for wait in waits]


def time_server(client: httpx.Client, port: int) -> None:
    ids = [page["id"] for page in client.post("/batch/create", json=[{}] * SESSIONS).raise_for_status().json()]
    steps, started = SESSIONS * ROUNDS * len(ACTIONS), time.perf_counter()
    waits = asyncio.run(one_by_one(port, ids))
    rate, wait = steps / (time.perf_counter() - started), statistics.median(waits)
    print(f"{SESSIONS} connections: {rate:,.0f} steps/s, and a step waits {1000 * wait:.0f} ms at the median")
    started = time.perf_counter()
    for action in ACTIONS * ROUNDS:
        client.post("/batch/step", json=[{"id": id, "action": action} for id in ids]).raise_for_status()
    print(f"batches of {SESSIONS}: {steps / (time.perf_counter() - started):,.0f} steps/s")


if __name__ == "__main__":
    time_forks()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "gwob_jax", "serve", "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "running on" in line)
            time_server(httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False), port)
        finally:
            server.terminate()
