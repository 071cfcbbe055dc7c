"""A theme: where an application's parts stand, in which order its steps come, and what everything is called."""

from dataclasses import astuple, dataclass
from random import Random

from gwob_jax.apps.generator import is_held_out, made_up_word, vocabulary
from gwob_jax.apps.schema import Table


@dataclass(frozen=True)
class Layout:
    navigation: str  # a bar, a sidebar with links to add, a menu that opens, or only the home page
    opening: str  # what leads from a row to its record: its name, the whole row, its actions, or a menu of them
    has_details: bool  # whether a record has a page to read, before the one to edit it on
    deletes_in_rows: bool
    confirming: str  # on a page, in a dialog, or in the browser's own prompt, which an agent does not see
    searching: str
    paging: str
    after_saving: str


def _any_layout(rng: Random) -> Layout:
    opening = rng.choice(("name", "name", "name", "actions", "actions", "actions", "actions", "menu", "row"))
    has_details = rng.random() < (0.5 if opening == "actions" else 0.3)
    return Layout(
        rng.choice(("bar", "bar", "bar", "sidebar", "sidebar", "menu", "home")),
        opening,
        has_details,
        opening in ("actions", "menu") and rng.random() < 0.85,
        rng.choice(("page", "page", "dialog", "dialog", "browser")),
        rng.choice(("button", "button", "button", "button", "at once", "at once", "none")),
        rng.choice(("numbers", "next", "both", "both")),
        rng.choice(("list", "list", "list", "list", "details" if has_details else "list", "form")),
    )


class Theme:
    """Whatever it is asked, it draws once, and then keeps to."""

    def __init__(self, rng: Random, held_out: bool) -> None:
        self.rng, self.layout = rng, _any_layout(rng)
        while is_held_out(str(astuple(self.layout))) != held_out:
            self.layout = _any_layout(rng)
        self._habits: dict[str, bool] = {}
        self._wordings: dict[str, list[str]] = {}
        self._clutter = rng.choice((0.3, 1, 1))

    def has(self, habit: str, chance: float = 0.5) -> bool:
        return self._habits.setdefault(habit, self.rng.random() < chance)

    def _drawn(self, name: str, count: int) -> list[str]:
        if name not in self._wordings:
            alternatives = vocabulary()["theme"][name].replace("{word}", made_up_word(self.rng)).split("|")
            self._wordings[name] = self.rng.sample(alternatives, min(count, len(alternatives)))
        return self._wordings[name]

    def word(self, name: str, table: Table | None = None, **more: str) -> str:
        if table:
            more |= {"table": table.name, "tables": table.plural}
        more |= {key.title(): value.title() for key, value in more.items()}
        return self._drawn(name, 1)[0].format_map(more)

    def some(self, name: str, most: int, table: Table | None = None) -> list[str]:
        """For clutter: from none to `most` of its wordings."""
        wordings = self._drawn(name, self.rng.randint(0, round(most * self._clutter)))
        return [wording.format(table=table and table.name) for wording in wordings]
