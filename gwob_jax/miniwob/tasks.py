"""MiniWoB++'s names for the tasks, in two tiers, and banks of their instances."""

import functools
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.miniwob import clicking, copying, figures, filling, pickers, records, searching
from gwob_jax.sites.blueprint import Blueprint
from gwob_jax.sites.sets import Batch, SiteSet

Generator = Callable[[Random], Blueprint]


def _by_name(*generators: Callable[..., Blueprint]) -> dict[str, Generator]:
    return {generator.__name__.replace("_", "-"): generator for generator in generators}


def _without_delay(*generators: Callable[..., Blueprint]) -> dict[str, Generator]:
    """Nothing is animated here, so a task and its `-nodelay` twin are one."""
    return {name + ending: each for name, each in _by_name(*generators).items() for ending in ("", "-nodelay")}


def _inbox(*actions: str, **options: Any) -> Generator:
    return functools.partial(records.email_inbox, actions=actions or ("reply", "forward", "delete", "star"), **options)


TIER_1: dict[str, Generator] = {
    **_by_name(
        clicking.click_test, clicking.click_button, clicking.click_button_sequence, clicking.unicode_test,
        clicking.click_link, clicking.click_widget, clicking.focus_text, clicking.focus_text_2, clicking.click_dialog,
        clicking.click_dialog_2, filling.click_checkboxes, filling.click_checkboxes_large, filling.click_option,
        filling.enter_text, filling.enter_text_dynamic, filling.enter_password, filling.enter_date, filling.enter_time,
        filling.login_user, filling.login_user_popup, filling.multi_layouts, filling.multi_orderings,
        filling.form_sequence_2, filling.choose_list, filling.form_sequence_3, searching.click_tab,
        searching.click_tab_2, searching.click_tab_2_easy, searching.click_tab_2_medium, searching.click_tab_2_hard,
        searching.navigate_tree,
    ),
    **_without_delay(
        searching.click_collapsible, searching.click_collapsible_2, pickers.use_autocomplete, clicking.click_pie
    ),
    "click-test-2": clicking.click_one_of_two,
    "click-test-transfer": clicking.click_one_of_two,
    "click-checkboxes-transfer": functools.partial(filling.click_checkboxes, least=3),
}  # fmt: skip
TIER_2: dict[str, Generator] = {
    "email-inbox": _inbox(),
    "email-inbox-delete": _inbox("delete", most=4),
    "email-inbox-forward": _inbox("forward", most=4),
    "email-inbox-forward-nl": _inbox("forward", most=4, free=True, names_task=False),
    "email-inbox-forward-nl-turk": _inbox("forward", free=True, names_task=False),
    "email-inbox-important": _inbox("star", most=4),
    "email-inbox-nl-turk": _inbox(free=True),
    "email-inbox-noscroll": _inbox(most=4),
    "email-inbox-reply": _inbox("reply", most=4),
    "email-inbox-star-reply": _inbox("reply", "star", most=4),
    **_by_name(
        records.social_media, records.social_media_all, records.social_media_some, searching.search_engine,
        searching.phone_book, copying.read_table, copying.read_table_2, copying.copy_paste, copying.copy_paste_2,
        pickers.choose_date_easy, pickers.choose_date_medium, pickers.buy_ticket, figures.click_color,
        figures.click_shades, figures.identify_shape, figures.grid_coordinate, figures.ascending_numbers,
        figures.find_greatest, figures.generate_number, figures.odd_or_even,
    ),
    **_without_delay(pickers.choose_date, pickers.book_flight),
}  # fmt: skip
TASKS = TIER_1 | TIER_2
TIERS = {"tier1": TIER_1, "tier2": TIER_2}


def task_names(tasks: Any = None) -> list[str]:
    """From a list, or from names parted by commas. `tier1` and `tier2` stand for theirs, and None for all."""
    if tasks is None:
        return list(TASKS)
    given = tasks.split(",") if isinstance(tasks, str) else tasks
    if not isinstance(given, Sequence) or not given or not all(isinstance(name, str) for name in given):
        raise InputError(f"tasks must be a list of names, got {brief(tasks)}")
    names: list[str] = []
    for name in (name.strip().removeprefix("miniwob/").removesuffix("-v1") for name in given):
        if name not in TASKS and name not in TIERS:
            raise unknown("task", name, [*TASKS, *TIERS])
        names += TIERS.get(name, [name])
    return list(dict.fromkeys(names))


def _instance(name: str, salt: str, number: int) -> Blueprint:
    site = TASKS[name](Random(f"{name} {salt} {number}"))
    site.name = name
    return site


def instances(names: Sequence[str], count: int, salt: str) -> SiteSet:
    """`count` of each task, task by task. Banks with different salts are drawn independently."""
    limits.check("instances of all tasks", count * len(names), limits.SITES)
    return SiteSet(
        [Batch(count, functools.partial(_instance, name, salt), f"{name} {{}}".format, True) for name in names]
    )
