"""Playing the exported applications of Apps-v0."""

from typing import Any

from gwob_jax.browser.sites import SiteDriver
from gwob_jax.page.library import Look
from gwob_jax.page.plain import DONE, plain
from gwob_jax.page.tables import GARBLED, Role


class AppDriver(SiteDriver):
    script = "read_app.js"

    def _look_and_content(self, read: dict[str, Any]) -> tuple[Look, str]:
        role = Role[read["role"].upper()]
        look, text = (
            (Look(role, read["holds"]), "") if role == Role.OTHER else plain(role, read["name"], read["in_a_row"])
        )
        if read["slot"] == 0:
            look = DONE
        look = look._replace(depth=read["depth"], required=read["required"])
        if read["names_a_record"]:  # its words are then no part of the design
            return look._replace(label=""), read["name"]
        return look, read["value"] or text

    def _value(self, source: int, index: int) -> str | None:
        """As in the simulator, a span of words that the task has no use for is garbled."""
        if source < self._sizes.first_span:
            return super()._value(source, index)
        text = self._seen.typable.get(source)
        return text if text in self._site.profile.values() else GARBLED
