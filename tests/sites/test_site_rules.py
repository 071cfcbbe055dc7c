import jax
import numpy as np
import pytest
from helpers import SIGNUP, made, part, replies, text_env

import gwob_jax
from gwob_jax import Part, Site, SiteFlag

SUBMIT = part("button", "Go")
ACCOUNT = ("click[Accept]", "type[Email][email]", "type[Password][password]", "type[Repeat password][password]")
PERSONAL = ("click[Next]", "type[Date of birth][birthday]", "type[Country][country]", "click[Work]")
REST = ("click[This is for a business]", "type[Company][company]", "click[Team]", "click[I accept the terms]")


def env_of(*content, **more):
    return text_env({"content": [*content, SUBMIT], **more})


def test_it_follows_the_protocol():
    gwob_jax.check_env(*made("Sites-v0", designs="level3:12"))


def test_an_ordinary_sign_up_is_won_by_hand():
    env = text_env(SIGNUP)
    assert "[work phone] 02079460000" in env.observation  # YAML would make that an octal number
    page, _, done, _ = replies(env, *ACCOUNT, *PERSONAL, *REST)
    assert not done
    assert "Date of birth" not in page
    assert replies(env, "click[Sign up]")[3]["success"]


def test_a_banner_blocks_the_page_until_it_is_dismissed():
    env = text_env(SIGNUP)
    page, _, done, _ = replies(env, "type[Email][email]", "click[Help]")
    assert not done
    assert "[Email] text box, empty, required, disabled" in page
    assert "cookies" not in replies(env, "click[Accept]")[0]
    assert replies(env, "click[Help]")[0] == "Finished: left site."


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("type[Email][]", "Enter a valid value."),
        ("type[Email][company]", "Enter a valid value."),
        ("type[Repeat password][email]", "These do not match."),
    ],
)
def test_an_error_shows_stops_the_wizard_and_can_be_corrected(mistake, message):
    env = text_env(SIGNUP)
    page = replies(env, *ACCOUNT, mistake, "click[Next]")[0]
    assert message in page
    assert page.count("invalid") == 1
    assert "Date of birth" not in page
    assert message not in replies(env, *ACCOUNT[1:])[0]
    assert replies(env, *PERSONAL, *REST, "click[Sign up]")[3]["success"]


def test_a_box_that_must_be_ticked_holds_up_the_form():
    page, _, done, _ = replies(text_env(SIGNUP), *ACCOUNT, *PERSONAL, *REST[:-1], "click[Sign up]")
    assert not done
    assert "Please accept the terms." in page


def test_going_back_keeps_what_was_entered():
    page = replies(text_env(SIGNUP), *ACCOUNT, "click[Next]", "click[Back]", "type[Member number][email]")[0]
    assert '[Email] text box, holds "ada@example.org"' in page
    assert '[Member number] text box, holds "A-100"' in page


def test_a_control_without_an_answer_must_be_left_alone_and_can_be_cleared():
    wrong = (*ACCOUNT, *PERSONAL, *REST, "type[Referral code][work phone]")
    assert replies(text_env(SIGNUP), *wrong, "click[Sign up]")[0] == "Finished: wrong field."
    assert replies(text_env(SIGNUP), *wrong, "type[Referral code][]", "click[Sign up]")[3]["success"]


def test_shaping_pays_for_answers_and_charges_for_a_stray_one():
    boxes = part("text", "A", answer="a"), part("text", "B", answer="b"), part("text", "C")
    env = text_env({"content": [*boxes, SUBMIT], "profile": {"a": "1", "b": "2"}}, timestep_penalty=0)
    rewards = [
        replies(env, action)[1] for action in ("type[A][a]", "type[C][a]", "type[C][]", "type[B][b]", "click[Go]")
    ]
    np.testing.assert_allclose(rewards, [1 / 2, 1 / 3 - 1 / 2, 1 / 2 - 1 / 3, 1 / 2, 1], atol=1e-6)


def test_what_a_hidden_part_holds_is_neither_checked_nor_judged():
    extra = part("email", "Other", show={"more": True}, required=True)
    env = env_of(part("checkbox", "More", id="more", answer="more"), extra, profile={"more": "no"})
    assert replies(env, "click[More]", "type[Other][more]", "click[More]", "click[Go]")[3]["success"]


def test_a_condition_may_list_values():
    choice = part("select", "Land", id="land", options=["US", "CA", "FR"], answer="home")
    env = env_of(choice, part("text", "State", enable={"land": ["US", "CA"]}), profile={"home": "FR", "away": "ca"})
    assert "disabled" not in replies(env, "type[Land][away]")[0]
    assert "[State] text box, empty, disabled" in replies(env, "type[Land][home]")[0]


def test_controls_refuse_what_a_browser_would():
    boxes = [
        part("number", "N"),
        part("date", "D"),
        part("select", "S", options=["5"]),
        part("text", "T", max_length=3),
    ]
    env = env_of(*boxes, profile={"word": "abcdef", "five": "05"})
    page = replies(env, *(f"type[{name}][word]" for name in "NDST"))[0]
    assert page.count("empty") == 3
    assert 'holds "abc"' in page
    assert 'select of 5, holds "5"' in replies(env, "type[S][five]")[0]


