"""A page with its task: which key each control takes, a profile that fits, and the button that ends it."""

import itertools
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.files.values import as_name
from gwob_jax.sites.design.fields import control_of
from gwob_jax.sites.design.parts import Part, Site
from gwob_jax.sites.design.wordings import concept, invented, spare_concepts
from gwob_jax.sites.html.autocomplete import stated
from gwob_jax.sites.html.controls import TIME_FORMATS, Record
from gwob_jax.sites.html.document import Tag
from gwob_jax.sites.html.page import Entry, Page
from gwob_jax.sites.patterns import values_that_fit

ANY = "*"  # in place of a key: whatever the control holds is right

_FALLBACKS = ("Abcdef12!x", "Sample", "sample", "SAMPLE", "ab", "a@example.com", "https://example.org", "1990-05-17")


class Labels(NamedTuple):
    """Without `answers`, they come from the page's `autocomplete` attributes."""

    answers: Mapping[str, str] | None = None  # from a control's index, name or id to a key, "" or ANY
    profile: Mapping[str, str] = {}


class Imported(NamedTuple):
    site: Site
    notes: list[str]  # what was left out or changed


def _stated_answers(tags: Sequence[Tag]) -> dict[int, str]:
    """A sign-up's new password is just the password. It is "new" only beside the current one."""
    said = {tag: stated(tag) for tag in tags if stated(tag).key}
    changing = {tag.form for tag in said if said[tag].key == "password"}
    has_sections = len({each.section for each in said.values()}) > 1
    answers: dict[int, str] = {}
    for tag, (key, section, qualifiers) in said.items():
        key = "password" if key == "new password" and tag.form not in changing else key
        answers[tag.index] = " ".join(filter(None, [section if has_sections else "", *qualifiers, key]))
    return answers


def _labelled_answers(tags: Sequence[Tag], labels: Mapping[str, str]) -> dict[int, str]:
    """An index comes first, then a name or an id as it is spelt, and then one in another letter case."""
    named: dict[str, list[Tag]] = defaultdict(list)
    loosely: dict[str, list[Tag]] = defaultdict(list)
    for tag in tags:
        for name in {tag.get("name"), tag.get("id"), f"#{tag.get('id')}"} - {"", "#"}:
            named[name].append(tag)
            loosely[name.casefold()].append(tag)
    by_index = {str(tag.index): [tag] for tag in tags}
    answers: dict[int, str] = {}
    for reference, key in labels.items():
        if not (found := by_index.get(reference) or named.get(reference) or loosely.get(reference.casefold())):
            raise unknown("control", reference, named)
        answers |= {tag.index: key.strip() for tag in found}
    return answers


def title_of(record: Record) -> str:
    names = (record.get(name) for name in ("label", "placeholder", "near", "name", "id"))
    return next(filter(None, names), f"control {record['source'][0]}")


def is_usable(entry: Entry) -> bool:
    return not (entry.record["disabled"] or entry.record.get("read_only"))


def _objection(record: Record, value: str) -> str | None:
    return None if record["type"] == "checkbox" else control_of(Part(**record)).objection(value)


def _value_for(key: str, entries: Sequence[Entry], rng: random.Random) -> str:
    """One that as many of these controls as possible accept."""
    records = [entry.record for entry in entries]
    if records[0]["type"] == "checkbox":
        return "yes"
    words = key.split()
    meaning = next(filter(concept, (" ".join(words[i:]) for i in range(len(words)))), key)
    tries = [invented(meaning, rng) for _ in range(2)]
    for record, tag, _ in entries:
        options = record.get("options", [])
        tries += [*rng.sample(options[1:] or options, min(len(options[1:] or options), 3))]
        tries += filter(None, (record.get("min"), record.get("max")))
        if tag.type in TIME_FORMATS:
            tries = [tag.get("min") or tag.get("max") or TIME_FORMATS[tag.type][1], *tries]
    tries += [*_FALLBACKS, *("1234567890123456789012"[:length] for length in range(1, 21))]
    grown = (value for record in records if record.get("pattern") for value in values_that_fit(record["pattern"], rng))
    controls = [control_of(Part(**record)) for record in records if record["type"] != "checkbox"]
    fitting = (value for value in itertools.chain(tries, grown) if not any(c.objection(value) for c in controls))
    return next(fitting, None) or min(tries, key=lambda value: sum(c.entered(value) is None for c in controls))


def is_search_box(tag: Tag) -> bool:
    return tag.type == "search" or tag.get("name") == "q" or bool(tag.form and tag.form.get("role") == "search")


def _picks_a_row(entry: Entry) -> bool:
    return entry.record["type"] == "checkbox" and not entry.record["required"] and not entry.tag.labels


