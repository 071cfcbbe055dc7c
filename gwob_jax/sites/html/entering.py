"""What is entered into a page. A policy only proposes, and these rules hold whichever policy it is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gwob_jax.page import secrets
from gwob_jax.page.words import MONTHS
from gwob_jax.sites.controls import Control
from gwob_jax.sites.design.fields import NO, YES
from gwob_jax.sites.html.asking import (
    Asks,
    asks_for,
    is_captioned,
    is_common,
    is_for_something_else,
    is_mentioned,
    names_an_account,
    repeats_the_box_before,
    secret_asked_for,
    stated_keys,
)
from gwob_jax.sites.html.autocomplete import stated
from gwob_jax.sites.html.controls import objection, options_of
from gwob_jax.sites.html.document import Tag
from gwob_jax.sites.html.page import Entry, Page
from gwob_jax.sites.html.task import is_usable, title_of

_WIDE_KINDS = (secrets.TOKEN, secrets.IDENTITY)  # one token is not another, so the control must name the key too
LIKELY, POSSIBLE = 0.5, 0.03  # chances that a proposal needs, without and with a word of the page in its favour


class Proposal(NamedTuple):
    key: str
    chance: float = 1.0  # that the policy would have gone on to this control, and not ended


class Filled(NamedTuple):
    control: int  # its index among the page's inputs, selects and textareas
    caption: str
    key: str
    value: str  # as it is entered: a list's is the option's text, and a checkbox's is "yes" or "no"


class Filling(NamedTuple):
    filled: list[Filled]
    refused: dict[int, str]  # the key for each control that would not take its value
    notes: list[str]  # why a key went nowhere, or a control was left alone; they quote no value


def _option_for(page: Page, entry: Entry, value: str) -> str | None:
    """The one with that text, or else with that `value` attribute, or a month's name for its number."""
    texts = entry.record["options"]
    if entry.record["type"] == "radio":
        values = [page.every_control[index].get("value") for index in entry.record["source"]]
    else:
        values = [option.value for option in options_of(entry.tag) if option.can_be_chosen]
    spellings = [value.strip()]
    if value.isdecimal() and len(value) <= 2 and 1 <= int(value) <= len(MONTHS):
        spellings += [MONTHS[int(value) - 1], MONTHS[int(value) - 1][:3]]
    spellings += [str(MONTHS.index(value.title()) + 1)] if value.title() in MONTHS else []
    if value.lower() in ("true", "false"):
        spellings.append("yes" if value.lower() in YES else "no")
    if text := next(filter(None, map(Control("select", tuple(texts)).entered, spellings)), None):
        return text
    is_a_quantity = value.isdecimal() and all(text.isdecimal() for text in texts[1:])  # then values are mere ids
    chosen = None if is_a_quantity else Control("select", tuple(values)).entered(value.strip())
    return texts[values.index(chosen)] if chosen else None


def _forms_that_are_records(entries: Sequence[Entry]) -> set[Tag | None]:
    """Most of their boxes hold something, so the empty ones were left empty on purpose."""
    lead: Counter[Tag | None] = Counter()  # of full boxes over empty ones
    for record, _, form in entries:
        if "options" not in record and record["type"] != "checkbox":
            lead[form] += 1 if record.get("value") else -1
    return {form for form, count in lead.items() if count > 0}


