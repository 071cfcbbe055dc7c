"""gwob record"""

import argparse

from gwob_jax.cli.shared import Commands, add_command, add_task_options, env_for, refuse_to_overwrite
from gwob_jax.files.paths import local_path


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "record", _record, "save an actor's episodes as arrays, for offline RL")
    parser.add_argument("actor", metavar="ACTOR", help="expert, random, or a run's folder")
    add_task_options(parser)
    parser.add_argument("--episodes", type=int, default=1000, metavar="N", help="default: 1000")
    parser.add_argument("--sample", action="store_true", help="sample a policy's actions")
    parser.add_argument("--out", metavar="FILE", default="trajectories.npz", help="default: trajectories.npz")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def _record(options: argparse.Namespace) -> None:
    from gwob_jax.envs import make_env
    from gwob_jax.train.policy import load_policy
    from gwob_jax.train.recording import record_trajectories
    from gwob_jax.train.settings import make_settings

    refuse_to_overwrite(path := local_path(options.out), options.force)
    actor = options.actor if options.actor in ("expert", "random") else load_policy(options.actor)
    trained = (
        {}
        if isinstance(actor, str) or options.env not in (None, actor.settings.env)
        else actor.settings.given_env_options()
    )
    given = {name: value for name in ("designs", "catalog", "encoding") if (value := getattr(options, name))}
    if options.designs:
        trained.pop("difficulty", None)
    env_id = env_for(options.designs, options) or (None if isinstance(actor, str) else actor.settings.env)
    settings = make_settings({"env": env_id, **trained, **given})
    env = make_env(settings.env, **settings.env_options())
    arrays = record_trajectories(
        actor, env, out=path, episodes=options.episodes, seed=options.seed, sample=options.sample
    )
    steps, successes = len(arrays["action"]), arrays["success"].mean()
    print(f"{path}: {options.episodes:,} episodes, {steps:,} steps; {successes:.1%} successes")
