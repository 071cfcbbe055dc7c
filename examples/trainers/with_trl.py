"""GRPO in TRL, where the model plays MiniWoB++ through tool calls. It needs `pip install "trl>=1.20"`.

python examples/trainers/with_trl.py Qwen/Qwen3-0.6B
"""

import sys
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

import gwob_jax

TASKS = gwob_jax.TextEnv("MiniWoB-v0", tasks=["click-button", "enter-text", "login-user"])


class WebPage:
    """TRL makes one for each rollout, and offers its public methods to the model as tools."""

    def __init__(self) -> None:
        self._env, self._return = TASKS.fork(), 0.0

    def reset(self, seed: int, **row: Any) -> str:
        """A group's rollouts get the same row, and so the same task."""
        self._return = 0.0
        return self._env.prompt_for(self._env.reset(seed=seed)[0])

    def _step(self, action: str) -> str:
        observation, reward, terminated, truncated, _ = self._env.step(action)
        self._return += reward
        return "The episode is over." if terminated or truncated else self._env.prompt_for(observation)

    def click(self, bid: str) -> str:
        """Click an element.

        Args:
            bid: The number in brackets before it.
        """
        return self._step(f"click({bid!r})")

    def fill(self, bid: str, value: str) -> str:
        """Replace what a box holds.

        Args:
            bid: The number in brackets before it.
            value: The text to enter.
        """
        return self._step(f"fill({bid!r}, {value!r})")

    def get_reward(self) -> float:
        return self._return


def trainer_for(model: str, **settings: Any) -> GRPOTrainer:
    rows = [{"prompt": [{"role": "user", "content": "Use the page.\n"}], "seed": seed} for seed in range(1000)]
    config = GRPOConfig(**{"output_dir": "grpo", "max_tool_calling_iterations": 6, "report_to": "none"} | settings)
    return GRPOTrainer(model, args=config, train_dataset=Dataset.from_list(rows), environment_factory=WebPage)


if __name__ == "__main__":
    trainer_for(sys.argv[1]).train()
