"""MkDocs's hooks. The README is the site's first page, and files that the manual links to come along."""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parent.parent.parent
OUTER_PAGES = {"index.md": "README.md", "contributing.md": "CONTRIBUTING.md", "changelog.md": "CHANGELOG.md"}
LINKED = (
    "examples/**/*.*",
    "benchmarks/**/*.py",
    "notebooks/*.ipynb",
    "designs/s*.*",
    "designs/*wordings.toml",
    "designs/captions.toml",
    "designs/apps.toml",
    "LICENSE",
    "*.cff",
)


def on_files(files: Any, config: Any) -> None:
    for page, name in OUTER_PAGES.items():
        text = re.sub(r"\]\((?!http|docs/|#)", "](../", (ROOT / name).read_text(encoding="utf-8"))
        files.append(File.generated(config, page, content=text.replace("](docs/", "](")))
    for path in (path for pattern in LINKED for path in ROOT.glob(pattern)):
        files.append(File.generated(config, f"files/{path.relative_to(ROOT).as_posix()}", abs_src_path=str(path)))


def on_page_markdown(markdown: str, **_: Any) -> str:
    for page, name in OUTER_PAGES.items():
        markdown = markdown.replace(f"](../{name}", f"]({page}")
    return markdown.replace("](../", "](files/")
