"""A model behind any OpenAI-style endpoint plays `gwob serve`, through `verifiers`. Its key is in OPENAI_API_KEY.

    gwob serve --env MiniWoB-v0 --tasks click-button enter-text --port 8001
    python examples/trainers/with_verifiers.py http://127.0.0.1:8001 http://127.0.0.1:8000/v1 MODEL

docs/language-models.md says how to install it.
"""

import asyncio
import sys

from verifiers.v1.cli.eval.runner import run_eval
from verifiers.v1.configs.cli.eval import EvalConfig


def returns(server: str, endpoint: str, model: str, tasks: int = 8, group_size: int = 4) -> list[float]:
    """The sum of each episode's rewards. A group shares a seed, and so a task."""
    taskset = {"id": "openenv", "base_url": server, "resets": [{"seed": seed} for seed in range(tasks)]}
    # By default verifiers runs its player in its makers' cloud, and uploads the results. This keeps both here.
    player = {"harness": {"id": "null"}, "runtime": {"type": "subprocess"}}
    config = EvalConfig(
        env={"taskset": taskset, "player": player},
        model=model,
        client={"type": "eval", "base_url": endpoint, "api_key_var": "OPENAI_API_KEY"},
        num_rollouts=group_size,
        push=False,
        rich=None,
    )
    return [trace.reward for episode in asyncio.run(run_eval(config)) for trace in episode.traces]


if __name__ == "__main__":
    print(returns(*sys.argv[1:4]))
