"""One record for each env id, and `make`. A deliberate change of an env's rules gets a new id.

The command line reads the records, so nothing here imports JAX until an env is made.
"""

from __future__ import annotations

import os
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gwob_jax.errors import InputError, refuse_unknown_arguments, unknown

if TYPE_CHECKING:
    from gwob_jax.core.env import Env
    from gwob_jax.core.family import Family
    from gwob_jax.core.state import Params
    from gwob_jax.core.world import World

Options = Mapping[str, Any]

FORMS, SHOP, CHECKOUT = "Forms-v0", "Shop-v0", "Checkout-v0"
SITES, MINIWOB, SHOP_V1, CHECKOUT_V1 = "Sites-v0", "MiniWoB-v0", "Shop-v1", "Checkout-v1"
APPS = "Apps-v0"
CLASSIC_NETWORKS, PAGE_NETWORKS = ("pointer", "matching", "recurrent", "transformer"), ("page", "reader", "shopper")


@dataclass(frozen=True)
class EnvRecord:
    """All that the rest of the package knows of an env id. Any option of `make` that is None counts as not given."""

    build: str | Callable[..., World]  # it gets the options, and gives the family in its world
    options: tuple[str, ...]  # besides the step limit and the reward's settings
    rewards: Options  # the defaults, as fields of Params
    training: Options  # the default settings of a run
    networks: tuple[str, ...] = PAGE_NETWORKS  # the shipped ones that can read it
    rewards_for: Callable[[Options], Options] = lambda given: {}  # further defaults, which follow from what was given
    training_for: Callable[[Options], Options] = lambda given: {}
    training_options: Options = field(default_factory=dict)  # of `make`, for the tasks that a run trains on
    held_out: Callable[[Any], Options] = lambda designs: {}  # and for those that it is scored on, given its designs
    test_options: Options | None = None  # and for those that it plays every `eval_every` steps
    large_batch_rate: float = 1.5  # times the learning rate
    shapes_with_discount: bool = False  # whether a run sets `shaping_gamma` to its own discount
    design_format: str | None = None  # "forms" or "sites"
    webshop_options: Options | None = None  # of WebAgentTextEnv, where that is how it plays as text
    has_original: bool = False  # whether its real pages are MiniWoB++'s, and not exported ones

    @property
    def has_page_format(self) -> bool:
        return "page" in self.networks


_SHOP_GAMMA = 0.995
_SHOP_REWARDS = {"failure_reward": 0.0, "timestep_penalty": 0.0, "cyclic_action_penalty": 0.0}
_SHOP_REWARDS |= {"shaping_gamma": _SHOP_GAMMA, "terminal_potential": 0.0}
# Waiting never pays under these, whatever the discount. A failure costs nothing and forfeits no shaping, so there is
# nothing to put off, and every step costs a little.
PAGE_REWARDS = {"failure_reward": 0.0, "timestep_penalty": 0.002, "cyclic_action_penalty": 0.01}

# If an unfinished order forfeits all its shaping, a policy learns never to submit. Reading a product's tabs pays off
# late, and a policy that stops exploring settles for the first result.
_SHOP_TRAINING = {"terminal_potential": 0.5, "gamma": _SHOP_GAMMA, "gae_lambda": 0.93, "row_entropy_weight": 0.01}
PAGE_TRAINING = {
    "network": "page",
    "curriculum": "unlearned",
    "rollout_steps": 16,
    "learning_rate": 4e-3,
    "max_grad_norm": 1.0,
    "gamma": 0.9,
    "bootstrap_time_outs": False,  # the observation shows the time, so running out of it is part of the task
    "word_dropout": 0.1,
    "eval_every": 50_000,
}
# Whether a product fits is learned mostly by the critic, which therefore weighs more.
_READING_TRAINING = PAGE_TRAINING | {"gamma": 0.98, "gae_lambda": 0.85, "entropy_weight": 0.06, "value_weight": 4.0}
_SMALL_PAGES = {"tokens": 16, "word_width": 16, "entropy_weight": 0.05, "row_entropy_weight": 0.05}
# An expert's labels are so telling that many small steps of the optimizer beat a few large ones.
_IMITATING = {"imitation": "dagger", "minibatches": 32, "learning_rate": 3e-3, "value_weight": 0.1}
_IN_WORDS = _IMITATING | {"tasks": "all", "instances": 100, "parts": 6, "tokens": 24, "steps": 3_000_000}

_CLASSIC = ("observation", "elements", "use_conceptual", "max_elements", "encoding")
_FORM = ("designs", "difficulty", "max_fields", "max_decoys", "grow_to_fit")
_CATALOG = ("catalog", "shop", "split", "seed", "human_goals", "encoding")
_TRAIN_SPLIT, _TEST_SPLIT = {"split": "train"}, {"split": "test"}


