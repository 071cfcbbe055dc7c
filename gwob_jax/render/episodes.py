"""Pictures of states, and whole episodes: recording one, and showing it as a GIF."""

import base64
import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import jax
import numpy as np
from jax import Array
from jax.typing import ArrayLike
from PIL import Image

from gwob_jax.core.env import Env
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.errors import InputError
from gwob_jax.files.paths import local_path
from gwob_jax.files.writing import replacing

_FRAME_MS, _LAST_FRAME_MS = 600, 2000


def draw(
    state: State,
    env: Env | None = None,
    params: Params | None = None,
    probabilities: ArrayLike | None = None,
    page_only: bool = False,
) -> Image.Image:
    """One env's state. `probabilities` ([E], or one for each action) are laid over the elements.

    Without `env`, it is drawn by the env that made it, where that is not in doubt.

    It gives a PIL image. With `page_only` that is the page alone, always of one size, and without the checklist,
    which would show a vision model the answers.

    Example:
        image = gwob_jax.draw(state, page_only=True)
    """
    if np.ndim(state.time):
        raise InputError("draw takes one env's state; pick one with jax.tree.map(lambda x: x[i], states)")
    world = env.world if env else state.origin.world()
    if world is None:
        raise InputError("the env that made this state is not known; pass it, as in draw(state, env)")
    return (world.draw_page if page_only else world.draw)(state, params, probabilities)


@dataclass(frozen=True, repr=False)
class Episode:
    """There is one more state and observation than there are actions and rewards."""

    env: Env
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
        return self.env.world.frames(self.states, self.actions, self.params)

    def _gif(self) -> bytes:
        first, *rest = (frame.quantize(128, Image.Quantize.FASTOCTREE) for frame in self.frames())
        durations = [_FRAME_MS] * len(rest) + [_LAST_FRAME_MS]
        first.save(gif := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        return gif.getvalue()

    def save_gif(self, file: str | os.PathLike[str] | IO[bytes]) -> None:
        if isinstance(file, str | os.PathLike):
            with replacing(local_path(file)) as opened:
                opened.write(self._gif())
        else:
            file.write(self._gif())

    def _repr_html_(self) -> str:
        return f'<img alt="{self!r}" src="data:image/gif;base64,{base64.b64encode(self._gif()).decode()}">'


def record_episode(
    env: Env,
    params: Params | None = None,
    act: Callable[[Observation, State], Array] | None = None,
    seed: int = 0,
    **start: Any,
) -> Episode:
    """Play one episode with `act(observation, state)`, by default the expert. `start` is as for `reset_to`.

    The episode has lists of `states`, `observations`, `actions` and `rewards`.

    Example:
        gwob_jax.record_episode(env, params).save_gif("episode.gif")
    """
    key, params = jax.random.key(seed), env.default_params if params is None else params
    observation, state = env.reset_to(key, params, **start)
    episode, done = Episode(env, params, [state], [observation], [], []), False
    while not done:
        action = int(act(observation, state) if act else env.expert_action(state, params))
        observation, state, reward, terminated, truncated, _ = env.step_without_reset(key, state, action, params)
        key = jax.random.fold_in(key, 0)
        done = bool(terminated) or bool(truncated)
        episode.states.append(state)
        episode.observations.append(observation)
        episode.actions.append(action)
        episode.rewards.append(float(reward))
    return episode
