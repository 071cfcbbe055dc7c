"""Tune a small language model on the expert's chats, and score it before and after, here and in BrowserGym.

    python benchmarks/language_model.py

It needs torch, transformers, the `miniwob` extra and browsergym-miniwob. Every layer is tuned; the embeddings are not.
"""

import argparse
import contextlib
import functools
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gwob_jax
from gwob_jax.browser.chromium import chromium_path
from gwob_jax.text.calls import parse_call
from gwob_jax.text.demos import expert_chats
from gwob_jax.text.sessions import Stage

TASKS = ("click-button", "click-option", "enter-text")
STEP_LIMIT, BATCH = 3, 4  # the expert needs at most two steps
INSTRUCTION = "Reply with click('id') or fill('id', 'text')."  # the usual system prompt would double a step's tokens


class BrowserGymTask:
    """A real MiniWoB++ task in BrowserGym, with the methods of TextEnv. It wins only with the whole reward."""

    def __init__(self, task: str) -> None:
        import miniwob
        from browsergym.core import _get_global_playwright
        from browsergym.core.env import BrowserEnv
        from browsergym.miniwob import ALL_MINIWOB_TASKS

        # BrowserGym starts a second browser for its chat, and has no option that says where that one is.
        chromium = _get_global_playwright().chromium
        chromium.launch = functools.partial(chromium.launch, executable_path=chromium_path())
        self._env = BrowserEnv(
            next(each for each in ALL_MINIWOB_TASKS if each.subdomain == task),
            task_kwargs={"base_url": (Path(miniwob.__file__).parent / "html" / "miniwob").as_uri() + "/"},
        )
        self.close = self._env.close

    def _as_text(self, observation: dict[str, Any]) -> dict[str, str]:
        from browsergym.utils.obs import flatten_axtree_to_str

        # An InlineTextBox only repeats a line of its text.
        tree = flatten_axtree_to_str(observation["axtree_object"], ignored_roles=("LineBreak", "InlineTextBox"))
        error = observation["last_action_error"]
        return {"goal": observation["goal"], "axtree_txt": tree, "last_action_error": error[:80]}

    def reset(self, seed: int) -> tuple[dict[str, str], dict]:
        return self._as_text(self._env.reset(seed=seed)[0]), {}

    def step(self, reply: str) -> tuple[dict[str, str], float, bool, bool, dict]:
        with contextlib.suppress(gwob_jax.InputError):  # so that both envs take the same action from a reply
            reply = str(parse_call(reply))
        observation, reward, terminated, truncated, info = self._env.step(reply)
        won = info["task_info"].get("RAW_REWARD_GLOBAL") == 1
        return self._as_text(observation), reward, terminated, truncated, {"success": won}


class Model:
    def __init__(self, name: str) -> None:
        import torch
        import transformers

        self.torch, self.tokenizer = torch, transformers.AutoTokenizer.from_pretrained(name)
        self.network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    def _tokens(self, prompt: str) -> list[int]:
        messages = [{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": prompt}]
        return self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)

    def reply(self, prompt: str) -> str:
        tokens = self.torch.tensor([self._tokens(prompt)])
        answer = self.network.generate(tokens, attention_mask=self.torch.ones_like(tokens), max_new_tokens=16)
        return self.tokenizer.decode(answer[0, tokens.shape[1] :], skip_special_tokens=True)

    def tune(self, turns: list[tuple[str, str]], learning_rate: float) -> None:
        torch = self.torch
        self.network.get_input_embeddings().requires_grad_(False)
        optimizer = torch.optim.AdamW([each for each in self.network.parameters() if each.requires_grad], fused=True)
        for number, (prompt, reply) in enumerate(turns, 1):
            answer = [*self.tokenizer.encode(reply), self.tokenizer.eos_token_id]
            tokens = torch.tensor([self._tokens(prompt) + answer[:-1]])
            with torch.autocast("cpu", torch.bfloat16):
                logits = self.network(tokens, logits_to_keep=len(answer), use_cache=False).logits[0].float()
            (torch.nn.functional.cross_entropy(logits, torch.tensor(answer)) / BATCH).backward()
            if number % BATCH == 0:
                optimizer.param_groups[0]["lr"] = learning_rate * min(number / (5 * BATCH), 1 - number / len(turns))
                torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
                optimizer.step()
                optimizer.zero_grad()


def expert_turns(count: int) -> list[tuple[str, str]]:
    chats = expert_chats(Stage("MiniWoB-v0", tasks=TASKS, instances=count), range(count))
    texts = [message["content"] for chat in chats for message in chat["messages"][1:]]
    return random.Random(0).sample(list(zip(texts[::2], texts[1::2], strict=True)), count)


def wins(env: Any, reply: Callable[[str], str], episodes: int) -> int:
    total = 0
    for seed in range(episodes):
        observation, _ = env.reset(seed=seed)
        for _ in range(STEP_LIMIT):
            observation, _, terminated, _, info = env.step(reply(gwob_jax.TextEnv.prompt_for(observation)))
            if terminated:
                total += info["success"]
                break
    return total


def scores(model: Model, episodes: int) -> Iterator[str]:
    for task in TASKS:
        here = wins(gwob_jax.TextEnv("MiniWoB-v0", tasks=task, split="test"), model.reply, episodes)
        with contextlib.closing(BrowserGymTask(task)) as real:
            yield f"{task}: {here} of {episodes} here, and {wins(real, model.reply, episodes)} in BrowserGym"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--turns", type=int, default=600, help="that it is tuned on")
    parser.add_argument("--learning-rate", type=float, default=2e-4)
    parser.add_argument("--episodes", type=int, default=6, help="of each task, in each env, before and after")
    parser.add_argument("--skip-before", action="store_true", help="score the model only once it is tuned")
    options = parser.parse_args()
    model = Model(options.model)
    if not options.skip_before:
        print("Before", *scores(model, options.episodes), sep="\n  ", flush=True)
    started = time.perf_counter()
    model.tune(expert_turns(options.turns), options.learning_rate)
    print(f"After {time.perf_counter() - started:.0f} s of tuning", *scores(model, options.episodes), sep="\n  ")


if __name__ == "__main__":
    main()
