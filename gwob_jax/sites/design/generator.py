"""Sites of graded difficulty.

Level 1 is one plain form. Level 2 adds a widget, and level 3 two or three, with twin addresses. Level 4, which
training never shows, has four, no telling names in its HTML, and held-out wordings throughout.
"""

import itertools
import random

from gwob_jax.core.chance import sometimes
from gwob_jax.sites.design.forms import FormWriter, Record, Style
from gwob_jax.sites.design.parts import Site

LEVELS = (1, 2, 3, 4)
_SECTIONED = ("tabs", "accordion", "list", "details", "dialog")
WIDGETS = (*_SECTIONED, "wizard", "condition", "banner", "menu")
# Training never shows both of a pair, and each held-out site of level 3 does.
HELD_OUT_PAIRS = (
    {"wizard", "tabs"},
    {"accordion", "dialog"},
    {"list", "banner"},
    {"details", "menu"},
    {"condition", "tabs"},
)


def widgets_for(rng: random.Random, level: int, held_out: bool) -> list[str]:
    while True:
        widgets = rng.sample(WIDGETS, (0, 1, rng.randint(2, 3), 4)[level - 1])
        if any(pair <= set(widgets) for pair in HELD_OUT_PAIRS) == (held_out and level >= 3):
            return widgets


def _split(parts: list[Record], count: int, rng: random.Random) -> list[list[Record]]:
    cuts = sorted(rng.sample(range(1, len(parts)), min(count, len(parts)) - 1))
    return [parts[start:stop] for start, stop in itertools.pairwise([0, *cuts, len(parts)])]


class _SiteWriter(FormWriter):
    def button(self, phrases: str, does: str) -> Record:
        return {"type": "button", "label": self.phrase(phrases), "does": does}

    def links(self, most: int) -> list[Record]:
        return [{"type": "link", "label": self.phrase("links")} for _ in range(self.rng.randint(0, most))]

    def groups(self, parts: list[Record]) -> list[Record]:
        runs = _split(parts, self.rng.randint(2, 3), self.rng)
        return [{"type": "group", "label": self.phrase("sections"), "content": run} for run in runs]

    def twins(self) -> list[Record]:
        """Two addresses that read alike, under different headings."""
        names = self.rng.sample(["street address", "city", "postal code"], self.rng.randint(1, 2))
        return [
            {"type": "group", "label": self.phrase(kind), "content": [self.control(name, kind) for name in names]}
            for kind in self.rng.sample(["shipping", "billing"], 2)
        ]

    def condition(self) -> Record:
        """A box that reveals or enables a field."""
        box = self.control("business") | {"id": "business"}
        if "answer" not in box:
            box |= {"answer": "business customer"}
            self.profile["business customer"] = "yes"
        field = self.control("company") | {self.rng.choice(("show", "enable")): {"business": "true"}}
        if self.profile[box["answer"]] == "no":
            field.pop("answer", None)
        return {"type": "group", "content": [box, field]}

    def sectioned(self, widget: str, parts: list[Record]) -> list[Record]:
        start = (
            self.rng.randrange(len(parts))
            if widget in ("details", "dialog")
            else self.rng.randrange(len(parts) // 2 + 1)
        )
        kept, moved = parts[:start], parts[start:]
        if widget == "list":
            return [*kept, {"type": "list", "content": moved, "page_size": max(-(-len(moved) // 3), 1)}]
        if widget == "details":
            return [*kept, {"type": "details", "label": self.phrase("openers"), "content": moved}]
        if widget == "dialog":
            content = [*moved, self.button("closes", "close")]
            dialog = {"type": "dialog", "label": self.phrase("sections"), "opener": self.phrase("openers")}
            return [*kept, dialog | {"content": content}]
        return [*kept, {"type": widget, "content": self.groups(moved)}]

    def ending(self, in_menu: bool) -> list[Record]:
        submit: Record = {"type": "button", "label": self.say(self.purpose["buttons"])}
        if in_menu:
            submit = {"type": "menu", "label": self.phrase("menus"), "content": [*self.links(2), submit]}
        others = sometimes(self.rng, 0.3, self.button("quits", "leave")) + self.links(2)
        others.insert(self.rng.randint(0, len(others)), submit)
        return others

    def wizard(self, parts: list[Record], ending: list[Record]) -> Record:
        steps = self.groups(parts)
        for i, step in enumerate(steps):
            onward = [self.button("nexts", "next")] if i < len(steps) - 1 else ending
            back = self.button("backs", "back")
            step["content"] = [*step["content"], *([back] if i > 0 else []), *onward]
        return {"type": "wizard", "content": steps}

    def content(self, widgets: list[str], has_twins: bool) -> list[Record]:
        rng, parts = self.rng, self.controls()
        while widgets and len(parts) < 2:
            parts.append(self.control(rng.choice(sorted({"language", "coupon", "phone"} - self.present))))
        if has_twins and not self.present & {"street address", "city", "postal code"}:
            parts += self.twins()
        if "condition" in widgets and "company" not in self.present:
            parts.insert(rng.randint(0, len(parts)), self.condition())
        for widget in sorted((w for w in widgets if w in _SECTIONED), key=lambda widget: widget == "dialog"):
            parts = self.sectioned(widget, parts)
        holds_submit = "menu" in widgets and rng.random() < 0.5
        ending = self.ending(holds_submit)
        parts = [self.wizard(parts, ending)] if "wizard" in widgets else parts + ending
        top = sometimes(rng, 0.7, {"type": "heading", "label": self.say(self.purpose["headings"])})
        top += sometimes(rng, 0.3, {"type": "paragraph", "label": self.phrase("notes")})
        if "menu" in widgets and not holds_submit:
            top.insert(0, {"type": "menu", "label": self.phrase("menus"), "content": self.links(3)})  # type: ignore[dict-item]
        if "banner" in widgets:
            choices = [*self.links(1), *(self.button("accepts", "close") for _ in range(rng.randint(1, 2)))]
            parts.append({"type": "banner", "label": self.phrase("banners"), "content": choices})
        return [*self.links(2), *top, *parts]


def generate_site(seed: int, level: int = 2, held_out: bool = False) -> Site:
    """One site. A held-out one has wordings, a layout and pairs of widgets that no other has.

    `seed` is any integer, and `level` its difficulty from 1 to 4.

    Example:
        site = gwob_jax.generate_site(seed=7, level=3)
    """
    rng = random.Random(f"{seed} {level} {held_out}")
    held_out |= level == 4
    writer = _SiteWriter(rng, Style(1, 0) if level == 4 else Style(0.5 * held_out))
    content = writer.content(widgets_for(rng, level, held_out), level == 4 or (level == 3 and rng.random() < 0.5))
    return Site.model_validate({"name": f"level {level}", "content": content, "profile": writer.whole_profile()})
