"""Writes docs/api.md from the docstrings of the public names. Run it after changing one."""

import enum
import inspect
import re
import textwrap
from pathlib import Path
from typing import Any

import pydantic

import gwob_jax

PAGE = Path(__file__).resolve().parent.parent / "api.md"
SECTIONS = {
    "Envs": "make Outcome Verdict RowKind Flag SiteFlag Role read_observation draw record_episode",
    "Sites and designs": "Site Part generate_site fill_form load_designs Level sample_level mutate_level",
    "Shops": "load_catalog generate_catalog InstructionParser verify Advice",
    "Training": "train_policy load_policy evaluate record_trajectories",
    "Networks": "Pointer ObservationEncoder PointerNetwork MatchingNetwork RecurrentNetwork TransformerNetwork "
    "ReaderNetwork ShopperNetwork",
    "Your own env": "Family Events Rows Wrapper FiveValueStep FlatObservation check_env",
    "Other interfaces": "WebAgentTextEnv BatchedTextEnv FormTextEnv VerifierAgent WebNavigationEnv BrowserEnv "
    "MiniWoBAgent",
    "Errors": "GwobError InputError GwobWarning",
}
OPENING = """# API reference

<!-- docs/tools/api.py writes this page from the docstrings. -->

These are all the public names of `gwob_jax`. In shapes, B is a batch of envs, E the elements of a page, and R the rows.
[Environments](environments.md#methods) has the methods of an env. The examples follow on from this:

```python
import jax
import gwob_jax

env, params = gwob_jax.make("Forms-v0", designs="login:1")
key = jax.random.key(0)
observation, state = env.reset(key, params)
```
"""


def call_of(name: str, thing: Any) -> str:
    if isinstance(thing, enum.EnumType):
        return ", ".join(f"`{member}` = {int(value)}" for member, value in thing.__members__.items())
    if inspect.isclass(thing) and issubclass(thing, pydantic.BaseModel):
        rows = [f"| `{key}` | {field.description or ''} |" for key, field in thing.model_fields.items()]
        return "\n".join(["| Argument | |", "|---|---|", *rows])
    if inspect.isclass(thing) and issubclass(thing, BaseException):
        return f"A kind of `{thing.__base__.__name__}`."
    arguments = inspect.signature(thing).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in arguments if each.name not in ("parent", "name")]
    return "`" + name + re.sub(r"<class '.*?(\w+)'>", r"\1", str(inspect.Signature(bare))) + "`"


def entry(name: str) -> str:
    thing = getattr(gwob_jax, name)
    text, needs, example = re.split(r"\n\nExample(.*):\n", inspect.cleandoc(thing.__doc__))
    text = re.sub(
        r"docs/(\w+)\.md", r"[The page on \1](\1.md)", re.sub(r"(?m)^([a-z_]+(?:, [a-z_]+)?):(?= )", r"- `\1`:", text)
    )
    language = "py" if needs else "python"  # the tests run only the latter
    return f"### {name}\n\n{call_of(name, thing)}\n\n{text}\n\n```{language}\n{textwrap.dedent(example)}\n```\n"


def page() -> str:
    parts = ([f"## {title}\n", *map(entry, names.split())] for title, names in SECTIONS.items())
    return "\n".join([OPENING, *(part for section in parts for part in section)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
