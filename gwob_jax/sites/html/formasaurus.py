"""The annotated pages that ship in the Formasaurus package (MIT), labelled by Mikhail Korobov and contributors.

The mapping from their field types to our keys is model-labelled. Only the package's data is read: its code is not run.
"""

import copy
import importlib.util
import json
import random
from collections.abc import Iterator
from pathlib import Path

from gwob_jax.errors import InputError, needs_extra
from gwob_jax.sites.design.parts import Site
from gwob_jax.sites.html.page import Page, read_page
from gwob_jax.sites.html.parsing import parse
from gwob_jax.sites.html.task import ANY, Labels, site_with_task

_KEYS = {
    "username": "us", "password": "p1 p2", "email": "e1 e2", "first name": "n1", "middle name": "n2",
    "last name": "n3", "full name": "nf", "birth day": "bd", "birth month": "bm", "birth year": "by",
    "birth date": "bD", "country": "Co", "city": "Ci", "state": "St", "postal code": "Zi", "phone": "ph",
    "street address": "Ad Sa A1", "address line 2": "A2 A#", "card number": "c#", "card security code": "cs",
    "card name": "ch", "card expiry month": "cm", "card expiry year": "cy",
    ANY: "XX -- ns hp OT ON OD Od Om Oy OR Sn S# PO cA P0 P1 P2 P3",
}  # fmt: skip
_KEY_OF = {short: key for key, shorts in _KEYS.items() for short in shorts.split()}
_MOST_CONTROLS = 24  # the few longer forms would put all of training in a larger size class
_EITHER = "ue"  # username or email

# Every page of a site that the benchmark of real forms tests on.
_TEST_PAGES = """
    4 7 10 48 49 50 51 68 69 70 71 79 83 84 85 101 102 104 105 106 115 144 145 146 147 148 149 150 151 152 153 156
    157 158 159 160 161 162 163 164 177 178 195 196 203 204 205 206 207 208 209 211 212 219 220 221 222 225 226 232
    234 239 244 249 250 251 256 260 261 286 287 288 289 290 300 301 302 303 311 312 313 314 315 316 318 319 325 326
    327 328 329 330 332 333 334 340 341 342 343 344 349 350 351 359 360 361 362 363 364 365 366 371 372 373 374 375
    376 377 378 395 396 398 409 420 421 429 430 431 432 433 434 444 445 446 447 448 459 460 461 462 470 471 472 473
    474 475 499 500 511 512 519 520 521 522 523 526 549 550 554 555 556 574 575 580 581 582 583 584 585 586 587 592
    593 594 595 596 597 598 599 600 601 602 603 604 605 606 607 608 609 613 614 615 632 633 634 635 639 640 641 642
    643 644 645 646 678 679 680 683 684 685 686 705 706 707 708 709 776 777 778 779 788 789 790 791 792 798 799 800
    805 811 812 813 814 815 816 828 829 830 833 834 835 836 838 839 840 841 842 843 845 846 847 848 849 873 874 875
    887 889 902 911 912 913 914 937 940 941 942
"""


def _data_folder() -> Path:
    spec = importlib.util.find_spec("formasaurus")
    if spec is None or spec.origin is None:
        raise InputError(needs_extra("this set", "formasaurus"))
    return Path(spec.origin).parent / "data"


def annotated_forms(test: bool) -> Iterator[tuple[str, Page, dict[str, str]]]:
    """Each form that asks for one of our keys: its name, the form alone, and its field types by name."""
    folder, held_out = _data_folder(), {f"html/{number}.html" for number in _TEST_PAGES.split()}
    for name, about in json.loads((folder / "index.json").read_text(encoding="utf-8")).items():
        fields = about.get("visible_html_fields") or []
        useful = [any(_KEY_OF.get(short, ANY) != ANY or short == _EITHER for short in f.values()) for f in fields]
        if (name in held_out) != test or not any(useful):
            continue
        forms = parse((folder / name).read_bytes().decode(errors="replace")).css("form")
        for i, (form, types) in enumerate(zip(forms, fields, strict=True) if len(forms) == len(fields) else ()):
            page = read_page(form.html or "") if useful[i] else None
            if page and page.controls and (test or len(page.controls) <= _MOST_CONTROLS):
                yield f"formasaurus/{Path(name).stem}/{i}", page, types


def _blur(page: Page, rng: random.Random) -> None:
    """Take away one kind of clue, so that a policy learns to use the others."""
    lost = rng.choice([(), (), ("classes",), ("id", "classes"), ("name", "id", "classes"), ("near",)])
    for entry in page.controls:
        is_captioned = entry.record["label"] or entry.record.get("placeholder") or entry.record["near"]
        entry.record.update(
            dict.fromkeys(lost, "") if is_captioned and (entry.record["name"] or "near" not in lost) else {}
        )
        if rng.random() < 0.8:
            entry.record["value"] = ""


def formasaurus_sites(test: bool = False, copies: int = 1) -> list[Site]:
    """Each further copy of a form has another profile, and fewer clues."""
    sites = []
    for name, page, types in annotated_forms(test):
        for number in range(copies):
            rng = random.Random(f"{name} {number}")
            twins = {id(entry.tag): entry.tag for entry in page.controls + page.buttons}  # tags never change
            twins |= {id(tag): tag for entry in page.controls + page.buttons for tag in filter(None, [entry.form])}
            own = Page(name, *copy.deepcopy(page[1:4], twins), page.every_control, page.left_out)
            keys = _KEY_OF | {_EITHER: rng.choice(("email", "username")) if number else "email"}
            shorts = {str(tag.index): types.get(tag.attributes.get("name", ""), "XX") for tag in page.every_control}
            if number:
                _blur(own, rng)
            close = _EITHER not in types.values() and number % 4 == 3
            labels = Labels({index: keys.get(short, "") for index, short in shorts.items()})
            sites.append(site_with_task(own, labels, rng, close).site)
    return sites
