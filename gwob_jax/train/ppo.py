"""PPO as pure functions of one seed's state, which can be jitted, vmapped over seeds and sharded over envs.

Every random stream belongs to an env, not to a device, and a minibatch takes the same number of steps
from each env, or for a network with memory every so many envs whole. So the devices exchange nothing but
averages, and their number does not change the result.
"""

import functools
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import optax
from flax import struct
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import PyTree, row_of
from gwob_jax.core.state import Params
from gwob_jax.networks.interface import Weights
from gwob_jax.train import curriculum
from gwob_jax.train.curriculum import LevelBuffer
from gwob_jax.train.losses import Batch, Metrics, advantages_of, expert_share, imitation_loss, ppo_loss
from gwob_jax.train.parts import Parts, tables_of
from gwob_jax.train.rollout import Actors, Draws, Rollout, collect, collect_with_final_values, reset_all
from gwob_jax.train.settings import Settings
from gwob_jax.train.tasks import Tally

_KEY_KIND = "threefry2x32"


class TrainState(struct.PyTreeNode):
    weights: Weights
    optimizer: PyTree
    actors: Actors
    generator: PyTree = None  # all seeds share it
    tally: Tally | None = None  # where the levels are the env's own tasks


def _split_each(keys: Array, count: int) -> Array:
    """[envs] to [count, envs]."""
    return jax.vmap(lambda key: jax.random.split(key, count), out_axes=1)(keys)


def _means_of(rollout: Rollout, advantage: Array) -> Metrics:
    done = rollout.terminated | rollout.truncated
    per_step = {
        "episodes": done,
        "successes": rollout.success,
        "returns": jnp.where(done, rollout.episode_return, 0),
        "lengths": jnp.where(done, rollout.episode_length, 0),
        "advantage": advantage,
        "advantage_squared": advantage**2,
    }
    return {name: values.astype(jnp.float32).mean() for name, values in per_step.items()}


