"""One step of any env: decode the action, apply its effect, verify, and pay."""

from typing import NamedTuple

import jax.numpy as jnp

from gwob_jax.compiler import tables
from gwob_jax.compiler.arrays import take
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array, Page
from gwob_jax.design.nodes import Effect
from gwob_jax.design.shop import Screen
from gwob_jax.env.form_effects import Aim, act_on_form
from gwob_jax.env.reward import Events, judge, rewards
from gwob_jax.env.shop_effects import act_on_shop
from gwob_jax.env.state import Outcome, Params, State, element_at, is_shown
from gwob_jax.env.verifier import verdicts_of, with_product_rows


class Transition(NamedTuple):
    state: State
    reward: Array
    terminated: Array
    truncated: Array
    info: dict[str, Array]


def row_values(state: State) -> Array:
    """[R] int32 texts."""
    return state.wanted if state.shop is None else with_product_rows(state.wanted, state.shop.task.value)


def _decode(config: Config, action: Array, state: State, params: Params, page: Page | None) -> Aim:
    unsigned = action.astype(jnp.uint32)
    element = (unsigned % config.elements).astype(jnp.int32)
    row = jnp.int32(0) if config.conceptual else (unsigned // config.elements).astype(jnp.int32)
    target = element_at(config, state, params, element, page)
    on_page = (action >= 0) & is_shown(target, state)
    if target.redirect is not None:
        element += target.redirect
        target = element_at(config, state, params, element, page)
    effect = jnp.where(on_page, take(params.tables.nodes.effect, target.node), jnp.uint8(Effect.NONE))
    return Aim(element, row, target, effect, on_page)


def transition(
    config: Config,
    before: State,
    action: Array,
    params: Params,
    found: Array | None = None,
    searches: Array = False,
    page: Page | None = None,
) -> Transition:
    """Any int32 is an action. With `searches`, the step is instead a search that gave the products `found`.

    A caller that has compiled a level's current page can pass it as `page`, since XLA would compile it again.
    """
    action = jnp.asarray(action).astype(jnp.int32).reshape(())
    aim = _decode(config, action, before, params, page)
    if found is not None and before.shop is not None:
        searches &= before.shop.screen != Screen.FORM
        aim = aim._replace(effect=jnp.where(searches, jnp.uint8(Effect.SEARCH), aim.effect))

    no = jnp.bool_(False)
    state, events = before, Events(aim.on_page, no, no, no)
    if config.has_form:
        value = take(row_values(before), jnp.clip(aim.row, 0, config.rows - 1))
        value = jnp.where(aim.row < config.rows, value, tables.EMPTY)
        form_aim = aim
        if before.shop is not None:
            in_form = before.shop.screen == Screen.FORM
            form_aim = aim._replace(effect=jnp.where(in_form, aim.effect, jnp.uint8(Effect.NONE)))
        state, events = act_on_form(config, before, form_aim, value, params)
    if before.shop is not None and params.tables.shop is not None:
        shop, changed, buys = act_on_shop(config, before.shop, aim, params.tables.shop, found)
        fresh = jnp.where(buys & config.has_form, ~jnp.uint32(0), state.fresh_signals)  # the checkout is a new page
        state = state.replace(shop=shop, fresh_signals=fresh)
        events = events._replace(
            changed=events.changed | changed, submitted=events.submitted if config.has_form else buys
        )

    verdicts = verdicts_of(config, state, params)
    potential, outcome = judge(config, state, verdicts, events, params)
    state = state.replace(time=before.time + 1, last_action=action, potential=potential, outcome=outcome)
    reward, unshaped = rewards(config, before, state, events, params)
    truncated = state.time >= params.max_steps_in_episode
    terminated = (state.outcome != Outcome.RUNNING) | (truncated & config.quirks)
    info = {
        "success": state.outcome == Outcome.SUCCESS,
        "outcome": state.outcome,
        "verdicts": verdicts,
        "unshaped_reward": unshaped,
        "potential": state.potential,
    }
    return Transition(state.replace(last_reward=reward), reward, terminated, truncated, info)
