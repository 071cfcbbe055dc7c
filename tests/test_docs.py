"""The manual's examples and the notebooks run."""

import inspect
import re
import textwrap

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
@pytest.mark.slow
def test_notebooks(path, tmp_path, monkeypatch):
    monkeypatch.setenv("GWOB_NOTEBOOK_STEPS", "16384")
    notebook = nbformat.read(path, as_version=4)
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})}
    shows_only_episodes = path.name.startswith(("04", "05", "06"))
    assert ({"text/html"} if shows_only_episodes else {"image/png", "text/html"}) <= shown
    assert nbformat.read(path, as_version=4).cells[-1].outputs, "it is stored without its outputs"
    assert "pip install" in notebook.cells[1].source and path.stat().st_size < 400_000


def test_the_api_reference_has_every_public_name_and_its_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = ROOT / "docs" / "api.md", {"__name__": "__main__"}
    listed = re.findall(r"(?m)^::: gwob_jax\.(\w+)", page.read_text())
    assert sorted(listed) == sorted(gwob_jax.__all__)
    exec(examples(page)[0], names)
    for name in listed:
        _, needs, example = re.split(r"\n\nExample(.*):\n", inspect.cleandoc(getattr(gwob_jax, name).__doc__))
        if not needs:
            exec(compile(textwrap.dedent(example), name, "exec"), names)
