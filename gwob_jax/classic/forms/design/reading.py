"""Design files, lists of designs and bundled names to checked designs."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gwob_jax import limits
from gwob_jax.classic.dom.nodes import Block
from gwob_jax.classic.forms.design.custom import parse_primitives
from gwob_jax.classic.forms.design.dependencies import with_dependencies
from gwob_jax.classic.forms.design.primitives import NOTHING, NUMBERED, PRIMITIVES, SPELLINGS
from gwob_jax.classic.forms.design.site import Design
from gwob_jax.errors import InputError, brief, located, unknown
from gwob_jax.files.bundled import DATA_DIR
from gwob_jax.files.collector import collector_paused
from gwob_jax.files.documents import read_json
from gwob_jax.files.values import as_int, as_list, as_name, as_text, check_version, fields_of, warn_of_unread

FORMAT_VERSION = 1
EVERY_PAGE = -1
DIFFICULTIES = (1, 2, 3)

BUNDLED = {
    **{name: (name,) for name in ("01", "02", "03", "heldout", "code", "hard", "hard-heldout")},
    **{name: (name,) for name in ("checkout", "checkout-heldout")},
    "train": ("01", "02", "03"),
}

_ALIASES = {
    "number_of_nodes": "number_of_pages",
    "primitive_assignments": "action",
    "node_assignments": "action_page",
}
_SITE_KEYS = ("name", "number_of_pages", "action", "action_page", "primitives", "dependencies", "version")
# Looking a name up here also interns it, which keeps a large file's designs small.
_KNOWN = {name: name for name in (NOTHING, *PRIMITIVES)} | SPELLINGS

Own = Mapping[str, tuple[Block, dict[str, Any]]]


@collector_paused()
def load_designs(source: Any, encoding: str | None = None) -> list[Design]:
    """Designs from a path, a folder of difficulty files, a bundled name, one design or a list of them.

    `encoding` is that of a file that is not Unicode.

    Example:
        (design,) = gwob_jax.load_designs({"action": ["username", "submit"], "action_page": [0, 0]})
    """
    if isinstance(source, str):
        if source in BUNDLED:
            return [design for name in BUNDLED[source] for design in _bundled(name)]
        if test_site := _test_site(source):
            return [test_site]
    if isinstance(source, str | os.PathLike):
        return _read_path(Path(source).expanduser(), encoding)
    return _parse_document(source, "designs")


def design_records(source: Any) -> list[Any]:
    """The designs of `source` as their author wrote them, once they are known to be valid."""
    designs = load_designs(source)
    if isinstance(source, str | os.PathLike) and os.path.isfile(source):
        source = read_json(Path(source))
    if isinstance(source, Mapping | str | os.PathLike | Design):
        return [design.to_json() for design in designs]
    return as_list(source, "designs")


def difficulty_file(difficulty: Any, data_dir: str | os.PathLike[str] | None = None) -> Path:
    level = as_int(difficulty, "difficulty")
    if level not in DIFFICULTIES:
        raise InputError(f"difficulty must be 1, 2 or 3, got {difficulty}")
    return Path(data_dir or DATA_DIR) / f"{level:02d}.json"


@functools.cache
def _bundled(name: str) -> list[Design]:
    return _parse_document(read_json(DATA_DIR / f"{name}.json"), f"{name}.json")


def _test_site(name: str) -> Design | None:
    wanted = name.strip().lower().removeprefix("code:")
    return next((site for site in _bundled("code") if site.name == wanted), None) if ":" in wanted else None


def _read_path(path: Path, encoding: str | None) -> list[Design]:
    if os.path.isdir(path):
        read = [difficulty_file(level, path).name for level in DIFFICULTIES]
        with located(str(path)):
            warn_of_unread((name for name in os.listdir(path) if not name.startswith(".")), read)
        return [design for level in DIFFICULTIES for design in _read_path(difficulty_file(level, path), encoding)]
    if not os.path.exists(path) and not path.suffix and len(path.parts) <= 1:
        raise unknown("file or bundled set", str(path), [*BUNDLED, *(site.name for site in _bundled("code"))])
    with located(str(path)):
        document = read_json(path, encoding)
    return _parse_document(document, str(path))


def _parse_document(document: Any, source: str) -> list[Design]:
    own: Own = {}
    with located(source):
        if isinstance(document, Mapping):
            fields = fields_of(document, {"designs": "sites"})
            check_version(fields, FORMAT_VERSION)
            if "sites" in fields:
                warn_of_unread(fields.keys() - {"$schema"}, ("version", "primitives", "sites"))
                own = parse_primitives(fields.get("primitives", {}))
            document = fields.get("sites", document)
        records = [document] if isinstance(document, Mapping | Design) else as_list(document, "the sites")
        limits.check("sites", len(records), limits.SITES)
        if not records:
            raise InputError("holds no site")
    return [_parse_site(record, own, f"{source}: site {number}") for number, record in enumerate(records)]


def _parse_site(record: Any, shared: Own, source: str) -> Design:
    if isinstance(record, Design):
        return record
    if isinstance(record, str) and (test_site := _test_site(record)):
        return test_site
    with located(source):
        fields = fields_of(record, _ALIASES)
        name = as_text(fields.get("name", ""), "name")
    source = f"{source} ({name})" if name else source
    with located(source):
        _refuse_misspelt_keys(fields)
        own = {**shared, **parse_primitives(fields["primitives"])} if "primitives" in fields else shared
        pages = _pages(fields, own)
        used = {name: own[name] for page in pages for name in page if name in own} if own else {}
        custom = {name: block for name, (block, _) in used.items()}
        design = Design(pages, name, custom, {name: clean for name, (_, clean) in used.items()}, source=source)
        if custom:
            _refuse_clashing_keys(design)
        return with_dependencies(design, fields["dependencies"]) if "dependencies" in fields else design


def _refuse_misspelt_keys(fields: Mapping[str, Any]) -> None:
    """Users keep notes in extra keys, so those pass, but 'dependancies' must not be silently skipped."""
    for key in fields.keys() - _SITE_KEYS:
        if any(key[:5] == known[:5] for known in _SITE_KEYS if known not in fields):
            raise unknown("key", key, _SITE_KEYS)


def _pages(fields: Mapping[str, Any], own: Own) -> tuple[tuple[str, ...], ...]:
    for key in ("action", "action_page"):
        if key not in fields:
            raise InputError(f"has no {key!r} list")
    actions, numbers = as_list(fields["action"], "action"), as_list(fields["action_page"], "action_page")
    if len(actions) != len(numbers):
        raise InputError(f"'action' has {len(actions)} entries but 'action_page' has {len(numbers)}")
    limits.check("entries", len(actions), limits.DESIGN_ENTRIES)

    entries = []
    for i, (action, page) in enumerate(zip(actions, numbers, strict=True)):
        name = _KNOWN.get(action) if type(action) is str else None
        if name is None or type(page) is not int or not EVERY_PAGE <= page < limits.PAGES:
            with located(f"entry {i}"):
                name, page = _primitive_name(action, own), _page_number(page)
        if name != NOTHING:
            entries.append((name, page))
    pages: list[dict[str, None]] = [{} for _ in range(1 + max([0, *(page for _, page in entries)]))]
    for name, page in entries:
        for names in pages if page == EVERY_PAGE else (pages[page],):
            names[name] = None
    return tuple(map(tuple, pages))


def _primitive_name(action: Any, own: Own) -> str:
    if isinstance(action, str) and not action.strip().lstrip("+-")[:1].isdigit():
        name = as_name(action[:200])
        if name in own:
            return name
        if known := _KNOWN.get(name) or _KNOWN.get(name.replace("_", "")):
            return known
        raise unknown("primitive", action, [*PRIMITIVES, *own])
    index = as_int(action, "a primitive's index")
    if not 0 <= index < len(NUMBERED):
        raise InputError(f"primitive index {brief(index)} is outside 0 to {len(NUMBERED) - 1}")
    return NUMBERED[index]


def _page_number(value: Any) -> int:
    page = as_int(value, "a page")
    if not EVERY_PAGE <= page < limits.PAGES:
        raise InputError(f"page {brief(page)} is outside 0 to {limits.PAGES - 1} (or -1 for every page)")
    return page


def _refuse_clashing_keys(design: Design) -> None:
    first: dict[str, tuple[str, Block]] = {}
    for name, block in design.blocks():
        if block.field and block.field.key:
            other, twin = first.setdefault(block.field.key, (name, block))
            if twin.field != block.field:
                raise InputError(
                    f"{other!r} and {name!r} share the key {block.field.key!r}, "
                    "so they must be of one type and have the same values"
                )
