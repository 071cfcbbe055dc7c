"""How runs and policies that earlier releases stored are read. No other module knows an earlier format of theirs.

Format 1 of a checkpoint kept an episode's fields side by side, where later ones have them in a scene. It kept no
observation, episode length or level, since those follow from the states. Format 3 added a tally of each task.
"""

from collections.abc import Mapping
from typing import Any

# What a run did before each of these was a setting.
_IMPLIED = {"network": "pointer", "imitation": "none", "bootstrap_time_outs": True}


def completed_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    return _IMPLIED | dict(stored)


def keeps_only_states(meta: Mapping[str, Any]) -> bool:
    return meta["version"] == 1


def stored_name(name: str, meta: Mapping[str, Any]) -> str:
    """What a checkpoint with this meta calls an array of the actors."""
    if meta["version"] > 1:
        return name
    scene = "" if meta["settings"]["env"] == "Forms-v0" else "shop-"
    return name.replace("scene-form-", "").replace("scene-shop-", "shop-").replace("scene-", scene)


def why_tables_differ(meta: Mapping[str, Any]) -> str | None:
    """A checkpoint knows its tasks by their tables. This gives the reason, if the same tasks now have others."""
    version, settings = meta["version"], meta["settings"]
    if version == 2 and settings["env"] == "MiniWoB-v0":
        return "generates other pages for the run's tasks"
    if version == 2 and settings["env"] in ("Shop-v1", "Checkout-v1"):
        return "numbers a shop's texts differently"
    read_a_catalog = version == 1 and settings["catalog"] is not None
    read_sites = version == 2 and settings["env"] == "Sites-v0" and settings["designs"] is not None
    return "reads the run's files differently, or they have changed" if read_a_catalog or read_sites else None
