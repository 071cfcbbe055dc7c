"""A policy that was trained on MiniWoB-v0, in the real MiniWoB++."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gwob_jax.compat.miniwob.observation import translate
from gwob_jax.compat.miniwob.real import ACTION_TYPES, CLICK, NONE, TYPE_FIELD, TYPE_TEXT, RealTask
from gwob_jax.core.state import Outcome
from gwob_jax.errors import InputError
from gwob_jax.ids import MINIWOB
from gwob_jax.registry import DEFAULT_SETTINGS
from gwob_jax.sites.seen import BOX_ROLES
from gwob_jax.train.policy import Policy, PolicyOrName, policy_for_sites
from gwob_jax.train.results import Evaluation

STEP_LIMIT = DEFAULT_SETTINGS[MINIWOB]["max_steps_in_episode"]


class MiniWoBAgent:
    """`action = agent(observation)` for an env of MiniWoB++; call `reset()` before each episode.

    The env needs the action types NONE, CLICK_ELEMENT, FOCUS_ELEMENT_AND_TYPE_FIELD and FOCUS_ELEMENT_AND_TYPE_TEXT,
    in that order. The agent reads nothing else of it. `policy` is as for `load_policy`, and None is the shipped one.

    Example, with Chromium:
        agent = gwob_jax.MiniWoBAgent(real_env)
        agent.reset()
        real_env.step(agent(real_env.reset(seed=0)[0]))
    """

    def __init__(self, real_env: Any, policy: PolicyOrName = None) -> None:
        config = getattr(getattr(real_env, "unwrapped", real_env), "action_space_config", None)
        if config and tuple(getattr(kind, "name", kind) for kind in config.action_types[:4]) != ACTION_TYPES:
            raise InputError(f"make the env with ActionSpaceConfig(action_types=...) of {', '.join(ACTION_TYPES)}")
        self.policy = policy_for_sites(policy, "miniwob")
        self.reset()

    def reset(self) -> None:
        self._time, self._memory = 0, None

    def __call__(self, observation: Mapping[str, Any]) -> dict[str, Any]:
        seen, params, library = translate(observation, min(self._time / STEP_LIMIT, 1))
        action, self._memory = self.policy.act_with_memory(seen, params, memory=self._memory)
        self._time += 1
        (source, slot), elements = divmod(int(action), len(seen["look"])), observation["dom_elements"]
        real = {"action_type": NONE, "ref": 0, "field": 0, "text": ""}
        if slot >= len(elements) or elements[slot]["ref"] < 0:  # a line of text cannot be clicked
            return real
        real["ref"] = int(elements[slot]["ref"])
        # Keys go to whatever has the focus, so only a box is ever typed into.
        if not source or library.looks[seen["look"][slot]].role not in BOX_ROLES:
            return real | {"action_type": CLICK}
        if source < len(seen["row_mask"]):
            return real | {"action_type": TYPE_FIELD, "field": source - 1}
        return real | {
            "action_type": TYPE_TEXT,
            "text": library.strings[seen["content"][source - len(seen["row_mask"])]],
        }


class RealEpisode(NamedTuple):
    observations: list[Any]  # one before each action
    actions: list[dict[str, Any]]
    has_ended: bool
    success: bool


def play_real(task: RealTask, agent: MiniWoBAgent, seed: int) -> RealEpisode:
    observation, observations, done, won = task.reset(seed), [], False, False
    actions: list[dict[str, Any]] = []
    agent.reset()
    while not done and len(actions) < STEP_LIMIT:
        observations.append(observation)
        actions.append(agent(observation))
        observation, done, won = task.step(actions[-1])
    return RealEpisode(observations, actions, done, won)


def evaluate_in_miniwob(
    policy: Policy, names: Sequence[str], seeds: Iterable[int], on_task: Callable[[str, list[RealEpisode]], None]
) -> Evaluation:
    """Each task on each seed. `tasks` index `names`, and a return is 1 for a win."""
    played, seeds = [], list(seeds)
    for number, name in enumerate(names):
        with RealTask(name) as task:
            agent = MiniWoBAgent(task.env, policy)
            on_task(name, episodes := [play_real(task, agent, seed) for seed in seeds])
        for _, actions, has_ended, won in episodes:
            outcome = Outcome.SUCCESS if won else Outcome.WRONG_FIELD if has_ended else Outcome.RUNNING
            played.append((number, outcome, float(won), len(actions)))
    return Evaluation(*map(np.array, zip(*played, strict=True)))
