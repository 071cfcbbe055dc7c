"""A training run: the host's loop around compiled updates."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils

from gwob_jax.compiler.levels import check_levels_fit
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.factory import make_env
from gwob_jax.errors import InputError, RunError
from gwob_jax.ids import FORMS
from gwob_jax.render.plots import plot_learning_curve
from gwob_jax.train.checkpoints import Checkpoints
from gwob_jax.train.devices import ShardedPPO
from gwob_jax.train.evaluation import evaluate
from gwob_jax.train.folder import RunFolder, default_folder
from gwob_jax.train.loggers import Progress, TensorBoard
from gwob_jax.train.policy import Policy
from gwob_jax.train.ppo import Metrics, TrainState
from gwob_jax.train.settings import Settings, make_settings, resumed_settings

Callback = Callable[[Mapping[str, Any]], None]

_TEST_EPISODES = 200
_LOSSES = ("policy_loss", "value_loss", "entropy", "approx_kl", "weight_norm")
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
    **settings: Any,
) -> Run:
    """Train PPO on every device, and leave the run in the folder `out`.

    `settings` are those of `gwob train --help`, with underscores. `callback` gets each line of
    metrics.jsonl as a dict, with `steps_per_second` added. SIGTERM and Ctrl-C save and then return.
    """
    if out is None and (resume or jax.process_count() > 1):
        raise InputError("name the run's folder with --out, to resume it or to share it between hosts")
    folder = RunFolder(Path(out).expanduser() if out else default_folder(make_settings(settings).env))
    folder.refuse_if_taken(resume)
    saved = folder.saved_settings()
    chosen = resumed_settings(saved, settings) if saved else make_settings(settings)
    env = make_env(chosen.env, **chosen.env_options())
    if chosen.curriculum != "bank":
        check_levels_fit(env.config)
    learner = ShardedPPO(chosen, env)

    with contextlib.ExitStack() as stack:
        callbacks: list[Callback] = []
        multihost_utils.sync_global_devices("looked at the folder")
        if jax.process_index() == 0:
            if chosen.tensorboard:
                callbacks.append(stack.enter_context(contextlib.closing(TensorBoard(folder.path / "tensorboard"))))
            stack.enter_context(folder.claimed(chosen, resume))
            callbacks += [Progress(chosen.steps, chosen.seed)] * progress + [callback] * bool(callback)  # type: ignore[list-item]
            if progress:
                print(
                    f"Training {chosen.env} on {learner.mesh.size} {jax.default_backend()} device(s) in {folder.path}"
                )
        run = _Loop(learner, env, folder, callbacks).run(stack.enter_context(_caught_signals()))
        if pictures and jax.process_index() == 0 and run.stopped_by is None:
            with folder.writing():
                plot_learning_curve(
                    folder.read_metrics(), chosen.updates, chosen.env, folder.path / "learning_curve.png"
                )
                run.policy.rollout(env, seed=chosen.seed).save_gif(folder.path / "episode.gif")
    return run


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
    def __init__(self, learner: ShardedPPO, env: WebEnv, folder: RunFolder, callbacks: list[Callback]) -> None:
        self.learner, self.env, self.folder, self.callbacks = learner, env, folder, callbacks
        self.settings: Settings = learner.settings
        self.checkpoints = Checkpoints(folder.path)
        self.is_writer = jax.process_index() == 0
        self.test_env = None
        if self.is_writer and self.settings.env == FORMS and self.settings.eval_every:
            options = {k: v for k, v in self.settings.env_options().items() if k not in _SIZE_OPTIONS}
            self.test_env = make_env(FORMS, designs="code", **options)

    def run(self, signals: list[int]) -> Run:
        settings, step = self.settings, 0  # a Python int, so it is right past 2^31
        if self.checkpoints.paths():
            state, meta = self.checkpoints.restore(self.learner.abstract_state(), self.env.world.fingerprint, settings)
            step = meta["step"]
        else:
            state = self.learner.init()
        if self.is_writer:
            self.folder.forget_metrics_after(step)

        stop = False
        while step < settings.steps and not stop:
            started = time.perf_counter()
            progress = step / (settings.updates * settings.steps_per_update)
            state, metrics = self.learner.update(state, progress, bool(signals))
            step, stop = step + settings.steps_per_update, bool(metrics["stop"] > 0)
            if not all(np.isfinite(metrics[name]).all() for name in _LOSSES):
                raise RunError(
                    f"the loss turned NaN or infinite at step {step:,}; try a lower learning_rate. "
                    f"{self.checkpoints.last_good()}"
                )
            if self.is_writer:
                self._report(state, metrics, step, time.perf_counter() - started)
            if stop or self._is_due(step, settings.checkpoint_every):
                self.checkpoints.save(state, self._meta(step))
        stopped_by = (signals or [signal.SIGTERM])[0] if step < settings.steps else None
        return Run(self.folder.path, self._policies(state, step), stopped_by)

    def _is_due(self, step: int, every: int) -> bool:
        return step >= self.settings.steps or step // every > (step - self.settings.steps_per_update) // every

    def _meta(self, step: int) -> dict[str, Any]:
        return {
            "step": step,
            "settings": self.settings.to_json(),
            "fingerprint": self.env.world.fingerprint,
            "vocabulary": self.env.world.library.vocabulary.ids,
        }

    def _policies(self, state: TrainState, step: int) -> tuple[Policy, ...]:
        weights = jax.device_get(state.weights)
        return tuple(
            Policy(self.settings, jax.tree.map(lambda stacked, i=i: np.array(stacked[i]), weights), step)
            for i in range(self.settings.seeds)
        )

    def _report(self, state: TrainState, metrics: Metrics, step: int, seconds: float) -> None:
        settings = self.settings
        is_tested = self.test_env is not None and self._is_due(step, settings.eval_every)
        policies = self._policies(state, step) if is_tested else ()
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
            line |= {name: float(metrics[name][i]) for name in _LOSSES}
            if policies and self.test_env:
                line["test_success_rate"] = evaluate(policies[i], self.test_env, episodes=_TEST_EPISODES).success_rate
            # The file holds nothing of the clock, so a resumed run writes the very same lines.
            self.folder.append(line)
            for callback in self.callbacks:
                callback(line | {"steps_per_second": settings.steps_per_update * settings.seeds / seconds})
