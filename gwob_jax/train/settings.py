"""What a training run is asked to do. Flags and config files are made from this, so it imports no JAX."""

import math
import os
from collections.abc import Mapping
from typing import Annotated, Any

import pydantic

from gwob_jax import limits
from gwob_jax.envs import (
    CLASSIC_NETWORKS,
    ENVS,
    FORMS,
    PAGE_NETWORKS,
    UNREGISTERED,
    EnvRecord,
    ids_in,
    with_defaults,
)
from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.files.paths import is_in_bucket
from gwob_jax.files.values import as_bool, as_float, as_int, as_name, fields_of
from gwob_jax.migrations import completed_settings

CURRICULA = ("bank", "random", "replay", "unlearned")
NETWORKS = CLASSIC_NETWORKS + PAGE_NETWORKS
WITH_MEMORY = ("recurrent", "page", "shopper")
SOURCES = ("designs", "catalog", "shop")
_MAY_MOVE = (*SOURCES, "encoding", "start_from")
_CHOICES = {"network": NETWORKS, "curriculum": CURRICULA, "imitation": ("none", "bc", "dagger")}

_ENVS_ON_AN_ACCELERATOR, _FEWEST_ENVS, _FEWEST_UPDATES = 4096, 8, 100
# However large an update is, the defaults keep a third of the usual number, and these many between the others.
_UPDATES_BETWEEN = {"checkpoint_every": 20, "eval_every": 10}
_ENTROPY_WEIGHTS = ("entropy_weight", "row_entropy_weight")
_FINE_TUNING = 1 / 3  # of the usual learning rate and entropy bonuses
# These two are far slower than `page`, so their runs are short. They replace the env's defaults.
_OF_SLOW_NETWORKS: dict[str, dict[str, Any]] = {
    "reader": {"steps": 900_000, "width": 48, "num_envs": 128, "rollout_steps": 8, "value_weight": 0.1,
               "max_grad_norm": 1.0, "checkpoint_every": 100_000},
    "shopper": {"steps": 1_500_000, "num_envs": 64, "learning_rate": 4e-3, "gamma": 0.995, "gae_lambda": 0.93,
                "entropy_weight": 0.01, "row_entropy_weight": 0.01, "max_grad_norm": 1.0},
}  # fmt: skip


