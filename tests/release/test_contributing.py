"""The examples in CONTRIBUTING.md work as they are printed."""

import importlib
import re
from pathlib import Path

import pytest

from citewiki.convert.files import File
from citewiki.llm.backends import builtin
from citewiki.operations.lint.rule import REGISTRY
from citewiki.pipeline import run as pipeline

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")
FORMAT_EXAMPLE, RULE_EXAMPLE, STEP_EXAMPLE = re.findall(r"(?s)```python\n(.*?)```", GUIDE)
NOTE = "# Sluice\n\nThe Sluice is a gate in the harbour wall. The Sluice opens at dawn.\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load_example(name, code):
        package = tmp_path / "examples" / name
        package.mkdir(parents=True)
        (package / "__init__.py").write_text(code, encoding="utf-8")
        (package / "prompt.md").write_text("Name the authors.", encoding="utf-8")
        monkeypatch.syspath_prepend(package.parent)
        return importlib.import_module(name)

    return load_example


def test_the_format(load):
    (document,) = load("log_format", FORMAT_EXAMPLE).FORMAT.read(
        File("pump.log", b"It started.\nIt stopped.")
    )
    assert [block.place.line for block in document.blocks] == [1, 2]


def test_the_lint_rule(load, vault):
    vault.write("wiki/mine.md", "# Mine\n\n## \n\nText.\n")
    load("heading_rule", RULE_EXAMPLE)
    try:
        codes = [finding["code"] for finding in vault("lint")["findings"]]
    finally:
        del REGISTRY["empty-heading"]
    assert "empty-heading" in codes


def test_the_model_step_reaches_the_page(load, vault, monkeypatch):
    step = load("byline_step", STEP_EXAMPLE)
    link_names = pipeline.link_names
    builtin_reply = builtin.reply

    def both_steps(transaction, runner, sources):
        step.find_authors(transaction, runner, sources)
        link_names(transaction, runner, sources)

    def reply(task):
        return {"authors": ["Harbour Office"]} if task.kind == "byline" else builtin_reply(task)

    monkeypatch.setattr(pipeline, "link_names", both_steps)
    monkeypatch.setattr(builtin, "reply", reply)
    vault.add("sluice.md", NOTE)
    assert "Harbour Office" in vault.read("wiki/sources/sluice.md")
    assert vault("rebuild")["pages"]["updated"] == []