class _Rules:
    def __init__(self, page: Page, profile: Mapping[str, str]) -> None:
        self.page, self.profile = page, profile
        self.entries = [entry for entry in page.controls if is_usable(entry)]
        self.secrets = {key: secrets.kind_of_secret(key, value) for key, value in profile.items()}
        self.wanted = [secret_asked_for(entry) for entry in self.entries]
        self.asks = {key: [self._asks(i, key) for i in range(len(self.entries))] for key in profile}
        self.records = _forms_that_are_records(self.entries)

    def _may_hold(self, i: int, key: str) -> bool:
        """A secret and a control for one go only with each other."""
        entry, kind = self.entries[i], self.secrets[key]
        if is_captioned(entry, key):
            return True
        if kind == self.wanted[i] == secrets.CARD_CODE and "security" in secrets.spaced(title_of(entry.record)):
            return secrets.CARD_NUMBER in self.wanted or "card" in str(entry.record).lower()  # or it is a captcha
        if kind is None and entry.record["type"] != "password" and is_mentioned(entry, key):
            return True  # as in "Username or account number"
        return kind == self.wanted[i]

    def _asks(self, i: int, key: str) -> Asks:
        entry, value = self.entries[i], self.profile[key]
        kind, is_yes_or_no = entry.record["type"], value.lower() in YES + NO
        if not self._may_hold(i, key):
            return Asks.NOT
        if kind == "checkbox" and not is_yes_or_no:
            return Asks.IN_OTHER_WORDS if is_captioned(entry, value) else Asks.NOT
        if kind not in ("checkbox", "radio", "select") and value.lower() in ("true", "false"):
            return Asks.BY_NAME if is_captioned(entry, key) else Asks.NOT
        is_its_kind = self.secrets[key] == self.wanted[i] and self.wanted[i] not in (None, *_WIDE_KINDS)
        if asks := max(asks_for(entry, key), Asks.IN_OTHER_WORDS if is_its_kind else Asks.NOT):
            return asks
        has_the_option = "options" in entry.record and not is_yes_or_no and _option_for(self.page, entry, value)
        is_a_login = kind == "text" and secrets.PASSWORD in self.wanted[i + 1 : i + 2] and names_an_account(key)
        return Asks.VAGUELY if has_the_option or is_a_login else Asks.NOT

    def plainest(self, key: str) -> list[int]:
        """The controls that ask for it most plainly."""
        most = max(self.asks[key], default=Asks.NOT)
        return [i for i, asks in enumerate(self.asks[key]) if asks == most > Asks.NOT]

    def allows(self, i: int, key: str) -> bool:
        """A control that has a value keeps it, unless the key is plainly for it, and for none with another value."""
        plainest, asks = self.plainest(key), self.asks[key][i]
        held = {self.entries[j].record.get("value", "") for j in plainest} - {""}
        if self.entries[i].record.get("value"):
            is_a_switch = self.entries[i].record["type"] == "checkbox" and plainest == [i]
            return is_a_switch or (i in plainest and asks >= Asks.IN_OTHER_WORDS and len(held) == 1)
        is_an_edit = held and max(self.asks[key]) == Asks.BY_NAME and not self.secrets[key]
        return i in plainest if is_an_edit else asks > Asks.NOT or self._is_left_to_the_policy(i, key)

    def _is_left_to_the_policy(self, i: int, key: str) -> bool:
        """No list knows every caption of a common key. An empty box may take one, unless the page says otherwise."""
        entry = self.entries[i]
        is_a_box = entry.record["type"] not in ("checkbox", "radio")
        is_plain = not self.secrets[key] and not self.wanted[i] and self.profile[key].lower() not in ("true", "false")
        may_take_it = is_a_box and is_plain and is_common(key) and not is_for_something_else(entry, key)
        return may_take_it and entry.form not in self.records

    def by_the_standard(self) -> dict[int, str | None]:
        """For each control with a valid `autocomplete` attribute, its key, or None if the profile lacks that."""
        said = {i: stated(entry.tag) for i, entry in enumerate(self.entries)}
        decided: dict[int, str | None] = {}
        owners: dict[tuple[str, tuple[str, ...]], str] = {}  # the section that each key went to first
        for i, (field, section, qualifiers) in said.items():
            entry = self.entries[i]
            # Pages write new-password on any box, to turn the browser's own filling off.
            is_misused = field.endswith("password") and self.wanted[i] != secrets.PASSWORD
            if not field or is_misused or entry.record["type"] in ("checkbox", "radio"):
                continue
            keys = [key for key in stated_keys(entry, self.profile) if self._may_hold(i, key)]
            is_changed = any(each.key == "password" and self.entries[j].form is entry.form for j, each in said.items())
            if not keys and (field == "username" or (field == "new password" and not is_changed)):
                continue  # an e-mail address may be the name, and a sign-up's password is new
            keys = [key for key in keys if owners.setdefault((key, qualifiers), section) == section]
            decided[i] = next((key for key in keys if not entry.record.get("value") or self.allows(i, key)), None)
        return decided

    def _convincing(self, proposed: Mapping[int, Proposal], decided: Mapping[int, str | None]) -> dict[int, str]:
        """The proposals that are allowed. The more plainly a control asks for the key, the less chance one needs."""
        sure, doubted = dict[int, str](), dict[int, str]()
        for i, entry in enumerate(self.entries):
            key, chance = next((proposed[index] for index in entry.record["source"] if index in proposed), ("", 0))
            if not key or i in decided or not self.allows(i, key):
                continue
            asks = self.asks[key][i]
            if chance >= (POSSIBLE if asks else LIKELY):
                sure[i] = key
            elif asks >= Asks.IN_OTHER_WORDS and not self.secrets[key]:
                doubted[i] = key
        placed = {*sure.values(), *decided.values()}
        return sure | {i: key for i, key in doubted.items() if key not in placed}

    def keys_by_control(self, proposed: Mapping[int, Proposal]) -> dict[int, str]:
        """What the standard decides, what the policy proposes and the rules allow, and what a key's own name says."""
        decided = self.by_the_standard()
        keys = {i: key for i, key in decided.items() if key is not None} | self._convincing(proposed, decided)
        for key in sorted(self.profile, key=lambda key: -max(self.asks[key], default=0)):
            plainest = self.plainest(key)
            if len(plainest) != 1 or (i := plainest[0]) in decided or not self.allows(i, key):
                continue
            asks, rival = self.asks[key][i], self.asks[keys[i]][i] if i in keys else Asks.NOT
            record = self.entries[i].record
            is_the_policys = is_common(key) and not record.get("value")  # no list of words stands in for it
            is_plain = asks >= (Asks.BY_NAME if is_the_policys else Asks.IN_OTHER_WORDS)
            wins = not rival or (asks > rival and is_captioned(self.entries[i], key))
            is_free = key not in keys.values() or asks == Asks.BY_NAME
            if (is_plain or record["type"] in ("checkbox", "radio")) and wins and is_free:
                keys[i] = key
        for i, entry in enumerate(self.entries):
            follows_a_password = i - 1 in keys and self.wanted[i - 1] == self.wanted[i] == secrets.PASSWORD
            if follows_a_password and repeats_the_box_before(entry) and i not in decided:
                keys[i] = keys[i - 1]
        return keys

    def entered(self, i: int, key: str) -> Filled | str | None:
        """Or why the control would not take the value, or None if nothing is to be done."""
        (record, tag, _), value = self.entries[i], self.profile[key]
        if record["type"] == "checkbox":
            is_wanted = value.lower() not in NO
            is_needed = is_wanted or record["value"]
            return Filled(tag.index, title_of(record), key, "yes" if is_wanted else "no") if is_needed else None
        if "options" not in record:
            return objection(record, tag, value) or Filled(tag.index, title_of(record), key, value)
        if (option := _option_for(self.page, self.entries[i], value)) is None:
            return "is not one of its options"
        index = record["source"][record["options"].index(option)] if record["type"] == "radio" else tag.index
        return Filled(index, title_of(record), key, option)


def enter(page: Page, profile: Mapping[str, str], proposed: Mapping[int, Proposal]) -> Filling:
    """`proposed` has a key of the profile for some controls, by their index."""
    rules = _Rules(page, profile)
    keys, filling = rules.keys_by_control(proposed), Filling([], {}, [])
    for i, key in sorted(keys.items()):
        if isinstance(result := rules.entered(i, key), Filled):
            filling.filled.append(result)
        elif result:
            index = rules.entries[i].tag.index
            filling.refused[index] = key
            filling.notes.append(f"control {index} is left alone: the value of {key!r} {result}")
    if unplaced := [key for key in profile if key not in keys.values()]:
        filling.notes.append(f"no control plainly asks for {', '.join(map(repr, unplaced))}")
    return filling
