"""Gymnasium's interface to one env."""

import functools
from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium
import numpy as np

from gwob_jax.core.spaces import Bounds
from gwob_jax.core.state import Params, State
from gwob_jax.envs import make_env
from gwob_jax.errors import unknown
from gwob_jax.host.calls import key_from, refuse_after_fork, to_host, traced_params
from gwob_jax.host.episode import HostEpisode
from gwob_jax.render.episodes import draw


def gymnasium_space(bounds: Mapping[str, Bounds]) -> gymnasium.spaces.Dict:
    return gymnasium.spaces.Dict(
        {name: gymnasium.spaces.Box(low, high, shape, dtype) for name, (high, shape, dtype, low) in bounds.items()}
    )


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise unknown("render mode", mode, ["rgb_array"])
    return mode


class GymnasiumEnv(gymnasium.Env):
    """One env. `reset(options={"site": i, "goal": j})` chooses the task."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 2}  # type: ignore[misc]

    def __init__(self, env_id: str, render_mode: str | None = None, page_only: bool = False, **options: Any) -> None:
        self.render_mode, self._page_only = checked_render_mode(render_mode), page_only
        self.env = make_env(env_id, **options)
        self.observation_space = gymnasium_space(self.env.observation_bounds())
        self.action_space = gymnasium.spaces.Discrete(self.env.num_actions)
        self._episode: HostEpisode | None = None

    @property
    def state(self) -> State | None:
        return self._episode.state if self._episode else None

    @state.setter
    def state(self, state: State | None) -> None:
        self._episode = None if state is None else HostEpisode(self.env.family, state)

    @functools.cached_property
    def params(self) -> Params:
        return traced_params(self.env)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        refuse_after_fork()
        super().reset(seed=seed)
        observation, self.state = self.env.reset_to(key_from(self.np_random), self.params, **options or {})
        return to_host(observation), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        observation, reward, terminated, truncated, info = self._episode.step(action, self.params)
        return to_host(observation), reward, terminated, truncated, info

    def render(self) -> Any:
        state = self.state
        return (
            np.array(draw(state, self.env, self.params, page_only=self._page_only))
            if self.render_mode and state
            else None
        )
