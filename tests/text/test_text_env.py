import copy
import json
import re

import jax
import numpy as np
import pytest
from helpers import ENV_IDS, SMALL_ENVS, part

from gwob_jax import InputError, TextBatch, TextEnv
from gwob_jax.cli import main
from gwob_jax.text.calls import Call, parse_call

FORM = {
    "profile": {"email": "ada@example.org", "country": "Norway", "terms": "yes"},
    "content": [
        part("text", "Email", answer="email"),
        part("select", "Country", options=["Peru", "Norway"], answer="country"),
        part("checkbox", "Terms", answer="terms"),
        part("button", "Join"),
    ],
}
EVERY = {**SMALL_ENVS, "MiniWoB-v0": {"tasks": "all", "instances": 2}}
JOINED = {"fields": False, "parts": 3, "instances": 1, "tasks": "all"}


def bid_of(observation, name):
    return re.search(rf"\[(\d+)\] \w+ '{name}'", observation["axtree_txt"])[1]


EVERY_ENV = [*((id, EVERY[id]) for id in ENV_IDS), ("MiniWoB-v0", JOINED)]


@pytest.fixture(scope="module")
def form():
    return TextEnv("Sites-v0", designs=FORM)


@pytest.mark.parametrize(("env_id", "options"), EVERY_ENV)
def test_the_text_holds_all_that_the_expert_needs_and_pays_as_the_jax_env(env_id, options):
    size = 160 if env_id == "MiniWoB-v0" else 32
    batch = TextBatch(env_id, size, **options)
    (observations, _), returns, done = batch.reset(seed=0), np.zeros(size), np.zeros(size, bool)
    states = jax.tree.map(lambda *rows: np.stack(rows), *(session.state.on_host() for session in batch.snapshot()))
    while not done.all():
        replies = batch.expert_replies()
        for observation, reply, is_done in zip(observations, replies, done, strict=True):
            call, text = parse_call(reply), (observation["goal"] + observation["axtree_txt"]).lower()
            if not is_done:
                assert f"[{call.bid}] " in text and not observation["last_action_error"]
                typed = re.findall(r"[^\W\d]+|\d+", call.text.lower()) if call.name != "press" else []
                assert all(word in text for word in typed), (reply, text)
        observations, rewards, terminated, truncated, infos = batch.step(replies)
        returns, done = returns + rewards, np.logical_or(terminated, truncated)
    assert [info["task"] for info in infos if not info["success"]] == []

    env, params, in_jax = batch.stage.env, batch.stage.env.default_params, 0
    step = jax.jit(
        jax.vmap(lambda state: env.step_without_reset(None, state, env.expert_action(state, params), params))
    )
    for _ in range(max(session.steps for session in batch.snapshot())):
        _, states, rewards, *_ = step(states)
        in_jax += rewards
    np.testing.assert_allclose(returns, in_jax, atol=1e-5)


@pytest.mark.parametrize(
    ("reply", "call"),
    [
        ("click('12')", Call("click", "12")),
        (
            'I should not click("3").\nAction: fill("4", "it\'s (so)")\nThen click("5") may follow.',
            Call("fill", "4", "it's (so)"),
        ),
        ("<think>click('1')</think> <action>\nnoop()\n</action> not click('2')", Call("noop")),
        (
            "First click('1') seemed right.\n```python\nselect_option(bid='7', options=['Peru'])\n```",
            Call("select_option", "7", "Peru"),
        ),
        ("fill('2', \"click('9') Action: noop()\")", Call("fill", "2", "click('9') Action: noop()")),
        ("Maybe click('1'), or rather press('2', 'Enter').", Call("press", "2", "Enter")),
    ],
)
def test_a_reply_may_have_reasoning_around_its_action(reply, call):
    assert parse_call(reply) == call == parse_call(str(call))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("dance", "no action"),
        ("scroll(0, 200)", "no action"),
        ("click('999')", "no element"),
        ("click(__import__('os').getpid())", "plain arguments"),
        ("fill('0')", "value"),
        ("fill('{Join}', 'x')", "takes no text"),
        ("select_option('{Country}', 'Chile')", "no option"),
        ("click('{Join}', button='right')", "left button"),
        ("press('{Email}', 'a')", "use fill"),
        pytest.param("x" * 100_001, "limit", id="long"),
        (None, "is text"),
    ],
)
def test_an_invalid_reply_changes_nothing_and_costs_as_an_idle_one(form, reply, reason):
    page, _ = form.reset(seed=0)
    idle = form.fork().step("noop()")[1]
    reply = reply and reply.format(**{name: bid_of(page, name) for name in ("Email", "Country", "Join")})
    after, reward, *_ = form.step(reply)
    assert reason in after["last_action_error"] and after["axtree_txt"] == page["axtree_txt"] and reward == idle < 0


