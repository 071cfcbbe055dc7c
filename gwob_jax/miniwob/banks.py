"""Banks of instances: of the shipped tasks, of a user's, and of tasks that are joined."""

import functools
import itertools
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.miniwob import wordings
from gwob_jax.miniwob.joining import Part, elements_of, join_screens
from gwob_jax.miniwob.looks import WORD_SIZES
from gwob_jax.miniwob.page import Task
from gwob_jax.miniwob.tasks import ALL_TASKS, TASKS, TIER_1, TIERS
from gwob_jax.miniwob.wordings import Wording
from gwob_jax.page.spans import instruction_words, rows_of
from gwob_jax.sites.blueprint import Blueprint
from gwob_jax.sites.design.lowering import lower
from gwob_jax.sites.design.parts import Site
from gwob_jax.sites.layout import lay_out
from gwob_jax.sites.sets import Batch, SiteSet

MOST_PARTS = 8
_JOINED_PER_INSTANCE = 25  # of each length
_IN_TURN, _NAMED_LAST, _SHUFFLED, _LOSES_ITS_BUTTON, _CLOSES = 0.15, 0.4, 0.2, 0.6, 0.8  # chances
_SHORT_TASK_WEIGHT, _FEWEST_WORDS, _TRIES = 4, 6, 50
_MOST_CELLS = 36  # that it names, which leaves room for those that only its nodes have
_ROOM_ON_ONE_PAGE = 512  # elements, where that is asked for


@dataclass(frozen=True)
class Joined:
    """What `join` gives."""

    tasks: tuple["TaskOrName", ...]
    in_turn: bool | None
    named_last: int | None


TaskOrName = str | Callable[[Random], Site] | Joined


def join(*tasks: TaskOrName, in_turn: bool | None = None, named_last: int | None = None) -> Joined:
    """A task for MiniWoB-v0 that asks for 2 to 8 `tasks` in this order. Each is a name or a function of your own.

    With `in_turn`, each has a page of its own, and without it they share one as far as they fit. The instruction names
    the first `named_last` of them after the others, as in "B, after A". What is None is drawn for each instance.

    Example:
        both = gwob_jax.join("click-option", "login-user", in_turn=False, named_last=1)
        joined_env, _ = gwob_jax.make("MiniWoB-v0", tasks=[both], fields=False, instances=2)
    """
    if not 2 <= len(tasks) <= MOST_PARTS or any(isinstance(task, Joined) for task in tasks):
        raise InputError(f"join takes 2 to {MOST_PARTS} tasks, none of them joined itself")
    if named_last is not None and not 0 <= named_last < len(tasks):
        raise InputError(f"named_last must be from 0 to {len(tasks) - 1}, got {named_last}")
    return Joined(tuple(_checked(task) for task in tasks), in_turn, named_last)


def _checked(task: Any) -> TaskOrName:
    if not isinstance(task, str):
        if not callable(task) and not isinstance(task, Joined):
            raise InputError(f"a task is a name or a function, got {brief(task)}")
        return task
    if (name := task.strip().removeprefix("miniwob/").removesuffix("-v1")) not in ALL_TASKS:
        raise unknown("task", name, [*ALL_TASKS, *TIERS, "all"])
    return name


def name_of(task: TaskOrName) -> str:
    if isinstance(task, Joined):
        return " + ".join(map(name_of, task.tasks))
    return task if isinstance(task, str) else getattr(task, "__name__", "task").replace("_", "-")


def tasks_in(tasks: Any = None) -> list[TaskOrName]:
    """From a list, or names with commas between them. `tier1`, `tier2` and `all` name sets, and None is both tiers."""
    if tasks is None:
        return list(TASKS)
    given = tasks.split(",") if isinstance(tasks, str) else tasks
    if not isinstance(given, Sequence) or not given:
        raise InputError(f"tasks must be a list of names or functions, got {brief(tasks)}")
    sets: Mapping[str, Any] = TIERS | {"all": ALL_TASKS}
    each = (
        sets[task.strip()] if isinstance(task, str) and task.strip() in sets else [_checked(task)] for task in given
    )
    return list(dict.fromkeys(itertools.chain.from_iterable(each)))


def _generated(task: TaskOrName, rng: Random) -> Task:
    if isinstance(task, str):
        return ALL_TASKS[task](rng)
    assert not isinstance(task, Joined)
    if not isinstance(site := task(rng), Site) or not site.instruction.strip():
        raise InputError(f"{name_of(task)}: must give a Site with an instruction, got {brief(site)}")
    return Task(**vars(lower(site, name_of(task))), wordings=[Wording(site.instruction)])


def _worded(site: Blueprint, name: str, text: str) -> Blueprint:
    return replace(site, name=name, text=text, instruction=instruction_words(text))


