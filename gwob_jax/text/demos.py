"""The expert's episodes as chats."""

from collections.abc import Iterator
from typing import Any

from gwob_jax.text.env import SYSTEM_PROMPT, prompt_for
from gwob_jax.text.sessions import BATCH, Stage

FORMAT, FORMAT_VERSION = "chats", 1


def expert_chats(stage: Stage, seeds: range) -> Iterator[dict[str, Any]]:
    for first in range(0, len(seeds), BATCH):
        sessions = [stage.start(seed) for seed in seeds[first : first + BATCH]]
        chats = [[{"role": "system", "content": SYSTEM_PROMPT}] for _ in sessions]
        returns = [0.0] * len(sessions)
        while not all(session.done for session in sessions):
            replies = ["" if session.done else stage.expert_reply(session) for session in sessions]
            for chat, session, reply in zip(chats, sessions, replies, strict=True):
                if reply:
                    chat.append({"role": "user", "content": prompt_for(session.observation)})
                    chat.append({"role": "assistant", "content": reply})
            sessions = stage.step(sessions, replies)
            returns = [total + session.reward for total, session in zip(returns, sessions, strict=True)]
        for session, chat, total in zip(sessions, chats, returns, strict=True):
            about = {"format": FORMAT, "version": FORMAT_VERSION, "env": stage.env.name}
            yield about | session.info | {"return": round(total, 6), "messages": chat}
