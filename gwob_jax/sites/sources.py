"""What an action can enter on a site: its fields, or else its instruction's words and their spans."""

from gwob_jax.errors import InputError, brief
from gwob_jax.page.spans import rows_of, spans_of
from gwob_jax.sites.blueprint import Blueprint


class Sources:
    def __init__(self, site: Blueprint, in_words: bool) -> None:
        self._site, self._in_words = site, in_words
        self.rows = rows_of(site.text) if in_words else list(site.profile.items())
        self.values = [value for _, value in self.rows]
        # A span by its length and its first row, which do not depend on the sizes of the env.
        self.spans: dict[tuple[int, int], str] = {}
        if in_words:
            # A box for a time takes no space, so a span stands for a value that differs only in spaces.
            by_letters = {"".join(value.split()): value for value in site.profile.values()}
            size = len(self.rows) + 1
            for span, text in spans_of(dict(enumerate(self.rows, 1)), size).items():
                if value := by_letters.get("".join(text.split())):
                    self.spans[divmod(span, size)] = value

    def of_key(self, key: str) -> tuple[int, int]:
        """Which source enters that field: 0 and a row, or else 1 up for the length of a span and its first row."""
        if not self._in_words:
            return 0, 1 + list(self._site.profile).index(key)
        value = self._site.profile[key]
        if value in self.values:
            return 0, 1 + self.values.index(value)
        for (longer, first), text in self.spans.items():
            if text == value:
                return 1 + longer, first
        raise InputError(f"cannot be won without fields: {brief(value)} is no word, span or quote of the instruction")
