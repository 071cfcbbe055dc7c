"""gwob play and gwob demos"""

import argparse
import json
from pathlib import Path

from gwob_jax.cli.shared import (
    TEXT_MODES,
    Commands,
    add_command,
    add_encoding,
    add_task_options,
    add_text_env_options,
    env_for,
    refuse_to_overwrite,
    seed,
    text_env_options,
)
from gwob_jax.envs import ENVS, FORMS, SHOP, with_defaults
from gwob_jax.errors import InputError
from gwob_jax.files.paths import local_path
from gwob_jax.files.writing import replacing


def add_commands(commands: Commands) -> None:
    play = add_command(commands, "play", _play, "play an episode in the terminal")
    add_task_options(play)
    play.add_argument("--instruction", metavar="TEXT", help="what to shop for (default: one of the catalogue's goals)")

    demos = add_command(commands, "demos", _demos, "write an expert's episodes as chats, in JSON Lines")
    add_text_env_options(demos, "whose expert plays, in BrowserGym's form (default: the verifier agent, in WebShop's)")
    demos.add_argument("--designs", metavar="FILE", help="those of --env")
    demos.add_argument("--out", metavar="FILE", default="demos.jsonl", help="default: demos.jsonl")
    demos.add_argument("--catalog", metavar="FILE")
    add_encoding(demos)
    demos.add_argument("--episodes", type=int, metavar="N", help="default: one for each task or goal")
    demos.add_argument("--split", choices=("train", "test", "all", "unseen"), help="default: train")
    demos.add_argument("--mode", choices=TEXT_MODES, default="text_rich")
    demos.add_argument("--max-steps", dest="step_limit", type=int, metavar="N", help="default: the env's, or 30")
    demos.add_argument("--strict", action="store_true", help="buy only what was verified")
    demos.add_argument("--successes-only", action="store_true", help="leave out the episodes that failed")
    demos.add_argument("--plain", action="store_true", help="search with every word, and always in the same way")
    demos.add_argument("--seed", type=seed, default=0)
    demos.add_argument("--force", action="store_true", help="replace a file that exists")


def _play(options: argparse.Namespace) -> None:
    from gwob_jax.compat.webshop.env import WebAgentTextEnv
    from gwob_jax.compat.webshop.form_env import FormTextEnv

    env_id = env_for(options.designs, options) or (SHOP if options.catalog or options.instruction else FORMS)
    record = ENVS[env_id]
    if record.webshop_options is None and options.instruction:
        raise InputError(f"{env_id} has no use for --instruction; the v0 shops take any request, on any catalogue")
    if options.designs and "designs" not in record.options:
        raise InputError(f"{env_id} has no use for --designs")
    env: FormTextEnv | WebAgentTextEnv
    shared = {"seed": options.seed, "encoding": options.encoding}
    if record.webshop_options is None:
        env = FormTextEnv(env_id=env_id, designs=options.designs, catalog=options.catalog, **shared)
        actions = "click[element], type[element][field]"
        if "catalog" in record.options:
            actions += "; a click on the search box searches for the request"
    else:
        shop = with_defaults(record.webshop_options, {"checkout": options.designs})
        env = WebAgentTextEnv("verifier", options.catalog, reward="verifier", **shop, **shared)
        env.reset(instruction_text=options.instruction)
        actions = "search[keywords], click[value], type[element][field]"
    print(f"Actions: {actions}. Type quit to leave.\n\n{env.observation}")
    total, done = 0.0, False
    while not done:
        try:
            action = input("> ").strip()
        except EOFError:
            return
        if action in ("quit", "exit"):
            return
        page, reward, done, info = env.step(action)
        total += reward
        print(info["error"] or f"\n{page}\nReward {reward:+.2f}")
    unmet = [f"{name} ({verdict})" for name, verdict in info["verdicts"].items() if verdict != "met"]
    print(
        f"{'Success' if info['success'] else 'Failed'}. Return {total:.2f}."
        + (f" Not met: {', '.join(unmet)}" if unmet else "")
    )


def _expert_demos(options: argparse.Namespace, path: Path) -> None:
    from gwob_jax.text.demos import expert_chats
    from gwob_jax.text.sessions import Stage

    if options.strict or options.plain:
        raise InputError("--strict and --plain are for the verifier agent; leave out --env")
    if options.episodes is not None and options.episodes < 1:
        raise InputError(f"episodes must be at least 1, got {options.episodes}")
    training_split = {"split": "train"} if "split" in ENVS[options.env].options else {}
    stage = Stage(options.env, **with_defaults(training_split, text_env_options(options)))
    seeds, successes = range(options.seed, options.seed + (options.episodes or len(stage.task_names))), 0
    with replacing(path) as file:
        for record in expert_chats(stage, seeds):
            successes += record["success"]
            if record["success"] or not options.successes_only:
                file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
    print(f"{path}: {len(seeds):,} episodes; {successes / len(seeds):.1%} successes")


def _demos(options: argparse.Namespace) -> None:
    from gwob_jax.compat.webshop.agent.demos import demonstrations

    path = local_path(options.out)
    refuse_to_overwrite(path, options.force)
    if options.env:
        _expert_demos(options, path)
        return
    if options.tasks or options.designs or options.instances or options.parts or options.fields is not None:
        raise InputError("--tasks, --designs, --instances, --parts and --no-fields need --env")
    shop = {"file_path": options.catalog, "split": options.split or "train", "encoding": options.encoding}
    most_steps = 30 if options.step_limit is None else options.step_limit
    records = demonstrations(
        options.episodes, options.mode, options.strict, most_steps, not options.plain, seed=options.seed, **shop
    )
    count = successes = full_scores = 0
    with replacing(path) as file:
        for record in records:
            if record["success"] or not options.successes_only:
                file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
            count, successes = count + 1, successes + record["success"]
            full_scores += record["webshop_score"] > 1 - 1e-9
    print(
        f"{path}: {count:,} episodes; {successes / count:.1%} successes; "
        f"{full_scores / count:.1%} with WebShop's full score"
        + (f"; the {successes:,} successes were kept" if options.successes_only else "")
    )