def _joined(drawn: Sequence[tuple[Part, Wording]], how: Joined, style: str, room: int, rng: Random) -> Blueprint:
    screens: list[list[Part]] = []
    for part, _ in drawn:
        in_turn = rng.random() < _IN_TURN if how.in_turn is None else how.in_turn
        if not screens or in_turn or elements_of([*screens[-1], part]) > room:
            screens.append([])
        screens[-1].append(part)
    sentences, last_of_a_screen = [], [screen[-1] for screen in screens]
    for part, (action, ending) in drawn:
        can_lose = ending and part.can_lose_its_button and not any(part is last for last in last_of_a_screen)
        part.waits, part.closes = not (can_lose and rng.random() < _LOSES_ITS_BUTTON), rng.random() < _CLOSES
        sentences.append(action + ending if part.waits else action)
    named_last = how.named_last
    if named_last is None:
        named_last = min(rng.choice((1, 1, 2, 3)), len(drawn) - 1) if rng.random() < _NAMED_LAST else 0
    places = [rng.random() for _ in drawn] if rng.random() < _SHUFFLED else range(len(drawn))
    return _worded(join_screens(screens, places), name_of(how), wordings.joined(sentences, named_last, style, rng))


def _part(task: TaskOrName, style: str, rng: Random) -> tuple[Part, Wording]:
    site = _generated(task, rng)
    return Part(site), wordings.drawn(site.wordings, style, rng)


def _instance(task: TaskOrName, style: str, salt: str, number: int) -> Blueprint:
    rng = Random(f"{name_of(task)} {salt} {number}")
    if isinstance(task, Joined):
        return _joined([_part(each, style, rng) for each in task.tasks], task, style, _ROOM_ON_ONE_PAGE, rng)
    site = _generated(task, rng)
    return _worded(site, name_of(task), "".join(wordings.drawn(site.wordings, style, rng)))


def is_held_out_pair(first: str, second: str) -> bool:
    """One pair of neighbours in ten, which only the split "unseen" has."""
    return zlib.crc32(f"{first} {second}".encode()) % 10 == 0


def _may_follow(tasks: Sequence[TaskOrName], before: Sequence[TaskOrName], is_unseen: bool) -> Sequence[TaskOrName]:
    """Where the tasks are too few to choose, any of them."""
    if not before:
        return tasks
    new = [task for task in tasks if task not in before]
    return [task for task in new if is_held_out_pair(name_of(before[-1]), name_of(task)) == is_unseen] or new or tasks


def _drawn_parts(
    tasks: Sequence[TaskOrName], count: int, is_unseen: bool, style: str, rng: Random
) -> tuple[list[TaskOrName], list[tuple[Part, Wording]]]:
    names: list[TaskOrName] = []
    drawn = []
    words_left = (2 if is_unseen else 1) * WORD_SIZES.rows - 4
    for place in range(count):
        choices = _may_follow(tasks, names, is_unseen)
        weights = [_SHORT_TASK_WEIGHT if task in TIER_1 else 1 for task in choices]
        tried = []
        for task in rng.choices(choices, weights, k=_TRIES):
            part, wording = _part(task, style, rng)
            tried.append((len(rows_of("".join(wording))) + 1, task, (part, wording)))
            if tried[-1][0] <= words_left - _FEWEST_WORDS * (count - 1 - place):
                break
        words, task, pair = min(tried, key=lambda each: each[0])
        words_left -= words
        names.append(task)
        drawn.append(pair)
    return names, drawn


def _has_the_usual_sizes(site: Blueprint) -> bool:
    is_short = len(rows_of(site.text)) < WORD_SIZES.rows and len({*site.cells, *site.wanted}) < _MOST_CELLS
    return is_short and lay_out(site.body).elements <= WORD_SIZES.elements


def _random_instance(tasks: Sequence[TaskOrName], count: int, style: str, salt: str, number: int) -> Blueprint:
    """One that fits the usual sizes, if a few tries find one. Else the env's sizes grow."""
    rng, is_unseen = Random(f"{count} parts {salt} {number}"), salt.startswith("unseen")
    for _ in range(_TRIES):
        names, drawn = _drawn_parts(tasks, count, is_unseen, style, rng)
        site = _joined(drawn, Joined(tuple(names), None, None), style, WORD_SIZES.elements, rng)
        if is_unseen or _has_the_usual_sizes(site):
            break
    return replace(site, name=f"{count} parts", source=site.name)


def bank(tasks: Sequence[TaskOrName], instances: int, lengths: Sequence[int], style: str, salt: str) -> SiteSet:
    """`instances` of each task if `lengths` has 1, and for each other length many that join tasks at random.

    Banks with different salts are drawn independently.
    """
    batches, joinable = [], [task for task in tasks if not isinstance(task, Joined)]
    are_ours = all(
        isinstance(each, str) for task in tasks for each in (task.tasks if isinstance(task, Joined) else [task])
    )
    for length in lengths:
        if length == 1:
            makers = {name_of(task): functools.partial(_instance, task, style, salt) for task in tasks}
            batches += [
                Batch(instances, make, functools.partial("{} {}".format, name), name in ALL_TASKS)
                for name, make in makers.items()
            ]
        elif not joinable:
            raise InputError("parts joins tasks at random, and needs some that are not joined already")
        else:
            make = functools.partial(_random_instance, joinable, length, style, salt)
            batches.append(Batch(instances * _JOINED_PER_INSTANCE, make, f"{length} parts {{}}".format, are_ours))
    limits.check("instances of all tasks", sum(batch.size for batch in batches), limits.SITES)
    return SiteSet(batches)
