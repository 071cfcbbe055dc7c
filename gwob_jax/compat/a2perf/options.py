"""A2Perf's keyword arguments, as a configuration and reward settings."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

from gwob_jax import limits
from gwob_jax.classic.dom.config import ORIGINAL_ELEMENTS, Config
from gwob_jax.classic.making import config_for
from gwob_jax.core.options import reward_settings, size_option
from gwob_jax.envs import ENVS, FORMS
from gwob_jax.errors import InputError, brief, refuse_unknown_arguments
from gwob_jax.files.values import as_bool

_BROWSER = ("browser_args", "kwargs_dict", "base_url", "subdomain", "verbose", "verbose_prob", "generate_screenshots")
# These choose what the designs already decide here, or what this class does not offer. They are taken at this value.
_FIXED = {
    "use_only_profile_key": False,
    "number_of_action_types": 2,
    "mode": "train",
    "gminiwob_required_complexity": "original",
    "gminiwob_unrequired_complexity": "original",
    "transitions_given": False,
    **dict.fromkeys(("subtasks", "randomized_within_groups", "randomized_across_groups", "randomized_env_components")),
    **dict.fromkeys(("primitive_names", "primitive_to_design_dict", "primitive_transitions_to_design_dict")),
}
_DEFAULTS = {
    "a2perf_quirks": False,
    "use_conceptual": False,
    "use_dom_profile_intersection": False,
    "use_potential_based_reward": True,
    "exact_wob_reward": False,
    "step_limit": 25,
    "step_limit_reward": 0.0,
    "final_reward_bias": 0.0,
    "timestep_penalty": 0.05,
    "cyclic_action_penalty": 0.5,
    "number_of_dom_elements": ORIGINAL_ELEMENTS,
    "number_of_fields": 25,
    "keyboard_action_size": 25,
    "profile_length": 10,
    "dom_attribute_sequence_length": 10,
}


class A2PerfOptions(NamedTuple):
    config: Config
    settings: dict[str, Any]
    values: dict[str, Any]  # every argument, with the defaults filled in

    @property
    def num_actions(self) -> int:
        """The original counts two kinds of action, and rows past the profile carry no value."""
        return 2 * self.config.rows * self.config.elements


def a2perf_options(given: Mapping[str, Any]) -> A2PerfOptions:
    refuse_unknown_arguments(given, [*_DEFAULTS, *_BROWSER, *_FIXED])
    for name, only in _FIXED.items():
        if given.get(name, only) != only:
            raise InputError(f"{name} can only be {only!r} here, got {brief(given[name])}")
    values = _DEFAULTS | dict(given)
    if values["number_of_fields"] != values["keyboard_action_size"]:
        raise InputError("number_of_fields and keyboard_action_size must be equal")
    settings = reward_settings(ENVS[FORMS].rewards, values)
    for name in ("timestep_penalty", "cyclic_action_penalty"):
        if not 0 <= settings[name] <= 1:
            raise InputError(f"{name} must be from 0 to 1, got {values[name]}")
    if exact := as_bool(values["exact_wob_reward"], "exact_wob_reward"):
        settings |= {"timestep_penalty": 0.0, "cyclic_action_penalty": 0.0}
    if exact or not as_bool(values["use_potential_based_reward"], "use_potential_based_reward"):
        settings["shaping_weight"] = 0.0

    config = dataclasses.replace(
        config_for(values | {"observation": "dense", "elements": "all"}),
        elements=size_option(values, "number_of_dom_elements", 0, limits.ELEMENTS),
        fields=size_option(values, "number_of_fields", 0, limits.ROWS) - 1,
        profile_tokens=size_option(values, "profile_length", 0, limits.TOKENS),
        element_tokens=size_option(values, "dom_attribute_sequence_length", 0, limits.TOKENS),
    )
    return A2PerfOptions(config, settings, values)
