"""The project's own errors, and help with wording them."""

import difflib
import reprlib
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class GwobError(Exception):
    """Something that the user can put right. The command line prints it and exits with 2.

    Example:
        assert issubclass(gwob_jax.InputError, gwob_jax.GwobError)
    """


class InputError(GwobError, ValueError):
    """A file, option or argument that cannot be used. The message names the place and the cause.

    Example:
        try:
            gwob_jax.make("Forms-v0", designs="no-such-file.json")
        except gwob_jax.InputError as error:
            print(error)
    """


class UnknownArgumentError(InputError, TypeError):
    """A TypeError too, as Python raises for a misspelt keyword."""


class RunError(GwobError, RuntimeError):
    """A training run or a browser session cannot go on."""


class GwobWarning(UserWarning):
    """Input was used, but not all of it, or not as the user may expect.

    Example:
        import warnings

        warnings.simplefilter("once", gwob_jax.GwobWarning)
    """


_PLACES: ContextVar[tuple[str, ...]] = ContextVar("places", default=())


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of any InputError raised inside, and of what `warn` says there."""
    outer = _PLACES.set((*_PLACES.get(), place))
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    finally:
        _PLACES.reset(outer)


def warn(message: str) -> None:
    warnings.warn(": ".join((*_PLACES.get(), message)), GwobWarning, stacklevel=3)


_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80


def brief(value: object) -> str:
    """A repr that stays short whatever the user passed."""
    return _BRIEF.repr(value)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def needs_extra(what: str, extra: str) -> str:
    """The command also works where the package came from a wheel or a git URL, since pip sees it installed."""
    return f"{what} needs the {extra} extra: pip install 'gwob-jax[{extra}]'"


_CLOSE = 0.65  # difflib's ratio


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with one that is, if it is close."""
    by_lower = {each.lower(): each for each in known}
    nearest = [by_lower[each] for each in difflib.get_close_matches(str(name)[:80].lower(), by_lower, 1, _CLOSE)]
    hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"unknown {what} {brief(name)}{hint}")


def refuse_unknown_arguments(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise UnknownArgumentError(unknown("argument", name, known))
