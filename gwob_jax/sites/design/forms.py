"""The generator's controls: which a form has, and how each is worded."""

import random
from typing import Any, NamedTuple

from gwob_jax.core.chance import sometimes
from gwob_jax.sites.design.wordings import COMMON_KEYS, alternatives, concept, invented, spare_concepts, wordings

Record = dict[str, Any]  # a Part, as JSON

# How a form shows its captions. The last is held out.
LAYOUTS = ("label", "label", "label and example", "placeholder", "beside", "beside and example")
_ACCOUNT, _MOST_CONTROLS = ("email", "username", "password", "new password"), 18
_REPEATED = ("email", "username", "password", "first name", "last name", "full name", "phone", "street address", "city")
_NEVER_ANSWERED = ("captcha", "search", "terms")


class Style(NamedTuple):
    held_out: float = 0  # the chance that a wording is one that training never shows
    named: float = 0.8  # the chance that a control's name in HTML says what it is
    wild: bool = False  # as real forms are: in any language, with noise, and with common keys only


def _drawn_fields(fields: str, rng: random.Random) -> list[str]:
    names: list[str] = []
    was_drawn = False
    for field in alternatives(fields):
        name, _, chance = field.rpartition(" ")
        was_drawn = rng.random() * 100 < int(chance) and (was_drawn or name != "+")
        if was_drawn:
            name, bundles = rng.choice(name.split("/")), wordings()["bundles"]
            names += _drawn_fields(rng.choice(bundles[name]), rng) if name in bundles else [name]
    return names


class FormWriter:
    """Writes one form's controls, and gathers the profile that answers them."""

    def __init__(self, rng: random.Random, style: Style) -> None:
        self.rng, self.style = rng, style
        purposes = list(wordings()["purposes"].values())
        (self.purpose,) = rng.choices(purposes, [purpose["weight"] for purpose in purposes])
        is_new_layout = rng.random() < (0.2 if style.wild else style.held_out)
        self.layout = LAYOUTS[-1] if is_new_layout else rng.choice(LAYOUTS[:-1])
        self.is_foreign = style.wild and rng.random() < 0.45
        self.is_named = rng.random() < style.named
        self.caption_frame, self.name_frame = self.phrase("captions"), self.phrase("name_frames")
        self.classes = "".join(sometimes(rng, 0.5, self.phrase("classes")))
        self.profile: dict[str, str] = {}
        self.present: set[str] = set()

    def say(self, text: str) -> str:
        held_out = None if self.style.wild else self.rng.random() < self.style.held_out
        return self.rng.choice(alternatives(text, held_out))

    def phrase(self, name: str) -> str:
        return self.say(wordings()["phrases"][name])

    def translated(self, about: Record, name: str) -> str:
        return self.say(about["foreign"] if self.is_foreign and "foreign" in about else about[name])

    def _key(self, name: str) -> str:
        """A concept without values of its own borrows another's key."""
        keys = concept(name)["keys"]
        return alternatives(keys)[0] if self.style.wild and self.rng.random() < 0.9 else self.say(keys)

    def controls(self) -> list[Record]:
        names = _drawn_fields(self.purpose["fields"], self.rng)
        if self.style.wild and self.rng.random() < 0.3:  # a long form serves two purposes
            more = _drawn_fields(self.rng.choice(list(wordings()["purposes"].values()))["fields"], self.rng)
            is_distinct = "login" not in names and "old password" not in names
            taken = {*names, *_ACCOUNT} - (set(_REPEATED) if is_distinct else set())
            new = [n for n in more if n in COMMON_KEYS and n not in taken]
            names += new[: max(_MOST_CONTROLS - len(names), 0)]
        if self.style.wild and self.rng.random() < 0.3:  # real forms keep no usual order
            runs = [names[i : i + 1 + (names[i + 1 : i + 2] == ["+"])] for i, name in enumerate(names) if name != "+"]
            cut = self.rng.randrange(len(runs))
            names = [name for run in runs[cut:] + runs[:cut] for name in run]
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
            if self.style.wild and name == "birth month" and rng.random() < 0.5:
                part["options"] = alternatives("1..12")
        if confirms:
            confirms.setdefault("id", f"field{rng.randrange(10**4)}")
            answer = {"answer": confirms["answer"]} if "answer" in confirms else {}
            return part | answer | {"same_as": confirms["id"]}
        meaning = rng.choice(alternatives(about["keys"])) if name in ("login", "old password") else name
        self.present |= {meaning, *(("email", "username") if name == "login" else ())}
        if not self._is_answered(meaning):
            is_binding = name == "terms" and rng.random() < 0.7
            return part | {"required": is_binding or (self.style.wild and rng.random() < 0.2), "enforced": is_binding}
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
        chances = (0.98, 0.12) if self.style.wild else (0.93, 0.6)
        return self.rng.random() < chances[name not in COMMON_KEYS] or name in ("email", "username", "password")

    def _naming(self, name: str, kind: str, confirms: bool) -> Record:
        about, rng, wild = concept(name), self.rng, self.style.wild
        caption, html_name = self.translated(about, "labels"), self.say(about["names"])
        if confirms:
            caption = self.phrase("foreign_confirmations" if self.is_foreign else "confirmations").format(caption)
            html_name = self.phrase("confirmed_names").format(html_name)
        elif kind not in ("checkbox", "radio") and not (self.is_foreign or caption.endswith("?")):
            caption = self.caption_frame.format(caption)
        if wild and self.is_foreign and caption.isascii() and rng.random() < 0.3:
            html_name = "_".join(caption.lower().split())
        is_obvious = kind == "password" and name == "password"
        is_login = name == "username" and self.purpose == wordings()["purposes"]["login"]
        if wild and (is_obvious or is_login) and rng.random() < 0.12:  # only its type or its place tells what it is
            caption = self.phrase("odd_captions")
            html_name = "_".join(caption.lower().split())
        naming = {"name": self.name_frame.format(html_name) if self.is_named else f"field{rng.randrange(100)}"}
        if wild:
            naming |= {"id": self.say(about["names"]) + f"_{rng.randrange(10**4)}"} if rng.random() < 0.4 else {}
            naming |= {"classes": self.classes, "near": "".join(sometimes(rng, 0.15, self.phrase("hints")))}
            if self.layout != "beside" and rng.random() < 0.08:  # the text beside it is another control's
                naming["near"] = self.translated(concept(rng.choice(COMMON_KEYS)), "labels")
            caption *= not self.is_named or rng.random() > 0.15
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
        rows = list(dict(rows).items())[-_MOST_ROWS:]
        return dict(self.rng.sample(rows, len(rows)))


_MOST_ROWS = 23
