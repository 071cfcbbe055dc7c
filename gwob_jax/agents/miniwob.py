"""A policy that was trained on MiniWoB-v0, in the real MiniWoB++."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gwob_jax.browser.miniwob.actions import CLICK, NONE, TYPE_FIELD, RealActions
from gwob_jax.browser.miniwob.observation import check_observation, translate
from gwob_jax.browser.miniwob.real import BrokenPageError, RealTask, at_rest
from gwob_jax.core.arrays import PyTree
from gwob_jax.core.state import Observation, Outcome, Params
from gwob_jax.envs import ENVS, MINIWOB
from gwob_jax.errors import GwobWarning, InputError
from gwob_jax.networks.interface import choosing_among
from gwob_jax.page.library import Look
from gwob_jax.page.seen import BOX_ROLES
from gwob_jax.train.policy import Policy, PolicyOrName, policy_for_pages
from gwob_jax.train.results import Evaluation

_BLANK_PAGE = {"utterance": "", "fields": (), "dom_elements": ()}
_SPACE_OPENS_A_PICKER = ("input_date", "input_time")


class _Player:
    """A policy, compiled for the real pages."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self.in_words = policy, policy.settings.fields is False
        record = ENVS[MINIWOB]
        self.step_limit = {**record.rewards, **record.rewards_for({"fields": not self.in_words})}[
            "max_steps_in_episode"
        ]
        blank = translate(_BLANK_PAGE, in_words=self.in_words)
        self.first_memory = policy.first_memory(blank.observation, blank.params)
        self.act(blank.observation, blank.params, self.first_memory, ())

    def act(self, observation: Observation, params: Params, memory: PyTree, barred: Collection[int]) -> tuple[int, Any]:
        """An action on none of the `barred` slots, and the next memory."""
        choosable = ~np.isin(np.arange(len(observation["look"])), list(barred))
        action, memory = self.policy.act_with_memory(choosing_among(choosable, observation), params, memory=memory)
        return int(action), memory


class MiniWoBAgent:
    """`action = agent(observation)` for an env of MiniWoB++; call `reset()` before each episode.

    The env needs the action types NONE, CLICK_ELEMENT, FOCUS_ELEMENT_AND_TYPE_FIELD and FOCUS_ELEMENT_AND_TYPE_TEXT,
    as its default action space has. Where a page is still moving, the agent waits and asks the env for its elements
    again. It clicks nothing twice on a page that has not changed, since a greedy policy could do so for ever.

    `policy` is as for `load_policy`. With None, the shipped `miniwob` plays an episode that has fields, and
    `miniwob-words` one whose fields are empty. Policies are compiled here, before any clock runs.

    Example, with Chromium:
        agent = gwob_jax.MiniWoBAgent(real_env)
        agent.reset()
        real_env.step(agent(real_env.reset(seed=0)[0]))
    """

    def __init__(self, real_env: Any, policy: PolicyOrName = None) -> None:
        self._env, self._actions = real_env, RealActions(real_env)
        self.policy = policy_for_pages(policy, "miniwob")
        self._with_fields = self._without_fields = _Player(self.policy)
        if policy is None:
            self._without_fields = _Player(policy_for_pages(None, "miniwob-words"))
        self.reset()

    def reset(self) -> None:
        self._time, self._player, self._memory = 0, self._with_fields, None
        self._queued: list[dict[str, Any]] = []
        self._page: list[tuple[Look, str]] = []
        self._clicked: set[int] = set()  # the slots that were clicked since the page last changed
        self.last_observation: Mapping[str, Any] = _BLANK_PAGE

    @property
    def step_limit(self) -> int:
        """The one that the episode's policy was trained with."""
        return self._player.step_limit

    def __call__(self, observation: Mapping[str, Any]) -> dict[str, Any]:
        check_observation(observation)
        if not self._time:
            self._player = self._with_fields if observation["fields"] else self._without_fields
            self._memory = self._player.first_memory
        self.last_observation = at_rest(self._env, observation, has_acted=self._time > 0)
        self._queued = self._queued or self._decide(self.last_observation)
        return self._queued.pop(0)

    def _decide(self, real: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The real actions for one of the policy's."""
        observation, params, _, seen = translate(real, min(self._time / self.step_limit, 1), self._player.in_words)
        if (page := [(element.look, element.content) for element in seen.elements]) != self._page:
            self._page, self._clicked = page, set()
        action, self._memory = self._player.act(observation, params, self._memory, self._clicked)
        self._time += 1
        source, slot = divmod(action, seen.size)
        if (target := seen.element(slot)) and target.look.role not in BOX_ROLES:
            self._clicked.add(slot)
        if not target or (ref := int(real["dom_elements"][slot]["ref"])) < 0:
            return [self._actions.of(NONE)]  # a line of text cannot be clicked
        # Keys go to whatever has the focus, so only a box is ever typed into.
        if not source or target.look.role not in BOX_ROLES:
            return [self._actions.of(CLICK, ref=ref)]
        if source in seen.rows and not seen.in_words:
            return [self._actions.of(TYPE_FIELD, ref=ref, field=source - 1)]
        text = seen.typable[source] if source in seen.typable else seen.elements[source - seen.first_copy].content
        if target.look.tag in _SPACE_OPENS_A_PICKER:
            text = text.replace(" ", "")
        return self._actions.typing(ref, text) or [self._actions.of(CLICK, ref=ref)]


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
    while not done and len(actions) < agent.step_limit:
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
    pages: Path | None = None,
) -> Evaluation:
    """Each task on each seed. `tasks` index `names`, and a return is 1 for a win. `pages` is as for RealTask."""
    played, seeds = [], list(seeds)
    with RealTask(names[0], clock=clock, pages=pages) as task:
        agent = MiniWoBAgent(task.env, policy)
        for number, name in enumerate(names):
            task.turn_to(name)
            try:
                episodes = [play_real(task, agent, seed) for seed in seeds]
            except BrokenPageError as error:  # CompWoB's folder has one, which is not among its tasks
                warnings.warn(f"{error}. It is not scored", GwobWarning, stacklevel=2)
                continue
            on_task(name, episodes)
            played += [(number, each.outcome, float(each.success), len(each.actions)) for each in episodes]
    if not played:
        raise InputError(f"{pages}: no page starts an episode")
    return Evaluation(*map(np.array, zip(*played, strict=True)))
