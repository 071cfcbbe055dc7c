"""The host's side of a bank of forms: the designs and the words behind its tables."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import jax
import numpy as np

from gwob_jax.classic.dom.family import DomFamily
from gwob_jax.classic.dom.nodes import TRUE_TEXT
from gwob_jax.classic.dom.pages import PagePlan
from gwob_jax.classic.dom.snapshot import Snapshot
from gwob_jax.classic.dom.tables import ABSENT
from gwob_jax.classic.dom.world import DomWorld
from gwob_jax.classic.forms.bank import compile_bank
from gwob_jax.classic.forms.design.controls import is_checkbox
from gwob_jax.classic.forms.design.site import Design
from gwob_jax.classic.forms.fingerprint import fingerprint_of
from gwob_jax.classic.forms.library import FormLibrary
from gwob_jax.classic.forms.scene import current_site, text_in
from gwob_jax.classic.forms.tables import FormTables
from gwob_jax.classic.forms.website import form_website
from gwob_jax.core.state import Params, State
from gwob_jax.core.world import check_index
from gwob_jax.errors import InputError, brief, counted, refuse_unknown_arguments, unknown
from gwob_jax.files.values import as_bool, as_text
from gwob_jax.page.website import Website


class FormWorld(DomWorld):
    library: FormLibrary

    def __init__(self, family: DomFamily, designs: Sequence[Design], least_pages: int = 64) -> None:
        super().__init__(family, FormLibrary(family.config))
        self.designs = list(designs)
        self._bank = compile_bank(designs, self.library, self._leading_pages(), least_pages)

    def contents(self) -> list[str]:
        return [counted(len(self.designs), "site")]

    def task_names(self) -> list[str]:
        return [design.name or f"site {site}" for site, design in enumerate(self.designs)]

    def _leading_pages(self) -> list[PagePlan]:
        return []

    def _compile(self) -> FormTables:
        library = self.library
        words, (fields, pool) = library.words(), library.field_table()
        parts: dict[str, Any] = {"words": words, "looks": library.look_table(words), "roles": library.role_table()}
        parts |= {"nodes": library.node_table(), "fields": fields, "pool": pool, "recipes": library.recipes()}
        parts |= {**self._bank._asdict(), "known": None, "fingerprint": None}
        return FormTables(**parts)

    def _first_fingerprint(self, tables: FormTables) -> int:
        return fingerprint_of(tables)

    def fork(self, design: Design | None = None) -> Self:
        """A world that grows apart from this one. With `design`, that is its one site, in the same shapes."""
        tables, twin = self.host_tables, copy.copy(self)
        twin.library, twin._editions = self.library.fork(), self._editions.copy()
        if design is not None:
            sites, pages = len(self._bank.sites.first_page), len(self._bank.locks)
            twin.designs, twin._bank = [design], compile_bank([design], twin.library, (), pages, sites)
            twin._host_tables = tables.replace(**twin._bank._asdict())
        return twin

    def checked_start(self, chosen: dict[str, Any]) -> dict[str, Any]:
        refuse_unknown_arguments(chosen, ("site", "goal", "profile"))
        if "goal" in chosen:
            raise InputError(f"there is no goal {brief(chosen['goal'])}: the env has 0")
        if "site" in chosen:
            check_index("site", chosen["site"], len(self.designs))
        if not isinstance(profile := chosen.get("profile"), Mapping):
            return chosen
        if "site" not in chosen:
            raise InputError("a profile needs its site")
        if new := [
            value for value in profile.values() if isinstance(value, str) and value not in self.library.texts.ids
        ]:
            raise InputError(f"params do not hold the value {new[0]!r}; add it with world.encode_profile")
        return chosen | {"profile": self.encode_profile(self.designs[int(chosen["site"])], profile)}

    def encode_profile(self, design: Design, profile: Mapping[str, Any]) -> np.ndarray:
        """[R] int32 texts, ABSENT for the fields that `profile` leaves to be drawn."""
        fields = design.fields() if profile else {}
        rows = np.full(self.config.rows, ABSENT, np.int32)
        for key, value in profile.items():
            if key not in fields:
                raise unknown("profile key", key, fields)
            field = fields[key]
            if is_checkbox(field):
                value = as_bool(value, key)
            text = str(bool(value)).lower() if isinstance(value, bool | np.bool_) else as_text(value, key)
            if field.options and text not in field.options:
                raise InputError(f"{key} cannot be {brief(value)}; its options are {brief(field.options)}")
            rows[self.config.first_field_row + list(fields).index(key)] = self.library.texts.add(text)
        return rows

    def profile(self, design: Design, wanted: Any) -> dict[str, str | bool]:
        """A state's `wanted`, read back. A checkbox's value is a bool."""
        texts = (self.library.texts.strings[id] for id in np.asarray(wanted)[self.config.first_field_row :])
        return {
            key: text == TRUE_TEXT if is_checkbox(field) else text
            for (key, field), text in zip(design.fields().items(), texts, strict=False)
        }

    def design_of(self, state: State) -> Design:
        return self.designs[int(state.site)] if state.level is None else state.level.to_design()

    def can_draw(self, state: State, params: Params | None = None) -> bool:
        """Another bank's state too, given its params, if that bank has the very same words and nodes."""
        if super().can_draw(state) or params is None:
            return super().can_draw(state)
        ours, theirs = (jax.tree.leaves((t.words, t.nodes, t.shop)) for t in (self.host_tables, params.tables))
        return state.fingerprint == params.tables.fingerprint and all(map(np.array_equal, ours, theirs))

    def _draw_page(self, shot: Snapshot) -> Any:
        from gwob_jax.classic.forms.picture import draw_form

        return draw_form(shot, int(current_site(self.config, shot.state.scene, shot.tables).num_pages))

    def website(self, state: State, first_is_shown: bool = True) -> Website:
        design = self.design_of(state)
        cart_total = self.library.texts.strings[int(text_in(state.cells[0], 0))]
        return form_website(design, self.profile(design, state.wanted), cart_total, first_is_shown)
