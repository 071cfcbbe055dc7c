"""Forms as the web has them: long, in one of many languages, and with some of their clues missing or misleading."""

import random
import string
from collections.abc import Iterator, Mapping, Sequence

from gwob_jax.core.chance import sometimes
from gwob_jax.sites.design.forms import MOST_KEYS, Record, drawn_fields
from gwob_jax.sites.design.parts import Site
from gwob_jax.sites.design.wordings import (
    COMMON_KEYS,
    alternatives,
    captions,
    concept,
    invented,
    spare_concepts,
    wordings,
)

UNRELATED = ""  # among a teacher's words, those that stand for no concept

_MOST_CONTROLS = 28
_PURPOSES = {"login": 4, "signup": 5, "checkout": 10, "payment": 3, "contact": 1.5, "newsletter": 0.7, "recovery": 0.7}
_PURPOSES |= {"change": 1, "second factor": 0.3}
_DATE_PARTS = ("day", "month", "year")
_ADDRESS = ("street address", "address line 2", "city", "state", "postal code", "country")
_EXTRAS = ("company", "house number", "message", "coupon", "fax", "salutation", "guests", "search", "one-time code")
_TYPED_AS = {"house number": "guests", "one-time code": "captcha"}  # concepts that wordings.toml lacks
_TOLD_BY_TYPE = {"email": "email", "password": "password", "phone": "phone"}
_PLACES = ("label", "label", "label", "label and example", "label and placeholder", "placeholder", "near", "near")
_CONTACTS = ("email 60|+ 10", "email 60|phone 30", "email 60|phone 30", "login 100|password 50")
_AFTER_AN_ADDRESS = "email 20|birth 6|delivery 20|message 15|terms 20"
_OLD_PASSWORD_KEYS = ("password", "password", "password", "old password", "current password")


