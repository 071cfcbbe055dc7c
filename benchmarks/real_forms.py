"""Whole forms right, on labelled forms of real sites: a policy, a keyword rule and a linear classifier.

    python benchmarks/real_forms.py forms.jsonl.xz --split test

Each record has `html`, `profile`, `answer`, `unscored`, `source` and `split`.
The classifier learns from the train split.
"""

import argparse
import json
import lzma
import re
import time
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

import gwob_jax
from gwob_jax.page.words import words_of
from gwob_jax.sites.html.page import read_page

Record = dict[str, Any]
Filler = Callable[[Record], dict[int, str]]

# The first that matches wins, if the profile has its key.
KEYWORDS = {
    "card security code": r"cvv|cvc|security code",
    "card expiry month": r"exp.*month|month.*exp",
    "card expiry year": r"exp.*year|year.*exp",
    "card expiry": r"expir|mm yy",
    "card name": r"holder|name on card",
    "card number": r"card|cc num",
    "new password": r"new pass|confirm",
    "password": r"password",
    "email": r"mail|login",
    "username": r"user|login|nick|account",
    "first name": r"first|fname|given",
    "middle name": r"middle",
    "last name": r"last|lname|surname|family",
    "phone": r"phone|tel|mobile",
    "postal code": r"zip|post",
    "address line 2": r"(address|line|street) 2|apt|suite",
    "city": r"city|town",
    "state": r"state|province|region",
    "country": r"country",
    "street address": r"address|street",
    "birth month": r"month",
    "birth year": r"year",
    "birth date": r"date|dob",
    "birth day": r"day",
    "full name": r"name|author",
}
_BUCKETS, _EPOCHS = 2**16, 15


def controls_of(form: Record) -> dict[int, list[str]]:
    """The words of each box and select, by its index."""
    records = (entry.record for entry in read_page(form["html"]).controls)
    parts = ("type", "label", "placeholder", "name", "id", "near")
    return {
        record["source"][0]: [word for part in parts for word in words_of(record.get(part, ""))]
        for record in records
        if record["type"] not in ("checkbox", "radio")
    }


def by_keywords(form: Record) -> dict[int, str]:
    rules = [(key, pattern) for key, pattern in KEYWORDS.items() if key in form["profile"]]
    found = {
        i: [key for key, rule in rules if re.search(rule, " ".join(words))] for i, words in controls_of(form).items()
    }
    return {index: keys[0] for index, keys in found.items() if keys}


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


def is_plain_login(form: Record) -> bool:
    keys = list(form["answer"].values())
    names, passwords = keys.count("email") + keys.count("username"), keys.count("password")
    return names <= 1 and passwords <= 1 and names + passwords == len(keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--split", default="test")
    parser.add_argument("--source", help="only the forms from this source")
    parser.add_argument("--policy", default="forms")
    options = parser.parse_args()
    with lzma.open(options.file, "rt", encoding="utf-8") as file:
        every = [json.loads(line) for line in file]
    forms = [form for form in every if form["split"] == options.split and options.source in (None, form["source"])]
    policy = gwob_jax.load_policy(options.policy)
    fillers: dict[str, Filler] = {
        "keyword rule": by_keywords,
        "linear classifier": linear_classifier([form for form in every if form["split"] == "train"]),
        "policy": lambda form: gwob_jax.fill_form(form["html"], form["profile"], policy),
    }
    others = np.array([not is_plain_login(form) for form in forms])
    for name, fill in fillers.items():
        started = time.perf_counter()
        right = np.array([is_right(form, fill(form)) for form in forms])
        print(
            f"{name:<18} {right.mean():.1%} of {len(forms)} forms, and {right[others].mean():.1%} of the "
            f"{others.sum()} that are not plain logins ({time.perf_counter() - started:.0f} s)"
        )


if __name__ == "__main__":
    main()
