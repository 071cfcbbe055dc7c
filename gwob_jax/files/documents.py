"""JSON, JSON Lines, TOML and YAML text to plain Python values."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any, ClassVar

import yaml

from gwob_jax import limits
from gwob_jax.errors import InputError, brief
from gwob_jax.files.text import NAME_THE_ENCODING, SAVE_AS_UTF_8, read_text, suffix_of
from gwob_jax.files.values import fields_of

_SPACE = re.compile(r"\s*")
_TOO_DEEP = f"nested deeper than the limit of {limits.NESTING} levels"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record and record[key] != value:
            raise InputError(f"the key {brief(key)} stands twice in one object, with different values")
        record[key] = value
    return record


def _check_extent(value: Any, characters: int) -> None:
    """No value has more items than its text has characters, unless YAML's aliases multiply them."""
    level, items = [value], 0
    for _ in range(limits.NESTING + 1):
        level = [item for item in level if type(item) in (list, dict)]
        if not level:
            return
        items += sum(map(len, level))
        limits.check("items, with every alias written out", items, max(characters, limits.ALIASED_ITEMS))
        level = [child for item in level for child in (item.values() if type(item) is dict else item)]
    raise InputError(_TOO_DEEP)


def parse_json(text: str, as_typed: bool = False) -> Any:
    """One JSON value, or a list of them where several follow one another, as in JSON Lines."""
    number = str if as_typed else None
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=number, parse_int=number)
    values, position = [], 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None
        except RecursionError:
            raise InputError(_TOO_DEEP) from None
        except ValueError as error:  # a repeated key, or a number of thousands of digits
            line = text.count("\n", 0, position) + 1
            raise InputError(f"in the value that starts on line {line}: {error}") from None
        _check_extent(value, len(text))
        values.append(value)
    return values[0] if len(values) == 1 else values


def read_json(path: Path, encoding: str | None = None) -> Any:
    return parse_json(read_text(path, encoding))


class _SettingsLoader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys; a setting given twice should be noticed."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        super().construct_mapping(node, deep)
        return _without_repeats(self.construct_pairs(node, deep=True))


class _TextLoader(_SettingsLoader):
    """A scalar but null stays the text that was typed, where YAML would turn No into false and 01234 into 668."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":merge", ":null"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def _explained(error: yaml.YAMLError) -> InputError:
    """PyYAML's own message quotes the line, which may hold a password."""
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return InputError("not YAML: it has a character that YAML does not allow")
    problem = re.sub(r" (['\"]).*\1", "", error.problem or "").removesuffix(", but found").removesuffix(", but got")
    place = f"line {error.problem_mark.line + 1}, column {error.problem_mark.column + 1}"
    return InputError(f"{place}: not YAML: {problem}; a value with marks in it needs quotes")


def read_document(
    path: Path, encoding: str | None = None, as_typed: bool = False, advice: str = NAME_THE_ENCODING
) -> Any:
    """A JSON, TOML or YAML file. With `as_typed`, numbers and YAML's other scalars are the text that was typed."""
    text, suffix = read_text(path, encoding, advice), suffix_of(path)
    if suffix not in (".toml", ".yaml", ".yml"):
        return parse_json(text, as_typed)
    try:
        if suffix == ".toml":
            value = tomllib.loads(text, parse_float=str if as_typed else float)
        else:
            value = yaml.load(text, _TextLoader if as_typed else _SettingsLoader)
    except yaml.YAMLError as error:
        raise _explained(error) from None
    except ValueError as error:  # also for a date or a number that cannot be
        raise InputError(" ".join(str(error).split())) from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    _check_extent(value, len(text))
    return value


def read_settings(path: Path, encoding: str | None = None) -> dict[str, Any]:
    """A file of named settings, with the names normalised."""
    return fields_of(read_document(path, encoding, advice=SAVE_AS_UTF_8))
