"""Every element's box, from the looks alone: blocks stack, and their margins collapse as in CSS."""

import jax
import jax.numpy as jnp

from gwob_jax.compiler.tables import Array, Looks
from gwob_jax.design.nodes import WINDOW_HEIGHT, Anchor
from gwob_jax.env.state import take


def element_boxes(look: Array, looks: Looks) -> tuple[Array, Array]:
    """[E, 4] float32 left, top, width and height in px, and the page's height. `look` is [E], 0 for padding."""
    index = jnp.arange(len(look), dtype=jnp.int32)
    anchor, starts, in_form = (
        take(looks.anchor, look),
        take(looks.starts_block, look),
        take(looks.in_form, look),
    )
    above, below = take(looks.margins, look).T
    menu_is_open = (anchor == Anchor.MENU).any()
    block_growth = take(looks.block_growth, look)

    owner = jax.lax.cummax(jnp.where(starts, index, -1))  # the first element of each element's block
    previous = jnp.concatenate([jnp.full(1, -1, jnp.int32), owner[:-1]])
    margin_before = jnp.where(previous >= 0, below[previous], 0)
    opens_form = in_form & ~((previous >= 0) & in_form[previous])
    # The form is a flex row, and margins do not collapse into one.
    gap = jnp.where(
        starts, jnp.where(opens_form, margin_before + above, jnp.maximum(margin_before, above)), 0
    )

    heights = take(looks.block_height, look) + (block_growth * menu_is_open)[:, None]  # [E, 2]
    narrow = (gap + heights[:, 0]).sum() > WINDOW_HEIGHT
    height = jnp.where(narrow, heights[:, 1], heights[:, 0])
    bottoms = jnp.cumsum(gap + height)
    block_top = bottoms - height[owner]

    def of_block(chosen: Array, values: Array) -> Array:
        return jnp.where(chosen, values, 0).sum()

    page_top = of_block(starts & (previous < 0) & ~in_form, above)
    origin = jnp.select(
        [
            anchor == which
            for which in (Anchor.BLOCK, Anchor.MENU, Anchor.PAGE, Anchor.CONTAINER, Anchor.FORM)
        ],
        [
            block_top,
            of_block(block_growth > 0, block_top),
            page_top,
            of_block(opens_form, block_top - above),
            of_block(opens_form, block_top),
        ],
    )
    both = take(looks.box, look)
    left, top, width, own_height = jnp.where(narrow, both[:, 1], both[:, 0]).T
    own_height += take(looks.growth, look) * menu_is_open
    own_height = jnp.where(anchor >= Anchor.PAGE, bottoms[-1] - origin, own_height)
    return jnp.stack([left, origin + top, width, own_height], axis=1), bottoms[-1] - page_top
