"""How plainly a control asks for a key, going only by what the page says."""

import enum
import functools
import re
from collections.abc import Mapping

from gwob_jax.page import secrets
from gwob_jax.page.secrets import kind_named, spaced
from gwob_jax.sites.design.wordings import COMMON_KEYS, alternatives, translations, wordings
from gwob_jax.sites.html.autocomplete import stated
from gwob_jax.sites.html.page import Entry
from gwob_jax.sites.html.task import is_search_box

_FILLERS = frozenset("a an the your my our please enter of for to is are in on or and required optional id".split())
_AROUND_A_PASSWORD = frozenset("current old new confirm confirmation repeat retype re again choose create 1 2".split())
_TOO_COMMON = frozenset("number no name code type text date time line us you we me this what which 1 2 3".split())
_KEEP_OUT = re.compile(r"(?:do not|don t|dont) (?:fill|enter|type|change)|leave (?:this|it)\b.*(?:blank|empty)")
_REPEATS = re.compile(
    r"confirm|conferm|repe[at]|répét|\bre ?(?:type|enter)|again|verify|wiederhol|bestätig|повтор|確認|确认"
)
_NO_PASSWORD = re.compile(r"\b(?:code|number|answer|key|question|digits?|pet|born|birth)\b")
_SHORTEST_PART = 4  # of a word that counts within another, as in `billingcity`
_PLAINEST_LABELS = 3  # a concept's later labels are only near it in meaning
_SECRET_CONCEPTS = {"card number", "card security code"}
_SAME_QUALIFIER = {"delivery": "shipping", "invoice": "billing", "cell": "mobile"}
_BY_TYPE = {"email": "email", "phone": "phone", "url": "website", "date": "birth date", "textarea": "message"}


class Asks(enum.IntEnum):
    NOT = 0
    VAGUELY = 1  # a word of the control has to do with the key
    IN_OTHER_WORDS = 2
    BY_NAME = 3


@functools.lru_cache(maxsize=4096)
def _gist(text: str) -> str:
    """Its words without those that say nothing, run together, so that 'Your e-mail *' is 'email'."""
    words = spaced(text).split()
    return "".join([word for word in words if word not in _FILLERS] or words)


@functools.cache
def _meanings() -> dict[str, set[str]]:
    """The concepts that each gist is a plain name for."""
    meanings: dict[str, set[str]] = {}
    for name, about in wordings()["concepts"].items():
        plain = [name, *alternatives(about.get("labels", name))[:_PLAINEST_LABELS]]
        for text in plain + alternatives(about.get("keys", name)) + translations(name):
            meanings.setdefault(_gist(text), set()).add(name)
    return meanings


@functools.cache
def _plain_keys() -> dict[str, set[str]]:
    """As `_meanings`, but a concept's own keys mean only it: "name" is the full one, though it may caption any."""
    concepts = wordings()["concepts"].items()
    keys = {
        _gist(key): {name} for name, about in concepts if "autocomplete" in about for key in alternatives(about["keys"])
    }
    return _meanings() | keys | {_gist(key): {"password"} for key in ("old password", "current password")}


def _telling_words(text: str) -> set[str]:
    words = set(spaced(text).split()) - _FILLERS
    return {word for word in (_gist(text), *(words - _TOO_COMMON)) if len(word) > 1 or not word.isascii()}


@functools.lru_cache(maxsize=4096)
def _concepts(key: str) -> set[str]:
    """Those of the key, or else of its longest ending that has any, as in 'billing zip code'."""
    words = spaced(key).split()
    return next(filter(None, (_meanings().get(_gist(" ".join(words[i:]))) for i in range(len(words)))), set())


@functools.lru_cache(maxsize=4096)
def _vocabulary(key: str) -> set[str]:
    parts = (
        wordings()["concepts"][name].get(part, "") for name in _concepts(key) for part in ("keys", "labels", "names")
    )
    texts = [key, *"|".join(parts).split("|"), *(text for name in _concepts(key) for text in translations(name))]
    return {word for text in texts for word in _telling_words(text)}


def _caption(entry: Entry) -> str:
    record = entry.record
    return record["label"] or record.get("placeholder") or record["near"]


