"""The bundled wordings, and invented values."""

import functools
import random
import re
import tomllib
from collections.abc import Collection
from typing import Any

from gwob_jax.files.bundled import DATA_DIR

_HELD_OUT_EVERY = 4
# The keys that public sets of labelled forms use.
COMMON_KEYS = tuple(
    "email|username|password|new password|first name|middle name|last name|full name|phone|street address|"
    "address line 2|city|state|postal code|country|birth date|birth day|birth month|birth year|card number|"
    "card name|card expiry|card expiry month|card expiry year|card security code".split("|")
)


@functools.cache
def wordings() -> dict[str, Any]:
    return tomllib.loads((DATA_DIR / "wordings.toml").read_text(encoding="utf-8"))


@functools.cache
def captions() -> dict[str, Any]:
    return tomllib.loads((DATA_DIR / "captions.toml").read_text(encoding="utf-8"))


@functools.cache
def translations(name: str) -> list[str]:
    """A concept's captions in every language but English."""
    texts = [language.get(name, "") for code, language in captions()["languages"].items() if code != "en"]
    return [each for text in (*texts, concept(name).get("foreign", "")) if text for each in alternatives(text)]


def concept(name: str) -> dict[str, str]:
    return wordings()["concepts"].get(name, {})


@functools.cache
def alternatives(text: str, held_out: bool | None = None) -> list[str]:
    """Those for training, those that are held out, or with None all. A list too short to spare one is shared."""
    if span := re.fullmatch(r"(\d+)\.\.(\d+)", text):
        return [str(number) for number in range(int(span[1]), int(span[2]) + 1)]
    every = text.split("|")
    kept = [each for i, each in enumerate(every, 1) if (i % _HELD_OUT_EVERY == 0) == held_out]
    return kept if kept and held_out is not None else every


def invented(name: str, rng: random.Random) -> str:
    """A value for a concept. One that we do not know gets a few words."""
    about = concept(name)
    value = rng.choice(alternatives(about.get("values") or about.get("options") or "Sample ###"))
    value = re.sub(r"\{(.+?)\}", lambda inner: invented(inner[1], rng), value)
    return re.sub("#", lambda _: str(rng.randrange(10)), value)


def spare_concepts(present: Collection[str], rng: random.Random, close: bool = False) -> list[str]:
    """Two to four that a form has no use for. With `close` they may be near synonyms of its own."""
    groups = (alternatives(group) for group in wordings()["likenesses"]["groups"])
    near = [name for group in groups if any(name in present for name in group) for name in group]
    unused = [name for name in COMMON_KEYS if name not in present and name not in near]
    spare = rng.sample(unused, min(rng.randint(2, 4), len(unused)))
    return [name for name in near if close and name not in present and rng.random() < 0.6][:4] + spare
