"""The static half of an env: its sizes and its rules. Equal configurations share one trace."""

from dataclasses import dataclass

from gwob_jax.shop.places import ShopSizes

PERSISTENT_NODES = 3  # body, wrap and area outlive a change of page
ORIGINAL_ELEMENTS = 250  # enough for a page with every primitive, wrappers included


@dataclass(frozen=True)
class Config:
    """Row 0 is a dummy, the product rows follow, and the form's fields come last."""

    elements: int = 64
    fields: int = 24
    decoys: int = 7  # controls on one page that the profile does not ask for
    shop: ShopSizes | None = None
    actionable: bool = True
    dense: bool = False
    conceptual: bool = False
    quirks: bool = False
    profile_tokens: int = 10
    element_tokens: int = 10

    @property
    def first_field_row(self) -> int:
        return 1 + (self.shop.requirements if self.shop else 0)

    @property
    def rows(self) -> int:
        return self.first_field_row + self.fields

    @property
    def cells(self) -> int:
        """A cell holds what a control holds: one for each row, then the decoys'. Cell 0 is a cart's total."""
        return self.rows + self.decoys

    @property
    def persistent_elements(self) -> int:
        return 0 if self.actionable else PERSISTENT_NODES

    @property
    def num_actions(self) -> int:
        return self.elements * (1 if self.conceptual else self.rows)
