"""No id, position or order gives an answer away.

Along the expert's path, every element is tried. Where some of a set of look-alikes earn a reward and some do not,
picking the first or the last of them, by position or by id, must do no better than chance.
"""

import collections

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import made

from gwob_jax import Outcome, Role
from gwob_jax.page.tables import TEXTS

STEPS, LEAST_DEVIATIONS, BATCH = 10, 4.5, 380
# As on the real pages, button ONE comes before TWO, Forward after Reply and Submit after Generate. Of the two tabs of
# click-tab-2-medium, only the second can end the task.
AS_IN_THE_ORIGINAL = {
    "click-button-sequence", "click-tab-2-medium", "generate-number", "email-inbox-forward", "email-inbox-forward-nl",
    "email-inbox-forward-nl-turk",
}  # fmt: skip


def trials(env, params, episodes):
    """The tasks; and [episodes, STEPS, E] observations, with whether a click on each element pays."""
    elements = jnp.arange(env.config.elements)

    def episode(task, params):
        key = jax.random.fold_in(jax.random.key(0), task)

        def step(carry, _):
            observation, state = carry
            pays = jax.vmap(lambda click: env.step_without_reset(key, state, click, params)[2] > 0)(elements)
            told = {name: observation[name] for name in ("look", "content", "element_mask")}
            told["pays"] = pays & (state.outcome == Outcome.RUNNING)
            return env.step_without_reset(key, state, env.expert_action(state, params), params)[:2], told

        return jax.lax.scan(step, env.reset(key, params.replace(task=task)), length=STEPS)[1]

    play = jax.jit(jax.vmap(episode, (0, None)))
    batches = [jax.device_get(play(tasks, params)) for tasks in np.arange(episodes).reshape(-1, BATCH)]
    return jax.tree.map(lambda *parts: np.concatenate(parts), *batches)


def tells(steps, params, names, passed_over=()):
    """The (task, rule) pairs that beat chance. A set of look-alikes counts once in an episode."""
    texts = np.asarray(params.tables.looks.texts)
    kinds = texts[:, TEXTS.index("tag")].astype(np.int64) << 32 | texts[:, TEXTS.index("classes")]
    roles = np.asarray(params.tables.looks.role)
    sums = collections.defaultdict(lambda: np.zeros(2))
    for task in range(len(steps["pays"])):
        counted = set()
        for step in np.flatnonzero(steps["pays"][task].any(axis=1)):
            look, content, shown, pays = (
                steps[name][task, step] for name in ("look", "content", "element_mask", "pays")
            )
            for kind in set(kinds[look[pays & ~np.isin(roles[look], passed_over)]]) - counted:
                counted.add(kind)
                alike = np.flatnonzero(shown & (kinds[look] == kind))
                chance = pays[alike].mean()
                for rule, order in (("position", alike), ("look", look[alike]), ("content", content[alike])):
                    for end, extreme in (("lowest", order.min()), ("highest", order.max())):
                        gain = pays[alike][order == extreme].mean() - chance
                        sums[names[task], f"{end} {rule}"] += gain, chance * (1 - chance)
    return {pair for pair, (gain, variance) in sums.items() if gain > LEAST_DEVIATIONS * variance**0.5}


@pytest.mark.learns
def test_miniwob_has_only_the_tells_of_the_original():
    env, params = made("MiniWoB-v0", instances=30)
    found = {task for task, _ in tells(trials(env, params, env.num_tasks()), params, env.task_names())}
    assert "click-button-sequence" in found and found <= AS_IN_THE_ORIGINAL


@pytest.mark.parametrize(
    ("env_id", "options"), [("Sites-v0", {"designs": "train:380"}), ("Shop-v1", {"split": "test"})]
)
def test_sites_and_the_shop_have_none(env_id, options):
    """But for the button that submits a form, which mostly comes last, as it does on the web."""
    env, params = made(env_id, **options)
    passed_over = [Role.BUTTON] if env_id == "Sites-v0" else []
    assert not tells(trials(env, params, BATCH), params, [env_id] * BATCH, passed_over)