def _held_out_twin(designs: Any) -> str | None:
    return f"{designs}-heldout" if designs in ("hard", "checkout") else None


def _if_hard(given: Options, **settings: Any) -> Options:
    return settings if given.get("designs") == "hard" else {}


def _may_join_tasks(given: Options) -> bool:
    has_own_tasks = isinstance(tasks := given.get("tasks"), list | tuple) and not all(isinstance(x, str) for x in tasks)
    return has_own_tasks or given.get("fields") is False or given.get("parts", 1) != 1 or given.get("split") == "unseen"


def _are_own_sites(designs: Any) -> bool:
    """Those have no held-out twin. A bundled set's name has no dot or slash, and names no file."""
    if not isinstance(designs, str):
        return any(map(_are_own_sites, designs)) if isinstance(designs, list) else designs is not None
    return any(
        os.path.exists(name) or not name.strip().replace("-", "").replace(":", "").isalnum()
        for name in designs.split(",")
    )


ENVS = {
    FORMS: EnvRecord(
        "gwob_jax.classic.making:forms",
        (*_CLASSIC, *_FORM, "a2perf_quirks"),
        rewards={},
        training={"steps": 1_000_000},
        networks=CLASSIC_NETWORKS,
        training_for=lambda given: _if_hard(given, network="matching", steps=3_000_000),
        held_out=lambda designs: {"designs": _held_out_twin(designs) or "heldout"},
        test_options={"designs": "code", "difficulty": None},
        design_format="forms",
    ),
    SHOP: EnvRecord(
        "gwob_jax.classic.making:shop",
        (*_CLASSIC, *_CATALOG, "max_requirements"),
        rewards=_SHOP_REWARDS,
        training=_SHOP_TRAINING | {"steps": 4_000_000, "entropy_weight": 0.1},
        networks=CLASSIC_NETWORKS,
        training_options=_TRAIN_SPLIT,
        held_out=lambda designs: _TEST_SPLIT,
        shapes_with_discount=True,
        design_format="forms",
        webshop_options={},
    ),
    CHECKOUT: EnvRecord(
        "gwob_jax.classic.making:checkout",
        (*_CLASSIC, *_FORM, *_CATALOG, "max_requirements"),
        rewards=_SHOP_REWARDS | {"max_steps_in_episode": 100},
        training=_SHOP_TRAINING | {"steps": 8_000_000, "entropy_weight": 0.2},
        networks=CLASSIC_NETWORKS,
        training_for=lambda given: _if_hard(given, network="matching"),
        training_options=_TRAIN_SPLIT,
        held_out=lambda designs: _TEST_SPLIT | {"designs": _held_out_twin(designs)},
        large_batch_rate=1,  # at a higher rate, its policy can collapse after it has learned
        shapes_with_discount=True,
        design_format="forms",
        webshop_options={"checkout": True},
    ),
    SITES: EnvRecord(
        "gwob_jax.sites.world:site_world",
        ("designs", "difficulty", "encoding", "copying", "max_elements", "max_controls", "max_fields"),
        rewards=PAGE_REWARDS,
        training=PAGE_TRAINING | {"steps": 5_000_000, "word_dropout": 0.25, "learning_rate": 3e-3},
        # Dropout prepares a policy for other words, and a few pages have no others.
        training_for=lambda given: {"word_dropout": 0.0} if _are_own_sites(given.get("designs")) else {},
        training_options={"designs": "train:20000"},
        held_out=lambda designs: {"designs": designs if _are_own_sites(designs) else "heldout"},
        design_format="sites",
    ),
    MINIWOB: EnvRecord(
        "gwob_jax.miniwob.world:MiniWoBWorld",
        ("tasks", "instances", "split", "seed", "fields", "parts", "wordings"),
        rewards=PAGE_REWARDS | {"max_steps_in_episode": 20},
        training=PAGE_TRAINING | _SMALL_PAGES | {"steps": 2_500_000},
        rewards_for=lambda given: {"max_steps_in_episode": 50} if _may_join_tasks(given) else {},
        training_for=lambda given: _IN_WORDS if given.get("fields") is False else {},
        training_options={"instances": 200},
        held_out=lambda designs: _TEST_SPLIT | {"instances": None},
        has_original=True,
    ),
    SHOP_V1: EnvRecord(
        "gwob_jax.shop.world:shop_world",
        _CATALOG,
        rewards=PAGE_REWARDS,
        training=_READING_TRAINING | {"steps": 10_000_000},
        training_options=_TRAIN_SPLIT,
        held_out=lambda designs: _TEST_SPLIT,
    ),
    CHECKOUT_V1: EnvRecord(
        "gwob_jax.shop.world:checkout_world",
        (*_CATALOG, "designs"),
        rewards=PAGE_REWARDS | {"max_steps_in_episode": 100},
        training=_READING_TRAINING | {"steps": 4_000_000},
        training_options=_TRAIN_SPLIT,
        held_out=lambda designs: _TEST_SPLIT | {"designs": designs},
    ),
    APPS: EnvRecord(
        "gwob_jax.apps.world:AppWorld",
        ("designs", "encoding", "instances", "split", "seed"),
        rewards=PAGE_REWARDS | {"max_steps_in_episode": 40},
        training=PAGE_TRAINING | _IMITATING | {"steps": 4_500_000, "tokens": 48, "width": 48},
        networks=("page",),
        training_options={"instances": 2500},
        held_out=lambda designs: _TEST_SPLIT | {"designs": designs, "instances": None},
    ),
}
UNREGISTERED = EnvRecord("", (), {}, ENVS[FORMS].training, networks=CLASSIC_NETWORKS + PAGE_NETWORKS)


