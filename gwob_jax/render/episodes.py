"""Whole episodes: recording one, and showing it as a GIF."""

import base64
import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import jax
from PIL import Image

from gwob_jax.compiler.tables import Array
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.observation import Observation
from gwob_jax.env.state import Outcome, Params, State
from gwob_jax.render.picture import draw_snapshot, last_element
from gwob_jax.render.snapshot import snapshot

_FRAME_MS, _LAST_FRAME_MS = 600, 2000


@dataclass(frozen=True, repr=False)
class Episode:
    """There is one more state and observation than there are actions and rewards."""

    env: WebEnv
    params: Params
    states: list[State]
    observations: list[Observation]
    actions: list[int]
    rewards: list[float]

    @property
    def success(self) -> bool:
        return bool(self.states[-1].outcome == Outcome.SUCCESS)

    def __repr__(self) -> str:
        return f"Episode({len(self.actions)} steps, return {sum(self.rewards):.2f}, success {self.success})"

    def frames(self) -> list[Image.Image]:
        """A picture after each action. One that leaves the page is first shown on the page that it left."""
        shots = [snapshot(self.env.world, state, self.params) for state in self.states]
        frames = [draw_snapshot(shots[0])]
        for before, after, action in zip(shots, shots[1:], self.actions, strict=False):
            if (marked := last_element(after)) is None:
                frames.append(draw_snapshot(before, action % self.env.config.elements))
            frames.append(draw_snapshot(after, marked))
        return frames

    def save_gif(self, file: str | os.PathLike[str] | IO[bytes]) -> None:
        first, *rest = (frame.quantize(128, Image.Quantize.FASTOCTREE) for frame in self.frames())
        durations = [_FRAME_MS] * len(rest) + [_LAST_FRAME_MS]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)

    def _repr_html_(self) -> str:
        self.save_gif(gif := io.BytesIO())
        return f'<img alt="{self!r}" src="data:image/gif;base64,{base64.b64encode(gif.getvalue()).decode()}">'


def record_episode(
    env: WebEnv,
    params: Params | None = None,
    act: Callable[[Observation, State], Array] | None = None,
    seed: int = 0,
    **start: Any,
) -> Episode:
    """Play one episode with `act(observation, state)`, by default the expert. `start` is as for `reset_to`."""
    key, params = jax.random.key(seed), env.default_params if params is None else params
    observation, state = env.reset_to(key, params, **start)
    episode, done = Episode(env, params, [state], [observation], [], []), False
    while not done:
        action = int(act(observation, state) if act else env.expert_action(state, params))
        observation, state, reward, terminated, truncated, _ = env.step_without_reset(key, state, action, params)
        done = bool(terminated) or bool(truncated)
        episode.states.append(state)
        episode.observations.append(observation)
        episode.actions.append(action)
        episode.rewards.append(float(reward))
    return episode
