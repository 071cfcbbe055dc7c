"""The generator's controls: which a form has, and how each is worded."""

import random
from typing import Any, NamedTuple

from gwob_jax.core.chance import sometimes
from gwob_jax.sites.design.wordings import COMMON_KEYS, alternatives, concept, invented, spare_concepts, wordings

Record = dict[str, Any]  # a Part, as JSON

# How a form shows its captions. The last is held out.
LAYOUTS = ("label", "label", "label and example", "placeholder", "beside", "beside and example")
MOST_KEYS = 23  # of a profile, in the usual sizes
_NEVER_ANSWERED = ("captcha", "search", "terms")


class Style(NamedTuple):
    held_out: float = 0  # the chance that a wording is one that training never shows
    named: float = 0.8  # the chance that a control's name in HTML says what it is


def drawn_fields(fields: str, rng: random.Random) -> list[str]:
    names: list[str] = []
    was_drawn = False
    for field in alternatives(fields):
        name, _, chance = field.rpartition(" ")
        was_drawn = rng.random() * 100 < int(chance) and (was_drawn or name != "+")
        if was_drawn:
            name, bundles = rng.choice(name.split("/")), wordings()["bundles"]
            names += drawn_fields(rng.choice(bundles[name]), rng) if name in bundles else [name]
    return names


class FormWriter:
    """Writes one form's controls, and gathers the profile that answers them."""

    def __init__(self, rng: random.Random, style: Style) -> None:
        self.rng, self.style = rng, style
        purposes = list(wordings()["purposes"].values())
        (self.purpose,) = rng.choices(purposes, [purpose["weight"] for purpose in purposes])
        is_new_layout = rng.random() < style.held_out
        self.layout = LAYOUTS[-1] if is_new_layout else rng.choice(LAYOUTS[:-1])
        self.is_named = rng.random() < style.named
        self.caption_frame, self.name_frame = self.phrase("captions"), self.phrase("name_frames")
        sometimes(rng, 0.5, self.phrase("classes"))  # unused, but every later draw of a seed depends on it
        self.profile: dict[str, str] = {}
        self.present: set[str] = set()

    def say(self, text: str) -> str:
        return self.rng.choice(alternatives(text, self.rng.random() < self.style.held_out))

    def phrase(self, name: str) -> str:
        return self.say(wordings()["phrases"][name])

    def _key(self, name: str) -> str:
        return self.say(concept(name)["keys"])

    def controls(self) -> list[Record]:
        names = drawn_fields(self.purpose["fields"], self.rng)
        parts: list[Record] = []
        for i, name in enumerate(names):
            parts.append(self.control(names[i - 1], confirms=parts[-1]) if name == "+" else self.control(name))
        return parts

    def control(self, name: str, section: str = "", confirms: Record | None = None) -> Record:
        about, rng = concept(name), self.rng
        kind = confirms["type"] if confirms else rng.choice(alternatives(about["types"]))
        part: Record = {"type": kind} | self._naming(name, kind, confirms is not None)
        if kind in ("select", "radio"):
            part["options"] = alternatives(about["options"])
        if confirms:
            confirms.setdefault("id", f"field{rng.randrange(10**4)}")
            answer = {"answer": confirms["answer"]} if "answer" in confirms else {}
            return part | answer | {"same_as": confirms["id"]}
        meaning = rng.choice(alternatives(about["keys"])) if name in ("login", "old password") else name
        self.present |= {meaning, *(("email", "username") if name == "login" else ())}
        if not self._is_answered(meaning):
            is_binding = name == "terms" and rng.random() < 0.7
            return part | {"required": is_binding, "enforced": is_binding}
        part["answer"] = key = f"{section} {self._key(meaning)}".strip()
        self.profile[key] = rng.choice(part["options"]) if "options" in part else invented(meaning, rng)
        if kind not in ("checkbox", "radio") and rng.random() < 0.3:
            part["required"] = True
        if "pattern" in about and rng.random() < 0.3:
            part["pattern"] = about["pattern"]
        if rng.random() < 0.05 and kind != "checkbox":  # filled in already, and perhaps wrongly
            part["value"] = rng.choice(part["options"]) if "options" in part else invented(meaning, rng)
        return part

    def _is_answered(self, name: str) -> bool:
        if name in _NEVER_ANSWERED:
            return False
        chance = 0.93 if name in COMMON_KEYS else 0.6
        return self.rng.random() < chance or name in ("email", "username", "password")

    def _naming(self, name: str, kind: str, confirms: bool) -> Record:
        about, rng = concept(name), self.rng
        caption, html_name = self.say(about["labels"]), self.say(about["names"])
        if confirms:
            caption = self.phrase("confirmations").format(caption)
            html_name = self.phrase("confirmed_names").format(html_name)
        elif kind not in ("checkbox", "radio") and not caption.endswith("?"):
            caption = self.caption_frame.format(caption)
        naming = {"name": self.name_frame.format(html_name) if self.is_named else f"field{rng.randrange(100)}"}
        shared = {"birth": "birth", "card expiry": "expiry"}.get(name.rpartition(" ")[0])
        if shared and name != "birth date" and kind != "radio":  # one caption stands before the two or three
            return naming | {"near": self.phrase(shared), rng.choice(("label", "placeholder")): caption}
        if kind in ("checkbox", "radio") or self.layout == "label":
            return naming | {"label": caption}
        has_example = "example" in self.layout and kind not in ("select", "password") and "values" in about
        place = {"beside": "near"}.get(first := self.layout.split()[0], first)
        return naming | {place: caption} | ({"placeholder": invented(name, rng)} if has_example else {})

    def whole_profile(self) -> dict[str, str]:
        """With a few keys that the form has no use for, in any order."""
        spare = spare_concepts(self.present, self.rng, close=self.rng.random() < 0.3)
        rows = [*{self._key(name): invented(name, self.rng) for name in spare}.items(), *self.profile.items()]
        rows = list(dict(rows).items())[-MOST_KEYS:]
        return dict(self.rng.sample(rows, len(rows)))
