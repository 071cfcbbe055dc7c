"""The manual's recording: screenshots of the real MiniWoB++ while the shipped policy plays it.

python benchmarks/miniwob_recording.py docs/images/miniwob.gif
"""

import sys

from PIL import Image

import gwob_jax
from gwob_jax.agents.miniwob import play_real
from gwob_jax.browser.miniwob.real import RealTask
from gwob_jax.render.canvas import BAD, GOOD, MARK, PAPER, Canvas, side_by_side

TASKS, SEED = ("login-user", "click-checkboxes-large", "email-inbox-forward", "book-flight"), 1000
_TITLE, _FOOT = 22, 22


def frames_of(name: str) -> list[Image.Image]:
    """Each page with the element that is acted on, and the last again with the outcome."""
    with RealTask(name, screenshots=True) as task:
        episode = play_real(task, gwob_jax.MiniWoBAgent(task.env), SEED)
    frames = []
    for observation, action in zip(episode.observations, episode.actions, strict=True):
        shot = Image.fromarray(observation["screenshot"])
        canvas = Canvas(shot.width, shot.height + _TITLE + _FOOT)
        canvas.image.paste(shot, (0, _TITLE))
        canvas.text(name, (0, 0, shot.width, _TITLE), bold=True, centred=True)
        for element in observation["dom_elements"]:
            if element["ref"] == action["ref"]:
                left, top, width, height = (element[side].item() for side in ("left", "top", "width", "height"))
                canvas.box((left - 2, top + _TITLE - 2, width + 4, height + 4), outline=MARK, line=2)
        frames.append(canvas.image.copy())
    foot = (0, canvas.image.height - _FOOT, canvas.image.width, _FOOT)
    canvas.box(foot, GOOD if episode.success else BAD, radius=0)
    canvas.text("won" if episode.success else "lost", foot, colour=PAPER, bold=True, centred=True)
    return [*frames, canvas.image]


if __name__ == "__main__":
    columns = [frames_of(name) for name in TASKS]
    steps = range(max(map(len, columns)))
    first, *rest = (side_by_side([frames[min(i, len(frames) - 1)] for frames in columns]) for i in steps)
    first.save(sys.argv[1], save_all=True, append_images=rest, duration=[900] * len(rest) + [2500], loop=0)
