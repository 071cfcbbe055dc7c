"""The shipped policy in the real MiniWoB++."""

import json
from types import SimpleNamespace

import pytest
from helpers import made

import gwob_jax
from gwob_jax.agents.fidelity import real_effects, simulated_effects
from gwob_jax.agents.miniwob import play_real
from gwob_jax.browser.miniwob.observation import translate
from gwob_jax.browser.miniwob.real import RealTask, why_no_miniwob
from gwob_jax.cli import main

pytestmark = pytest.mark.skipif(why_no_miniwob() is not None, reason=str(why_no_miniwob()))

TASKS, INSTANCES = ("click-checkboxes", "login-user", "email-inbox-forward", "copy-paste", "choose-date-medium"), 12


@pytest.mark.parametrize("name", TASKS)
def test_it_wins_and_each_action_does_what_ours_do(name):
    env, params = made("MiniWoB-v0", tasks=TASKS, instances=INSTANCES)
    with RealTask(name) as task:
        agent = gwob_jax.MiniWoBAgent(task.env)
        episodes = [play_real(task, agent, seed) for seed in range(2)]
    assert all(episode.success for episode in episodes)
    sites = range(TASKS.index(name) * INSTANCES, (TASKS.index(name) + 1) * INSTANCES)
    ours = {effect for site in sites for effect in simulated_effects(agent.policy.rollout(env, params, site=site))}
    assert {effect for episode in episodes for effect in real_effects(episode)} <= ours
    layout = {key: (part.shape, part.dtype) for key, part in translate(episodes[0].observations[0]).observation.items()}
    assert layout == {key: (part.shape, part.dtype) for key, part in env.shapes(params)[0].items()}


def test_an_env_with_other_actions_is_refused():
    env = SimpleNamespace(action_space_config=SimpleNamespace(action_types=["CLICK_ELEMENT", "NONE"]))
    with pytest.raises(gwob_jax.InputError, match="NONE, CLICK_ELEMENT"):
        gwob_jax.MiniWoBAgent(env)


@pytest.mark.slow
def test_eval_gives_a_table_by_task(capsys):
    assert main(["eval", "miniwob", "--browser", "--tasks", "click-button", "--episodes", "2", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["tasks"]["click-button"]["episodes"], report["tiers"]) == (2, {"tier1": 1})


@pytest.mark.parametrize("name", ["login-user", "enter-time", "click-checkboxes"])
def test_with_empty_fields_it_reads_the_instruction(name):
    with RealTask(name) as task:
        task.env.instance.field_extractor = lambda utterance: []
        agent = gwob_jax.MiniWoBAgent(task.env)
        episode = play_real(task, agent, seed=0)
        assert episode.success and not episode.observations[0]["fields"]
        agent.reset()
        with pytest.raises(gwob_jax.InputError, match="words"):
            agent(task.reset(0) | {"utterance": "click " * 1000})


def test_a_click_that_changed_nothing_is_not_repeated():
    """The words of a pie's slice take no click, and a greedy policy would stay on them."""
    with RealTask("click-pie") as task:
        episode = play_real(task, gwob_jax.MiniWoBAgent(task.env, "miniwob-words"), seed=0)
    refs = [int(action["ref"]) for action in episode.actions]
    assert episode.success and len(set(refs)) == len(refs)


OWN_PAGE = """<!DOCTYPE html><link rel="stylesheet" href="../core/core.css"><script src="../core/core.js"></script>
<script>
var genProblem = () => {
  document.getElementById("query").textContent = 'Click on the "Okay" button.';
  for (const each of document.querySelectorAll("button")) each.onclick = () => core.endEpisode(+each.value);
};
window.onload = () => core.startEpisode();
</script>
<div id="wrap"><div id="query"></div><div id="area">
<button value=-1>No</button><button value=1>Okay</button></div></div>
"""


def test_eval_plays_a_folder_of_pages(tmp_path, capsys):
    (tmp_path / "say okay.html").write_text(OWN_PAGE)
    command = ["eval", "miniwob-words", "--browser", "--pages", str(tmp_path), "--episodes", "2", "--json"]
    (tmp_path / "broken.html").write_text(OWN_PAGE + "<script>core.startEpisodeReal = () => null.value</script>")
    assert main(command) == 0
    printed = capsys.readouterr()
    assert {name: task["success_rate"] for name, task in json.loads(printed.out)["tasks"].items()} == {"say okay": 1}
    assert "broken.html: its own script fails" in printed.err
    (tmp_path / "plain.html").write_text("<p>No task")
    assert main(command) != 0 and "plain.html: does not load" in capsys.readouterr().err
