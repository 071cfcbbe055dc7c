"""Whole forms right, on labelled forms of real sites: a policy, a keyword rule and a linear classifier.

    python benchmarks/real_forms.py forms.jsonl.xz checkouts.jsonl.xz --split test

Each record has `html`, `profile`, `answer`, `unscored`, `source` and `split`. The classifier learns from the train
split. It also times `fill_form`, and counts the secrets that go astray when a needed key is missing.
"""

import argparse
import json
import lzma
import re
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import gwob_jax
from gwob_jax.agents.filling import PageToFill
from gwob_jax.page.secrets import kind_named, kind_of_secret
from gwob_jax.page.words import words_of
from gwob_jax.sites.html.entering import POSSIBLE
from gwob_jax.sites.html.page import read_page
from gwob_jax.train.results import wilson_interval

Record = dict[str, Any]
Filler = Callable[[Record], dict[int, str]]

# The first that matches wins, if the profile has its key. The names in the markup are tried before the captions.
KEYWORDS = {
    "card security code": r"cvv|cvc|ccv|cvn|cv 2|csc|security code",
    "card expiry month": r"exp.*(month|mm)|month.*exp|card.*month",
    "card expiry year": r"exp.*(year|yy)|year.*exp|card.*year",
    "card expiry": r"\bexp|mm yy",
    "card name": r"holder|owner|name on card|(card|cc) name",
    "card number": r"card ?n|cc ?num|credit",
    "new password": r"new pass|confirm",
    "password": r"pass|pwd|senha|пароль",
    "email": r"mail|login|correo|courriel|sähköposti",
    "username": r"user|login|nick|account|usuario|benutzer|логин",
    "first name": r"first|fname|given|vorname|prénom|etunimi|nombre|voornaam",
    "middle name": r"middle",
    "last name": r"last|lname|surname|family|nachname|\bnom\b|apellido|cognome|sukunimi|achternaam",
    "phone": r"phone|\btel|mobil|puhelin|celular|телефон",
    "postal code": r"zip|post(al|code| code|inumero|nummer|leitzahl)|plz|\bcap\b|\bcep\b",
    "address line 2": r"(address|addr|line|street) (2|two)|\bapt|suite|compl[eé]ment",
    "city": r"city|town|ville|stadt|\bort\b|ciudad|città|cidade|plaats",
    "state": r"state|provinc|region|county\b|zone",
    "country": r"country|\bland\b|pays|pa[ií]s|paese",
    "street address": r"address|addr|street|adress|stra(ss|ß)e|direcci|indirizzo|osoite",
    "birth month": r"month",
    "birth year": r"year",
    "birth date": r"birth|dob",
    "birth day": r"day",
    "full name": r"name|author|nome|\bnom\b",
}
_ASKED_TWICE = ("street address", "postal code", "city")
_BUCKETS, _EPOCHS = 2**16, 15
_PARTS = ("type", "label", "placeholder", "name", "id", "near")


def controls_of(form: Record, parts: Sequence[str] = _PARTS) -> dict[int, list[str]]:
    """The words of each box and select, by its index."""
    return {
        record["source"][0]: [word for part in parts for word in words_of(record.get(part, ""))]
        for record in form["controls"]
        if record["type"] not in ("checkbox", "radio")
    }


def by_keywords(form: Record) -> dict[int, str]:
    rules = [(key, pattern) for key, pattern in KEYWORDS.items() if key in form["profile"]]
    filled: dict[int, str] = {}
    for parts in (("type", "name", "id"), ("label", "placeholder"), ("near",)):
        for index, words in controls_of(form, parts).items():
            if key := next((key for key, rule in rules if re.search(rule, " ".join(words))), None):
                filled.setdefault(index, key)
    return filled


