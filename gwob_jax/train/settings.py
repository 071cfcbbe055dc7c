"""What a training run is asked to do. The command line's flags are made from this, so it imports no JAX."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.files.values import as_bool, as_float, as_int, as_name, fields_of
from gwob_jax.ids import CHECKOUT, ENV_IDS, FORMS, SHOP, SHOP_GAMMA

CURRICULA = ("bank", "random", "replay")
# Reading a product's tabs pays off late, and a policy that stops exploring settles for the first result.
_SHOPPING = {"gamma": SHOP_GAMMA, "gae_lambda": 0.93, "entropy_weight": 0.2, "row_entropy_weight": 0.01}
BY_ENV: dict[str, dict[str, Any]] = {
    FORMS: {"steps": 3_000_000},
    SHOP: {"steps": 8_000_000, **_SHOPPING},
    CHECKOUT: {"steps": 16_000_000, **_SHOPPING},
}


def _setting(default: Any, help: str, low: float | None = None, high: float | None = None, **more: Any) -> Any:
    return dataclasses.field(default=default, metadata={"help": help, "low": low, "high": high, **more})


def _env_option(help: str, kind: type, low: float | None = None) -> Any:
    return _setting(None, help, low, env=True, kind=kind)


@dataclass(frozen=True)
class Settings:
    env: str = _setting(FORMS, "the env", choices=ENV_IDS)
    steps: int = _setting(0, "env steps for each seed", 1, may_change=True)
    seed: int = _setting(0, "the first seed", 0, 2**31 - 1)
    seeds: int = _setting(1, "how many seeds train at once", 1, 1024)

    designs: Any = _env_option("a design file or a bundled name", str)
    difficulty: int | None = _env_option("1, 2 or 3", int, 1)
    catalog: Any = _env_option("a catalogue file", str)
    shop: Any = _env_option("a shop design file", str)
    human_goals: bool | None = _env_option("use WebShop's human goals", bool)
    elements: str | None = _env_option("actionable or all", str)
    use_conceptual: bool | None = _env_option("act with the element alone", bool)
    a2perf_quirks: bool | None = _env_option("reproduce the original's defects", bool)
    step_limit: int | None = _env_option("steps in an episode", int, 1)
    max_elements: int | None = _env_option("elements on a page", int, 1)
    max_fields: int | None = _env_option("fields in a profile", int, 1)
    max_decoys: int | None = _env_option("decoys on a page", int, 1)
    max_requirements: int | None = _env_option("requirements in a goal", int, 1)
    shaping_weight: float | None = _env_option("0 gives the sparse task", float)
    timestep_penalty: float | None = _env_option("paid on every step", float)
    cyclic_action_penalty: float | None = _env_option("paid when the page does not change", float)

    num_envs: int = _setting(256, "envs over all devices", 1, limits.ENVS)
    rollout_steps: int = _setting(32, "steps of each env in an update", 1, 4096)
    minibatches: int = _setting(8, "gradient steps in an epoch; it must divide rollout_steps", 1)
    epochs: int = _setting(1, "passes over a rollout", 1, 100)
    learning_rate: float = _setting(3e-3, "Adam's first rate; it falls to zero", 0)
    gamma: float = _setting(0.97, "the discount", 0, 1)
    gae_lambda: float = _setting(0.8, "GAE's lambda", 0, 1)
    clip: float = _setting(0.2, "PPO's clipping range", 0)
    entropy_weight: float = _setting(0.02, "the first bonus for the choice of element; it falls to zero", 0)
    row_entropy_weight: float = _setting(0.02, "the same for the choice of row", 0)
    value_weight: float = _setting(0.5, "of the critic's loss", 0)
    max_grad_norm: float = _setting(0.5, "gradients are clipped to this norm", 0)
    width: int = _setting(32, "of the network", 1, 4096)
    read_text: bool = _setting(False, "also embed the words of values and product text")
    bfloat16: bool = _setting(False, "compute the policy in bfloat16")

    curriculum: str = _setting("bank", "where Forms-v0 gets its sites", choices=CURRICULA)
    buffer_size: int = _setting(1024, "levels kept for replay, over all devices", 1, 2**20)
    replay_share: float = _setting(0.4, "of episodes that replay a kept level", 0, 1)
    mutation_share: float = _setting(0.3, "of episodes that play a mutation of a kept level", 0, 1)

    checkpoint_every: int = _setting(1_000_000, "steps between checkpoints", 1, may_change=True)
    eval_every: int = _setting(500_000, "steps between runs on the test sites; 0 for none", 0, may_change=True)
    tensorboard: bool = _setting(False, "also write TensorBoard events", may_change=True)

    @property
    def steps_per_update(self) -> int:
        return self.num_envs * self.rollout_steps

    @property
    def updates(self) -> int:
        return -(-self.steps // self.steps_per_update)

    def env_options(self) -> dict[str, Any]:
        """For `make`: the env that the run trains on."""
        names = (field.name for field in dataclasses.fields(self) if field.metadata.get("env"))
        options = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        return options if self.env == FORMS else options | {"split": "train", "shaping_gamma": self.gamma}

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}


FIELDS = {field.name: field for field in dataclasses.fields(Settings)}


def kind_of(name: str) -> type:
    return FIELDS[name].metadata.get("kind") or type(FIELDS[name].default)


def clean_settings(given: Mapping[str, Any], folder: os.PathLike[str] | None = None) -> dict[str, Any]:
    """The settings that were given, each checked and of its right type. Files are looked for in `folder` first."""
    values = fields_of(given, allowed=FIELDS)
    for name in ("designs", "catalog", "shop") if folder else ():
        if isinstance(values.get(name), str) and os.path.isfile(beside := os.path.join(folder or "", values[name])):
            values[name] = beside
    return {name: _clean(name, value) for name, value in values.items()}


def _clean(name: str, value: Any) -> Any:
    kind, about = kind_of(name), FIELDS[name].metadata
    if choices := about.get("choices"):
        by_name = {as_name(choice): choice for choice in choices}
        if as_name(str(value)) not in by_name:
            raise unknown(name, value, choices)
        return by_name[as_name(str(value))]
    if kind is str:
        return _source(value)
    value = {int: as_int, float: as_float, bool: as_bool}[kind](value, name)
    if about["low"] is not None and value < about["low"]:
        raise InputError(f"{name} must be at least {about['low']}, got {brief(value)}")
    if about["high"] is not None and value > about["high"]:
        raise InputError(f"{name}: {brief(value)} is past the limit of {about['high']:,}")
    return value


def _source(value: Any) -> Any:
    """A file by its absolute path, so that a run resumes from any folder; anything else as plain JSON."""
    if isinstance(value, str | os.PathLike):
        return os.path.abspath(value) if os.path.isfile(value) or os.sep in str(value) else str(value)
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


def make_settings(given: Mapping[str, Any]) -> Settings:
    values = clean_settings(given)
    settings = Settings(**BY_ENV[values.get("env", FORMS)] | values)
    if settings.rollout_steps % settings.minibatches:
        raise InputError(f"minibatches ({settings.minibatches}) must divide rollout_steps ({settings.rollout_steps})")
    limits.check("steps in one update", settings.steps_per_update * settings.seeds, limits.UPDATE_STEPS)
    limits.check("updates", settings.updates, 2**31 - 1)
    if settings.replay_share + settings.mutation_share > 1:
        raise InputError("replay_share and mutation_share must add up to at most 1")
    if settings.curriculum != "bank" and (settings.env != FORMS or settings.designs or settings.difficulty):
        raise InputError(f"the curriculum {settings.curriculum!r} makes its own sites for {FORMS}; give no others")
    return settings


def resumed_settings(saved: Mapping[str, Any], given: Mapping[str, Any]) -> Settings:
    """The saved settings, with only those changed that do not alter what is being learned."""
    changes = clean_settings(given)
    before = make_settings(saved).to_json()
    for name, value in changes.items():
        if value != before[name] and not FIELDS[name].metadata.get("may_change"):
            raise InputError(
                f"cannot resume with {name} = {brief(value)}: the run was started with {brief(before[name])}"
            )
    return make_settings(before | changes)
