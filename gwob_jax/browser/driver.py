"""What BrowserEnv asks of the part that knows a family's pages."""

from typing import Any, Protocol

from gwob_jax.core.state import Observation, Outcome

_POINT_AT = """(i) => {
  window.controls[i].scrollIntoView({block: "center"});
  const box = window.controls[i].getClientRects()[0];
  return [box.left + box.width / 2, box.top + box.height / 2];
}"""


class Driver(Protocol):
    """One episode on a page that is open already."""

    def observe(self, time: int) -> tuple[Observation, Outcome]: ...

    def act(self, row: int, element: int) -> None: ...


def click(page: Any, index: int) -> None:
    """With the mouse, on one of the elements that were last read."""
    page.mouse.click(*page.evaluate(_POINT_AT, index))


def handle_of(page: Any, index: int) -> Any:
    return page.evaluate_handle("(i) => window.controls[i]", index).as_element()
