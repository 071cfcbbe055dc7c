"""How an element of MiniWoB++ looks to a policy, in the simulator and in the browser alike."""

from dataclasses import replace

from gwob_jax.miniwob.words import POOLS
from gwob_jax.page.library import Look
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.tables import Role, SiteFlag

SIZES = Sizes(
    elements=128,
    cells=48,
    rows=16,
    words=40,
    copying=True,
    boxes=True,
    flags=SiteFlag.TOUCHED | SiteFlag.FOCUSED,
    pools=len(POOLS),
)
WORD_SIZES = replace(SIZES, rows=48, words=96, cells=64, in_words=True)
LOOK_GRAMS = 24

_ROLES = {
    "input_password": Role.PASSWORD_BOX,
    "input_number": Role.NUMBER_BOX,
    "input_checkbox": Role.CHECKBOX,
    "input_radio": Role.RADIO,
    "input_submit": Role.BUTTON,
    "input_button": Role.BUTTON,
    "textarea": Role.TEXT_BOX,
    "select": Role.SELECT,
    "button": Role.BUTTON,
    "a": Role.LINK,
    "t": Role.TEXT,
}


def look_for(tag: str, id: str, classes: str, background: int, colour: int, depth: int = 0) -> Look:
    role = _ROLES.get(tag, Role.TEXT_BOX if tag.startswith("input") else Role.OTHER)
    return Look(role, tag, id=id, classes=" ".join(classes.split()), background=background, colour=colour, depth=depth)
