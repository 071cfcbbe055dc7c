"""gwob eval"""

import argparse
import fnmatch
import json
import statistics
import sys
from pathlib import Path
from typing import Any

from gwob_jax.cli.shared import Commands, add_command, add_task_options
from gwob_jax.envs import ENVS, UNREGISTERED
from gwob_jax.errors import InputError, unknown
from gwob_jax.files.paths import local_path

_MOST_SITES_LISTED = 50
_ENV_OPTIONS = ("designs", "catalog", "split", "step_limit", "encoding", "tasks", "parts", "wordings")


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "eval", _evaluate, "score a trained policy, by default on held-out tasks")
    parser.add_argument("run_folder", metavar="DIR", help="a run's folder, a policy file, or a shipped policy's name")
    add_task_options(parser)
    parser.add_argument("--tasks", metavar="NAMES", help="of MiniWoB++, parted by commas, or tier1, tier2 or all")
    parser.add_argument(
        "--parts", type=int, metavar="N", help="also join up to this many of them (default: as trained)"
    )
    parser.add_argument("--wordings", choices=("original", "varied", "held-out"), help="default: as trained")
    parser.add_argument(
        "--split", choices=("test", "train", "all", "unseen"), help="which goals or tasks (default: test)"
    )
    parser.add_argument(
        "--episodes", type=int, metavar="N", help="default: 1000; 100 in a browser, or there 20 a MiniWoB++ task"
    )
    parser.add_argument("--step-limit", type=int, metavar="N")
    parser.add_argument("--policy-seed", type=int, metavar="S", help="which of a run's seeds (default: the first)")
    parser.add_argument("--sample", action="store_true", help="sample actions, where the default is the most likely")
    parser.add_argument(
        "--ablate", choices=("labels", "rows", "words"), help="blank the labels or all words, or shuffle the rows"
    )
    parser.add_argument("--browser", action="store_true", help="play real pages in Chromium")
    parser.add_argument("--clock", action="store_true", help="there, keep MiniWoB++'s own limit on time")
    parser.add_argument("--pages", metavar="FOLDER", help="there, play a folder of MiniWoB++ pages, such as CompWoB's")
    parser.add_argument("--json", action="store_true")


def _evaluate(options: argparse.Namespace) -> None:
    from gwob_jax.train.evaluation import evaluate
    from gwob_jax.train.policy import load_policy

    if options.browser and (options.sample or options.ablate):
        raise InputError("--browser plays greedily and with the whole page; leave out --sample and --ablate")
    policy = load_policy(options.run_folder, options.policy_seed)
    if options.pages:
        _evaluate_pages(policy, options)
        return
    record = ENVS.get(options.env or policy.settings.env_ids[0], UNREGISTERED)
    chosen = {name: getattr(options, name) for name in _ENV_OPTIONS}
    if options.browser and record.has_original:  # the real tasks come alone, in their own words
        if options.parts or options.wordings or options.split == "unseen":
            raise InputError("the real tasks are as they are; leave out --parts, --wordings and --split")
        chosen |= {"parts": 1, "wordings": "original"}
    if options.designs and "grow_to_fit" in record.options:  # no weight depends on the sizes
        chosen["grow_to_fit"] = True
    env, params = policy.make_env(options.env, **chosen)
    plays_original = options.browser and record.has_original
    if options.clock and not plays_original:
        raise InputError("--clock is for the real MiniWoB++, with --browser")
    if options.browser and "," in env.name:
        raise InputError(f"--browser plays one env; name one of {env.name} with --env")
    episodes, names = options.episodes, env.task_names(params)
    if episodes is None and record.has_original:
        episodes = len(names)  # each instance once, so that every task weighs the same
    elif episodes is None:
        episodes = 100 if options.browser else 1000

    result = evaluate(policy, env, params, episodes, options.seed, options.sample, options.ablate)
    others = {name: evaluate(name, env, params, episodes, options.seed) for name in ("random", "expert")}
    if options.browser:
        from gwob_jax.agents.browser_evaluation import evaluate_in_browser

        others = {"simulated": result, **others}
        if plays_original:
            names = list(dict.fromkeys(names))
            result = _in_miniwob(policy, names, options)
        else:
            result = evaluate_in_browser(policy, env, params, episodes, options.seed)
    report = {"env": env.name, "browser": options.browser, **result.summary()}
    report |= {name: other.summary() for name, other in others.items()}
    if products := env.world.task_products():
        by_product = result.grouped(products)
        report["success_rate_over_products"] = statistics.fmean(part.success_rate for part in by_product.values())
        report["products"] = {id: part.summary() for id, part in by_product.items()}
    by_task = result.grouped(names)
    is_bank_of_sites = record.design_format and not products and "," not in env.name
    if not is_bank_of_sites or len(set(names)) <= _MOST_SITES_LISTED:
        report["sites" if is_bank_of_sites else "tasks"] = {name: part.summary() for name, part in by_task.items()}
    for tier, tasks in env.world.tiers.items():
        if rates := [by_task[name].success_rate for name in tasks if name in by_task]:
            report.setdefault("tiers", {})[tier] = statistics.fmean(rates)
    print(json.dumps(report, indent=2) if options.json else _table(report, list(others)))


