"""What a family of envs gives core: a few pure functions over a scene of its own."""

import abc
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Generic, NamedTuple, Self, TypeVar

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.arrays import PyTree, select
from gwob_jax.core.chance import pick_from
from gwob_jax.core.rows import RowKind, Rows
from gwob_jax.core.spaces import Bounds
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.errors import InputError

SceneT = TypeVar("SceneT")


class LevelMaker(NamedTuple):
    sample: Callable[[Array], PyTree]  # from a key
    mutate: Callable[[Array, PyTree], PyTree]  # from a key and a level


class Events(NamedTuple):
    """What an action did; each is [] bool.

    `submitted` ends the episode and has its rows judged, and `left` ends it as a failure. A step that has not
    `changed` the page costs the cyclic penalty. `on_page` says that the action named an element that is shown.

    Example:
        events = gwob_jax.Events(submitted=True)
    """

    submitted: ArrayLike = False  # the rows are judged, and the episode ends
    left: ArrayLike = False  # it ends as a failure
    changed: ArrayLike = True  # if not, the step costs `cyclic_action_penalty`
    on_page: ArrayLike = True  # it named an element that is shown


class Family(abc.ABC, Generic[SceneT]):
    """Write `num_actions`, `start`, `act`, `verdicts` and `observe`, and pass an instance to `make`.

    A scene is any pytree of arrays, for one env. The family is a static argument, so it must be hashable and
    never change: a frozen dataclass of sizes does. Data belongs in `tables`, which arrives as `params.tables`.

    Example:
        class OneButton(gwob_jax.Family):
            num_actions = 2

            def start(self, key, params):
                return jax.numpy.int32(0)

            def act(self, key, scene, action, params):
                return action, gwob_jax.Events(submitted=True)

            def verdicts(self, scene, params):
                return gwob_jax.Rows.of(scene[None] == 1)

            def observe(self, scene, params):
                return {"pressed": scene[None]}

        own_env, own_params = gwob_jax.make(OneButton())
    """

    # Naming only those that occur makes a step faster. A family with rows of the kind UNTOUCHED must name its own.
    kinds: ClassVar[tuple[RowKind, ...]] = tuple(kind for kind in RowKind if kind != RowKind.UNTOUCHED)
    has_levels: ClassVar[bool] = True  # whether `start` follows `params.level`. If not, a curriculum chooses tasks
    ablations: ClassVar[tuple[str, ...]] = ()  # those of `evaluate` that its tables support

    @property
    @abc.abstractmethod
    def num_actions(self) -> int: ...

    @abc.abstractmethod
    def start(self, key: Array, params: Params) -> SceneT:
        """A first scene. It should follow `params.task` and `params.level`, if the family has those."""

    @abc.abstractmethod
    def act(self, key: Array, scene: SceneT, action: Array, params: Params) -> tuple[SceneT, Events]:
        """The next scene. `action` is [] int32, and may be any."""

    @abc.abstractmethod
    def verdicts(self, scene: SceneT, params: Params) -> Rows: ...

    @abc.abstractmethod
    def observe(self, scene: SceneT, params: Params) -> Observation:
        """A dict of arrays. Core adds `time_step`. One named `action_mask` ([num_actions] bool) hides actions."""

    def expert(self, scene: SceneT, params: Params) -> Array:
        """A winning action, [] int32. Only imitation and the expert baseline need it."""
        raise InputError(f"{type(self).__name__} has no expert")

    def tables(self) -> PyTree:
        """A pytree of NumPy arrays."""
        return None

    def num_tasks(self, params: Params) -> int:
        """How many values `params.task` takes. Evaluation plays each before any twice."""
        return 1

    def action_mask(self, observation: Observation) -> Array:
        """[..., num_actions] bool, for an observation with any batch axes."""
        every = jnp.ones((*observation["time_step"].shape[:-1], self.num_actions), bool)
        return observation.get("action_mask", every)

    def random_action(self, key: Array, observation: Observation) -> Array:
        return pick_from(key, self.action_mask(observation))

    def bounds(self, shapes: Mapping[str, jax.ShapeDtypeStruct], tables: PyTree) -> dict[str, Bounds]:
        return {name: Bounds.of(part) for name, part in shapes.items()}

    # The rest serve the shipped families, and a new one can leave them alone.

    def level_maker(self) -> LevelMaker | None:
        return None

    def compact(self) -> Self:
        """The same rules, with the observation that the shipped networks read."""
        return self

    def restart(self, key: Array, is_used: Array, params: Params) -> SceneT:
        """`start`, for auto-reset. Under vmap an env that goes on pays for it too, but drops the scene."""
        return self.start(key, params)

    def verdicts_in_parts(self, scene: SceneT, params: Params) -> Sequence[Rows]:
        """`verdicts`, cut where they come from different rules. A CPU judges the parts faster than the whole."""
        return (self.verdicts(scene, params),)

    def undo_if(self, was_over: Array, before: SceneT, after: SceneT) -> SceneT:
        """An episode that has ended gets the action -1. Restoring only what that changes is faster."""
        return select(was_over, before, after)

    def prepare(self, scene: SceneT, params: Params) -> SceneT:
        """Store in the scene what `observe` and the next `act` would both work out."""
        return scene

    def needs(self, scene: SceneT) -> Array | None:
        """How many ids of each sort the scene relies on. `params.tables.known` must have as many."""
        return None

    def step_reward(self, before: State, events: Events, timed_out: Array, params: Params) -> Array:
        """The base reward of a step that neither submits nor leaves."""
        penalty = params.timestep_penalty + jnp.where(events.changed, 0.0, params.cyclic_action_penalty)
        return jnp.where(timed_out, params.step_limit_reward, 0.0) - penalty

    def is_terminated(self, outcome: Array, timed_out: Array) -> Array:
        return outcome != Outcome.RUNNING

    def observe_with_rows_of(self, scene: SceneT, other: SceneT, params: Params) -> Observation:
        """For an ablation: this scene's page beside the other's requirements."""
        rows = {name: part for name, part in self.observe(other, params).items() if name.startswith("row_")}
        return self.observe(scene, params) | rows
