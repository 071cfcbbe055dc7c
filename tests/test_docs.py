"""The manual's examples and the notebooks run."""

import re
import runpy

import nbclient
import nbformat
import pytest
from helpers import ROOT

import gwob_jax

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', page.read_text(), re.DOTALL):
        (tmp_path / name).write_text(text)
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.name)
def test_notebooks(path, tmp_path, monkeypatch):
    monkeypatch.setenv("GWOB_NOTEBOOK_STEPS", "16384")
    notebook = nbformat.read(path, as_version=4)
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})}
    shows_only_episodes = path.name.startswith(("04", "05", "06"))
    assert ({"text/html"} if shows_only_episodes else {"image/png", "text/html"}) <= shown
    assert nbformat.read(path, as_version=4).cells[-1].outputs, "it is stored without its outputs"
    assert "pip install" in notebook.cells[1].source and path.stat().st_size < 400_000


def test_the_api_reference_is_the_docstrings():
    text = (ROOT / "docs" / "api.md").read_text()
    assert text == runpy.run_path(str(ROOT / "docs" / "tools" / "api.py"))["page"](), "run docs/tools/api.py"
    assert set(re.findall(r"(?m)^### (\w+)", text)) == set(gwob_jax.__all__) - {"__version__"}
