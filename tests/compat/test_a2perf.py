import copy
import json
import pickle

import gymnasium
import jax
import numpy as np
import pytest
from helpers import ROOT, assert_trees_equal, python, site
from PIL import Image

from gwob_jax import GwobWarning, WebNavigationEnv

LOGIN = site("username password")


def env_of(design=LOGIN, **arguments):
    return WebNavigationEnv(0, num_websites=1, designs=[design], **arguments)


def words(env, ids):
    by_id = {id: word for word, id in env.local_vocab.local_vocab.items()}
    return [by_id[id] for id in ids if by_id[id] != "NULL"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"difficulty": 1},
        {"num_websites": 1},
        {"num_websites": 1, "difficulty": 1, "designs": [LOGIN]},
        {"num_websites": 1, "difficulty": 4},
        {"num_websites": 2, "designs": [LOGIN]},
        {"num_websites": 1, "difficulty": 1, "timestep_penalty": 1.5},
        {"num_websites": 1, "difficulty": 1, "number_of_fields": 30},
        {"num_websites": 1, "difficulty": 1, "step_limt": 30},
        {"num_websites": 1, "designs": [LOGIN], "number_of_dom_elements": 10},
    ],
)
def test_bad_arguments_raise_value_error(arguments):
    with pytest.raises(ValueError, match=r"\w"):
        WebNavigationEnv(0, **arguments)


def test_a_seed_gives_the_originals_sites():
    random = np.random.RandomState(7)
    random.randint(0, 1000)
    expected = random.choice(json.loads((ROOT / "designs" / "02.json").read_text()), 3, replace=False)
    env = WebNavigationEnv(7, ROOT / "designs", 3, 2, browser_args={"threading": False}, verbose=True)
    played = []
    for _ in range(25):
        env.reset()
        played.append(env.current_design)
    assert all(design in played for design in expected) and all(design in list(expected) for design in played)


@pytest.mark.parametrize("num_websites", [1, 200])
def test_new_designs_and_profiles_need_no_compile(caplog, num_websites):
    env = WebNavigationEnv(0, num_websites=num_websites, difficulty=2)
    env.reset()
    env.step(0)
    with jax.log_compiles():
        design = site(*["navbar city"] * 13)
        observation, _ = env.reset(options={"design": design, "profile": {"city": "São Tomé"}})
        env.step(0)
    assert "Compiling" not in caplog.text
    assert (env.current_design, env.raw_profile) == (design, {"city": "São Tomé"})
    assert words(env, observation["profile_value"][1]) == ["são", "tomé"]


def test_a_design_edited_in_place_is_played_as_edited():
    env = env_of(site("city"))
    env.reset()
    env.current_design["action"][0] = "state"
    env.reset()
    assert list(env.raw_profile) == ["state"]


def test_legacy_reset_and_step_and_a_step_after_the_end():
    env = env_of(use_legacy_reset=True, use_legacy_step=True)
    assert env.reset() in env.observation_space and env.action_space.n == 12500
    results = [env.step(env.expert_action()) for _ in range(3)]
    assert [done for _, _, done, _ in results] == [False, False, True] and env.is_task_completed
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_raw_state():
    env = env_of(raw_state=True, a2perf_quirks=True)
    state, _ = env.reset()
    assert json.loads(state.utterance) == env.raw_profile == {"password": "pass", "username": "john@email.com"}
    assert state.dom_elements[-1] is state.dom and state.dom_elements[0].is_leaf
    box = [element.id for element in sorted(state.dom_elements, key=lambda e: e.ref)].index("actionable_password")
    state = env.step(box + 250 * state.fields.keys.index("password"))[0]
    assert (
        next(element.value for element in state.dom_elements if element.id == "actionable_password")
        == state.fields["password"]
    )


def test_a_global_vocabulary_gives_the_ids():
    class Shared:
        max_vocabulary_size = 2000

        def __init__(self):
            self.ids = {"hello": 0}

        def add_to_vocabulary(self, new):
            for word in new:
                self.ids.setdefault(word, len(self.ids))
            return self.ids

    env = env_of(global_vocabulary=Shared())
    observation, _ = env.reset(options={"profile": {"password": "hello stranger"}})
    assert observation in env.observation_space and observation["profile_value"][1, 0] == 0
    assert words(env, observation["profile_value"][1]) == ["hello", "stranger"]