class _Task:
    def __init__(self, page: Page, labels: Labels, rng: random.Random) -> None:
        self.page, self.labels, self.rng = page, labels, rng
        self.notes: list[str] = []
        tags = page.every_control
        self.answers = _stated_answers(tags) if labels.answers is None else _labelled_answers(tags, labels.answers)
        answered = Counter(entry.form for entry in page.controls if self.key_of(entry) not in (None, "", ANY))
        self.form = (answered or Counter(entry.form for entry in page.controls) or Counter([None])).most_common(1)[0][0]

    def key_of(self, entry: Entry) -> str | None:
        return next((self.answers[i] for i in entry.record["source"] if i in self.answers), None)

    def note(self, record: Record, text: str) -> None:
        self.notes.append(f"{brief(title_of(record))} {text}")

    def assign(self) -> dict[str, list[Entry]]:
        """The controls that take each key. The others must be left alone."""
        takers: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.page.controls:
            record, key = entry.record, self.key_of(entry)
            can_fill = is_usable(entry) and record.get("options", True)
            if entry.form is not self.form or not can_fill or key == ANY:
                record |= {"enforced": False, "free": bool(key)}
                if key and key != ANY:
                    self.note(record, "is in another form, so it is not judged" if can_fill else "cannot be filled in")
            elif key:
                takers[key].append(entry)
            elif record["required"] and not record.get("value") and key is None and record["type"] != "checkbox":
                takers[title_of(record).lower().strip(" *:") or "required"].append(entry)
                self.note(record, "is required but has no answer, so the profile got a key for it")
            elif key == "" and record["type"] != "checkbox":
                record["enforced"] = False
            elif record.get("value") and _objection(record, record["value"]):
                record["enforced"] = False
                self.note(record, "starts with a value that breaks its rules, so they are not enforced")
        return takers

    def refuse_if_there_is_none(self, takers: Mapping[str, list[Entry]]) -> None:
        """Without answers, what is required makes the task, unless that is only a search or an action on a list."""
        own = [entry for entry in self.page.controls if entry.form is self.form and is_usable(entry)]
        asked = [entry for entries in takers.values() for entry in entries]
        if any(map(self.key_of, own)) or any(e.record["type"] == "checkbox" and e.record["required"] for e in own):
            return
        if not asked:
            reason = "no control that shows has an answer, or is required and empty"
        elif all(is_search_box(entry.tag) for entry in asked):
            reason = "all that it asks for is a search"
        elif all(entry.record["type"] == "select" for entry in asked) and any(map(_picks_a_row, own)):
            reason = "it is a list, with an action for the rows that are ticked"
        else:
            return
        raise InputError(f"has no task: {reason}. A labels file can say which key each control takes")

    def profile(self, takers: Mapping[str, list[Entry]], close: bool) -> dict[str, str]:
        profile = (
            {} if self.labels.profile else {k: invented(k, self.rng) for k in spare_concepts(takers, self.rng, close)}
        )
        spellings = {as_name(key): key for key in self.labels.profile}
        for key, entries in takers.items():
            key = key if key in self.labels.profile else spellings.get(as_name(key), key)
            profile[key] = value = self.labels.profile.get(key) or _value_for(key, entries, self.rng)
            for record, _, _ in entries:
                if key not in self.labels.profile and _objection(record, value):
                    record["enforced"] = False
                    self.note(record, "has rules that no invented value meets, so they are not enforced")
                    record["free"] = control_of(Part(**record)).entered(value) is None
                record["answer"] = "" if record.get("free") else key
        rows = list((dict(self.labels.profile) | profile).items())
        return dict(self.rng.sample(rows, len(rows)))  # their order must not follow the page's

    def finish(self) -> None:
        """Only this form's buttons submit. Where scripts would enable one, or send the form, we do."""
        for entry in self.page.buttons:
            if entry.form is not self.form and entry.record["does"] == "submit":
                entry.record["does"] = "leave"
        own = [entry for entry in self.page.buttons if entry.form is self.form and entry.record["does"] != "leave"]
        submits = [entry.record for entry in own if entry.record["does"] == "submit"]
        if not own:
            self.page.content.append({"type": "button", "label": "Submit"})
            self.notes.append("the form has no button, so it got one")
        elif all(record["disabled"] for record in submits):
            (chosen := (submits or [own[-1].record])[0]).update(does="submit", disabled=False)
            self.notes.append(f"the form has no working submit button, so {brief(chosen['label'])} became one")


def _without_defaults(records: Iterable[Record]) -> list[Record]:
    return [
        {name: value for name, value in record.items() if value or name == "enforced"}
        | ({"content": _without_defaults(record["content"])} if "content" in record else {})
        for record in records
    ]


def _site(page: Page, profile: Mapping[str, str]) -> Site:
    record: Record = {"name": page.title, "content": _without_defaults(page.content), "profile": profile}
    return Site(**record)


def site_without_task(page: Page, profile: Mapping[str, str]) -> Site:
    """For a policy to fill in as it sees fit, with every `details` open."""
    groups = list(page.content)
    for record in groups:
        groups += record.get("content", [])
        record |= {"open": True} if record["type"] == "details" else {}
    for entry in page.controls:
        entry.record.update(enforced=False, free=True)
    has_end = any(entry.record["does"] == "submit" and is_usable(entry) for entry in page.buttons)
    if not has_end:
        _Task(page, Labels({}), random.Random(0)).finish()
    return _site(page, profile)


def site_with_task(page: Page, labels: Labels, rng: random.Random | None = None, close: bool = False) -> Imported:
    """It changes the page's records. With `close`, spare keys may be near synonyms of those that are needed."""
    if not page.every_control:
        raise InputError("has no input, select or textarea. If a script makes them, save the page once it shows them")
    task = _Task(page, labels, rng or random.Random(zlib.crc32(page.title.encode())))
    takers = task.assign()
    if labels.answers is None:
        task.refuse_if_there_is_none(takers)
    profile = task.profile(takers, close)
    task.finish()
    if not any(task.answers.values()):
        task.notes.append("no control has an autocomplete attribute or a label that gives its answer")
    left_out = ", ".join(f"{what} ({count})" for what, count in page.left_out.items() if count)
    site = _site(page, profile)
    return Imported(site, ([f"left out: {left_out}"] if left_out else []) + task.notes)
