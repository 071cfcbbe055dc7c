"""What a control's `autocomplete` attribute says, by the HTML standard."""

import functools
from typing import NamedTuple

from gwob_jax.sites.design.wordings import alternatives, wordings
from gwob_jax.sites.html.document import Tag

_OTHER_TOKENS = """
    honorific-suffix nickname one-time-code address-line3 address-level3 address-level4 cc-given-name
    cc-additional-name cc-family-name transaction-currency transaction-amount tel-country-code tel-area-code
    tel-local-prefix tel-local-suffix tel-extension impp photo
""".split()
_MODES, _CONTACTS = ("shipping", "billing"), ("home", "work", "mobile", "fax", "pager")


class Stated(NamedTuple):
    key: str = ""  # empty where the attribute is missing, off or invalid
    section: str = ""
    qualifiers: tuple[str, ...] = ()  # such as "billing" and "mobile"


@functools.cache
def _keys_by_token() -> dict[str, str]:
    concepts = wordings()["concepts"].items()
    known = {token: name for name, about in concepts for token in alternatives(about.get("autocomplete", "off"))}
    others = {token: token.replace("cc-", "card ").replace("-", " ") for token in _OTHER_TOKENS}
    return known | others | {"new-password": "new password", "off": ""}


def stated(tag: Tag) -> Stated:
    """Its tokens must be a section, a mode, a kind of contact, a field and `webauthn`. Only the field is needed."""
    tokens = tag.get("autocomplete").lower().split()
    if tokens[-1:] == ["webauthn"]:
        tokens.pop()
    field, qualifiers = tokens.pop() if tokens else "", []
    if tokens and tokens[-1] in _CONTACTS and field.startswith(("tel", "email", "impp")):
        qualifiers.append(tokens.pop())
    if tokens and tokens[-1] in _MODES:
        qualifiers.insert(0, tokens.pop())
    section = tokens.pop().removeprefix("section-") if tokens and tokens[-1].startswith("section-") else ""
    key = _keys_by_token().get(field, "")
    return Stated(key, section, tuple(qualifiers)) if key and not tokens else Stated()
