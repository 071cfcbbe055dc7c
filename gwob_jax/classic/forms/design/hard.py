"""The hard set: varied wordings, decoys, shipping and billing twins, and dependencies."""

import random
from typing import Any

from gwob_jax.classic.forms.design import profile_values as values
from gwob_jax.classic.forms.design.generator import NEXT_BUTTONS, TRAPS
from gwob_jax.classic.forms.design.reading import load_designs
from gwob_jax.classic.forms.design.site import Design

# concept: (type, values, labels, keys). The last label and the last key are kept for the test split.
Concept = tuple[str, tuple[str, ...], str, str]
_GENERAL: dict[str, Concept] = {
    "given": ("text", values.FIRST_NAMES, "First name|Given name|Forename|Your first name",
              "first name|given name|personal given name"),
    "family": ("text", values.LAST_NAMES, "Last name|Family name|Surname|Your family name",
               "last name|surname|legal last name"),
    "email": ("text", values.USERNAMES, "Email|E-mail address|Contact email|Where can we email you?",
              "email|mail address|primary email"),
    "secret": ("password", values.PASSWORDS, "Password|Passphrase|Account password|Choose a password",
               "password|secret|login passphrase"),
    "card": ("text", values.CARD_NUMBERS, "Card number|Credit card|Payment card|Number on your card",
             "card number|credit card|long card number"),
    "code": ("text", values.CARD_CODES, "Security code|CVV|Card verification|Three-digit security code",
             "cvv|security code|verification digits"),
    "guests": ("number", values.PARTY_SIZES, "Guests|Number of people|Party size|How many guests?",
               "guests|people|size of party"),
    "delivery": ("radio", ("Standard", "Express", "Pickup"), "Delivery|Delivery speed|Dispatch|Pick a delivery",
                 "delivery|dispatch method|speed of delivery"),
    "language": ("select", ("English", "French", "Hindi"), "Language|Preferred language|Locale|Site language",
                 "language|locale|spoken language"),
    "news": ("checkbox", (), "Newsletter|Send me offers|Subscribe|Join our newsletter",
             "newsletter|offers|subscribe to offers"),
}  # fmt: skip
_ADDRESS: dict[str, Concept] = {
    "street": ("text", values.STREETS, "Street|Street address|Address line|House and street",
               "street|address|street line"),
    "town": ("text", values.CITIES, "City|Town|Locality|Town or city", "city|town|home town"),
    "post": ("text", values.POSTAL_CODES, "ZIP|Postcode|Postal code|ZIP or postcode", "zip|postcode|postal zip"),
}  # fmt: skip
_SECTIONS = {
    "shipping": "Shipping address|Ship to|Shipping details|Your shipping information",
    "billing": "Billing address|Bill to|Billing details|Your billing information",
}
_DECOYS = "Middle name|Company|Fax number|Referral code|Gift message|Nickname|Old password|Backup email"


class _Builder:
    def __init__(self, rng: random.Random, held_out: bool) -> None:
        self.rng, self.held_out = rng, held_out
        self.primitives: dict[str, dict[str, Any]] = {}

    def wording(self, wordings: str) -> tuple[int, str]:
        *seen, kept = enumerate(wordings.split("|"))
        return kept if self.held_out and self.rng.random() < 0.5 else self.rng.choice(seen)

    def field(self, concept: str, about: Concept, wording: tuple[int, str] | None = None, section: str = "") -> str:
        kind, pool, labels, keys = about
        (i, label), (j, key) = wording or self.wording(labels), self.wording(keys)
        name = f"{section}_{concept}_{i}{j}".lstrip("_")
        definition: dict[str, Any] = {"type": kind, "label": label, "key": f"{section} {key}".strip()}
        self.primitives[name] = definition | ({"values": list(pool)} if pool else {})
        return name

    def plain(self, name: str, kind: str, label: str) -> str:
        self.primitives[name] = {"type": kind, "label": label}
        return name

    def twins(self) -> list[str]:
        """Two sections whose controls read alike, under different headings."""
        concepts = self.rng.sample(list(_ADDRESS), self.rng.randint(1, 3))
        labels = {concept: self.wording(_ADDRESS[concept][2]) for concept in concepts}
        names = []
        for section in self.rng.sample(list(_SECTIONS), 2):
            i, title = self.wording(_SECTIONS[section])
            names.append(self.plain(f"{section}_title_{i}", "heading", title))
            names += [self.field(concept, _ADDRESS[concept], label, section) for concept, label in labels.items()]
        return names


def hard_site(rng: random.Random, held_out: bool) -> Design:
    builder = _Builder(rng, held_out)
    pages: list[list[str]] = [[] for _ in range(rng.randint(1, 3))]
    for concept in rng.sample(list(_GENERAL), rng.randint(3, 8)):
        rng.choice(pages).append(builder.field(concept, _GENERAL[concept]))
    for i, label in rng.sample(list(enumerate(_DECOYS.split("|"))), rng.randint(1, 3)):
        rng.choice(pages).append(builder.plain(f"decoy_{i}", "text", label))

    dependencies: list[dict[str, Any]] = []
    twins_page = rng.randrange(len(pages))
    for number, page in enumerate(pages):
        rng.shuffle(page)
        button = "submit" if number == len(pages) - 1 else rng.choice(NEXT_BUTTONS)
        if len(page) >= 2:
            dependencies.append({"show": page[-1], "after": rng.choice(page[:-1])})
            dependencies.append({"enable": button, "after": rng.sample(page, 2), "page": number})
        page += builder.twins() if number == twins_page else []
        page += [*rng.sample(TRAPS, rng.randint(1, 3)), button]
    record = {
        "action": [name for page in pages for name in page],
        "action_page": [number for number, page in enumerate(pages) for _ in page],
        "primitives": builder.primitives,
        "dependencies": dependencies,
    }
    return load_designs(record)[0]