@pytest.mark.parametrize("email", ["ada@example.org", "Ada@example.org", "never seen", "Norway", ""])
def test_any_text_is_entered_and_judged(form, email):
    page, _ = form.reset(seed=0)
    box = bid_of(page, "Email")
    for reply in (f"fill('{box}', 'first')", f"fill('{box}', {email!r})", f"click('{box}')"):
        page = form.step(reply)[0]
    assert (f"textbox 'Email' value={email!r}" if email else "textbox 'Email'\n") in page["axtree_txt"]
    form.step(f"select_option('{bid_of(page, 'Country')}', 'Norway')")
    form.step(f"press('{bid_of(page, 'Terms')}', 'Space')")
    *_, terminated, _, info = form.step(f"press('{box}', 'Enter')")
    assert terminated and info["success"] == (email == "ada@example.org")
    assert form.step("noop()")[1] == 0


def test_a_text_stands_beside_the_control_before_it():
    page, _ = TextEnv("MiniWoB-v0", tasks="click-option", instances=1).reset(seed=0)
    outline = [re.sub(r"\[\d+\] | '.*", "", line) for line in page["axtree_txt"].splitlines()]
    assert outline[:5] == ["RootWebArea", "\tLabelText", "\t\tradio", "\t\tStaticText", "\tLabelText"]


def test_the_replica_takes_any_text_too():
    env = TextEnv("Forms-v0", designs="login:1")
    page, _ = env.reset(seed=0)
    assert "value='nobody'" in env.step(f"fill('{bid_of(page, 'Username')}', 'nobody')")[0]["axtree_txt"]
    env.step(f"fill('{bid_of(page, 'Password')}', {re.search('password: (.*)', page['goal'])[1]!r})")
    assert env.step(f"click('{bid_of(page, 'Place Order')}')")[4]["outcome"] == "wrong_field"


def test_a_seed_fixes_the_task_and_seeds_cover_the_bank():
    batch = TextBatch("Sites-v0", 32, group_size=2, **SMALL_ENVS["Sites-v0"])
    pages, _ = batch.reset(seed=2**40)
    assert pages[::2] == pages[1::2] and len({session.task for session in batch.snapshot()}) == 16
    again, _ = batch.reset(seed=[2**40], groups=[3])
    assert again[6] == pages[0] and again[:6] == pages[:6]
    with pytest.raises(InputError, match="seed"):
        batch.reset(seed=-1)


def test_bids_cannot_be_learned_by_heart(form):
    assert len({bid_of(form.reset(seed=seed)[0], "Email") for seed in range(20)}) > 10


def test_forks_and_snapshots_go_on_by_themselves(form):
    page, _ = form.reset(seed=0)
    snapshot, twins = form.snapshot(), [form.fork(), copy.deepcopy(form)]
    first = form.step(form.expert_reply())
    assert first[0] != page and all(twin.step(twin.expert_reply()) == first for twin in twins)
    assert form.restore(snapshot) == page
    with pytest.raises(InputError, match="snapshot"):
        TextEnv("Sites-v0", designs=FORM).restore(snapshot)


def test_demos_replay(tmp_path):
    assert main(["demos", "--env", "Sites-v0", "--designs", "level1:4", "--out", str(tmp_path / "d.jsonl")]) == 0
    records, env = list(map(json.loads, (tmp_path / "d.jsonl").open())), TextEnv("Sites-v0", designs="level1:4")
    assert len(records) == 4
    for record in records:
        (page, _), (_, *turns) = env.reset(seed=record["seed"]), record["messages"]
        for asked, answered in zip(turns[::2], turns[1::2], strict=True):
            assert asked["content"] == env.prompt_for(page)
            page, *_, info = env.step(answered["content"])
        assert info["success"] and record["success"]
