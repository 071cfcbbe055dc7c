"""The verifier agent's episodes, as records for fine-tuning."""

from collections.abc import Iterator
from typing import Any

from gwob_jax.compat.webshop.agent.agent import VerifierAgent
from gwob_jax.compat.webshop.batch import BatchedTextEnv
from gwob_jax.errors import InputError

FORMAT_VERSION = 1
_BATCH = 128


def demonstrations(
    episodes: int | None = None,
    observation_mode: str = "text_rich",
    strict: bool = False,
    max_steps: int = 30,
    varied: bool = False,
    **options: Any,
) -> Iterator[dict[str, Any]]:
    """One record for each of the shop's first `episodes` goals, or for all. `options` are WebAgentTextEnv's."""
    if (episodes is not None and episodes < 1) or max_steps < 1:
        raise InputError("episodes and max_steps must be at least 1")
    env = BatchedTextEnv(min(episodes or _BATCH, _BATCH), observation_mode, **options)
    total = env.server.num_goals if episodes is None else episodes
    if not 1 <= total <= env.server.num_goals:
        raise InputError(f"asked for {total} episodes, but the shop has {env.server.num_goals} goals")
    seed = options.get("seed", 0)
    for start in range(0, total, env.num_sessions):
        pages, _ = env.reset([min(start + i, total - 1) for i in range(env.num_sessions)])
        agents = [
            VerifierAgent(strict, max_steps, (seed << 32) + start + i if varied else None) for i in range(len(pages))
        ]
        records = [{"version": FORMAT_VERSION, "instruction": text, "messages": []} for text in env.instruction_texts]
        dones = [False] * len(pages)
        for _ in range(max_steps):
            replies = ["" if done else agent.act(page) for agent, page, done in zip(agents, pages, dones, strict=True)]
            next_pages, _, dones, infos = env.step(replies)
            for record, page, reply, info in zip(records, pages, replies, infos, strict=True):
                if reply:
                    _note_step(record, page, reply, info)
            pages = next_pages
            if all(dones):
                break
        yield from records[: total - start]


def _note_step(record: dict[str, Any], page: str, reply: str, info: dict[str, Any]) -> None:
    record["messages"] += [{"role": "user", "content": page}, {"role": "assistant", "content": reply}]
    record["outcome"] = "timed_out" if info["outcome"] == "running" else info["outcome"]
    record["invalid_actions"] = record.get("invalid_actions", 0) + bool(info["error"])
    record |= {name: info[name] for name in ("success", "webshop_score", "verdicts")}
