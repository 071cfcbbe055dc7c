"""One column of the manual's table of shops: scripted baselines and learned policies, on held-out goals.

    python benchmarks/shops.py v0
    python benchmarks/shops.py v1
    python benchmarks/shops.py webshop --catalog items_shuffle_1000.json

A run that `--runs` already holds is not trained again.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Generator
from pathlib import Path

import gwob_jax
from gwob_jax.compat.webshop.session import Session
from gwob_jax.shop.catalog.phrases import contains, phrase_of, words_of
from gwob_jax.shop.catalog.products import Goal, Product
from gwob_jax.shop.compiler import goal_queries

EPISODES, STEP_LIMIT = 1000, 50
ENV_IDS = {"v0": "Shop-v0", "v1": "Shop-v1", "webshop": "Shop-v0"}
LEARNERS = {
    "Shop-v0": {
        "PPO, shaped": {},
        "PPO, sparse": {"shaping_weight": 0},
        "imitation, then PPO": {"imitation": "dagger", "imitation_steps": 1_000_000},
    },
    "Shop-v1": {
        "PPO, shaped": {},
        "PPO, sparse": {"shaping_weight": 0},
        "imitation, by the network shopper": {"network": "shopper", "imitation": "dagger"},
    },
}
Actions = Generator[str, None, None]


def said(goal: Goal, value: str) -> list[tuple[str, ...]]:
    return [phrase_of(goal.said(choice)) for choice in goal.choices(value)]


def buttons_for(goal: Goal, product: Product) -> dict[str, str | None]:
    """For each group, a button that reads exactly as the request does, or that avoids what it refuses."""
    refused = [words for value in goal.unwanted for words in said(goal, value)]
    found = {
        group: next((v for _, v in product.buttons() if phrase_of(v) in said(goal, value)), None)
        for group, value in goal.options
    }
    others = {group: [v for v in values if phrase_of(v) not in refused] for group, values in product.options.items()}
    return {group: values[0] for group, values in others.items() if values and refused} | found


def buy(goal: Goal, product: Product) -> Actions:
    yield from (f"click[{value}]" for value in buttons_for(goal, product).values() if value)
    yield "click[Buy Now]"


def first_result(session: Session, query: str) -> Actions:
    yield f"search[{query}]"
    for product, _ in session.page.results[:1]:
        yield f"click[{product.id}]"
        yield from buy(session.goal, product)


def exact_words(session: Session, query: str) -> Actions:
    """It buys the first result whose pages have each phrase as the request words it, or else the first affordable."""
    goal, steps = session.goal, 1
    yield f"search[{query}]"
    fitting = range(goal.floor_cents or 0, goal.budget_cents or 2**31)
    products = [product for product, _ in session.page.results if product.cents in fitting]
    for product in products:
        has_buttons = all(buttons_for(goal, product).values())
        if (steps := steps + 2 + 4 * has_buttons) > STEP_LIMIT - 5:
            break
        yield f"click[{product.id}]"
        yield from ("click[Description]", "click[< Prev]", "click[Features]", "click[< Prev]") * has_buttons
        words = words_of(" ".join(product.judged_texts))
        printed = {v: any(contains(words, w) for w in said(goal, v)) for v in (*goal.attributes, *goal.unwanted)}
        if has_buttons and all(is_printed != (value in goal.unwanted) for value, is_printed in printed.items()):
            yield from buy(goal, product)
        yield "click[< Prev]"
    for product in products[:1]:
        yield f"click[{product.id}]"
        yield from buy(goal, product)


def verifier_agent(session: Session, query: str) -> Actions:
    agent = gwob_jax.VerifierAgent(max_steps=STEP_LIMIT)
    while True:
        yield agent.act(session.observation)


def play(
    rule: Callable[[Session, str], Actions], env: gwob_jax.BatchedTextEnv, goals: list[Goal], weight: int
) -> float:
    """A rule searches as the env's own first row does."""
    env.reset(goals)
    players = [rule(session, goal_queries(session.goal, weight)[0]) for session in env.sessions]
    for _ in range(STEP_LIMIT):
        replies = ["" if s.done else next(player, "") for s, player in zip(env.sessions, players, strict=True)]
        infos = env.step(replies)[3]
    return sum(info["success"] for info in infos) / len(infos)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("column", choices=ENV_IDS)
    parser.add_argument("--catalog")
    parser.add_argument("--runs", type=Path, default=Path("runs/shops"))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore", gwob_jax.GwobWarning)
    env_id = ENV_IDS[options.column]
    env, params = gwob_jax.make(env_id, catalog=options.catalog, split="test")
    results = {name: gwob_jax.evaluate(name, env, params, EPISODES) for name in ("random", "expert")}
    goals = [env.world.goals[task] for task in results["random"].tasks]
    text_env = gwob_jax.BatchedTextEnv(EPISODES, "text", env.world.catalog, reward="verifier")
    rates = {name: result.success_rate for name, result in results.items()}
    for rule in (first_result, exact_words, verifier_agent):
        rates[rule.__name__] = play(rule, text_env, goals, 3 if env_id == "Shop-v1" else 1)
    print(*(f"{name}: {rate:.1%}" for name, rate in rates.items()), sep="\n", flush=True)

    policies = []
    for name, settings in LEARNERS[env_id].items():
        folder = options.runs / f"{options.column}-{options.seed}-{name.replace(',', '').replace(' ', '-')}"
        started, common = time.process_time(), {"env": env_id, "catalog": options.catalog, "seed": options.seed}
        if not folder.exists():
            gwob_jax.train_policy(folder, progress=False, pictures=False, **common, **settings)
        policy, seconds = gwob_jax.load_policy(folder), time.process_time() - started
        policies.append((gwob_jax.evaluate(policy, env, params, EPISODES).success_rate, name, policy))
        print(f"{name}: {policies[-1][0]:.1%} after {policy.step:,} steps and {seconds:.0f} s of CPU", flush=True)
    _, name, best = max(policies)
    print(
        f"{name}, with words blanked: {gwob_jax.evaluate(best, env, params, EPISODES, ablate='words').success_rate:.1%}"
    )


if __name__ == "__main__":
    main()
