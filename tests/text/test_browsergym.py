"""Our text and our parser, against BrowserGym's own."""

import re

import pytest
from helpers import SIGNUP

from gwob_jax import TextEnv
from gwob_jax.text.calls import Call, parse_call

_CONTROL = re.compile(r"\[(\d+)\] ((?:textbox|spinbutton|combobox|checkbox|radio|button|link|tab|heading) .*)")


def controls(tree):
    """Each one's bid and line, without the differences that the manual lists."""
    tree = re.sub(r"(?m)^(\t+)(\[\d+\]) Date (.*)(\n\1\t.*)*", r"\1\2 textbox \3", tree)
    tree = re.sub(
        r"(spinbutton '[^']*')(?: value=[-.\d]+)?(.*), valuemin=.*valuetext=('[^']*')", r"\1 value=\3\2", tree
    )
    found = (_CONTROL.search(line) for line in tree.splitlines())
    return [(each[1], re.sub(r", focused|, url='[^']*'| value=''", "", each[2])) for each in found if each]


@pytest.mark.parametrize(
    ("env_id", "options"), [("Sites-v0", {"designs": [SIGNUP, "level2:2"]}), ("Apps-v0", {"instances": 1})]
)
def test_browsergym_reads_and_plays_an_exported_page_as_we_do(env_id, options, chromium):
    observation = pytest.importorskip("browsergym.core.observation")
    from browsergym.core.action.base import execute_python_code
    from browsergym.core.action.highlevel import HighLevelActionSet
    from browsergym.utils.obs import flatten_axtree_to_str

    env, page, actions = TextEnv(env_id, **options), chromium.new_page(), HighLevelActionSet(["bid"], multiaction=False)
    for seed in range(3):
        ours, done = env.reset(seed=seed)[0], False
        page.goto("about:blank")
        page.set_content(env.snapshot().stage.world.export_html(env.snapshot().state.on_host()))
        page.evaluate("document.querySelector('aside').ariaHidden = true")
        while not done:
            observation._pre_extract(page, tags_to_mark="all")
            theirs = controls(flatten_axtree_to_str(observation.extract_merged_axtree(page)))
            observation._post_extract(page)
            assert [line for _, line in controls(ours["axtree_txt"])] == [line for _, line in theirs]
            their_bids = {own: other for (own, _), (other, _) in zip(controls(ours["axtree_txt"]), theirs, strict=True)}
            call = parse_call(env.expert_reply())
            code = actions.to_python_code(f"I will {call._replace(bid=their_bids[call.bid])} now.")
            execute_python_code(code, page, None, None)
            ours, _, done, _, info = env.step(str(call))
        assert info["success"] and page.get_attribute("#outcome", "data-outcome") == "success"


@pytest.mark.parametrize(
    "reply",
    [
        "click('a51')",
        'fill("237", "multi-line\\nexample with \\"quotes\\"")',
        "fill(bid='3', value='(a, b)', enable_autocomplete_menu=False)",
        "select_option('48', ['blue'])",
        "Because of this, press('88', 'Enter')",
        "noop(500)",
        "fill('3', '''it's''')",
    ],
)
def test_browsergym_parses_an_action_as_we_do(reply):
    parsers = pytest.importorskip("browsergym.core.action.parsers")
    (((name, arguments),),) = parsers.highlevel_action_parser.search_string(reply).as_list()
    values = [getattr(argument, "value", argument) for argument in arguments if name != "noop"][:2]
    assert parse_call(reply) == Call(name, *(value[0] if isinstance(value, list) else value for value in values))
