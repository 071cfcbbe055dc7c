"""A2Perf's WebNavigationEnv, without a browser."""

import contextlib
import functools
import json
import os
import warnings
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import gymnasium
import jax
import numpy as np

from gwob_jax import limits
from gwob_jax.classic.dom.family import WORD_KEYS
from gwob_jax.classic.forms.design.difficulty import measure
from gwob_jax.classic.forms.design.reading import design_records, difficulty_file, load_designs
from gwob_jax.classic.forms.design.site import Design
from gwob_jax.classic.forms.world import FormWorld
from gwob_jax.classic.making import form_world
from gwob_jax.compat.a2perf.intersection import profile_intersection
from gwob_jax.compat.a2perf.options import a2perf_options
from gwob_jax.compat.a2perf.views import LocalVocabulary, raw_state_of
from gwob_jax.compat.gymnasium.single import gymnasium_space
from gwob_jax.compat.gymnasium.vector import GymnasiumVectorEnv
from gwob_jax.core.env import Env
from gwob_jax.core.state import Params
from gwob_jax.envs import FORMS
from gwob_jax.errors import GwobWarning, InputError, unknown
from gwob_jax.files.bundled import DATA_DIR
from gwob_jax.files.values import as_int, fields_of
from gwob_jax.host.calls import key_from, on_the_cpu, to_host, traced_params
from gwob_jax.host.episode import HostEpisode
from gwob_jax.render.episodes import draw

_intersection = jax.jit(profile_intersection)


class _Site(NamedTuple):
    world: FormWorld
    number: int


def _content_of(design: Any) -> str:
    """A key that changes if the design is edited in place; '' for one that JSON cannot hold."""
    try:
        return json.dumps(design, default=lambda part: part.to_json() if isinstance(part, Design) else part.tolist())
    except (AttributeError, TypeError, ValueError):
        return ""


@contextlib.contextmanager
def _a2perfs_size_names() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        message = str(error).replace("max_elements", "number_of_dom_elements")
        raise InputError(message.replace("max_fields", "number_of_fields")) from None


