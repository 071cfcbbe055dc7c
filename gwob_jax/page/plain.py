"""How an element of an application looks, in the simulator and in a browser alike: its role and its name.

Markup differs from one framework to the next, so none of it is shown.
"""

from gwob_jax.page.library import Look
from gwob_jax.page.seen import BOX_ROLES, TICK_ROLES
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.tables import Role, SiteFlag

SIZES = Sizes(
    elements=192,
    cells=96,
    rows=48,
    words=96,
    copying=True,
    in_words=True,
    flags=SiteFlag.TOUCHED | SiteFlag.SELECTED | SiteFlag.DISABLED,
)
LOOK_GRAMS = 24
IN_A_ROW = "cell"

GROUP, ROW, DIALOG = (Look(Role.OTHER, tag) for tag in ("group", "row", "dialog"))
DONE = Look(Role.BUTTON, "agent", "The task is done")  # every page begins with it; it is no part of the application


def plain(role: Role, name: str, in_a_row: bool = False) -> tuple[Look, str]:
    """Its look and its text. The rows of a list look alike, and differ in their texts."""
    tag = IN_A_ROW if in_a_row else role.name.lower()
    if role in BOX_ROLES + TICK_ROLES:
        return Look(role, tag, "" if in_a_row else name), ""
    if in_a_row or role not in (Role.LINK, Role.BUTTON):
        return Look(role, tag), name
    return Look(role, tag, name), ""
