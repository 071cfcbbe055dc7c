"""MiniWoB++'s names for the tasks, in two tiers."""

import functools
from collections.abc import Callable
from random import Random
from typing import Any

from gwob_jax.miniwob import clicking, copying, figures, filling, pickers, records, searching
from gwob_jax.miniwob.page import Task

Generator = Callable[[Random], Task]


def _by_name(*generators: Callable[..., Task]) -> dict[str, Generator]:
    return {generator.__name__.replace("_", "-"): generator for generator in generators}


def _without_delay(*generators: Callable[..., Task]) -> dict[str, Generator]:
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
ALL_TASKS = TASKS | _by_name(filling.click_checkboxes_soft)
TIERS = {"tier1": TIER_1, "tier2": TIER_2}