@dataclass(frozen=True, eq=False)
class PPO:
    """`axis` names the mesh axis to average over, when `update` runs under `shard_map`."""

    settings: Settings
    parts: Parts
    axis: str | None = None

    @property
    def _optimizer(self) -> optax.GradientTransformation:
        """The default has no learning rate, since the schedule follows the run's progress and not a count."""
        clipping = optax.clip_by_global_norm(self.settings.max_grad_norm)
        return self.parts.optimizer or optax.chain(clipping, optax.scale_by_adam(eps=1e-5))

    def _mean(self, tree: PyTree) -> Any:
        return tree if self.axis is None else jax.lax.pmean(tree, self.axis)

    def _sum(self, tree: PyTree) -> Any:
        return tree if self.axis is None else jax.lax.psum(tree, self.axis)

    def _levels(self, keys: Array, buffer: LevelBuffer | None, generator: PyTree, tally: Tally | None) -> Any:
        if self.parts.tasks and tally and self.settings.curriculum == "unlearned":
            generator = self.parts.tasks.unlearned(tally)
        if generator is None:
            return None
        levels = curriculum.next_levels(keys.ravel(), buffer, self.settings, generator, self.parts.mutator)
        return jax.tree.map(lambda column: column.reshape(*keys.shape, *column.shape[1:]), levels)

    def init(self, seed: Array, params: Params, generator: PyTree = None) -> TrainState:
        settings = self.settings
        weights_key, reset_key, actor_key, buffer_key = jax.random.split(jax.random.key(seed, impl=_KEY_KIND), 4)
        buffer = None
        if settings.curriculum == "replay":
            buffer = curriculum.first_buffer(jax.random.split(buffer_key, settings.buffer_size), generator)
        keys = jax.random.split(reset_key, settings.num_envs)
        tally = self.parts.tasks.empty_tally() if self.parts.tasks else None
        levels = self._levels(keys, None, generator, tally)
        observations, states = reset_all(self.parts.played, keys, levels, params)
        weights, memory = self.parts.agent.init(weights_key, observations, tables_of(params))
        actor_keys = jax.random.key_data(jax.random.split(actor_key, settings.num_envs))
        returns, lengths = (jnp.zeros(settings.num_envs, dtype) for dtype in (jnp.float32, jnp.int32))
        actors = Actors(actor_keys, states, observations, memory, returns, lengths, levels, buffer)
        return TrainState(weights, self._optimizer.init(weights), actors, tally=tally)

    def update(
        self, state: TrainState, params: Params, progress: Array, generator: PyTree = None, imitates: bool = False
    ) -> tuple[TrainState, Metrics]:
        """One rollout and its gradient steps. `progress` goes from 0 to 1 over PPO, and over imitation."""
        settings = self.settings

        # 1. Play every env for a few steps.
        keys = jax.random.wrap_key_data(state.actors.keys, impl=_KEY_KIND)
        keys, step_keys, action_keys, shuffle_keys = _split_each(keys, 4)
        draws = self._draws(state, step_keys, action_keys, progress, generator, imitates)
        play = collect_with_final_values if settings.bootstrap_time_outs and not imitates else collect
        tables = self.parts.network_tables(params, progress)
        actors, rollout, next_value = play(self.parts, state.weights, state.actors, params, tables, draws)

        # 2. Estimate how much better each action was than expected.
        observation, decision, reward, terminated, truncated, *_ = rollout
        advantage = advantages_of(
            reward, decision.value, next_value, terminated, truncated, settings.gamma, settings.gae_lambda
        )
        metrics = self._mean(_means_of(rollout, advantage))
        spread = jnp.sqrt(jnp.maximum(metrics["advantage_squared"] - metrics["advantage"] ** 2, 1e-8))
        normalized = (advantage - metrics["advantage"]) / spread

        # 3. Descend the loss, a minibatch at a time.
        done, target = terminated | truncated, advantage + decision.value
        batch = Batch(
            observation, decision.action, decision.log_probability, normalized, target, done, decision.percept
        )
        loss = functools.partial(self._loss, imitation_loss if imitates else ppo_loss, params, progress)
        rate = settings.learning_rate * (1 if imitates else settings.share_for_ppo)
        state, losses = self._learn(state, batch, shuffle_keys, loss, -rate * (1 - progress))

        # 4. Tell the curriculum how the episodes went.
        if actors.buffer is not None:
            actors = actors.replace(buffer=curriculum.updated_buffer(actors.buffer, rollout.level, done, advantage))
        if self.parts.tasks and state.tally:
            new = self.parts.tasks.tally_of(rollout.level, done, rollout.success, rollout.episode_length)
            state = state.replace(tally=state.tally.followed_by(self._sum(new)))
        return state.replace(actors=actors.replace(keys=jax.random.key_data(keys))), metrics | losses

    def _draws(
        self,
        state: TrainState,
        step_keys: Array,
        action_keys: Array,
        progress: Array,
        generator: PyTree,
        imitates: bool,
    ) -> Draws:
        """From [envs] keys."""
        steps, numbers_per_step = self.settings.rollout_steps, 3 if imitates else 2
        step_keys = _split_each(step_keys, steps)
        draw = functools.partial(jax.random.uniform, shape=(steps, numbers_per_step), dtype=jnp.float32)
        uniforms = jax.vmap(draw, out_axes=1)(action_keys)
        by_expert = uniforms[..., 2] < expert_share(self.settings, progress) if imitates else None
        return Draws(
            step_keys, uniforms, self._levels(step_keys, state.actors.buffer, generator, state.tally), by_expert
        )

    def _picks(self, keys: Array, steps: int) -> Array:
        """[gradient steps, steps in each, envs in each] places in the flattened batch. `keys` has one for each env."""
        settings, envs = self.settings, len(keys)
        if self.parts.agent.has_memory:
            places = jnp.arange(steps * envs, dtype=jnp.int32).reshape(steps, -1, settings.minibatches)
            return jnp.tile(places.transpose(2, 0, 1), (settings.epochs, 1, 1))

        def shuffled_steps(key: Array) -> Array:
            noise = jax.random.bits(key, (settings.epochs, steps), jnp.uint32)
            return jnp.argsort(noise, axis=1).reshape(-1, steps // settings.minibatches)

        return jax.vmap(shuffled_steps, out_axes=2)(keys) * envs + jnp.arange(envs)[None, None, :]

    def _learn(
        self, state: TrainState, batch: Batch, keys: Array, loss: Any, scale: Array
    ) -> tuple[TrainState, Metrics]:
        """Gradient steps on a [steps, envs] batch."""
        flat = jax.tree.map(lambda x: x.reshape(-1, *x.shape[2:]), batch)

        def descend(carry: tuple[Any, Any], pick: Array) -> tuple[tuple[Any, Any], Metrics]:
            weights, optimizer = carry
            minibatch = row_of(flat, cpu.stored(pick.ravel()))
            memory, ends = row_of(state.actors.memory, pick[0]), minibatch.done.reshape(pick.shape)
            gradient, losses = jax.grad(loss, has_aux=True)(weights, minibatch, memory, ends)
            updates, optimizer = self._optimizer.update(self._mean(gradient), optimizer, weights)
            if self.parts.optimizer is None:
                updates = optax.tree.scale(scale, updates)
            return (optax.apply_updates(weights, updates), optimizer), losses

        picks = self._picks(keys, len(batch.action))
        (weights, optimizer), losses = jax.lax.scan(descend, (state.weights, state.optimizer), picks)
        losses = self._mean(jax.tree.map(jnp.mean, losses)) | {"weight_norm": optax.tree.norm(weights)}
        return state.replace(weights=weights, optimizer=optimizer), losses

    def _loss(
        self, loss: Any, params: Params, progress: Array, weights: Weights, batch: Batch, memory: PyTree, ends: Array
    ) -> tuple[Array, Metrics]:
        agent, tables = self.parts.agent, self.parts.network_tables(params, progress)
        decision, _ = agent.decide(
            weights, batch.observation, tables, memory, action=batch.action, ends=ends, percept=batch.percept
        )
        total, losses = loss(self.settings, batch, decision, progress)
        if self.parts.extra_loss:
            losses["extra_loss"] = self.parts.extra_loss(weights, batch, decision, params)
        return total + losses.get("extra_loss", 0), losses