class _Writer:
    """A control is first a record with its `meaning`. Which of those the profile has is drawn last."""

    def __init__(self, rng: random.Random, taught: Mapping[str, Sequence[str]]) -> None:
        self.rng, self.taught, self.markup = rng, taught, captions()["markup"]
        languages = captions()["languages"]
        self.is_english = rng.random() < 0.4
        self.language = languages["en" if self.is_english else rng.choice(list(languages))]
        self.uses_teacher = bool(taught) and not self.is_english and rng.random() < 0.25
        self.place, self.decoration = rng.choice(_PLACES), self.pick(self.markup["decorations"])
        self.frame, self.owner = self.pick(self.markup["frames"]), self.pick(self.markup["owners"])
        self.classes = self.pick(self.markup["classes"]) if rng.random() < 0.7 else ""
        (self.naming,) = rng.choices(("english", "native", "meaningless"), (0.72, 0.08, 0.2))
        self.noise = rng.choice((0, 0, 0.05, 0.05, 0.25, 0.9)) if self.naming == "english" else 0
        self.controls: list[Record] = []
        self.used: dict[str, str] = {}  # the meaning of each caption so far

    def pick(self, text: str) -> str:
        return self.rng.choice(alternatives(text))

    def odd_word(self) -> str:
        if self.taught and self.rng.random() < 0.7:
            return self.rng.choice(self.taught[UNRELATED])
        return "".join(self.rng.choices(string.ascii_lowercase, k=self.rng.randint(3, 9)))

    def _any_caption(self, name: str) -> str:
        about, part = concept(name), name.rpartition(" ")[2]
        if name == "login":
            ways = [self.pick(self.language[way]) for way in self.rng.sample(["email", "username", "phone"], 3)]
            joined = self.rng.choice((f" {self.language['or']} ", " / ")).join(ways[: self.rng.choice((2, 3, 3))])
            return self.pick(about["labels"]) if self.is_english and self.rng.random() < 0.6 else joined
        if self.uses_teacher and self.taught.get(name) and self.rng.random() < 0.6:
            return self.rng.choice(self.taught[name])
        if "labels" in about and self.is_english and self.rng.random() < 0.35:
            return self.pick(about["labels"])
        if own := self.language.get(name) or (part in _DATE_PARTS and self.language[part]):
            return self.pick(own)
        return self.pick(about["labels"] if self.is_english else about.get("foreign", about["labels"]))

    def caption(self, name: str) -> str:
        """One that no other meaning has in this form, if a few tries find one."""
        tries = (self._any_caption(name) for _ in range(5))
        caption = next((each for each in tries if self.used.setdefault(each, name) == name), None)
        if name.startswith("card expiry") and self.rng.random() < 0.3:
            month, year = (alternatives(self.language[part])[-1] for part in ("month", "year"))
            return f"{month} / {year}" if name == "card expiry" else caption or self._any_caption(name)
        return caption or self._any_caption(name)

    def html_name(self, name: str) -> str:
        listed = captions()["names"].get(name)
        return self.pick(
            listed if listed and (self.rng.random() < 0.7 or not concept(name)) else concept(name)["names"]
        )

    def _options(self, name: str) -> list[str]:
        rng = self.rng
        if name == "country" and rng.random() < 0.7:
            return alternatives(self.language["countries"])
        if name == "state":
            return self.pick(self.markup["regions"]).split("/")
        if name.endswith("month"):
            numbers = alternatives(rng.choice(("1..12", concept("card expiry month")["options"])))
            return numbers if rng.random() < 0.6 else alternatives(concept("birth month")["options"])
        if name.endswith("year"):
            first = rng.randint(2010, 2030) if name.startswith("card") else rng.randint(1900, 1950)
            years = [
                str(year) for year in range(first, first + 12 if name.startswith("card") else rng.randint(1998, 2026))
            ]
            return years[::-1] if name == "birth year" and rng.random() < 0.6 else years
        return alternatives(concept(name).get("options", "")) if "options" in concept(name) else self._odd_words()

    def _odd_words(self) -> list[str]:
        return list({self.odd_word().title(): None for _ in range(4)})

    def _captioned(self, name: str, kind: str, caption: str, can_lose_it: bool) -> Record:
        rng, place = self.rng, self.place
        if kind == "checkbox":
            return {"label": caption}
        if can_lose_it and rng.random() < self.noise:
            neighbour = self.controls[-1]["caption"] if self.controls else ""
            return {"near": rng.choice(("", "", neighbour, self.pick(self.markup["unhelpful"]), self.odd_word()))}
        shown = self.decoration.format(caption)
        if rng.random() < 0.08:
            shown = f"{caption} ({self.pick(self.language['optional'])})"
        elif rng.random() < 0.06:
            shown = " ".join([shown, *(self.odd_word() for _ in range(rng.randint(1, 4)))])
        record = {place.split()[0]: shown}
        if place == "label and placeholder" and kind != "select":
            record["placeholder"] = self.caption(name) if name in COMMON_KEYS else caption
        elif place == "label and example" and kind not in ("select", "password") and "values" in concept(name):
            record["placeholder"] = invented(name, rng)
        if "near" not in record and rng.random() < 0.15:
            record["near"] = self.pick(self.markup["unhelpful"]) if rng.random() < 0.6 else self._any_caption("city")
        return record

    def control(self, name: str, caption: str | None = None, html_name: str = "", meaning: str | None = None) -> Record:
        """Of the type that the concept `name` has. `meaning` is what answers it, and by default that concept."""
        rng, types = self.rng, alternatives(concept(_TYPED_AS.get(name, name))["types"])
        kind = rng.choice(types).replace("radio", "select")
        if name in ("city", "house number", "postal code") and rng.random() < 0.1:
            kind = {"city": "select", "house number": "text", "postal code": "number"}[name]
        caption = self.caption(name) if caption is None else caption
        html_name = html_name or self.html_name(name)
        if name == "email" and rng.random() < 0.1 and caption:  # a login by e-mail often keeps such a name
            html_name, can_lose_caption = self.html_name("username"), kind == "email"
        else:
            is_telling = html_name not in ("name", "number", "name1", "name2", "id", "code") and meaning != ""
            can_lose_caption = is_telling or _TOLD_BY_TYPE.get(kind) == name
        if self.naming == "native" and caption.isascii():
            html_name = "_".join(caption.lower().split()[:3])
        elif self.naming != "english":
            html_name = rng.choice((f"field{rng.randrange(100)}", "", self.odd_word(), f"input-{rng.randrange(10**4)}"))
        html_name = self.frame.format(self.owner, html_name) if html_name else ""
        record = {"type": kind, "classes": self.classes, "required": kind != "checkbox" and rng.random() < 0.35}
        names = rng.choice((("name",), ("name", "id"), ("name", "id"), ("id",)))
        record |= {"name": html_name} if "name" in names else {}
        record |= {"id": f"{html_name}-{len(self.controls)}"} if "id" in names and html_name else {}
        record |= self._captioned(name, kind, caption, can_lose_caption)
        record |= {"options": self._options(name)} if kind == "select" else {}
        record |= {"enforced": False, "caption": caption, "meaning": name if meaning is None else meaning}
        self.controls.append(record)
        return record

    def _confirmation(self, first: Record, name: str) -> Record:
        asked = "password" if name == "new password" and self.rng.random() < 0.6 else name
        caption = self.pick(self.language["again"]).format(self.caption(asked))
        html_name = self.pick(wordings()["phrases"]["confirmed_names"]).format(self.html_name(asked))
        return self.control(name, caption, html_name, first["meaning"])

    def _stranger(self, after: str) -> Record:
        """A control that the common keys do not answer."""
        rng, lookalikes = self.rng, captions()["lookalikes"]
        if after in lookalikes and rng.random() < (0.6 if self.is_english else 0.2):
            caption, html_name = self.pick(lookalikes[after]).split("/")
            return self.control(after, caption, html_name, meaning="")
        if rng.random() < 0.6:
            return self.control(rng.choice(_EXTRAS))
        caption = " ".join(self.odd_word() for _ in range(rng.choice((1, 1, 2))))
        record = self.control(rng.choice(("subject", "subject", "referrer")), caption, caption.replace(" ", "_"), "")
        record["meaning"] = caption if rng.random() < 0.3 else ""
        return record

    def fields(self, names: Sequence[str]) -> Iterator[Record]:
        rng = self.rng
        lines, street = self.pick(self.markup["lines"]).split("/"), self.caption("street address")
        for i, name in enumerate(names):
            if len(self.controls) >= _MOST_CONTROLS - 1:
                return
            if name == "+":
                yield self._confirmation(self.controls[-1], names[i - 1])
            elif name == "street address":
                yield self.control(name, self.pick(self.markup["first_lines"]).format(street), lines[0])
            elif name == "address line 2":
                can_be_bare = self.naming == "english" and rng.random() < 0.3
                caption = self.pick(self.markup["second_lines"]).format(street) if can_be_bare else None
                yield self.control(name, caption, lines[1])
            elif name.endswith(_DATE_PARTS) and rng.random() < 0.4 and not names[i - 1].endswith(_DATE_PARTS):
                yield self.control(name, self.caption("card expiry" if name.startswith("card") else "birth date"))
            else:
                yield self.control(name)
            if names[i + 1 : i + 2] != ["+"] and rng.random() < 0.1:
                yield self._stranger(name)

    def _address(self) -> list[str]:
        names = drawn_fields("names 90|company 30|address 100|phone 65|phone 12", self.rng)
        if "street address" in names and self.rng.random() < 0.2:
            names.insert(names.index("street address") + 1, "house number")
        for _ in range(self.rng.choice((0, 0, 1, 2, 5))):  # so that a control's place does not say what it is
            names.insert(self.rng.randrange(len(names)), names.pop(self.rng.randrange(len(names))))
        if self.rng.random() < 0.15:  # one step of a checkout
            names = [name for name in names if self.rng.random() < 0.4] or ["postal code"]
        return names

    def _section(self, heading: str, names: Sequence[str]) -> Record:
        content, kind = list(self.fields(names)), self.rng.choice(("group", "heading"))
        if kind == "heading" and heading:
            return {"type": "group", "content": [{"type": "heading", "label": heading}, *content]}
        return {"type": "group", "label": heading, "content": content}

    def _checkout(self) -> list[Record]:
        rng, address, purposes = self.rng, self._address(), wordings()["purposes"]
        parts = list(self.fields(drawn_fields(rng.choice(_CONTACTS), rng)))
        kinds = rng.sample(["shipping", "billing"], rng.choice((1, 1, 1, 2)))
        for kind in kinds:
            if self.owner or len(kinds) > 1:
                self.owner = kind
            first, heading = len(self.controls), self.pick(self.language[kind]) if rng.random() < 0.7 else ""
            parts.append(self._section(heading, address))
            if len(kinds) > 1 and parts[-1].get("label"):
                for record in self.controls[first:]:
                    record["section"] = kind
        if len(kinds) == 1 and rng.random() < 0.1:
            parts.append(self._optional_address([name for name in address if name in _ADDRESS]))
        later = purposes["payment"]["fields"] if rng.random() < 0.2 else _AFTER_AN_ADDRESS
        return parts + list(self.fields(drawn_fields(later, rng)))

    def _optional_address(self, names: Sequence[str]) -> Record:
        heading = f"{self.caption('street address')} 2 ({self.pick(self.language['optional'])})"
        first = len(self.controls)
        section = self._section(self.pick(self.markup["second_addresses"]) if self.is_english else heading, names)
        for record in self.controls[first:]:
            record.update(meaning="", required=False)
        return section

    def _main_form(self) -> list[Record]:
        rng = self.rng
        (purpose,) = rng.choices(list(_PURPOSES), list(_PURPOSES.values()))
        if purpose == "checkout":
            return self._checkout()
        if purpose == "second factor":
            return list(self.fields(drawn_fields("username 30|password 30|one-time code 100", rng)))
        about = wordings()["purposes"][purpose]
        names = drawn_fields(about["fields"], rng)
        if purpose in ("signup", "payment") and rng.random() < 0.25:
            names += [name for name in self._address() if name not in names]
        if purpose == "change" and rng.random() < 0.2:
            names.append(names.pop(names.index("old password")))
        parts = list(self.fields(names))
        if purpose == "login" and rng.random() < 0.15:  # only its place tells what it is
            odd = self.pick(wordings()["phrases"]["odd_captions"]) if self.is_english else self.odd_word()
            is_followed = parts[1:2] and parts[1]["meaning"] == "password" and parts[0]["meaning"] == "username"
            parts[0].update({"label": odd, "name": odd, "id": "", "placeholder": "", "near": ""} if is_followed else {})
        heading = self.pick(about["headings"] if self.is_english else self.language["submit"])
        return [*sometimes(rng, 0.5, {"type": "heading", "label": heading}), *parts]

    def _form_beside(self) -> Record:
        """A search or a newsletter, which is left alone."""
        is_search = self.rng.random() < 0.6
        box = self.control("search" if is_search else "email", meaning="")
        title = self.pick(self.language["search" if is_search else "newsletter"])
        button = {"type": "button", "label": title, "does": "leave"}
        return {"type": "group", "label": "" if is_search else title, "content": [box, button]}

    def content(self) -> list[Record]:
        rng, parts = self.rng, self._main_form()
        for _ in range(rng.choice((0, 0, 1, 2, 4))):  # what follows a button or a link is still part of the form
            labels = self.pick(self.language["submit"]), self.pick(wordings()["phrases"]["links"]), self.odd_word()
            button = {"type": "button", "does": rng.choice(("nothing", "submit"))}
            extra = rng.choice(({"type": "link"}, button)) | {"label": rng.choice(labels)}
            parts.insert(rng.randint(0, len(parts)), extra)
        label = self.pick(self.language["submit"]) if rng.random() < 0.7 else self.odd_word()
        forms = [{"type": "group", "content": [*parts, {"type": "button", "label": label}]}]
        if len(self.controls) > 1 and rng.random() < 0.1:
            forms.insert(rng.randint(0, 1), self._form_beside())
        return forms

    def _key(self, meaning: str, is_renamed: bool) -> str:
        if not is_renamed or not concept(meaning) or meaning == "new password":
            return meaning
        others = [self.pick(concept(meaning)["keys"]), meaning.replace(" ", "_"), meaning.title().replace(" ", "")]
        return self.rng.choice(others)

    def profile(self) -> dict[str, str]:
        """It gives each control its answer. Some needed keys are missing, some are spare, and they have no order."""
        rng = self.rng
        present = {record["meaning"] for record in self.controls}
        login = next((name for name in ("email", "username") if name in present), rng.choice(("email", "username")))
        meanings = {"login": login, "old password": "password"}
        is_renamed, missing, has_sections = rng.random() < 0.2, rng.choice((0, 0, 0, 0, 0.1, 0.3)), rng.random() < 0.2
        keys: dict[tuple[str, str], str] = {}
        profile: dict[str, str] = {}
        for record in self.controls:
            name, section = str(record.pop("meaning")), record.pop("section", "")
            meaning: str = meanings.get(name, name)
            section = section if has_sections and name in _ADDRESS else ""
            del record["caption"]
            if (section, meaning) not in keys:
                chance = 1 - missing if meaning in COMMON_KEYS or not concept(meaning) else 0.15
                has_it = meaning not in ("", "house number", "terms", "captcha", "search") and rng.random() < chance
                key = rng.choice(_OLD_PASSWORD_KEYS) if name == "old password" else self._key(meaning, is_renamed)
                is_had = has_it and (meaning != "one-time code" or rng.random() < 0.3) and len(profile) < MOST_KEYS
                keys[section, meaning] = f"{section} {key}".strip() if is_had else ""
            if key := keys[section, meaning]:
                value = profile.setdefault(key, rng.choice(record.get("options") or [invented(meaning, rng)]))
                record["answer"] = key
                if "options" in record and value not in record["options"]:
                    record["options"] = [*record["options"], value]
                if record["type"] == "number" and not value.isdecimal():
                    record["type"] = "text"
            if record["type"] != "checkbox" and rng.random() < 0.04 and name:  # it is filled in already
                record["value"] = rng.choice(record.get("options") or [invented(_TYPED_AS.get(name, meaning), rng)])
        known = {meanings.get(name, name) for name in present}
        if "login" in present:
            known |= {"email", "username"}
        spare = spare_concepts(known, rng, close=rng.random() < 0.35)
        if rng.random() < 0.15:  # a whole address book
            spare += [name for name in COMMON_KEYS if name not in known and rng.random() < 0.6]
        rows = {self._key(name, is_renamed): invented(name, rng) for name in spare if name not in known}
        rows |= {self.odd_word(): invented("subject", rng)} if rng.random() < 0.15 else {}
        chosen = list((profile | {key: value for key, value in rows.items() if key not in profile}).items())[:MOST_KEYS]
        return dict(rng.sample(chosen, len(chosen)))


def wild_site(seed: int, taught: Mapping[str, Sequence[str]] | None = None) -> Site:
    """`taught` has further words for each concept, and under UNRELATED words for none."""
    writer = _Writer(random.Random(f"{seed} wild"), taught or {})
    content = writer.content()
    return Site.model_validate({"name": "wild", "profile": writer.profile(), "content": content})
