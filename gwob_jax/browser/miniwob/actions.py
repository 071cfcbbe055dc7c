"""Actions as an env of the real MiniWoB++ takes them."""

from typing import Any

import numpy as np

from gwob_jax.errors import InputError

ACTION_TYPES = ("NONE", "CLICK_ELEMENT", "FOCUS_ELEMENT_AND_TYPE_FIELD", "FOCUS_ELEMENT_AND_TYPE_TEXT")
NONE, CLICK, TYPE_FIELD, TYPE_TEXT = range(4)

_USUAL_TEXT_LENGTH = 64


class RealActions:
    """Each lies in the env's action space, so it also has the entries that its type has no use for."""

    def __init__(self, env: Any) -> None:
        config = getattr(getattr(env, "unwrapped", env), "action_space_config", None)
        types = [getattr(kind, "name", kind) for kind in config.action_types] if config else ACTION_TYPES
        if missing := [kind for kind in ACTION_TYPES if kind not in types]:
            raise InputError(f"the env lacks the action type {missing[0]}; the agent needs {', '.join(ACTION_TYPES)}")
        self._numbers = [types.index(kind) for kind in ACTION_TYPES]
        self._longest_text = getattr(config, "text_max_len", _USUAL_TEXT_LENGTH)
        self._unused: dict[str, Any] = {"ref": 0, "field": 0, "text": " "}  # the space has no empty text
        for name, space in getattr(env, "action_space", {}).items():
            self._unused.setdefault(name, np.zeros(space.shape, space.dtype) if space.shape else 0)

    def of(self, kind: int, **entries: Any) -> dict[str, Any]:
        return self._unused | {"action_type": self._numbers[kind], **entries}

    def typing(self, ref: int, text: str) -> list[dict[str, Any]]:
        """Typing adds to what a box holds, so a text that is too long for the space takes several actions."""
        starts = range(0, len(text), self._longest_text)
        return [self.of(TYPE_TEXT, ref=ref, text=text[start : start + self._longest_text]) for start in starts]
