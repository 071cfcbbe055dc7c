"""A training run: the host's loop around compiled updates."""

import contextlib
import os
import signal
import statistics
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import flax.linen as nn
import jax
import numpy as np
from jax import Array

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.env import Env
from gwob_jax.core.protocol import Environment
from gwob_jax.core.state import Params, State
from gwob_jax.core.wrapper import Wrapper
from gwob_jax.envs import make_env
from gwob_jax.errors import InputError, RunError, warn
from gwob_jax.files.paths import run_path
from gwob_jax.files.writing import replacing
from gwob_jax.page.pictured import PicturedWorld
from gwob_jax.train.checkpoints import Checkpoints
from gwob_jax.train.cluster import wait_for_peers
from gwob_jax.train.devices import ShardedPPO
from gwob_jax.train.evaluation import evaluate
from gwob_jax.train.folder import RunFolder, default_folder
from gwob_jax.train.lease import Lease
from gwob_jax.train.loggers import Progress, TensorBoard
from gwob_jax.train.losses import Metrics
from gwob_jax.train.parts import Parts, fingerprint_of_parts, settings_for
from gwob_jax.train.policy import Policy, load_policy
from gwob_jax.train.ppo import TrainState
from gwob_jax.train.resuming import resume_from
from gwob_jax.train.settings import Settings, clean_settings, make_settings, resumed_settings
from gwob_jax.train.starting import first_weights, inherited_settings
from gwob_jax.train.tasks import Tally

Callback = Callable[[Mapping[str, Any]], None]

_TEST_EPISODES = 200
_FEW_UPDATES = 10
_MOST_TASKS_TOLD = 256
_LOSSES = ("policy_loss", "value_loss", "entropy", "approx_kl", "weight_norm", "extra_loss")
_SIZE_OPTIONS = ("designs", "difficulty", "max_elements", "max_fields", "max_decoys")


@dataclass(frozen=True)
class Run:
    folder: Path
    policies: tuple[Policy, ...]  # one for each seed
    stopped_by: int | None  # the signal that ended it early, if one did

    @property
    def policy(self) -> Policy:
        return self.policies[0]

    @property
    def metrics(self) -> list[dict[str, Any]]:
        return list(RunFolder(self.folder).read_metrics())


def train_policy(
    out: str | os.PathLike[str] | None = None,
    *,
    resume: bool = False,
    callback: Callback | None = None,
    progress: bool = True,
    pictures: bool = True,
    env: Environment | None = None,
    params: Params | None = None,
    network: nn.Module | None = None,
    optimizer: PyTree = None,
    extra_loss: Callable[..., Array] | None = None,
    generator: Any = None,
    mutator: Callable[[Array, PyTree], PyTree] | None = None,
    **settings: Any,
) -> Run:
    """Train on every device, and leave the run in the folder `out`. SIGTERM and Ctrl-C save and then return.

    `settings` are those of `gwob train --help`, with underscores. `callback` gets each line of metrics.jsonl as a
    dict, with `steps_per_second` added. To resume, pass again whichever of these you gave as objects:

    env: an id, several with commas between them, or any env that follows the protocol, with its `params`.
    network: a shipped one's name, or a Flax module.
    optimizer: optax's, in place of clipping, Adam and the falling learning rate.
    extra_loss: `extra_loss(weights, batch, decision, params)`, a scalar that is added to the loss.
    generator, mutator: `generator(key)` and `mutator(key, level)` each give a level. In an env without
        levels of its own, that is the index of a task.

    It gives a run, with its `policy`, `folder` and `metrics`.

    Example:
        run = gwob_jax.train_policy("runs/short", steps=16_384, pictures=False)
    """
    given = {"env": env, "params": params, "network": network, "optimizer": optimizer, "extra_loss": extra_loss}
    given |= {"generator": generator, "mutator": mutator}
    own = {name: part for name, part in given.items() if part is not None and not isinstance(part, str)}
    settings |= {name: part for name, part in given.items() if isinstance(part, str)}
    if missing := sorted(settings.pop("own", {}).keys() - own.keys()):
        raise InputError(f"these settings are of a run with its own {missing[0]}; pass that to train_policy")
    settings |= settings_for(own)
    if out is None and (resume or jax.process_count() > 1):
        raise InputError("name the run's folder with --out, to resume it or to share it between hosts")
    folder = RunFolder(run_path(out)) if out else None
    if folder:
        folder.refuse_if_taken(resume)
    if folder and (saved := folder.saved_settings()):
        chosen = resumed_settings(saved, settings)
    else:
        chosen = _new_settings(settings, own)
    folder = folder or RunFolder(default_folder(chosen.env))
    if chosen.updates < _FEW_UPDATES:
        warn(f"{chosen.steps:,} steps are only {chosen.updates} updates, which is few; raise steps or lower num_envs")
    learner = ShardedPPO(chosen, Parts.of(chosen, **own))
    shapes = learner.abstract_state()  # parts that do not fit show here, before the folder is touched
    weights = None
    if chosen.start_from and not Checkpoints(folder.path).paths():
        weights = first_weights(load_policy(chosen.start_from, network=own.get("network")), chosen.start_from, shapes)

    with contextlib.ExitStack() as stack:
        loop = _Loop(learner, folder)
        wait_for_peers("looked at the folder")
        if loop.is_writer:
            loop.claim(stack, resume)
            if callback:
                loop.callbacks.append(callback)
            if progress:
                loop.callbacks.append(Progress(chosen.steps, chosen.seed))
                print(
                    f"Training {chosen.env} on {learner.mesh.size} {jax.default_backend()} device(s) in {folder.path}"
                )
        wait_for_peers("claimed the folder")
        run = loop.run(stack.enter_context(_caught_signals()), weights)
        if pictures and loop.is_writer and run.stopped_by is None:
            _draw_pictures(run.policy, learner.parts, folder)
    wait_for_peers("finished")
    return run


