"""Every example and every Python block in the manual runs, and every link leads somewhere."""

import re
import runpy
import sys
from types import SimpleNamespace

import pytest
from support import ROOT, python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LANGUAGE_MODEL = ROOT / "examples/language_model.py"  # which downloads
BLOCKS = {page: re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL) for page in PAGES}


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCKS[page]], ids=lambda page: page.name)
def test_the_python_blocks_of_a_page_run_in_order(page):
    python("-c", "\n".join(BLOCKS[page]))


@pytest.mark.parametrize(
    "example", sorted({*(ROOT / "examples").glob("*.py")} - {LANGUAGE_MODEL}), ids=lambda path: path.name
)
def test_examples_run_and_print(example):
    assert python(example).stdout


def test_the_language_model_example_runs_on_a_mock_of_transformers(monkeypatch, capsys):
    def pipeline(task, model):
        return lambda messages, **options: [{"generated_text": [*messages, {"content": "Red."}]}]

    monkeypatch.setitem(sys.modules, "transformers", SimpleNamespace(pipeline=pipeline))
    monkeypatch.setattr(sys, "argv", ["language_model.py", "mock"])
    runpy.run_path(str(LANGUAGE_MODEL), run_name="__main__")
    assert "mock: answered 40 of 40 trials" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
