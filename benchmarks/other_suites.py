"""Our step beside those of other JAX suites, all through the loop of `gwob bench`, timed in turns.

pip install pgx craftax xminigrid
python benchmarks/other_suites.py
"""

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from gwob_jax.cli.shared import use_a_cpu_device_per_core

ENVS = 2048


def as_an_env(reset: Callable[..., Any], step: Callable[..., Any], actions: int) -> tuple[Any, None]:
    return SimpleNamespace(
        reset=lambda key, _: reset(key), step=lambda *given: step(*given[:3]), num_actions=actions
    ), None


def suites() -> Iterator[tuple[str, tuple[Any, Any]]]:
    """Each resets an ended episode in its own usual way."""
    import gymnax
    import pgx
    import xminigrid
    from craftax.craftax_env import make_craftax_env_from_name
    from pgx.experimental import auto_reset
    from xminigrid.wrappers import GymAutoResetWrapper

    import gwob_jax

    yield "gymnax's Breakout-MinAtar", gymnax.make("Breakout-MinAtar")
    yield from ((name, gwob_jax.make(name)) for name in ("Forms-v0", "Shop-v0"))

    game = pgx.make("minatar-breakout")

    def pgx_step(key: Any, state: Any, action: Any) -> Any:
        state = auto_reset(game.step, game.init)(state, action, key)
        return state.observation, state, state.rewards[0]

    yield (
        "Pgx's minatar-breakout",
        as_an_env(lambda key: ((s := game.init(key)).observation, s), pgx_step, game.num_actions),
    )

    grid, rules = xminigrid.make("XLand-MiniGrid-R1-9x9")
    grid = GymAutoResetWrapper(grid)

    def grid_step(key: Any, moment: Any, action: Any) -> Any:
        moment = grid.step(rules, moment, action)
        return moment.observation, moment, moment.reward

    yield "XLand-MiniGrid-R1-9x9", as_an_env(lambda key: ((t := grid.reset(rules, key)).observation, t), grid_step, 6)

    craftax = make_craftax_env_from_name("Craftax-Classic-Symbolic-v1", auto_reset=True)
    yield "Craftax-Classic-Symbolic-v1", (craftax, craftax.default_params)


if __name__ == "__main__":
    use_a_cpu_device_per_core()
    from gwob_jax.bench.steps import env_workload
    from gwob_jax.bench.timing import time_in_turns

    # Craftax makes a whole world for each env on each step, to have one ready, so it gets fewer envs.
    workloads = [env_workload(name, *made, 64 if "Craftax" in name else ENVS, length=16) for name, made in suites()]
    for result in time_in_turns(workloads, 2):
        print(f"| {result.case} | {result.envs:,} | {result.observation_bytes:,} B | {result.steps_per_second:,.0f} |")
