import io

import gymnasium
import jax
import numpy as np
import pytest
from helpers import ENV_IDS, Player, made, site, usual
from PIL import Image, ImageColor

from gwob_jax import WebAgentTextEnv, draw, load_designs, make, record_episode, sample_level
from gwob_jax.render.canvas import GOOD, MARK, Canvas


def has_colour(image, colour):
    return (np.asarray(image) == ImageColor.getrgb(colour)).all(axis=-1).any()


@pytest.mark.parametrize("env_id", ENV_IDS)
@pytest.mark.slow
def test_an_episode_is_a_gif_of_different_frames(env_id):
    episode = record_episode(usual(env_id)[0])
    episode.save_gif(gif := io.BytesIO())
    assert episode.success and Image.open(gif).n_frames > len(episode.actions)
    assert not has_colour(draw(episode.states[0]), MARK) and has_colour(draw(episode.states[-1]), MARK)


def test_both_views_draw_the_same_page():
    design = site("navbar carousel cart deck dealmedia footer1 header cabin rememberme state")
    pictures = [Player(make("Forms-v0", designs=[design], elements=view)[0]) for view in ("actionable", "all")]
    np.testing.assert_array_equal(*(draw(player.state, player.env) for player in pictures))


def test_probabilities_are_laid_over_the_page():
    player = Player(made("Forms-v0", designs="login:1")[0])
    first, second = (np.asarray(draw(player.state, probabilities=np.eye(64)[i])) for i in range(2))
    assert has_colour(first, "#7048e8") and (first != second).any()


def test_things_show_themselves_in_a_notebook():
    env, params = made("Forms-v0", designs="login:1")
    key = jax.random.key(0)
    for thing in (load_designs("shopping:2")[0], env.reset(key, params)[1], sample_level(key)):
        assert Image.open(io.BytesIO(thing._repr_png_())).width > 375
    assert jax.vmap(env.reset)(jax.random.split(key, 2))[1]._repr_png_() is None


def test_other_scripts_are_drawn_apart():
    def pixels(text):
        canvas = Canvas(200, 20)
        canvas.text(text, (0, 0, 200, 20))
        return canvas.image.tobytes()

    texts = ["", "e", "é", "ж", "д", "黑", "白", "क", "ख"]
    assert len(set(map(pixels, texts))) == len(texts)


def test_users_text_stays_text_in_html_mode_and_in_notebooks():
    text = '"><img src=x><script>alert(1)</script>'
    catalog = [{"title": text, "price": 1, "id": "A", "color": text}]
    env = WebAgentTextEnv("html", catalog)
    for action in ("search[img]", "click[a]", f"click[{text}]", "click[buy now]"):
        page = env.step(action)[0]
        assert "&lt;script&gt;" in page and "<script" not in page and "<img" not in page
    shown = record_episode(make("Shop-v0", catalog=catalog)[0])._repr_html_()
    assert shown.count("<") == 1


def test_the_page_alone_has_one_size_and_no_verdicts():
    episode = record_episode(made("Checkout-v0")[0])
    pages = [draw(state, episode.env, page_only=True) for state in episode.states]
    assert len({page.size for page in pages}) == 1 and not has_colour(pages[-1], GOOD)
    assert has_colour(draw(episode.states[-1], episode.env), GOOD)
    single = gymnasium.make("Checkout-v0", render_mode="rgb_array", page_only=True)
    single.reset(seed=0)
    assert single.render().shape == (pages[0].height, pages[0].width, 3)
