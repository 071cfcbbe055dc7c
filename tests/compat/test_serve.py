import copy
import socket
import subprocess
import sys

import httpx
import pytest
from fastapi.testclient import TestClient
from helpers import WALLET_INSTRUCTION, WALLET_SHOP

from gwob_jax import BatchedTextEnv, FormTextEnv, InputError, Part, Site, VerifierAgent, WebAgentTextEnv
from gwob_jax.serve.app import make_app
from gwob_jax.serve.sessions import Pool

SITE = Site(
    profile={"email": "ada@example.org"},
    content=[Part(type="email", label="Email", answer="email"), Part(type="button", label="Join")],
)


@pytest.fixture(scope="module")
def envs():
    shop = WebAgentTextEnv("text_rich", WALLET_SHOP, num_prev_actions=1)
    return {"shop": shop, "sites": FormTextEnv(env_id="Sites-v0", designs=SITE)}


def finish(env, page):
    agent, pages, done = VerifierAgent(), [], False
    while not done:
        page, _, done, info = env.step(agent.act(page))
        pages.append(page)
    return pages, info["success"]


def test_forks_snapshots_and_copies_go_on_by_themselves(envs):
    env = envs["shop"].fork()
    env.reset(instruction_text=WALLET_INSTRUCTION)
    page = env.step("search[wallet]")[0]
    snapshot, twins, record = env.snapshot(), [env.fork(), copy.deepcopy(env)], copy.deepcopy(env.browser.record)
    first = finish(env, page)
    assert first[1] and env.server.user_sessions[env.session]["done"]
    for twin in twins:
        assert twin.server.user_sessions[twin.session] == record and finish(twin, page) == first
    for _ in range(2):
        env.restore(snapshot)
        assert env.server.user_sessions[env.session] == record and finish(env, page) == first
    with pytest.raises(InputError, match="this env's server"):
        WebAgentTextEnv("text", WALLET_SHOP).restore(snapshot)


def test_a_site_forks(envs):
    env = envs["sites"].fork()
    empty = env.snapshot()
    env.step("type[Email][email]")
    twin = env.fork()
    env.restore(empty)
    assert [each.step("click[Join]")[3]["success"] for each in (twin, env)] == [True, False]


def test_a_batch_copies_its_sessions(envs):
    batch = BatchedTextEnv(2, server=envs["shop"].server)
    batch.reset([WALLET_INSTRUCTION] * 2)
    batch.step(["search[wallet]", "think[no]"])
    batch.copy_sessions([0, 0])
    pages, *_, infos = batch.step([f"click[{batch.get_available_actions()[0]['clickables'][2]}]"] * 2)
    assert pages[0] == pages[1] and "Buy Now" in pages[1] and not infos[1]["error"]


@pytest.fixture
def served(envs):
    now = [0.0]
    app = make_app(
        Pool({name: lambda env=env: env for name, env in envs.items()}, 3, 60, lambda: now[0]),
        ["localhost"],
        most_bytes=20_000,
    )
    return TestClient(app, base_url="http://localhost"), now


def test_an_episode_of_each_env(served):
    client, _ = served
    page = client.post("/sessions", json={"instruction": WALLET_INSTRUCTION}).json()
    agent, result = VerifierAgent(), page | {"done": False}
    while not result["done"]:
        result = client.post(f"/sessions/{page['id']}/step", json={"action": agent.act(result["observation"])}).json()
    assert result["info"]["success"] and result["reward"] == 1
    again = client.post(f"/sessions/{page['id']}/reset", json={"instruction": "a brown wallet"}).json()
    assert "a brown wallet" in again["observation"] and again["available_actions"]["has_search_bar"]

    id = client.post("/sessions", json={"env": "sites", "task": 0}).json()["id"]
    twin = client.post(f"/sessions/{id}/fork").json()["id"]
    steps = [(id, "type[Email][email]"), (id, "click[Join]"), (twin, "dance"), (twin, "click[Join]")]
    results = client.post("/batch/step", json=[{"id": id, "action": action} for id, action in steps]).json()
    assert [(r["info"]["success"], bool(r["info"]["error"])) for r in results[1:]] == [(1, 0), (0, 1), (0, 0)]
    assert client.delete(f"/sessions/{id}").status_code == 204 and client.get("/").json()["sessions"] == 2
    assert "/batch/fork" in client.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/sessions", '{"env": "shops"}', 422, "shop"),
        ("/sessions", '{"task": 99}', 422, "no goal 99"),
        ("/sessions", '{"env": "sites", "task": 1}', 422, "site"),
        ("/sessions", '{"task": "1"}', 422, "task"),
        ("/sessions", '{"instruction": "zzz"}', 422, "asks for nothing"),
        ("/sessions", '{"instruction": "wallet \\ud800"}', 422, "instruction"),
        ("/sessions", '{"env": "sites", "instruction": "a mug"}', 422, "for the shop"),
        ("/sessions", '{"tsak": 1}', 422, "tsak"),
        ("/sessions", "{", 422, "JSON"),
        ("/sessions", " " * 20_001, 413, "20,000 bytes"),
        ("/sessions/none/step", '{"action": "x"}', 404, "no session"),
        ("/batch/create", "[]", 422, "at least 1"),
        ("/batch/create", "[{}, {}, {}, {}]", 429, "limit of 3"),
        ("/batch/create", '[{}, {"task": 99}]', 422, "no goal"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_and_changes_nothing(served, path, body, status, words):
    client, _ = served
    answer = client.post(path, content=body, headers={"content-type": "application/json"})
    assert answer.status_code == status and words in answer.json()["detail"]
    assert client.get("/").json()["sessions"] == 0


def test_only_idle_sessions_expire(served):
    client, now = served
    busy, idle = (page["id"] for page in client.post("/batch/create", json=[{}, {}]).json())
    for now[0] in (40, 80):
        assert client.post(f"/sessions/{busy}/step", json={"action": "think[hm]"}).status_code == 200
    assert client.post(f"/sessions/{idle}/reset").status_code == 404


def test_the_command_listens_on_loopback_for_its_own_name():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "gwob_jax", "serve", "--port", str(port), "--designs", "level1:4"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert f"http://127.0.0.1:{port}" in next(line for line in server.stderr if "running on" in line)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
                assert "Instruction" in client.post("/sessions").json()["observation"]
                assert client.get("/", headers={"host": "elsewhere.invalid"}).status_code == 400
        finally:
            server.terminate()