def _source(value: Any) -> Any:
    """A file by its absolute path, so that a run resumes from any folder; anything else as plain JSON."""
    if isinstance(value, str | os.PathLike):
        path = os.path.expanduser(value)
        if "," in path and not os.path.exists(path):
            return ",".join(_source(part.strip()) for part in path.split(","))
        is_path = os.path.isfile(path) or (os.sep in path and not is_in_bucket(path))
        return os.path.abspath(path) if is_path else path
    if isinstance(value, Mapping):
        return {key: item if isinstance(item, str) else _source(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if isinstance(item, str) else _source(item) for item in value]
    for method in ("to_json", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    if value is None or isinstance(value, int | float):
        return value
    raise InputError(f"a run's settings are saved as JSON, which cannot hold a {type(value).__name__}; give a file")


Whole = Annotated[int, pydantic.BeforeValidator(lambda value, about: as_int(value, about.field_name))]
Number = Annotated[float, pydantic.BeforeValidator(lambda value, about: as_float(value, about.field_name))]
Switch = Annotated[bool, pydantic.BeforeValidator(lambda value, about: as_bool(value, about.field_name))]
Source = Annotated[Any, pydantic.BeforeValidator(_source)]
Names = Annotated[Any, pydantic.BeforeValidator(lambda value: value if isinstance(value, str) else _source(value))]


def _setting(default: Any, help: str, low: float | None = None, high: float | None = None, **marks: Any) -> Any:
    return pydantic.Field(default, description=help, ge=low, le=high, json_schema_extra=marks)


def _env_option(help: str, low: float | None = None) -> Any:
    return _setting(None, help, low, env=True)


class Settings(pydantic.BaseModel, frozen=True):
    env: str = _setting(FORMS, f"the env: {', '.join(ENVS)}; commas mix those of the page format")
    steps: Whole = _setting(0, "env steps for each seed", 1, may_change=True)
    seed: Whole = _setting(0, "the first seed", 0, 2**31 - 1)
    seeds: Whole = _setting(1, "how many seeds train at once", 1, 1024)
    start_from: Source = _setting(None, "a policy file, a run or a shipped policy, whose weights it starts with")

    designs: Source = _env_option("a design file or a bundled name")
    difficulty: Whole | None = _env_option("1, 2 or 3", 1)
    catalog: Source = _env_option("a catalogue file")
    shop: Source = _env_option("a shop design file")
    tasks: Names = _env_option("MiniWoB++'s names of tasks, parted by commas")
    instances: Whole | None = _env_option("pages for each of those tasks", 1)
    fields: Switch | None = _env_option("give the values that the instruction names; without them, its words")
    parts: Whole | None = _env_option("also join up to this many of those tasks at random", 1)
    wordings: str | None = _env_option("of their instructions: original, varied or held-out")
    encoding: str | None = _env_option("of those files, if they are not Unicode")
    human_goals: Switch | None = _env_option("use WebShop's human goals")
    elements: str | None = _env_option("actionable or all")
    use_conceptual: Switch | None = _env_option("act with the element alone")
    a2perf_quirks: Switch | None = _env_option("reproduce the original's defects")
    step_limit: Whole | None = _env_option("steps in an episode", 1)
    max_elements: Whole | None = _env_option("elements on a page", 1)
    max_fields: Whole | None = _env_option("fields in a profile", 1)
    max_decoys: Whole | None = _env_option("decoys on a page", 1)
    max_requirements: Whole | None = _env_option("requirements in a goal", 1)
    shaping_weight: Number | None = _env_option("0 gives the sparse task")
    terminal_potential: Number | None = _env_option("the share of the potential that an ended episode keeps", 0)
    timestep_penalty: Number | None = _env_option("paid on every step")
    cyclic_action_penalty: Number | None = _env_option("paid when the page does not change")

    num_envs: Whole = _setting(256, "envs over all devices", 1, limits.ENVS)
    rollout_steps: Whole = _setting(32, "steps of each env in an update", 1, 4096)
    minibatches: Whole = _setting(
        8, "gradient steps in an epoch; it divides rollout_steps, or with a memory num_envs", 1
    )
    epochs: Whole = _setting(1, "passes over a rollout", 1, 100)
    learning_rate: Number = _setting(3e-3, "Adam's first rate; it falls to zero", 0)
    gamma: Number = _setting(0.97, "the discount", 0, 1)
    gae_lambda: Number = _setting(0.8, "GAE's lambda", 0, 1)
    bootstrap_time_outs: Switch = _setting(True, "value the state at a time-out as if the episode went on")
    clip: Number = _setting(0.2, "PPO's clipping range", 0)
    entropy_weight: Number = _setting(0.02, "the first bonus for the choice of element; it falls to zero", 0)
    row_entropy_weight: Number = _setting(0.02, "the same for the choice of row", 0)
    value_weight: Number = _setting(0.5, "of the critic's loss", 0)
    max_grad_norm: Number = _setting(0.5, "gradients are clipped to this norm", 0)
    network: str = _setting("pointer", f"the network: {', '.join(NETWORKS)}")
    width: Whole = _setting(32, "of the network", 1, 4096)
    tokens: Whole = _setting(24, "elements of a page that the network `page` reads closely", 1, 255)
    word_width: Whole = _setting(32, "of a word in the network `page`", 16, 32)
    word_dropout: Number = _setting(0.3, "the share of a word's letters that the network misses in training", 0, 0.5)
    read_text: Switch = _setting(False, "also embed the words of values and product text")
    bfloat16: Switch = _setting(False, "compute the policy in bfloat16")

    imitation: str = _setting("none", "learn from the expert first: none, bc (behaviour cloning) or dagger")
    imitation_steps: Whole | None = _setting(None, "of the steps, how many imitate before PPO (default: all)", 1)

    curriculum: str = _setting("bank", f"how each episode's task is chosen: {', '.join(CURRICULA)}")
    buffer_size: Whole = _setting(1024, "levels kept for replay, over all devices", 1, 2**20)
    replay_share: Number = _setting(0.4, "of episodes that replay a kept level", 0, 1)
    mutation_share: Number = _setting(0.3, "of episodes that play a mutation of a kept level", 0, 1)

    checkpoint_every: Whole = _setting(1_000_000, "steps between checkpoints", 1, may_change=True)
    eval_every: Whole = _setting(500_000, "steps between reports by task, or on the test sites", 0, may_change=True)
    tensorboard: Switch = _setting(False, "also write TensorBoard events", may_change=True)

    own: dict[str, str] = _setting({}, "the names of the parts that the caller passed as objects")

    @property
    def env_ids(self) -> list[str]:
        """One, or those of a mix."""
        return self.env.split(",")

    @property
    def records(self) -> list[EnvRecord]:
        return [ENVS.get(env_id, UNREGISTERED) for env_id in self.env_ids]

    @property
    def steps_per_update(self) -> int:
        return self.num_envs * self.rollout_steps

    @property
    def updates(self) -> int:
        return -(-self.steps // self.steps_per_update)

    @property
    def share_for_ppo(self) -> float:
        """Of the learning rate and the entropy bonuses. After imitation it should refine, and not undo."""
        return 1.0 if self.imitation == "none" else 0.1

    def phase_at(self, step: int) -> tuple[bool, float]:
        """Whether the update that starts there imitates, and how far through that phase it is, from 0 to 1."""
        wanted = 0 if self.imitation == "none" else self.imitation_steps or self.steps
        update, imitating = step // self.steps_per_update, min(-(-wanted // self.steps_per_update), self.updates)
        if update < imitating:
            return True, update / imitating
        return False, (update - imitating) / (self.updates - imitating)

    def given_env_options(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None and _is_marked(name, "env")}

    def env_options(self) -> dict[str, Any]:
        """For `make`: the env that the run trains on."""
        options = self.given_env_options()
        for record in self.records:
            options = with_defaults(record.training_options, options)
            if record.shapes_with_discount:
                options["shaping_gamma"] = self.gamma
        return options

    def to_json(self) -> dict[str, Any]:
        return self.model_dump()


FIELDS = Settings.model_fields


def _is_marked(name: str, mark: str) -> bool:
    return mark in FIELDS[name].json_schema_extra  # type: ignore[operator]


def is_switch(name: str) -> bool:
    return FIELDS[name].annotation in (bool, Switch | None)


def clean_settings(given: Mapping[str, Any], folder: os.PathLike[str] | None = None) -> dict[str, Any]:
    """The settings that were given, each checked and of its right type. Files are looked for in `folder` first."""
    values = fields_of(given, allowed=FIELDS)
    for name in (*SOURCES, "start_from") if folder else ():
        if isinstance(values.get(name), str) and os.path.isfile(beside := os.path.join(folder or "", values[name])):
            values[name] = beside
    try:
        values = Settings(**values).model_dump(include=set(values))
    except pydantic.ValidationError as invalid:
        raise _explained(invalid.errors()[0]) from None
    own = values.get("own", {})
    for name in (values.keys() & _CHOICES) - own.keys():
        values[name] = _chosen(name, values[name], _CHOICES[name])
    if "env" in values and "env" not in own:
        values["env"] = ",".join(
            ids_in(",".join(_chosen("env", part, tuple(ENVS)) for part in values["env"].split(",")))
        )
    return values


def _chosen(name: str, value: str, choices: tuple[str, ...]) -> str:
    for choice in choices:
        if as_name(choice) == as_name(value):
            return choice
    raise unknown(name, value, choices)


def _explained(error: Any) -> InputError:
    name, value, about = error["loc"][0], brief(error["input"]), error.get("ctx", {})
    if "ge" in about:
        return InputError(f"{name} must be at least {about['ge']:g}, got {value}")
    if "le" in about:
        return InputError(f"{name}: {value} is past the limit of {int(about['le']):,}")
    return InputError(about.get("error") or f"{name}: {error['msg'].lower()}, got {value}")


def _defaults(values: Mapping[str, Any]) -> dict[str, Any]:
    """A mix gets the steps of all its parts, and else the settings of the one that needs the most steps."""
    records = Settings(env=values.get("env", FORMS)).records
    parts = [record.training for record in records]
    defaults = {**max(parts, key=lambda part: part["steps"]), "steps": sum(part["steps"] for part in parts)}
    defaults = dict(_OF_SLOW_NETWORKS.get(values.get("network", ""), defaults))
    for record in records:
        defaults |= record.training_for(values)
    if "env" in values.get("own", {}):  # it is made already
        return {name: value for name, value in defaults.items() if not _is_marked(name, "env")}
    return defaults


def _for_accelerators(usual: Settings, values: Mapping[str, Any], count: int) -> dict[str, Any]:
    """Thousands of envs on each. A run then has few updates, so each takes more gradient steps."""
    envs = values.get("num_envs", count * _ENVS_ON_AN_ACCELERATOR)
    rollout = values.get("rollout_steps", usual.rollout_steps)
    if envs <= usual.num_envs:
        return {}
    minibatches = math.gcd(envs // count if values.get("network", usual.network) in WITH_MEMORY else rollout, 32)
    steps = max(int(usual.steps * (envs / usual.num_envs) ** 0.5), _FEWEST_UPDATES * envs * rollout)
    rate = usual.learning_rate * usual.records[0].large_batch_rate
    return {"num_envs": envs, "minibatches": minibatches, "steps": steps, "learning_rate": rate}


def _envs_for_enough_updates(usual: Settings, devices: int) -> int:
    """A short run, as on one page, gets fewer envs."""
    envs = usual.num_envs
    while envs * usual.rollout_steps * _FEWEST_UPDATES > usual.steps and envs % (2 * _FEWEST_ENVS * devices) == 0:
        envs //= 2
    return envs


def make_settings(given: Mapping[str, Any], accelerators: int = 0, devices: int = 1) -> Settings:
    """For a run that starts now. Whatever is not given is fitted to what is."""
    values = clean_settings(given)
    defaults = _defaults(values)
    usual = Settings(**defaults, env=values.get("env", FORMS))
    if accelerators:
        defaults |= _for_accelerators(usual, values, accelerators)
    chosen = Settings(**defaults | values)
    if chosen.network == "page" and "steps" in values:
        defaults["num_envs"] = _envs_for_enough_updates(chosen, devices)
        chosen = Settings(**defaults | values)
    if chosen.start_from:  # it should refine what it starts with, and not undo it
        defaults |= {name: _FINE_TUNING * getattr(chosen, name) for name in ("learning_rate", *_ENTROPY_WEIGHTS)}
    least_updates = _UPDATES_BETWEEN | {"steps": usual.steps // usual.steps_per_update // 3}
    for name, count in least_updates.items():
        defaults[name] = max(getattr(chosen, name), count * chosen.steps_per_update)
    if chosen.network in WITH_MEMORY:
        defaults["minibatches"] = math.gcd(chosen.minibatches, max(chosen.num_envs // devices, 1))
    return _checked(Settings(**defaults | values))


def stored_settings(stored: Mapping[str, Any]) -> Settings:
    """Those of a run or a policy of any release. Its env need not be registered, and no default is added to it."""
    values = clean_settings(completed_settings(stored) | {"env": None})
    return _checked(Settings(**values, env=stored.get("env", FORMS)))


def _checked(settings: Settings) -> Settings:
    limits.check("steps in one update", settings.steps_per_update * settings.seeds, limits.UPDATE_STEPS)
    limits.check("updates", settings.updates, 2**31 - 1)
    if settings.rollout_steps % settings.minibatches and settings.network in set(NETWORKS) - set(WITH_MEMORY):
        raise InputError(f"minibatches ({settings.minibatches}) must divide rollout_steps ({settings.rollout_steps})")
    if settings.network in NETWORKS and settings.network not in (readers := settings.records[0].networks):
        raise InputError(f"the network {settings.network!r} cannot read {settings.env}; its default is {readers[0]!r}")
    if settings.replay_share + settings.mutation_share > 1:
        raise InputError("replay_share and mutation_share must add up to at most 1")
    if settings.imitation_steps and (settings.imitation == "none" or settings.imitation_steps > settings.steps):
        raise InputError(
            f"imitation_steps needs imitation to be bc or dagger, and is part of the {settings.steps:,} steps"
        )
    if "env" in settings.own and (options := settings.given_env_options().keys() - {"use_conceptual", "fields"}):
        raise InputError(f"{min(options)} is an option of make, and the env is made already")
    return settings


def resumed_settings(saved: Mapping[str, Any], given: Mapping[str, Any]) -> Settings:
    """The saved settings, with only those changed that do not alter what is being learned.

    A file may have moved: the checkpoint knows it by its content.
    """
    before, changes = stored_settings(saved).to_json(), clean_settings(given)
    for part in sorted(before["own"] | (own := changes.get("own", before["own"]))):
        if own.get(part) != (name := before["own"].get(part)):
            how = f"with the {part} {name}; pass the same to train_policy" if name else f"with no {part} of yours"
            raise InputError(f"cannot resume: the run was started {how}")
    for name, value in changes.items():
        if value != before[name] and not _is_marked(name, "may_change") and name not in _MAY_MOVE:
            raise InputError(
                f"cannot resume with {name} = {brief(value)}: the run was started with {brief(before[name])}"
            )
    return stored_settings(before | changes)