def _new_settings(given: Mapping[str, Any], own: Mapping[str, Any]) -> Settings:
    given = clean_settings(given)
    if "generator" in own and given.get("curriculum", "bank") == "bank":
        given["curriculum"] = "random"
    if getattr(own.get("params"), "task", None) is not None:
        given.setdefault("curriculum", "bank")
    if given.get("start_from"):
        given = inherited_settings(load_policy(given["start_from"], network=own.get("network")), given) | given
    accelerators = 0 if jax.default_backend() == "cpu" else jax.device_count()
    return make_settings(given, accelerators, jax.device_count())


def _draw_pictures(policy: Policy, parts: Parts, folder: RunFolder) -> None:
    from gwob_jax.render.plots import plot_learning_curve, plot_tasks  # matplotlib is slow to import

    settings, env = policy.settings, parts.env
    with folder.writing():
        plot_learning_curve(folder.read_metrics(), settings.env, folder.path / "learning_curve.png")
        if parts.tasks and 1 < len(parts.tasks.groups) <= _MOST_TASKS_TOLD:
            plot_tasks({settings.env: folder.read_metrics()}, folder.path / "tasks.png")
        if isinstance(env, Env | Wrapper) and isinstance(getattr(env, "world", None), PicturedWorld):
            episode = policy.rollout(cast(Env, env), parts.params, seed=settings.seed)  # a wrapper passes all else on
            if isinstance(episode.states[0], State) and env.world.can_draw(episode.states[0], parts.params):
                with replacing(folder.path / "episode.gif") as file:
                    episode.save_gif(file)


@contextlib.contextmanager
def _caught_signals() -> Iterator[list[int]]:
    """The signals received so far. After the first, Ctrl-C acts at once again."""
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if is_main}

    def note(number: int, _: Any) -> None:
        received.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    try:
        for number in before:
            signal.signal(number, note)
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)


