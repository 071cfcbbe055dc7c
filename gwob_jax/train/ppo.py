"""PPO as pure functions of one seed's state, which can be jitted, vmapped over seeds and sharded over envs.

Every random stream belongs to an env, not to a device, and a minibatch takes the same number of steps
from each env. So the devices exchange nothing but averages, and their number does not change the result.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from flax import struct

from gwob_jax.compiler.arrays import select
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.levels import Level
from gwob_jax.compiler.tables import Array, Page
from gwob_jax.env.observation import Observation, observe
from gwob_jax.env.reset import initial_state, reset_if
from gwob_jax.env.state import Params, State, current_page
from gwob_jax.env.transition import transition
from gwob_jax.train import curriculum
from gwob_jax.train.curriculum import LevelBuffer
from gwob_jax.train.network import ActorCritic, Decision
from gwob_jax.train.settings import Settings

_KEY_KIND = "threefry2x32"
Metrics = dict[str, Array]


class Actors(struct.PyTreeNode):
    """The half of the state that is sharded; every leaf's first axis is envs, or the buffer's levels."""

    keys: Array  # [envs, 2] uint32
    states: State
    returns: Array  # [envs] float32, of the episodes under way
    buffer: LevelBuffer | None


class TrainState(struct.PyTreeNode):
    weights: Any
    optimizer: Any
    actors: Actors


class Rollout(NamedTuple):
    """Each is [steps, envs, ...]."""

    observation: Observation
    decision: Decision
    reward: Array
    terminated: Array
    truncated: Array
    success: Array
    episode_return: Array
    episode_length: Array
    level: Level | None


class Batch(NamedTuple):
    observation: Observation
    action: Array
    log_probability: Array
    advantage: Array
    target: Array


def network_for(settings: Settings) -> ActorCritic:
    dtype = jnp.bfloat16 if settings.bfloat16 else jnp.float32
    return ActorCritic(settings.width, bool(settings.use_conceptual), settings.read_text, dtype)


def advantages_of(
    reward: Array,
    value: Array,
    next_value: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    gae_lambda: float,
) -> Array:
    """GAE over [steps, envs]. `next_value` is of the state that each step led to, before any reset."""
    errors = reward + gamma * jnp.where(terminated, 0, next_value) - value

    def backwards(later: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        error, done = step
        advantage = error + gamma * gae_lambda * jnp.where(done, 0, later)
        return advantage, advantage

    return jax.lax.scan(backwards, jnp.zeros_like(errors[0]), (errors, terminated | truncated), reverse=True)[1]


@dataclass(frozen=True, eq=False)
class PPO:
    """`axis` names the mesh axis to average over, when `update` runs under `shard_map`."""

    settings: Settings
    config: Config
    step_limit: int
    axis: str | None = None

    @property
    def network(self) -> ActorCritic:
        return network_for(self.settings)

    @property
    def _optimizer(self) -> optax.GradientTransformation:
        return optax.chain(optax.clip_by_global_norm(self.settings.max_grad_norm), optax.scale_by_adam(eps=1e-5))

    def _mean(self, tree: Any) -> Any:
        return tree if self.axis is None else jax.lax.pmean(tree, self.axis)

    def _observe(self, states: State, params: Params, pages: Page | None = None) -> Observation:
        return jax.vmap(lambda state, page: observe(self.config, state, params, page))(states, pages)

    def _reset(self, keys: Array, levels: Level | None, params: Params) -> State:
        return jax.vmap(lambda key, level: initial_state(self.config, key, params, level))(keys, levels)

    def _levels(self, keys: Array, buffer: LevelBuffer | None) -> Level | None:
        return None if self.settings.curriculum == "bank" else curriculum.next_levels(keys, buffer, self.settings)

    def init(self, seed: Array, params: Params) -> TrainState:
        settings = self.settings
        weights_key, reset_key, actor_key, buffer_key = jax.random.split(jax.random.key(seed, impl=_KEY_KIND), 4)
        buffer = None
        if settings.curriculum == "replay":
            buffer = curriculum.first_buffer(jax.random.split(buffer_key, settings.buffer_size))
        keys = jax.random.split(reset_key, settings.num_envs)
        states = self._reset(keys, self._levels(keys, None), params)
        weights = self.network.init(weights_key, self._observe(states, params), params.tables)
        weights = jax.tree.map(lambda weight: weight.astype(jnp.float32), weights)
        actor_keys = jax.random.key_data(jax.random.split(actor_key, settings.num_envs))
        actors = Actors(actor_keys, states, jnp.zeros(settings.num_envs, jnp.float32), buffer)
        return TrainState(weights, self._optimizer.init(weights), actors)

    def update(self, state: TrainState, params: Params, progress: Array) -> tuple[TrainState, Metrics]:
        """One rollout and its gradient steps. `progress` goes from 0 to 1 over the run."""
        keys = jax.random.wrap_key_data(state.actors.keys, impl=_KEY_KIND)
        keys, reset_keys, action_keys, shuffle_keys = jax.vmap(lambda key: jax.random.split(key, 4), out_axes=1)(keys)
        actors, rollout, next_value = self._collect(state.weights, state.actors, reset_keys, action_keys, params)
        observation, decision, reward, terminated, truncated, *_ = rollout
        advantage = advantages_of(
            reward,
            decision.value,
            next_value,
            terminated,
            truncated,
            self.settings.gamma,
            self.settings.gae_lambda,
        )
        done = terminated | truncated
        if actors.buffer is not None and rollout.level is not None:
            actors = actors.replace(buffer=curriculum.updated_buffer(actors.buffer, rollout.level, done, advantage))

        per_step = {
            "episodes": done,
            "successes": rollout.success,
            "returns": jnp.where(done, rollout.episode_return, 0),
            "lengths": jnp.where(done, rollout.episode_length, 0),
            "advantage": advantage,
            "advantage_squared": advantage**2,
        }
        metrics = self._mean({name: values.astype(jnp.float32).mean() for name, values in per_step.items()})
        spread = jnp.sqrt(jnp.maximum(metrics["advantage_squared"] - metrics["advantage"] ** 2, 1e-8))
        scaled = (advantage - metrics["advantage"]) / spread
        batch = Batch(observation, decision.action, decision.log_probability, scaled, advantage + decision.value)
        state, losses = self.learn(state, batch, shuffle_keys, params, progress)
        return state.replace(actors=actors.replace(keys=jax.random.key_data(keys))), metrics | losses

    def _collect(
        self, weights: Any, actors: Actors, reset_keys: Array, action_keys: Array, params: Params
    ) -> tuple[Actors, Rollout, Array]:
        steps = self.settings.rollout_steps
        reset_keys = jax.vmap(lambda key: jax.random.split(key, steps), out_axes=1)(reset_keys)
        uniforms = jax.vmap(lambda key: jax.random.uniform(key, (steps, 2), jnp.float32), out_axes=1)(action_keys)
        levels = self._levels(reset_keys.ravel(), actors.buffer)
        levels = jax.tree.map(lambda column: column.reshape(*reset_keys.shape, -1), levels)
        # An env times out at most once in `step_limit` steps, so the critic need not see every final state.
        windows = jnp.arange(steps) // self.step_limit
        timed_out = [actors.states] * -(-steps // self.step_limit)

        def act(carry: tuple[State, Array, list[State]], inputs: Any) -> tuple[Any, Rollout]:
            (states, returns, timed_out), (keys, uniform, next_level, window) = carry, inputs
            pages = jax.vmap(lambda state: current_page(self.config, state, params))(states)
            observation = self._observe(states, params, pages)
            decision: Any = self.network.apply(weights, observation, params.tables, uniform=uniform)
            step = jax.vmap(lambda state, action, page: transition(self.config, state, action, params, page=page))
            finals, reward, terminated, truncated, info = step(states, decision.action, pages)
            done, returns = terminated | truncated, returns + reward
            timed_out = [jax.vmap(select)(truncated & (window == i), finals, kept) for i, kept in enumerate(timed_out)]
            record = Rollout(
                observation,
                decision,
                reward,
                terminated,
                truncated,
                info["success"],
                returns,
                finals.time,
                states.level,
            )
            states = jax.vmap(lambda *each: reset_if(self.config, params, *each))(done, keys, finals, next_level)
            return (states, jnp.where(done, 0, returns), timed_out), record

        carry = (actors.states, actors.returns, timed_out)
        (states, returns, timed_out), rollout = jax.lax.scan(act, carry, (reset_keys, uniforms, levels, windows))

        def value_of(states: State) -> Array:
            decision: Any = self.network.apply(weights, self._observe(states, params), params.tables)
            return decision.value

        values = jax.lax.map(value_of, jax.tree.map(lambda *parts: jnp.stack(parts), *timed_out, states))
        following = jnp.concatenate([rollout.decision.value[1:], values[-1:]])
        next_value = jnp.where(rollout.truncated, values[windows], following)
        return actors.replace(states=states, returns=returns), rollout, next_value

    def learn(
        self, state: TrainState, batch: Batch, keys: Array, params: Params, progress: Array
    ) -> tuple[TrainState, Metrics]:
        """Gradient steps on a [steps, envs] batch. `keys` has one key for each env, to shuffle its steps."""
        settings = self.settings
        steps, envs = batch.action.shape

        def shuffled_steps(key: Array) -> Array:
            noise = jax.random.bits(key, (settings.epochs, steps), jnp.uint32)
            return jnp.argsort(noise, axis=1).reshape(-1, steps // settings.minibatches)

        flat = jax.tree.map(lambda x: x.reshape(steps * envs, *x.shape[2:]), batch)
        picks = jax.vmap(shuffled_steps, out_axes=2)(keys) * envs + jnp.arange(envs)[None, None, :]

        def descend(carry: tuple[Any, Any], pick: Array) -> tuple[tuple[Any, Any], Metrics]:
            weights, optimizer = carry
            minibatch = jax.tree.map(lambda x: x[pick.ravel()], flat)
            gradient, losses = jax.grad(self._loss, has_aux=True)(weights, minibatch, params, progress)
            direction, optimizer = self._optimizer.update(self._mean(gradient), optimizer)
            rate = settings.learning_rate * (1 - progress)
            return (jax.tree.map(lambda w, d: w - rate * d, weights, direction), optimizer), losses

        (weights, optimizer), losses = jax.lax.scan(descend, (state.weights, state.optimizer), picks)
        losses = self._mean(jax.tree.map(jnp.mean, losses)) | {"weight_norm": optax.tree.norm(weights)}
        return state.replace(weights=weights, optimizer=optimizer), losses

    def _loss(self, weights: Any, batch: Batch, params: Params, progress: Array) -> tuple[Array, Metrics]:
        settings = self.settings
        decision: Any = self.network.apply(weights, batch.observation, params.tables, action=batch.action)
        log_ratio = decision.log_probability - batch.log_probability
        ratio = jnp.exp(log_ratio)
        clipped = jnp.clip(ratio, 1 - settings.clip, 1 + settings.clip)
        losses = {
            "policy_loss": -jnp.minimum(ratio * batch.advantage, clipped * batch.advantage).mean(),
            "value_loss": 0.5 * ((decision.value - batch.target) ** 2).mean(),
            "entropy": decision.entropy.mean(),
            "approx_kl": (ratio - 1 - log_ratio).mean(),
        }
        bonus = settings.entropy_weight * losses["entropy"] + settings.row_entropy_weight * decision.row_entropy.mean()
        return losses["policy_loss"] + settings.value_weight * losses["value_loss"] - (1 - progress) * bonus, losses
