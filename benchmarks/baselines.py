"""Random play, and one short rule that knows no env, on each env's held-out tasks.

python benchmarks/baselines.py [ID ...]
"""

import sys
from typing import Any

import jax.numpy as jnp
from jax import Array

import gwob_jax
from gwob_jax import Role

HELD_OUT = {
    "Forms-v0": {"designs": "heldout"},
    "Shop-v0": {"split": "test"},
    "Checkout-v0": {"split": "test"},
    "Sites-v0": {"designs": "heldout"},
    "MiniWoB-v0": {"split": "test"},
    "Shop-v1": {"split": "test"},
    "Checkout-v1": {"split": "test"},
    "Apps-v0": {"split": "test"},
    "MiniWoB-v0 unseen": {"split": "unseen", "fields": False, "tasks": "all", "instances": 4},
}
BOXES = jnp.array([Role.TEXT_BOX, Role.PASSWORD_BOX, Role.NUMBER_BOX, Role.SELECT])
OPENERS = jnp.array([Role.TAB, Role.DISCLOSURE])
TOUCHED = 1  # the flag, in both formats


def share_found(wanted: Array, among: Array) -> Array:
    """[R, E]: the share of each row's [R, K] words that are among each element's [E, N]."""
    is_found = (wanted[:, None, :, None] == among[None, :, None, :]).any(axis=-1) & (wanted > 0)[:, None]
    return is_found.sum(axis=-1) / jnp.maximum((wanted > 0).sum(axis=-1), 1)[:, None]


def rule(observation: Any, params: Any, key: Array, done: Array) -> tuple[Array, Array]:
    """Fill the boxes, click what a row names, open what is shut, and then press the last button.

    `done` ([E] int32) has what each element looked like when it was last acted on, so each gets one turn.
    """
    role, _, words = gwob_jax.read_observation(observation, params)
    caption = jnp.concatenate([words[name] for name in ("label", "placeholder", "near", "name") if name in words], 1)
    text = jnp.concatenate([words["label"], words["content"]], axis=1)
    look, is_box = observation["look"].astype(jnp.int32), jnp.isin(role, BOXES)
    is_new = observation["element_mask"] & (done != look) & (observation["flags"] & TOUCHED == 0)
    is_button = observation["element_mask"] & (role == Role.BUTTON)
    by_key, by_value = share_found(words["row_key"], caption), share_found(words["row_value"], text)
    has_one_row = observation["row_mask"].sum() == 2

    is_ticked_by_key = (role == Role.CHECKBOX) & (by_key.max(axis=0) == 1)
    is_named = (by_value.max(axis=0) == 1) & ~is_box & (role != Role.HEADING)
    urgency = jnp.select(
        [is_new & (is_box | is_ticked_by_key), is_new & is_named, is_new & jnp.isin(role, OPENERS)], [3, 2, 1]
    )
    last_button = jnp.where(is_button, jnp.arange(len(role)), 0).max()
    element = jnp.where(urgency.max() > 0, urgency.argmax(), last_button)
    row = jnp.where(is_named[element], by_value[:, element].argmax(), by_key[:, element].argmax())
    row = jnp.where(has_one_row, 1, row)
    return row * len(role) + element, done.at[element].set(look[element])


if __name__ == "__main__":
    print("| Env | Random play | The rule |\n|---|---|---|")
    for name in sys.argv[1:] or HELD_OUT:
        env, params = gwob_jax.make(name.split()[0], **HELD_OUT[name])
        episodes = 200 if "unseen" in name else 1000  # the rule takes much memory on long instructions
        by_chance = gwob_jax.evaluate("random", env, params, episodes)
        by_rule = gwob_jax.evaluate(rule, env, params, episodes, memory=jnp.zeros(env.config.elements, jnp.int32))
        print(f"| {name} | {by_chance.success_rate:.1%} | {by_rule.success_rate:.1%} |", flush=True)