class _Loop:
    def __init__(self, learner: ShardedPPO, folder: RunFolder) -> None:
        self.learner, self.folder, self.settings = learner, folder, learner.settings
        self.callbacks: list[Callback] = []
        self.checkpoints, self.lease = Checkpoints(folder.path), Lease(folder.path)
        self.fingerprint = fingerprint_of_parts(self.settings, learner.parts)
        self.is_writer = jax.process_index() == 0
        self.test_env = None
        test_options = self.settings.records[0].test_options
        if self.is_writer and test_options and self.settings.eval_every and "env" not in self.settings.own:
            options = self.settings.env_options()
            if "network" not in self.settings.own:  # whose weights may depend on the sizes
                options = {name: value for name, value in options.items() if name not in _SIZE_OPTIONS}
            with contextlib.suppress(InputError):  # the test sites do not fit those sizes
                self.test_env = make_env(self.settings.env, **{**options, **test_options})

    def claim(self, stack: contextlib.ExitStack, resume: bool) -> None:
        if self.settings.tensorboard:
            self.callbacks.append(
                stack.enter_context(contextlib.closing(TensorBoard(self.folder.path / "tensorboard")))
            )
        with self.folder.writing():
            self.folder.path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(self.lease)
        self.folder.refuse_if_taken(resume)

    def run(self, signals: list[int], first_weights: Any) -> Run:
        settings, step = self.settings, 0  # a Python int, so it is right past 2^31
        if self.checkpoints.paths():
            state, step = resume_from(self.checkpoints, self.learner, self.fingerprint)
        else:
            state = self.learner.start(first_weights)
        if self.is_writer:
            self.checkpoints.remove_unfinished()
            self.folder.save_settings(settings)
            self.folder.set_aside_metrics_after(step)

        stop = False
        while step < settings.steps and not stop:
            started = time.perf_counter()
            state, metrics = self.learner.update(state, step, bool(signals))
            step, stop = step + settings.steps_per_update, bool(metrics["stop"] > 0)
            if not all(np.isfinite(metrics.get(name, 0)).all() for name in _LOSSES):
                raise RunError(
                    f"the loss turned NaN or infinite at step {step:,}; try a lower learning_rate. "
                    f"{self.checkpoints.last_good()}"
                )
            if self.is_writer:
                self.lease.check()
                self._report(state, metrics, step, time.perf_counter() - started)
            if stop or self._is_due(step, settings.checkpoint_every):
                self._save(state, step)
        stopped_by = (signals or [signal.SIGTERM])[0] if step < settings.steps else None
        return Run(self.folder.path, self._policies(state, step), stopped_by)

    def _is_due(self, step: int, every: int) -> bool:
        return step >= self.settings.steps or step // every > (step - self.settings.steps_per_update) // every

    def _save(self, state: TrainState, step: int) -> None:
        if self.is_writer:
            self.folder.flush()
        wait_for_peers("reported")  # Orbax's own barriers time out
        meta = {
            "step": step,
            "settings": self.settings.to_json(),
            "fingerprint": self.fingerprint,
            "rank": _rank(state),
        }
        self.checkpoints.save(state, meta)

    def _policies(self, state: TrainState, step: int) -> tuple[Policy, ...]:
        weights = jax.device_get(state.weights)
        network = self.learner.parts.agent.network if "network" in self.settings.own else None
        return tuple(
            Policy(self.settings, jax.tree.map(lambda x, i=i: np.array(x[i]), weights), step, network, _rank(state))
            for i in range(self.settings.seeds)
        )

    def _report(self, state: TrainState, metrics: Metrics, step: int, seconds: float) -> None:
        settings = self.settings
        is_tested = self.test_env is not None and self._is_due(step, settings.eval_every)
        policies = self._policies(state, step) if is_tested else ()
        tells_of_tasks = state.tally is not None and self._is_due(step, settings.eval_every or settings.steps)
        for i in range(settings.seeds):
            ended = float(metrics["episodes"][i])
            line: dict[str, Any] = {"step": step, "seed": settings.seed + i}
            line["episodes"] = round(ended * settings.steps_per_update)
            for name, total in (
                ("success_rate", "successes"),
                ("mean_return", "returns"),
                ("mean_length", "lengths"),
            ):
                line[name] = float(metrics[total][i]) / ended if ended else None
            line |= {name: float(metrics[name][i]) for name in _LOSSES if name in metrics}
            if tells_of_tasks:
                line |= self._by_task(jax.tree.map(lambda sums, i=i: np.asarray(sums)[i], state.tally))
            if policies and self.test_env:
                line["test_success_rate"] = evaluate(policies[i], self.test_env, episodes=_TEST_EPISODES).success_rate
            # The file holds nothing of the clock, so a resumed run writes the very same lines.
            self.folder.append(line)
            for callback in self.callbacks:
                callback(line | {"steps_per_second": settings.steps_per_update * settings.seeds / seconds})

    def _by_task(self, tally: Tally) -> dict[str, Any]:
        """A curriculum plays the hard tasks most, so the mean over tasks says more than the rate over episodes."""
        assert self.learner.parts.tasks
        rates = self.learner.parts.tasks.success_rates(tally)
        told: dict[str, Any] = {"mean_task_success": statistics.fmean(rates.values()) if rates else None}
        if len(self.learner.parts.tasks.groups) <= _MOST_TASKS_TOLD:
            told["success_by_task"] = rates
        return told


def _rank(state: TrainState) -> int:
    """See Policy. The run's observations have axes for seeds and for envs."""
    return jax.tree.leaves(state.actors.observations)[0].ndim - 2
