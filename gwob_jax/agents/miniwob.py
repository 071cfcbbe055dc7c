"""A policy that was trained on MiniWoB-v0, in the real MiniWoB++."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gwob_jax.browser.miniwob.actions import CLICK, NONE, TYPE_FIELD, RealActions
from gwob_jax.browser.miniwob.observation import check_observation, translate
from gwob_jax.browser.miniwob.real import RealTask, at_rest
from gwob_jax.core.state import Outcome
from gwob_jax.envs import ENVS, MINIWOB
from gwob_jax.page.seen import BOX_ROLES
from gwob_jax.train.policy import Policy, PolicyOrName, policy_for_pages
from gwob_jax.train.results import Evaluation

STEP_LIMIT = ENVS[MINIWOB].rewards["max_steps_in_episode"]


_BLANK_PAGE = {"utterance": "", "fields": (), "dom_elements": ()}


class MiniWoBAgent:
    """`action = agent(observation)` for an env of MiniWoB++; call `reset()` before each episode.

    The env needs the action types NONE, CLICK_ELEMENT, FOCUS_ELEMENT_AND_TYPE_FIELD and FOCUS_ELEMENT_AND_TYPE_TEXT,
    as its default action space has. Where a page is still moving, the agent waits and asks the env for its elements
    again. `policy` is as for `load_policy`, and None is the shipped one. It is compiled here, before any clock runs.

    Example, with Chromium:
        agent = gwob_jax.MiniWoBAgent(real_env)
        agent.reset()
        real_env.step(agent(real_env.reset(seed=0)[0]))
    """

    def __init__(self, real_env: Any, policy: PolicyOrName = None) -> None:
        self._env, self._actions = real_env, RealActions(real_env)
        self.policy = policy_for_pages(policy, "miniwob")
        seen, params, _ = translate(_BLANK_PAGE)
        self._first_memory = self.policy.first_memory(seen, params)
        self.policy.act_with_memory(seen, params, memory=self._first_memory)
        self.reset()

    def reset(self) -> None:
        self._time, self._memory = 0, self._first_memory
        self._queued: list[dict[str, Any]] = []
        self.last_observation: Mapping[str, Any] = _BLANK_PAGE

    def __call__(self, observation: Mapping[str, Any]) -> dict[str, Any]:
        check_observation(observation)
        self.last_observation = at_rest(self._env, observation, has_acted=self._time > 0)
        self._queued = self._queued or self._decide(self.last_observation)
        return self._queued.pop(0)

    def _decide(self, observation: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The real actions for one of the policy's."""
        seen, params, library = translate(observation, min(self._time / STEP_LIMIT, 1))
        action, self._memory = self.policy.act_with_memory(seen, params, memory=self._memory)
        self._time += 1
        (source, slot), elements = divmod(int(action), len(seen["look"])), observation["dom_elements"]
        if slot >= len(elements) or elements[slot]["ref"] < 0:  # a line of text cannot be clicked
            return [self._actions.of(NONE)]
        ref, first_copy = int(elements[slot]["ref"]), len(seen["row_mask"])
        # Keys go to whatever has the focus, so only a box is ever typed into.
        if not source or library.looks[seen["look"][slot]].role not in BOX_ROLES:
            return [self._actions.of(CLICK, ref=ref)]
        if source < first_copy:
            return [self._actions.of(TYPE_FIELD, ref=ref, field=source - 1)]
        return self._actions.typing(ref, library.strings[seen["content"][source - first_copy]])


class RealEpisode(NamedTuple):
    observations: list[Any]  # one before each action
    actions: list[dict[str, Any]]
    has_ended: bool
    success: bool

    @property
    def outcome(self) -> Outcome:
        if not self.has_ended:
            return Outcome.RUNNING
        return Outcome.SUCCESS if self.success else Outcome.WRONG_FIELD


def play_real(task: RealTask, agent: MiniWoBAgent, seed: int) -> RealEpisode:
    observation, observations, done, won = task.reset(seed), [], False, False
    actions: list[dict[str, Any]] = []
    agent.reset()
    while not done and len(actions) < STEP_LIMIT:
        actions.append(agent(observation))
        observations.append(agent.last_observation)
        observation, done, won = task.step(actions[-1])
    return RealEpisode(observations, actions, done, won)


def evaluate_in_miniwob(
    policy: Policy,
    names: Sequence[str],
    seeds: Iterable[int],
    on_task: Callable[[str, list[RealEpisode]], None],
    clock: bool = False,
) -> Evaluation:
    """Each task on each seed. `tasks` index `names`, and a return is 1 for a win."""
    played, seeds = [], list(seeds)
    for number, name in enumerate(names):
        with RealTask(name, clock=clock) as task:
            agent = MiniWoBAgent(task.env, policy)
            on_task(name, episodes := [play_real(task, agent, seed) for seed in seeds])
        played += [(number, each.outcome, float(each.success), len(each.actions)) for each in episodes]
    return Evaluation(*map(np.array, zip(*played, strict=True)))