def linear_classifier(forms: list[Record]) -> Filler:
    """Softmax regression on hashed words and runs of four letters, among the keys that the profile has."""
    keys, rng = ["", *KEYWORDS], np.random.default_rng(0)
    weights = np.zeros((_BUCKETS, len(keys)))

    def features(words: list[str]) -> np.ndarray:
        grams = {f"<{word}>"[i : i + 4] for word in words for i in range(len(word))} | set(words)
        return np.array([zlib.crc32(gram.encode()) % _BUCKETS for gram in sorted(grams)])

    def scores(row: np.ndarray, form: Record) -> np.ndarray:
        return np.where([not key or key in form["profile"] for key in keys], weights[row].sum(axis=0), -np.inf)

    examples = [
        (features(words), form, keys.index(form["answer"].get(str(index), "")))
        for form in forms
        for index, words in controls_of(form).items()
        if index not in form["unscored"]
    ]
    for i in rng.permutation(np.tile(np.arange(len(examples)), _EPOCHS)):
        row, form, right = examples[i]
        chances = np.exp((each := scores(row, form)) - each.max())
        weights[row] -= 0.05 * (chances / chances.sum() - np.eye(len(keys))[right])

    def fill(form: Record) -> dict[int, str]:
        chosen = {index: keys[scores(features(words), form).argmax()] for index, words in controls_of(form).items()}
        return {index: key for index, key in chosen.items() if key}

    return fill


def is_right(form: Record, filled: dict[int, str]) -> bool:
    return {str(index): key for index, key in filled.items() if index not in form["unscored"]} == form["answer"]


def kinds_of(form: Record) -> Iterator[str]:
    """The rows of the table that it counts in."""
    yield form["set"]
    keys = list(form["answer"].values())
    yield f"{form['set']}, {'8 or more' if len(keys) >= 8 else '3 to 7' if len(keys) >= 3 else '1 or 2'} to fill"
    if any(keys.count(key) > 1 for key in _ASKED_TWICE):
        yield f"{form['set']}, an address twice"


def leaks(form: Record, policy: Any) -> bool:
    """Whether a secret goes into a wrong control, with the whole profile or with any one needed key missing."""
    secret = {key for key, value in form["profile"].items() if kind_of_secret(key, value)}
    for missing in {None, *form["answer"].values()} if secret else ():
        profile = {key: value for key, value in form["profile"].items() if key != missing}
        for index, key in gwob_jax.fill_form(form["html"], profile, policy).items() if secret & set(profile) else ():
            right = form["answer"].get(str(index))
            if key in secret and index not in form["unscored"] and kind_named(right or "") != kind_named(key):
                return True
    return False


def rate(results: list[bool]) -> str:
    low, high = wilson_interval(sum(results), len(results))
    return f"{np.mean(results):.1%} ({low:.0%} to {high:.0%})"


def read_forms(path: Path) -> Iterator[Record]:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for form in map(json.loads, file):
            controls = [entry.record for entry in read_page(form["html"]).controls]
            yield form | {"set": path.name.partition(".")[0], "controls": controls}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--policy", default="forms")
    options = parser.parse_args()
    every = [form for path in options.files for form in read_forms(path)]
    forms = [form for form in every if form["split"] == options.split]
    policy, seconds = gwob_jax.load_policy(options.policy), []

    def by_fill_form(form: Record) -> dict[int, str]:
        started = time.perf_counter()
        filled = gwob_jax.fill_form(form["html"], form["profile"], policy)
        seconds.append(time.perf_counter() - started)
        return filled

    def with_refused_values(form: Record) -> dict[int, str]:
        filling = PageToFill(read_page(form["html"]), form["profile"]).fill(policy)
        return {each.control: each.key for each in filling.filled} | filling.refused

    def by_the_network(form: Record) -> dict[int, str]:
        proposals = PageToFill(read_page(form["html"]), form["profile"]).proposals(policy)
        return {index: key for index, (key, chance) in proposals.items() if chance >= POSSIBLE}

    fillers: dict[str, Filler] = {
        "`fill_form`": by_fill_form,
        "With refused values": with_refused_values,
        "Its network alone": by_the_network,
        "A keyword rule": by_keywords,
        "A linear classifier": linear_classifier([form for form in every if form["split"] == "train"]),
    }
    results = defaultdict(list)
    for form in forms:
        rights = [is_right(form, fill(form)) for fill in fillers.values()]
        for kind in kinds_of(form):
            results[kind].append(rights)
    print(f"| Forms | Count | {' | '.join(fillers)} |\n{'|---' * (2 + len(fillers))}|")
    for kind, rows in sorted(results.items()):
        print(f"| {kind} | {len(rows)} | {' | '.join(rate(list(column)) for column in zip(*rows, strict=True))} |")
    usual, slow = 1000 * np.percentile(seconds[1:], [50, 90])
    print(f"After its first call, fill_form takes {usual:.0f} ms at the median, and {slow:.0f} ms in one form of ten.")
    print(f"A secret went astray in {sum(leaks(form, policy) for form in forms)} of {len(forms)} forms.")


if __name__ == "__main__":
    main()