def secret_asked_for(entry: Entry) -> str | None:
    """The kind of secret that a control is for. Its caption counts for more than the names in its markup."""
    record, caption = entry.record, _caption(entry)
    if record["type"] not in ("text", "password", "phone", "number", "textarea"):
        return None
    texts = [caption, record.get("placeholder", ""), stated(entry.tag).key, record["name"], record["id"]]
    texts += sorted(_meanings().get(_gist(caption), set()) & _SECRET_CONCEPTS)  # in any bundled language
    kinds = [kind for kind in map(kind_named, texts) if kind]
    if other := next((kind for kind in kinds if kind != secrets.PASSWORD), None):
        is_misnamed = other == secrets.CARD_NUMBER and secrets.names_another_card(caption)
        is_overruled = record["type"] != "password" and _gist(caption) in _meanings() and not kind_named(caption)
        return None if is_misnamed or is_overruled else other
    if record["type"] == "password":
        return (
            "another secret" if _NO_PASSWORD.search(spaced(caption)) and not kind_named(caption) else secrets.PASSWORD
        )
    # A box that shows what is typed must say that it is for the password, and nothing else.
    caption = caption or record["name"]
    rest = set(re.sub(secrets.PASSWORD_WORDS, " ", spaced(caption)).split()) - _FILLERS - _AROUND_A_PASSWORD
    is_stated = stated(entry.tag).key.endswith("password") and _gist(caption) not in _meanings()
    return secrets.PASSWORD if is_stated or (kind_named(caption) and not rest) else None


def is_captioned(entry: Entry, key: str) -> bool:
    return _gist(key) == _gist(_caption(entry))


def is_mentioned(entry: Entry, key: str) -> bool:
    """As one of several things that the control takes."""
    return _gist(key) in map(_gist, re.split(r",|/|\bor\b", _caption(entry), flags=re.IGNORECASE))


def asks_for(entry: Entry, key: str) -> Asks:
    record, caption, gist = entry.record, _caption(entry), _gist(key)
    if _KEEP_OUT.search(spaced(caption)):
        return Asks.NOT
    if gist and is_captioned(entry, key):
        return Asks.BY_NAME
    own, captioned = _meanings().get(gist, set()), _meanings().get(_gist(caption), set())
    if is_search_box(entry.tag):
        return Asks.IN_OTHER_WORDS if "search" in own or gist == _gist(record["name"]) else Asks.NOT
    if own & captioned:
        return Asks.IN_OTHER_WORDS
    names = [record["name"], record["id"], *re.findall(r"\[([^\[\]]+)\]$", record["name"])]
    if not (own and captioned):  # a caption that means something else overrules the markup
        if gist and gist in map(_gist, names):
            return Asks.BY_NAME
        others = [*names, stated(entry.tag).key, record.get("placeholder", ""), record.get("value", "")]
        if any(own & _meanings().get(_gist(text), set()) for text in others):
            return Asks.IN_OTHER_WORDS

    texts = [record.get(part, "") for part in ("label", "placeholder", "near", "name", "id", "classes", "value")]
    texts += [stated(entry.tag).key, _BY_TYPE.get(record["type"], "")]
    words = {word for text in texts for word in spaced(text).split()} | {_gist(text) for text in texts}
    joined, vocabulary = " ".join(words), _vocabulary(key)
    is_within = any(word in joined for word in vocabulary if len(word) >= _SHORTEST_PART or not word.isascii())
    return Asks.VAGUELY if is_within or words & vocabulary else Asks.NOT


def is_for_something_else(entry: Entry, key: str) -> bool:
    """Whether the page says so: it is a search, it is to be left empty, or its caption is another concept's name."""
    captioned = _meanings().get(_gist(_caption(entry)), set())
    is_another = bool(captioned) and not captioned & {*COMMON_KEYS, "login"} and not captioned & _concepts(key)
    return is_another or is_search_box(entry.tag) or bool(_KEEP_OUT.search(spaced(_caption(entry))))


def is_common(key: str) -> bool:
    """Whether it is one of the keys that forms ask for most, under a usual name and for nobody in particular."""
    words = [word for word in spaced(key).split() if word not in ("billing", "shipping")]
    return bool(_meanings().get(_gist(" ".join(words)), set()) & set(COMMON_KEYS))


def stated_keys(entry: Entry, profile: Mapping[str, str]) -> list[str]:
    """The keys that its `autocomplete` attribute asks for. One that names its section or qualifiers comes first."""
    field, section, qualifiers = stated(entry.tag)
    own = {*spaced(section).split(), *qualifiers}

    def fits(words: list[str]) -> bool:
        gist = _gist(" ".join(words))
        return gist == _gist(field) or field in _plain_keys().get(gist, ())

    found = []
    for key in profile:
        words = [_SAME_QUALIFIER.get(word, word) for word in spaced(key).split()]
        rest = [word for word in words if word not in own]
        is_whole = fits(spaced(key).split()) and not own & {"fax", "pager"}
        if is_whole or (fits(rest) and rest != words) or (not rest and "fax" in words):
            found.append((len(rest) - len(words), key))
    if not found and field == secrets.CARD_NUMBER:  # a card's number is one under any key
        return [key for key, value in profile.items() if secrets.kind_of_secret(key, value) == field]
    return [key for _, key in sorted(found, key=lambda pair: pair[0])]


def repeats_the_box_before(entry: Entry) -> bool:
    words = spaced(_caption(entry))
    return bool(_REPEATS.search(words)) and not {"current", "old"} & set(words.split())


def names_an_account(key: str) -> bool:
    return bool(_concepts(key) & {"email", "username"})