def test_a_select_may_have_thousands_of_options():
    env = env_of(part("select", "S", options=[f"o{i}" for i in range(5000)], answer="k"), profile={"k": "o4321"})
    assert replies(env, "type[S][k]", "click[Go]")[3]["success"]


def test_accordions_lists_menus_and_dialogs():
    sections = [part("group", name, content=[part("paragraph", f"in {name}")]) for name in "AB"]
    items = [part("button", f"item {i}", sets={"item": i}) for i in range(5)]
    dialog = part("dialog", "Sure?", opener="Finish", content=[part("button", "Yes")])
    content = [part("accordion", content=sections), part("list", content=items, page_size=2)]
    design = {"content": [*content, part("menu", "More", content=[dialog])], "expect": {"item": 4}}
    env = text_env(design)
    page = replies(env, "click[A]", "click[B]", "click[›]", "click[›]", "click[›]")[0]
    assert ("in A" in page, "in B" in page, "item 3" in page, "item 4" in page) == (False, True, False, True)
    assert replies(env, "click[item 4]", "click[More]", "click[Finish]", "click[Yes]")[3]["success"]
    assert gwob_jax.record_episode(env.env).success


def test_text_can_be_copied_from_the_page_into_a_free_box():
    boxes = [Part(type="text", label="Code", value="X7", read_only=True), Part(type="text", label="Again")]
    site = Site(content=[*boxes, Part(type="email", label="Mail"), Part(**SUBMIT)])
    page = replies(text_env(site, copying=True), "type[Again][X7]", "type[Mail][X7]")[0]
    assert page.count('holds "X7"') == 2
    assert "[Mail] text box, empty" in page


def test_the_observation_has_no_trace_of_the_answers():
    def first(*answers):
        boxes = [part("text", label, answer=answer) for label, answer in zip("AB", answers, strict=True)]
        env, params = gwob_jax.make("Sites-v0", designs={"content": [*boxes, SUBMIT], "profile": {"x": "1", "y": "2"}})
        observation = env.reset(jax.random.key(0), params)[0]
        return gwob_jax.read_observation(observation, params), observation["flags"], observation["element_mask"]

    jax.tree.map(np.testing.assert_array_equal, first("x", "y"), first("y", ""))


def test_sites_of_the_same_sizes_share_a_trace():
    traces = []

    @jax.jit
    def flags(params):
        traces.append(1)
        return env.reset(jax.random.key(0), params)[0]["flags"]

    env, signup = gwob_jax.make("Sites-v0", designs=SIGNUP)
    assert (flags(signup) & SiteFlag.DISABLED).any()
    assert not (flags(gwob_jax.make("Sites-v0", designs="level1:9")[1]) & SiteFlag.DISABLED).any()
    assert len(traces) == 1


def test_the_expert_recovers_from_mistakes():
    env, params = made("Sites-v0", designs="heldout:200", step_limit=80)

    def play(key):
        observation, state = env.reset(key, params)

        def step(carry, time):
            observation, state = carry
            wild = env.random_action(jax.random.fold_in(key, time), observation)
            role = params.tables.looks.role[observation["look"][wild % 64]]
            # Links and buttons end it, and a radio button or a text that was there cannot be put back.
            is_mendable = jax.numpy.isin(
                role, np.array([gwob_jax.Role[r] for r in ("CHECKBOX", "TAB", "DISCLOSURE", "TEXT_BOX")])
            )
            action = jax.numpy.where(
                (time < 30) & (time % 4 > 0), jax.numpy.where(is_mendable, wild, -1), env.expert_action(state, params)
            )
            return env.step_without_reset(None, state, action, params)[:2], None

        return jax.lax.scan(step, (observation, state), jax.numpy.arange(80))[0][1].outcome

    assert (jax.jit(jax.vmap(play))(jax.random.split(jax.random.key(0), 400)) == gwob_jax.Outcome.SUCCESS).all()


def test_a_refusal_that_shows_nothing_new_and_an_invalid_reply_cost_as_doing_nothing():
    content = [part("text", "Town", answer="town", required=True), part("button", "Help", does="nothing"), SUBMIT]
    env = text_env({"content": content, "profile": {"town": "Leeds"}})
    first, again, idle, invalid = (env.step(reply)[1] for reply in ("click[Go]", "click[Go]", "click[Help]", "blah"))
    assert first > again
    assert again == pytest.approx(idle) == invalid


def test_a_long_list_and_a_condition_beside_a_long_profile_are_played():
    items = [part("button", f"Item {i}", does="nothing", sets={"item": i + 1}) for i in range(200)]
    town = part("text", "Town", id="town", answer="town")
    street = part("text", "Street", answer="street", show={"town": ["Leeds", "York"]})
    profile = {f"spare {i}": f"value {i}" for i in range(60)} | {"town": "York", "street": "Ash Lane"}
    content = [town, street, part("list", page_size=2, content=items), SUBMIT]
    site = {"content": content, "profile": profile, "expect": {"item": 141}}
    episode = gwob_jax.record_episode(*gwob_jax.make("Sites-v0", designs=site, step_limit=100))
    assert episode.success
    assert len(episode.actions) == 5  # two boxes, the page's number, the item and the button
