"""The pictures that sites and states give to a notebook."""

import io

import jax
import numpy as np
from PIL import Image

from gwob_jax.compiler.levels import Level
from gwob_jax.compiler.tables import MENU_OPEN
from gwob_jax.design.nodes import PAGE_WIDTH
from gwob_jax.design.site import Design
from gwob_jax.env.factory import make_env, sizes_to_fit
from gwob_jax.env.state import State
from gwob_jax.ids import FORMS
from gwob_jax.render.canvas import SHADE
from gwob_jax.render.picture import draw, draw_page
from gwob_jax.render.snapshot import snapshot

_GAP = 12


def draw_site(design: Design) -> Image.Image:
    """Every page side by side, with the hidden fields shown."""
    env = make_env(FORMS, designs=[design], **sizes_to_fit([design]))
    _, state = env.reset(jax.random.key(0))
    state = state.replace(signals=~np.uint32(1 << MENU_OPEN))
    pages = [draw_page(snapshot(env.world, state.replace(page=np.int32(i))))[0].image for i in range(len(design.pages))]
    sheet = Image.new(
        "RGB", (_GAP + len(pages) * (PAGE_WIDTH + _GAP), max(page.height for page in pages) + 2 * _GAP), SHADE
    )
    for i, page in enumerate(pages):
        sheet.paste(page, (_GAP + i * (PAGE_WIDTH + _GAP), _GAP))
    return sheet


def png_of(thing: object) -> bytes | None:
    """None for a batch, which a notebook then prints as text."""
    if isinstance(thing, Level) and np.ndim(thing.primitive) == 1:
        thing = thing.to_design()
    if isinstance(thing, Design):
        image = draw_site(thing)
    elif isinstance(thing, State) and not np.ndim(thing.time):
        image = draw(thing)
    else:
        return None
    image.save(png := io.BytesIO(), "PNG")
    return png.getvalue()