class WebNavigationEnv(gymnasium.Env):
    """The original's arguments, observation and actions. docs/migration.md lists every difference.

    It stands for A2Perf's env of this name, and needs no browser.

    Example:
        first, info = gwob_jax.WebNavigationEnv(seed=0, num_websites=3, difficulty=1).reset()
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["image", "rgb_array", "human"], "render_fps": 2}  # type: ignore[misc]

    def __init__(
        self,
        seed: int | None = None,
        data_dir: str | os.PathLike[str] | None = None,
        num_websites: int | None = None,
        difficulty: int | None = None,
        designs: Any = None,
        global_vocabulary: Any = None,
        use_legacy_reset: bool = False,
        use_legacy_step: bool = False,
        render_mode: str | None = "image",
        raw_state: bool = False,
        **kwargs: Any,
    ) -> None:
        self._options = a2perf_options(kwargs)
        if num_websites is None:
            raise InputError("num_websites must be given")
        if (designs is None) == (difficulty is None):
            raise InputError("give either designs or difficulty, and not both")
        if difficulty is not None:
            difficulty_file(difficulty)
        if render_mode is not None and render_mode not in self.metadata["render_modes"]:
            raise unknown("render mode", render_mode, self.metadata["render_modes"])
        self.data_dir = str(DATA_DIR) if data_dir is None else data_dir
        self.num_websites, self.difficulty = as_int(num_websites, "num_websites"), difficulty
        self.render_mode, self.raw_state = render_mode, raw_state
        self.use_legacy_reset, self.use_legacy_step = use_legacy_reset, use_legacy_step
        self.browser_kwargs = kwargs.get("browser_args") or {}
        self.number_of_dom_elements = self._options.config.elements
        self.step_limit = self._options.settings["max_steps_in_episode"]

        self._random = np.random.RandomState(seed)
        self._random.randint(0, 1000)  # the original spends this draw on its browser
        pool = self._load_designs(difficulty) if designs is None else design_records(designs)  # type: ignore[arg-type]
        if not 1 <= self.num_websites <= len(pool):
            raise InputError(f"num_websites must be from 1 to the {len(pool)} designs, got {num_websites}")
        self._designs = [pool[i] for i in self._random.choice(len(pool), self.num_websites, replace=False)]

        sites = load_designs(self._designs)
        with _a2perfs_size_names():
            world = form_world(self._options.config, sites, least_pages=limits.PAGES)
        self._world, self._env = world, Env(FORMS, world, self._options.settings)
        self._in_bank = {_content_of(design): index for index, design in enumerate(self._designs)}
        self._warn_of_long(sites)
        bounds = self._bounds()
        self.local_vocab = LocalVocabulary(world.library.vocabulary, global_vocabulary)
        highest = self.local_vocab.max_vocabulary_size
        self.observation_space = gymnasium_space(
            {name: part._replace(high=highest) if name in WORD_KEYS else part for name, part in bounds.items()}
        )
        self.action_space = gymnasium.spaces.Discrete(self._options.num_actions)

        self.current_design: Any = None
        self.raw_profile: dict[str, str | bool] = {}
        self.is_task_completed = False
        self._site: _Site | None = None
        self._episode: HostEpisode | None = None
        self._ended = False

    def _bounds(self) -> dict[str, Any]:
        bounds, tables = self._env.observation_bounds(), self._env.world.host_tables
        if not self._options.values["use_dom_profile_intersection"]:
            return bounds
        shapes = {name: jax.ShapeDtypeStruct(part.shape, part.dtype) for name, part in bounds.items()}
        return bounds | self._env.family.bounds(jax.eval_shape(profile_intersection, shapes, tables.words), tables)

    def _warn_of_long(self, sites: list[Design]) -> None:
        if steps := [needed for site in sites if (needed := measure(site).steps) > self.step_limit]:
            message = (
                f"{len(steps)} of {len(sites)} chosen sites cannot be finished within step_limit={self.step_limit}: "
                f"their fields and pages take up to {max(steps)} steps"
            )
            warnings.warn(message, GwobWarning, stacklevel=3)

    @functools.cached_property
    def _params(self) -> Params:
        """Made at the first reset, so that an env that was only built can still be forked."""
        return traced_params(Env(FORMS, self._world, self._options.settings))

    @property
    def utterance(self) -> str:
        return json.dumps(self.raw_profile)

    def _load_designs(self, difficulty: int) -> list[Any]:
        return design_records(difficulty_file(difficulty, self.data_dir))

    def _sample_design(self) -> Any:
        return self._designs[self._random.randint(len(self._designs))]

    def _design_environment(self, env_design: Any) -> None:
        """Make `env_design` the site of the episode that is about to start."""
        content = _content_of(env_design)
        if content and content in self._in_bank:
            self._site = _Site(self._world, self._in_bank[content])
            return
        design, *others = load_designs([env_design] if isinstance(env_design, str) else env_design)
        if others:
            raise InputError("an episode takes one design, not a list of them")
        with _a2perfs_size_names():
            self._site = _Site(self._world.fork(design), 0)
        self._warn_of_long([design])

    @on_the_cpu()
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        """`options` may have a `design`, which need not be among `designs`, and a `profile` for it."""
        super().reset(seed=seed)
        if seed is not None:
            self._random = np.random.RandomState(np.random.MT19937(seed))
        chosen = fields_of(options or {}, allowed=("design", "profile"))
        self.current_design = chosen["design"] if "design" in chosen else self._sample_design()
        self._design_environment(self.current_design)
        if self._site is None:
            raise InputError("an override of _design_environment must call the method that it overrides")

        # What one episode brings stays in a fork, so that the tables keep their shapes however long the env lives.
        world, number = self._site
        world, design = world.fork() if "profile" in chosen else world, world.designs[number]
        profile = world.encode_profile(design, chosen.get("profile", {}))
        self._env, self._playing = Env(FORMS, world, self._options.settings), world
        if world.tables is not self._params.tables:
            self._params = self._params.replace(tables=world.tables)
        observation, state = self._env.reset_to(key_from(self._random), self._params, site=number, profile=profile)
        self._episode = HostEpisode(self._env.family, state)
        self.raw_profile = world.profile(design, state.wanted)
        self.is_task_completed = self._ended = False
        observation = self._present(observation)
        return observation if self.use_legacy_reset else (observation, {})

    @property
    def _started(self) -> HostEpisode:
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._episode

    @on_the_cpu()
    def step(self, action: Any) -> Any:
        if self._ended:
            raise gymnasium.error.ResetNeeded("the episode has ended: call reset")
        observation, reward, terminated, truncated, info = self._started.step(action, self._params)
        self._ended, self.is_task_completed = terminated or truncated, info["success"]
        if self.use_legacy_step:
            return self._present(observation), reward, self._ended, info
        return self._present(observation), reward, terminated, truncated, info

    @on_the_cpu()
    def expert_action(self) -> int:
        """A winning action, from an oracle that sees the state."""
        return int(self._env.expert_action(self._started.state, self._params))

    def _present(self, observation: Any) -> Any:
        if self.raw_state:
            return raw_state_of(self._playing.snapshot(self._started.state), self.raw_profile)
        if self._options.values["use_dom_profile_intersection"]:
            observation |= _intersection(observation, self._params.tables.words)
        arrays = to_host(observation)
        return arrays | {name: self.local_vocab.translate(arrays[name]) for name in WORD_KEYS if name in arrays}

    @on_the_cpu()
    def render(self, mode: str | None = None) -> Any:
        episode, mode = self._started, mode or self.render_mode
        image = draw(episode.state, self._env, self._params) if mode else None
        if mode != "human":
            return np.array(image) if mode == "rgb_array" else image
        from matplotlib import pyplot

        window = pyplot.figure("gwob_jax", clear=True).add_axes((0, 0, 1, 1))
        window.imshow(image)  # type: ignore[arg-type]
        window.set_axis_off()
        if pyplot.get_backend().lower() != "agg":  # without a screen there is no window to update
            pyplot.pause(0.001)
        return None


def make_registered(**arguments: Any) -> WebNavigationEnv:
    """The Gymnasium ids' entry point. Without sites of the caller's it plays one of difficulty 1."""
    arguments.setdefault("seed", 0)  # as the original's configuration does
    if arguments.get("designs") is None:
        arguments.setdefault("difficulty", 1)
    arguments.setdefault("num_websites", 1)
    return WebNavigationEnv(**arguments)


make_registered.metadata = WebNavigationEnv.metadata  # type: ignore[attr-defined]


def make_registered_vector(
    num_envs: int, render_mode: str | None = None, autoreset_mode: Any = "NextStep", **arguments: Any
) -> GymnasiumVectorEnv:
    """The same sites, observations and actions as `make_registered`, in one jitted call."""
    for name in (
        "raw_state",
        "global_vocabulary",
        "use_dom_profile_intersection",
        "use_legacy_reset",
        "use_legacy_step",
    ):
        if arguments.get(name):
            raise InputError(f"the native vector env has no {name}; pass vectorization_mode='sync' to use it")
    single = make_registered(**arguments)
    vector = GymnasiumVectorEnv(single._env, num_envs, render_mode, autoreset_mode)
    vector.set_action_count(single._options.num_actions)
    vector.np_random = np.random.default_rng(arguments.get("seed", 0))
    return vector