def ids_in(env_id: str) -> list[str]:
    """One id, or those of a mix, which has commas between them."""
    ids = list(dict.fromkeys(part.strip() for part in str(env_id).split(",")))
    for each in ids:
        if each not in ENVS:
            raise unknown("env", each, ENVS)
        if len(ids) > 1 and not ENVS[each].has_page_format:
            mixable = ", ".join(name for name, record in ENVS.items() if record.has_page_format)
            raise InputError(f"{each} has pages of another format; only {mixable} can be mixed")
    return ids


def with_defaults(defaults: Options, options: Options) -> dict[str, Any]:
    """A difficulty stands in place of designs."""
    given = {name: value for name, value in options.items() if value is not None}
    kept = {name: value for name, value in defaults.items() if name != "designs" or "difficulty" not in given}
    return {name: value for name, value in kept.items() if value is not None} | given


def options_of_part(env_id: str, ids: list[str], options: Options) -> dict[str, Any]:
    """Those of a mix's options that go to one of its `ids`. Designs go to a part that is made of them, if any is."""
    foreign = {name for other in ids for name in ENVS[other].options} - set(ENVS[env_id].options)
    if not ENVS[env_id].design_format and any(ENVS[other].design_format for other in ids):
        foreign.add("designs")
    return {name: value for name, value in options.items() if name not in foreign}


def make_env(env_id: str | Family, **options: Any) -> Env:
    """Without gymnax's base class, whose import takes seconds and starts JAX's backend."""
    from gwob_jax.core.env import Env
    from gwob_jax.core.family import Family
    from gwob_jax.core.options import REWARD_SETTINGS, reward_settings
    from gwob_jax.core.world import World
    from gwob_jax.page.mix import MixedWorld

    common, given = ("step_limit", *REWARD_SETTINGS), with_defaults({}, options)
    if isinstance(env_id, Family):
        refuse_unknown_arguments(given, common)
        return Env(type(env_id).__name__, World(env_id), reward_settings({}, given))
    ids = ids_in(env_id)
    if len(ids) > 1:  # it has the longest of its parts' step limits
        parts = [make_env(part, **options_of_part(part, ids, given)) for part in ids]
        longest = max(parts, key=lambda part: part.settings["max_steps_in_episode"])
        return Env(",".join(ids), MixedWorld(parts), longest.settings)

    record = ENVS[ids[0]]
    for name in given.keys() - {*record.options, *common}:
        if not any(name in other.options for other in ENVS.values()):
            raise unknown("option", name, (*record.options, *common))
        if given[name] is not False:
            raise InputError(f"{env_id} has no use for the option {name!r}")
    if "designs" in given and "difficulty" in given:
        raise InputError("give designs or difficulty, not both")
    settings = reward_settings({**record.rewards, **record.rewards_for(given)}, given)
    build = pkgutil.resolve_name(record.build) if isinstance(record.build, str) else record.build
    own = {name: value for name, value in given.items() if name in record.options}
    return Env(ids[0], build(step_limit=settings["max_steps_in_episode"], **own), settings)


def make(env_id: str | Family, **options: Any) -> tuple[Env, Params]:
    """A gymnax env and its parameters, from an id or from a Family of your own.

    Ids with commas between them give a mix of those envs. docs/environments.md leads to each env's options.

    Example:
        forms, forms_params = gwob_jax.make("Forms-v0", difficulty=2)
    """
    import jax

    plain = make_env(env_id, **options)
    with jax.ensure_compile_time_eval():  # gymnax makes arrays as it is imported, and the caller may be tracing
        from gwob_jax.core.gymnax_env import GymnaxEnv

    env = GymnaxEnv(plain.name, plain.world, plain.settings)
    return env, env.default_params
