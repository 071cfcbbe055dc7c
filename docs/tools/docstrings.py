"""Makes the docstrings Markdown, for the API reference."""

import textwrap
from typing import Any

import griffe


class AsMarkdown(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            text, marker, rest = obj.docstring.value.partition("\n\nExample")
            if marker:
                needs, example = rest.split(":\n", 1)
                obj.docstring.value = f"{text}\n\nExample{needs}:\n\n```python\n{textwrap.dedent(example)}\n```"