def _evaluate_pages(policy: Any, options: argparse.Namespace) -> None:
    from gwob_jax.browser.miniwob.real import pages_in

    if not options.browser or policy.settings.fields is not False:
        raise InputError("--pages needs --browser, and a policy that was trained without fields, such as miniwob-words")
    names = pages_in(folder := local_path(options.pages))
    if options.tasks:
        patterns = [pattern.strip() for pattern in options.tasks.split(",")]
        if unmatched := [pattern for pattern in patterns if not fnmatch.filter(names, pattern)]:
            raise unknown("page", unmatched[0], names)
        names = [name for name in names if any(fnmatch.fnmatch(name, pattern) for pattern in patterns)]
    result = _in_miniwob(policy, names, options, folder)
    report = {"env": folder.name, "browser": True, **result.summary()}
    report["tasks"] = {name: part.summary() for name, part in result.grouped(names).items()}
    print(json.dumps(report, indent=2) if options.json else _table(report, []))


def _in_miniwob(policy: Any, names: list[str], options: argparse.Namespace, pages: Path | None = None) -> Any:
    from gwob_jax.agents.miniwob import evaluate_in_miniwob

    def tell(name: str, episodes: list[Any]) -> None:
        print(f"{name}: {sum(each.success for each in episodes)} of {len(episodes)}", file=sys.stderr, flush=True)

    seeds = range(options.seed, options.seed + (options.episodes or 20))
    return evaluate_in_miniwob(policy, names, seeds, tell, options.clock, pages)


def _table(report: dict[str, Any], others: list[str]) -> str:
    rows = {
        "policy, in Chromium" if report["browser"] else "policy": report,
        **{name: report[name] for name in others},
    }
    parts = {f"  {name}": row for name, row in (report.get("sites") or report.get("tasks", {})).items()}
    width = max(24, *map(len, rows | parts))
    lines = [f"{report['env']:<{width}} success   95% interval    return  steps  episodes"]
    for name, row in (rows | parts).items():
        low, high = row["interval"]
        lines.append(
            f"{name:<{width}} {row['success_rate']:7.1%}  {low:6.1%} to {high:6.1%} {row['mean_return']:7.2f} "
            f"{row['mean_length']:6.1f} {row['episodes']:9,}"
        )
    lines += [f"Mean over the tasks of {tier}: {rate:.1%}" for tier, rate in report.get("tiers", {}).items()]
    if "products" in report:
        lines.append(f"Mean over {len(report['products'])} products: {report['success_rate_over_products']:.1%}")
    lines.append(
        "Endings: " + ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in report["outcomes"].items())
    )
    return "\n".join(lines)
