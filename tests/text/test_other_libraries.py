"""Against OpenEnv's client, verifiers and TRL themselves. `.ci/run` installs them."""

import asyncio
import json
import os
import re
import runpy
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from pathlib import Path

import httpx
import pytest
from helpers import ROOT
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

EXAMPLES = ROOT / "examples" / "trainers"


@pytest.fixture(scope="module")
def server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = f"serve --env MiniWoB-v0 --tasks click-button --instances 256 --max-sessions 256 --port {port}"
    with subprocess.Popen([sys.executable, "-m", "gwob_jax", *flags.split()], stderr=subprocess.PIPE, text=True) as run:
        try:
            assert next(line for line in run.stderr if "running on" in line)
            threading.Thread(target=run.stderr.read, daemon=True).start()
            yield f"http://127.0.0.1:{port}"
        finally:
            run.terminate()


def click_the_named_button(observation):
    name = re.search(r'"(.*)"', observation["goal"])[1]
    return "click('{}')".format(re.search(rf"\[(\d+)\] button {re.escape(repr(name))}", observation["axtree_txt"])[1])


@pytest.mark.slow
def test_openenvs_client_plays_256_sessions_at_once(server):
    openenv = pytest.importorskip("openenv")

    async def play(seed, all_there, all_checked):
        async with openenv.GenericEnvClient(base_url=server) as client:
            first = await client.reset(seed=seed // 2)
            await all_there.wait()
            await all_checked.wait()
            invalid = await client.step({"action_str": "dance"})
            won = await client.step({"action_str": click_the_named_button(first.observation)})
            assert "no action" in invalid.observation["last_action_error"] and invalid.reward < 0 and not invalid.done
            assert won.done and won.reward == 2 and (await client.state())["step_count"] == 2
            return json.dumps(first.observation)

    async def one_too_many(all_there, all_checked):
        await all_there.wait()
        try:
            async with openenv.GenericEnvClient(base_url=server) as client:
                with pytest.raises(RuntimeError, match="CAPACITY_REACHED"):
                    await client.reset()
        finally:
            all_checked.set()

    async def main():
        signals = asyncio.Barrier(257), asyncio.Event()
        return await asyncio.gather(one_too_many(*signals), *(play(seed, *signals) for seed in range(256)))

    _, *pages = asyncio.run(main())
    assert pages[::2] == pages[1::2] and len(set(pages)) > 120


def test_bad_messages_get_errors_and_other_sites_get_nothing(server):
    url = server.replace("http", "ws") + "/ws"
    expected = {
        "{": "INVALID_JSON",
        "[]": "VALIDATION_ERROR",
        '{"type": "dance"}': "UNKNOWN_TYPE",
        '{"type": "step", "data": {"action_str": "noop()"}}': "SESSION_ERROR",
        '{"type": "reset", "data": {"seed": "x"}}': "VALIDATION_ERROR",
        '{"type": "reset", "data": {"sead": 1}}': "VALIDATION_ERROR",
    }
    with connect(url, proxy=None) as client:
        for message, code in expected.items():
            client.send(message)
            assert json.loads(client.recv())["data"]["code"] == code
    with pytest.raises(InvalidStatus):
        connect(url, proxy=None, origin="http://elsewhere.invalid")
    with httpx.Client(base_url=server, trust_env=False, timeout=120) as client:
        assert client.get("/schema").json()["action"]["required"] == ["action_str"]
        id = client.post("/sessions").json()["id"]
        assert client.delete(f"/sessions/{id}").status_code == 204


class ScriptedModel(BaseHTTPRequestHandler):
    """An OpenAI-style endpoint that first talks, and then clicks the right button."""

    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
        observation = json.loads(messages[-1]["content"])["observation"]
        reply = click_the_named_button(observation) if observation["last_action_error"] else "Let me think."
        choice = {"index": 0, "finish_reason": "stop", "delta": {"role": "assistant", "content": reply}}
        chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "m", "choices": [choice]}
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())


@pytest.mark.slow
def test_verifiers_plays_through_the_server(server, tmp_path, monkeypatch):
    pytest.importorskip("verifiers")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")  # it runs its player with uv
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        returns = runpy.run_path(str(EXAMPLES / "with_verifiers.py"))["returns"]
        played = returns(server, f"http://127.0.0.1:{model.server_port}/v1", "scripted", tasks=1, group_size=2)
        model.shutdown()
    assert played == pytest.approx([2 - 0.012] * 2)


@pytest.mark.slow
def test_trl_trains_a_step(tmp_path, monkeypatch):
    pytest.importorskip("trl")
    import tokenizers
    import torch
    import transformers

    alphabet = tokenizers.pre_tokenizers.ByteLevel.alphabet()
    letters = tokenizers.Tokenizer(tokenizers.models.BPE({letter: id for id, letter in enumerate(alphabet)}, []))
    letters.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    letters.decoder = tokenizers.decoders.ByteLevel()
    template = (resources.files("trl") / "chat_templates" / "qwen3.jinja").read_text()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=letters, eos_token="<|im_end|>", pad_token="<|endoftext|>", chat_template=template
    )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1, "num_key_value_heads": 1}
    model = transformers.Qwen3ForCausalLM(
        transformers.Qwen3Config(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    )
    for each in (tokenizer, model):
        each.save_pretrained(tmp_path / "model")

    example = runpy.run_path(str(EXAMPLES / "with_trl.py"))
    sizes = {"max_steps": 1, "num_generations": 2, "per_device_train_batch_size": 2, "max_completion_length": 900}
    trainer = example["trainer_for"](
        str(tmp_path / "model"), output_dir=str(tmp_path), use_cpu=True, bf16=False, **sizes
    )

    # Random weights would call no tool, so the first turn of each rollout is written here.
    turns = iter(['<tool_call>\n{"name": "click", "arguments": {"bid": "999"}}\n</tool_call>', "Done."])

    def generate(input_ids, **_):
        reply = torch.tensor(tokenizer.encode(next(turns) + "<|im_end|>")).expand(len(input_ids), -1)
        return torch.cat([input_ids, reply], dim=1)

    monkeypatch.setattr(trainer.model, "generate", generate)
    trainer.train()
    first, second = (page._env.snapshot() for page in trainer.environments)
    assert first.seed == second.seed and "no element" in first.error
    assert next(entry["reward"] for entry in trainer.state.log_history if "reward" in entry) == pytest.approx(-0.012)
