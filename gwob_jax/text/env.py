"""The text envs that a program holds: one session, or a batch of them."""

import copy
from collections.abc import Sequence
from typing import Any, Self

from gwob_jax import limits
from gwob_jax.errors import InputError, brief
from gwob_jax.text.calls import ACTIONS
from gwob_jax.text.sessions import Session, Stage, checked_seed

TextObservation = dict[str, str]
Info = dict[str, Any]

SYSTEM_PROMPT = f"You use a web page to reach a goal. Reply with one action.\n{ACTIONS}"


def prompt_for(observation: TextObservation) -> str:
    error = observation["last_action_error"]
    return f"Goal: {observation['goal']}\n\n{observation['axtree_txt']}" + (f"\n\nError: {error}" if error else "")


class TextBatch:
    """`size` sessions of any env as text, stepped in one call. Each run of `group_size` sessions shares a task.

    `options` are those of `make`. The methods are TextEnv's, with a list in place of each value. A session that has
    ended stays as it is until it is reset.

    Example:
        batch = gwob_jax.TextBatch("Forms-v0", 4, group_size=2)
        pages, infos = batch.reset(seed=0)  # the groups get the seeds 0 and 1
        pages, rewards, terminated, truncated, infos = batch.step(batch.expert_replies())
    """

    def __init__(self, env_id: str, size: int, group_size: int = 1, **options: Any) -> None:
        if size < 1 or group_size < 1 or size % group_size:
            raise InputError(f"size ({size}) must be a multiple of group_size ({group_size}), from 1 up")
        limits.check("sessions", size, limits.ENVS)
        self.stage, self.size, self.group_size = Stage(env_id, **options), size, group_size
        self._sessions: tuple[Session, ...] = ()
        self._next_seed = 0

    @property
    def _started(self) -> tuple[Session, ...]:
        if not self._sessions:
            raise InputError("call reset first")
        return self._sessions

    def reset(
        self, seed: int | Sequence[int] | None = None, groups: Sequence[int] | None = None
    ) -> tuple[list[TextObservation], list[Info]]:
        """Start every group, or only `groups`. `seed` is the first one's, or a list with one for each."""
        count = self.size // self.group_size
        groups = range(count) if groups is None else groups
        if not set(groups) <= set(range(count)) or (not self._sessions and len(set(groups)) < count):
            raise InputError(f"groups are numbered from 0 to {count - 1}, and the first reset must start them all")
        if seed is None or not hasattr(seed, "__len__") or getattr(seed, "ndim", 1) == 0:
            first = self._next_seed if seed is None else checked_seed(seed)
            seed = range(first, first + len(groups))
        assert not isinstance(seed, int)
        if len(seed) != len(groups):
            raise InputError(f"expected a seed for each of {len(groups)} groups, got {len(seed)}")
        sessions: list[Any] = list(self._sessions) or [None] * self.size
        for group, session in zip(groups, [self.stage.start(each) for each in seed], strict=True):
            sessions[group * self.group_size : (group + 1) * self.group_size] = [session] * self.group_size
            self._next_seed = session.seed + 1
        self._sessions = tuple(sessions)
        return [session.observation for session in sessions], [session.info for session in sessions]

    def step(
        self, replies: Sequence[str]
    ) -> tuple[list[TextObservation], list[float], list[bool], list[bool], list[Info]]:
        if isinstance(replies, str) or len(replies) != self.size:
            raise InputError(f"expected a list of {self.size} replies")
        self._sessions = tuple(self.stage.step(self._started, replies))
        names = ("observation", "reward", "terminated", "truncated", "info")
        return tuple([getattr(session, name) for session in self._sessions] for name in names)  # type: ignore[return-value]

    def expert_replies(self) -> list[str]:
        return [self.stage.expert_reply(session) for session in self._started]

    def snapshot(self) -> tuple[Session, ...]:
        return self._started

    def restore(self, snapshot: Sequence[Session]) -> list[TextObservation]:
        """Any sessions of this env or of its forks will do, so a beam search can restore some of them twice."""
        are_ours = isinstance(snapshot, Sequence) and all(
            getattr(each, "stage", None) is self.stage for each in snapshot
        )
        if not are_ours or len(snapshot) != self.size:
            raise InputError(f"restore takes a snapshot of this env or of a fork of it, got {brief(snapshot)}")
        self._sessions = tuple(snapshot)
        return [session.observation for session in snapshot]

    def fork(self) -> Self:
        return copy.copy(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.fork()


class TextEnv:
    """Any env as text, with BrowserGym's pages and actions. `options` are those of `make`.

    An observation is a dict of `goal`, `axtree_txt` and `last_action_error`. Rewards are those of the JAX env.
    `system_prompt` and `prompt_for(observation)` are the words that `gwob demos` puts around them.

    Example:
        text_env = gwob_jax.TextEnv("MiniWoB-v0", tasks="click-button", instances=2)
        page, info = text_env.reset(seed=0)
        page, reward, terminated, truncated, info = text_env.step(f"I see it. {text_env.expert_reply()}")
        assert info["success"]
    """

    system_prompt, prompt_for = SYSTEM_PROMPT, staticmethod(prompt_for)

    def __init__(self, env_id: str, **options: Any) -> None:
        self._batch = TextBatch(env_id, 1, **options)

    def reset(self, seed: int | None = None) -> tuple[TextObservation, Info]:
        """A seed fixes the task. Without one, it takes the seed after the last."""
        (observation,), (info,) = self._batch.reset(None if seed is None else [seed])
        return observation, info

    def step(self, reply: str) -> tuple[TextObservation, float, bool, bool, Info]:
        """An invalid reply is an idle step, and `last_action_error` says why."""
        (observation,), (reward,), (terminated,), (truncated,), (info,) = self._batch.step([reply])
        return observation, reward, terminated, truncated, info

    def expert_reply(self) -> str:
        """A winning action. The expert is an oracle: it sees the state."""
        return self._batch.expert_replies()[0]

    def snapshot(self) -> Session:
        return self._batch.snapshot()[0]

    def restore(self, snapshot: Session) -> TextObservation:
        return self._batch.restore([snapshot])[0]

    def fork(self) -> Self:
        """An env that goes on from here by itself, and shares the bank."""
        twin = copy.copy(self)
        twin._batch = self._batch.fork()
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.fork()
