"""The task of an episode as one HTML file."""

import functools
import json
from html import escape
from importlib import resources
from typing import Any, NamedTuple

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


class Website(NamedTuple):
    """A family's share of the file. Its own script decides the outcome."""

    title: str
    site: str  # markup
    brief: str  # markup beside the site, which tells the task
    task: dict[str, Any]  # for the script
    script: str

    def html(self) -> str:
        data = json.dumps(self.task, separators=(",", ":")).replace(
            "<", "\\u003c"
        )  # so that no text can end the script
        return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(self.title)}</title>
<style>{asset(__package__, "site.css")}</style></head>
<body><div class="layout">
<main>{self.site}</main>
<aside><h3>Your task</h3>{self.brief}<p id="outcome" role="status"></p></aside>
</div>
<script id="task" type="application/json">{data}</script>
<script>{self.script}</script>
</body></html>
"""


@functools.cache
def asset(package: str, name: str) -> str:
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")
