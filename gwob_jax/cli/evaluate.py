"""gwob eval"""

import argparse
import json
import statistics
from typing import Any

from gwob_jax.cli.shared import add_command, add_task_options
from gwob_jax.errors import InputError
from gwob_jax.ids import SITE_IDS

_MOST_SITES_LISTED = 50


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "eval", _evaluate, "score a trained policy, by default on held-out tasks")
    parser.add_argument("run_folder", metavar="DIR", help="a run's folder, a policy file, or a shipped policy's name")
    add_task_options(parser)
    parser.add_argument("--split", choices=("test", "train", "all"), help="which of a shop's goals (default: test)")
    parser.add_argument("--episodes", type=int, metavar="N", help="default: 1000, or 100 in a browser")
    parser.add_argument("--step-limit", type=int, metavar="N")
    parser.add_argument("--policy-seed", type=int, metavar="S", help="which of a run's seeds (default: the first)")
    parser.add_argument("--sample", action="store_true", help="sample actions, where the default is the most likely")
    parser.add_argument("--ablate", choices=("labels", "rows"), help="blank the labels, or shuffle the requirements")
    parser.add_argument("--browser", action="store_true", help="play real pages in Chromium")
    parser.add_argument("--json", action="store_true")


def _evaluate(options: argparse.Namespace) -> None:
    from gwob_jax.forms.bank import sizes_to_fit
    from gwob_jax.forms.design.reading import load_designs
    from gwob_jax.forms.world import FormWorld
    from gwob_jax.shop.world import ShopWorld
    from gwob_jax.sites.world import SiteWorld
    from gwob_jax.train.evaluation import evaluate
    from gwob_jax.train.policy import load_policy

    if options.browser and (options.sample or options.ablate):
        raise InputError("--browser plays greedily and with the whole page; leave out --sample and --ablate")
    policy = load_policy(options.run_folder, options.policy_seed)
    chosen = {name: getattr(options, name) for name in ("catalog", "split", "step_limit", "encoding")}
    if (options.env or policy.settings.env) in SITE_IDS:
        chosen["designs"] = options.designs
    elif options.designs:  # no weight depends on the sizes, so they can grow to fit the file
        designs = load_designs(options.designs, options.encoding)
        chosen |= {"designs": designs, **sizes_to_fit(designs, policy.settings.elements != "all")}
    env, params = policy.make_env(options.env, **chosen)
    episodes = (100 if options.browser else 1000) if options.episodes is None else options.episodes

    result = evaluate(policy, env, params, episodes, options.seed, options.sample, options.ablate)
    others = {name: evaluate(name, env, params, episodes, options.seed) for name in ("random", "expert")}
    if options.browser:
        from gwob_jax.train.browser_evaluation import evaluate_in_browser

        others = {"simulated": result, **others}
        result = evaluate_in_browser(policy, env, params, episodes, options.seed)
    report = {"env": env.name, "browser": options.browser, **result.summary()}
    report |= {name: other.summary() for name, other in others.items()}
    if isinstance(env.world, ShopWorld):
        products = result.grouped([goal.product for goal in env.world.goals])
        report["success_rate_over_products"] = statistics.fmean(part.success_rate for part in products.values())
        report["products"] = {id: part.summary() for id, part in products.items()}
    elif isinstance(env.world, FormWorld) and len(env.world.designs) <= _MOST_SITES_LISTED:
        names = [design.name or f"site {i}" for i, design in enumerate(env.world.designs)]
        report["sites"] = {name: part.summary() for name, part in result.grouped(names).items()}
    elif isinstance(env.world, SiteWorld):
        names = [name or f"site {i}" for i, name in enumerate(env.world.names)]
        if len(set(names)) <= _MOST_SITES_LISTED:
            report["sites"] = {name: part.summary() for name, part in result.grouped(names).items()}
    print(json.dumps(report, indent=2) if options.json else _table(report, list(others)))


def _table(report: dict[str, Any], others: list[str]) -> str:
    rows = {
        "policy, in Chromium" if report["browser"] else "policy": report,
        **{name: report[name] for name in others},
    }
    lines = [f"{report['env']:<24} success   95% interval    return  steps  episodes"]
    for name, row in [*rows.items(), *((f"  {name}", row) for name, row in report.get("sites", {}).items())]:
        low, high = row["interval"]
        lines.append(
            f"{name:<24} {row['success_rate']:7.1%}  {low:6.1%} to {high:6.1%} {row['mean_return']:7.2f} "
            f"{row['mean_length']:6.1f} {row['episodes']:9,}"
        )
    if "products" in report:
        lines.append(f"Mean over {len(report['products'])} products: {report['success_rate_over_products']:.1%}")
    lines.append(
        "Endings: " + ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in report["outcomes"].items())
    )
    return "\n".join(lines)
