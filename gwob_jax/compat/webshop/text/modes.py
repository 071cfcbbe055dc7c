"""The formats of a page in text, and what every text env pays when the replies run out."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

from gwob_jax.core.state import Params

REACT_PAPER = "react_paper"  # the very pages of ReAct's prompts
MODES = ("text", "text_rich", "html", "react", REACT_PAPER, "verifier")
ENDED = "the episode has ended; call reset"


def join_lines(texts: Sequence[str], mode: str) -> str:
    """A page that is only lines of text, in any mode."""
    if mode == "html":
        return (
            "<!DOCTYPE html>\n<html><body>"
            + "".join(f"<p>{html.escape(text)}</p>" for text in texts)
            + "</body></html>\n"
        )
    return (" [SEP] " if mode == "text" else "\n").join(texts)


def out_of_steps_reward(settings: Mapping[str, Any], potential: float) -> float:
    """Added when the replies run out, which then pays as a failure does. Else a sum would favour stalling."""
    params = Params(**settings)
    lost = params.shaping_weight * (1 - params.terminal_potential) * potential
    return params.failure_reward + params.final_reward_bias - lost
