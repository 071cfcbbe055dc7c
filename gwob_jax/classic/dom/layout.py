"""Every element's box, from the looks alone: blocks stack, and their margins collapse as in CSS."""

import jax
import jax.numpy as jnp
from jax import Array

from gwob_jax.classic.dom.nodes import Anchor
from gwob_jax.classic.dom.tables import Looks
from gwob_jax.core.arrays import running_sum, take
from gwob_jax.render import WINDOW_HEIGHT


def element_boxes(look: Array, looks: Looks) -> tuple[Array, Array]:
    """[E, 4] float32 left, top, width and height in px, and the page's height. `look` is [E], 0 for padding."""
    index = jnp.arange(len(look), dtype=jnp.int32)
    anchor, starts, in_form = (take(column, look) for column in (looks.anchor, looks.starts_block, looks.in_form))
    above, below = take(looks.margins, look).T
    menu_is_open = (anchor == Anchor.MENU).any()
    block_growth = take(looks.block_growth, look)

    owner = jax.lax.cummax(jnp.where(starts, index, -1))  # the first element of each element's block
    previous = jnp.concatenate([jnp.full(1, -1, jnp.int32), owner[:-1]])
    margin_before = jnp.where(previous >= 0, below[previous], 0)
    opens_form = in_form & ~((previous >= 0) & in_form[previous])
    # The form is a flex row, and margins do not collapse into one.
    gap = jnp.where(starts, jnp.where(opens_form, margin_before + above, jnp.maximum(margin_before, above)), 0)

    heights = take(looks.block_height, look) + (block_growth * menu_is_open)[:, None]  # [E, 2]
    narrow = (gap + heights[:, 0]).sum() > WINDOW_HEIGHT
    height = jnp.where(narrow, heights[:, 1], heights[:, 0])
    bottoms = running_sum(gap + height)
    block_top = bottoms - height[owner]

    def of_block(chosen: Array, values: Array) -> Array:
        return jnp.where(chosen, values, 0).sum()

    page_top = of_block(starts & (previous < 0) & ~in_form, above)
    origins = {
        Anchor.MENU: of_block(block_growth > 0, block_top),
        Anchor.PAGE: page_top,
        Anchor.CONTAINER: of_block(opens_form, block_top - above),
        Anchor.FORM: of_block(opens_form, block_top),
    }
    origin = jnp.where(anchor == Anchor.BLOCK, block_top, 0)
    for which, top in origins.items():
        origin = jnp.where(anchor == which, top, origin)
    box = take(looks.box.reshape(-1, 4), 2 * look.astype(jnp.int32) + narrow)
    stretch = jnp.where(anchor >= Anchor.PAGE, bottoms[-1] - origin, take(looks.growth, look) * menu_is_open)
    edge = jnp.arange(4)[None, :]
    box += jnp.where(edge == 1, origin[:, None], jnp.where(edge == 3, stretch[:, None], 0))
    return box, bottoms[-1] - page_top