def test_size_arguments_and_the_intersection():
    sizes = {
        "number_of_dom_elements": 20,
        "number_of_fields": 3,
        "keyboard_action_size": 3,
        "profile_length": 6,
        "dom_attribute_sequence_length": 4,
    }
    env = env_of(site("addressline1"), use_dom_profile_intersection=True, **sizes)
    observation, _ = env.reset(options={"profile": {"address_line1": "(old) address, address 5"}})
    assert observation in env.observation_space and env.action_space.n == 120
    assert (observation["dom_elements"].shape, observation["profile_key"].shape) == ((20, 5, 4), (3, 6))
    label_text_and_value = (9, 2, 1, 1)
    assert words(env, observation["dom_profile_intersection"][label_text_and_value]) == ["address"]
    assert observation["dom_profile_jaccard_sim"][label_text_and_value].tolist() == [0.5, 0.5, 1]


def test_subclasses_override_the_three_methods():
    class Growing(WebNavigationEnv):
        def _load_designs(self, difficulty):
            return [site("city")]

        def _sample_design(self):
            return super()._sample_design() | {"name": "sampled"}

        def _design_environment(self, env_design):
            super()._design_environment(site(" ".join([*env_design["action"], "state"])))

    env = Growing(0, num_websites=1, difficulty=1)
    env.reset()
    assert (env.current_design["name"], list(env.raw_profile)) == ("sampled", ["city", "state"])


def test_it_warns_of_a_site_that_cannot_be_finished():
    with pytest.warns(GwobWarning, match="step_limit=2"):
        env_of(step_limit=2)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_alike_and_apart(clone):
    env = WebNavigationEnv(0, num_websites=5, difficulty=2, a2perf_quirks=True)
    env.reset()
    twin = clone(env)
    assert_trees_equal(env.step(259), twin.step(259))
    assert_trees_equal(env.reset(), twin.reset())


@pytest.mark.slow
def test_worker_processes():
    script = """
import functools, gymnasium, gwob_jax
make = functools.partial(gwob_jax.WebNavigationEnv, 0, num_websites=2, difficulty=1)
def steps(context):
    envs = gymnasium.vector.AsyncVectorEnv([make], context=context)
    envs.reset(seed=0)
    print(envs.step([0])[1].round(2))
    envs.close()
steps("fork")
make().reset()
steps("spawn")
try:
    steps("fork")
except gwob_jax.GwobError as error:
    print("spawn" in str(error))
"""
    assert python("-c", script).split() == ["[-0.55]", "[-0.55]", "True"]


def test_render_modes():
    pictures = {}
    for mode in ("image", "rgb_array", "human"):
        env = env_of(render_mode=mode)
        env.reset()
        pictures[mode] = env.render()
    assert isinstance(pictures["image"], Image.Image) and pictures["human"] is None
    np.testing.assert_array_equal(pictures["rgb_array"], pictures["image"])


def test_the_originals_other_arguments_are_taken_at_their_defaults():
    WebNavigationEnv(0, num_websites=1, designs="login:1", mode="train", subtasks=None, generate_screenshots=False)
    with pytest.raises(ValueError, match="use_only_profile_key can only be False"):
        WebNavigationEnv(0, num_websites=1, designs="login:1", use_only_profile_key=True)


def test_what_an_episode_brings_does_not_pile_up():
    env, shapes = WebNavigationEnv(0, num_websites=1, designs="login:1"), set()
    for number in range(70):
        values = [f"{number} {i}" for i in range(1000)]
        box = {"type": "select", "label": f"list {number}", "key": "list", "values": values}
        design = {"action": ["box"], "action_page": [0], "primitives": {"box": box}}
        observation, _ = env.reset(options={"design": design, "profile": {"list": values[7]}})
        assert observation["profile_value"][1, :2].tolist() == [env.local_vocab[str(number)], env.local_vocab["7"]]
        shapes.add(str(jax.tree.map(np.shape, env._params)))
    assert len(shapes) == 1
    env.reset()
    assert list(env.raw_profile) == ["password", "username"]
