"""gwob train"""

import argparse
import math
import os
import sys
from pathlib import Path
from typing import Any

from gwob_jax.cli.shared import Commands, add_command, env_for, use_a_cpu_device_per_core
from gwob_jax.envs import ENVS, options_of_part
from gwob_jax.errors import GwobError, located
from gwob_jax.files.paths import run_path
from gwob_jax.train.folder import RunFolder, read_settings_file
from gwob_jax.train.settings import (
    FIELDS,
    SOURCES,
    WITH_MEMORY,
    clean_settings,
    is_switch,
    make_settings,
    resumed_settings,
)

_FLAGS = {name: field for name, field in FIELDS.items() if name != "own"}
_GROUPS = {
    "what most runs need": "env designs catalog tasks steps seed seeds start_from",
    "the task": "difficulty shop instances fields parts wordings human_goals encoding step_limit",
    "the reward": "shaping_weight terminal_potential timestep_penalty cyclic_action_penalty",
    "the network": "network width tokens word_width word_dropout read_text bfloat16",
    "imitation and curricula": "imitation imitation_steps curriculum buffer_size replay_share mutation_share",
    "PPO": "num_envs rollout_steps minibatches epochs learning_rate gamma gae_lambda bootstrap_time_outs clip "
    "entropy_weight row_entropy_weight value_weight max_grad_norm",
    "checkpoints and logs": "checkpoint_every eval_every tensorboard",
    "sizes and rules of the v0 forms and shops": "elements use_conceptual a2perf_quirks max_elements max_fields "
    "max_decoys max_requirements",
}
_PLACEHOLDERS = {"env": "ID", "tasks": "NAMES", "start_from": "POLICY", **dict.fromkeys(SOURCES, "FILE")}
_EXAMPLES = """Train a policy with PPO, by imitation, or both. Each env has defaults that work.

  gwob train                                       fill in forms, in about a minute
  gwob train --env Shop-v1 --out runs/shop         shop by reading
  gwob train --env MiniWoB-v0,Sites-v0             one policy for several envs
  gwob train --start-from miniwob --env Sites-v0   fine-tune a policy
  gwob train --designs signup.html --steps 20000   learn a page of your own
  gwob train --resume --out runs/shop              go on after a stop"""


def _add_setting(group: Any, name: str) -> None:
    field = _FLAGS[name]
    defaults = {record.training.get(name, field.default) for record in ENVS.values()}
    default = "by env" if len(defaults) > 1 else field.default
    numbers = [word for kind, word in (("int", "N"), ("float", "NUMBER")) if kind in str(field.annotation)]
    placeholder = _PLACEHOLDERS.get(name, numbers[0] if numbers else "NAME")
    how: dict[str, Any] = {"action": argparse.BooleanOptionalAction} if is_switch(name) else {"metavar": placeholder}
    about = f"{field.description} (default: {default})" if default else field.description
    group.add_argument(f"--{name.replace('_', '-')}", help=about, **how)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "train", _train, "train a policy with PPO, by imitation, or both")
    parser.usage, parser.description = "gwob train [--env ID] [--out DIR] [OPTION ...]", _EXAMPLES
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    groups = [parser.add_argument_group(title) for title in _GROUPS]
    for group, names in zip(groups, _GROUPS.values(), strict=True):
        for name in names.split():
            _add_setting(group, name)
    first = groups[0]
    first.add_argument("--out", metavar="DIR", help="the run's folder, or a gs:// path (default: a new one in runs/)")
    first.add_argument("--resume", action="store_true", help="continue the run in --out, or start it if there is none")
    first.add_argument("--config", metavar="FILE", help="settings as JSON, TOML or YAML; flags override it")
    hosts = parser.add_argument_group("several hosts")
    hosts.add_argument("--coordinator", metavar="HOST:PORT", help="where the others reach process 0")
    hosts.add_argument("--coordinator-bind", metavar="ADDRESS:PORT", help="where it listens (default: every interface)")
    hosts.add_argument("--num-processes", type=int, metavar="N")
    hosts.add_argument("--process-id", type=int, metavar="I")
    hosts.add_argument("--detect-cluster", action="store_true", help="let JAX find the hosts, as on SLURM or a TPU pod")


def _given_settings(options: argparse.Namespace) -> dict[str, Any]:
    given = {}
    if options.config:
        in_file = read_settings_file(run_path(options.config))
        with located(options.config):
            given = clean_settings(in_file, Path(options.config).parent)
    return given | clean_settings({name: getattr(options, name) for name in _FLAGS})


def _train(options: argparse.Namespace) -> int:
    given = _given_settings(options)
    if "env" not in given and (env_id := env_for(options.designs, options)):
        given["env"] = env_id
    saved = RunFolder(run_path(options.out)).saved_settings() if options.out and options.resume else None
    settings = resumed_settings(saved, given) if saved else make_settings(given)
    has_peers = bool(options.coordinator or options.detect_cluster)
    if not has_peers:
        envs = settings.num_envs // (settings.minibatches if settings.network in WITH_MEMORY else 1)
        use_a_cpu_device_per_core(math.gcd(envs, settings.buffer_size))

    from gwob_jax.train.cluster import Cluster

    Cluster(
        options.coordinator, options.num_processes, options.process_id, options.detect_cluster, options.coordinator_bind
    ).join()
    try:
        return _run(options, given)
    except Exception as error:
        if not has_peers:
            raise
        # An orderly exit would wait for the peers, and they may be gone.
        cause = (
            error
            if isinstance(error, GwobError)
            else f"a peer may have died; restart all with --resume: {error!r:.300}"
        )
        print(f"gwob: error: {cause}", file=sys.stderr, flush=True)
        os._exit(2)


def _run(options: argparse.Namespace, given: dict[str, Any]) -> int:
    import jax

    from gwob_jax.train.cluster import wait_for_peers
    from gwob_jax.train.run import train_policy

    run = train_policy(options.out, resume=options.resume, **given)
    if run.stopped_by is not None:
        print(f"Stopped and saved at step {run.policy.step:,}. Go on with: gwob train --resume --out {run.folder}")
        return 128 + run.stopped_by
    if jax.process_index() == 0:
        for env_id in run.policy.settings.env_ids:
            _print_scores(run.policies, env_id)
        print(f"The run is in {run.folder}. Next: gwob eval {run.folder}")
    wait_for_peers("evaluated")
    return 0


def _print_scores(policies: Any, env_id: str) -> None:
    from gwob_jax.train.evaluation import evaluate

    settings = policies[0].settings
    try:
        env, params = policies[0].make_env(env_id)
    except GwobError as error:  # a tiny catalogue may have no held-out goal
        print(f"No held-out score: {error}")
        return
    is_held_out = policies[0].held_out_options(env_id) != options_of_part(
        env_id, settings.env_ids, settings.env_options()
    )
    episodes = "held-out episodes" if is_held_out else "episodes on your sites"
    if len(settings.env_ids) > 1:
        episodes += f" of {env_id}"
    for seed, policy in enumerate(policies, settings.seed):
        print(f"Seed {seed} wins {evaluate(policy, env, params).success_rate:.1%} of 1,000 {episodes}.")
