"""A stored reading stays valid until the task's declared version or the schema's wishes change."""

import json
import os
import shutil
from pathlib import Path

import pytest

import citewiki


@pytest.fixture
def old_vault(stored_vault):
    vault = stored_vault("format-1-unfinished")
    vault("tasks", "cancel")
    return vault


@pytest.fixture
def package(tmp_path):
    """A copy of citewiki, which a test changes as a later release might."""
    skipped = shutil.ignore_patterns("*.onnx")
    return shutil.copytree(Path(citewiki.__file__).parent, tmp_path / "later/citewiki", ignore=skipped)


def kinds_in_a_refresh(vault, package):
    """Refresh with this copy of the package, and return the kinds of task that it asks for."""
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    vault.spawn("refresh", "--model", "agent", env=environment).communicate()
    output, _ = vault.spawn("tasks", "list", "--json", env=environment).communicate()
    return {task["kind"] for task in json.loads(output)["tasks"]}


def test_a_reworded_prompt_has_nothing_read_again(old_vault, package):
    prompt = package / "pipeline/read/prompt.md"
    prompt.write_text("Take care. " + prompt.read_text(encoding="utf-8"), encoding="utf-8")
    kinds = kinds_in_a_refresh(old_vault, package)
    assert kinds
    assert "read" not in kinds


def test_a_new_version_has_the_sources_read_again(old_vault, package):
    module = package / "pipeline/read/task.py"
    code = module.read_text(encoding="utf-8")
    module.write_text(code.replace('first_version("read")', '"version 2"'), encoding="utf-8")
    assert kinds_in_a_refresh(old_vault, package) == {"read"}


def test_a_new_purpose_has_the_sources_read_again(old_vault):
    old_vault.write(
        "AGENTS.md", old_vault.read("AGENTS.md").replace("connects what I read", "is about waterworks")
    )
    old_vault("refresh", "--model", "agent", status=3)
    assert {task["kind"] for task in old_vault("tasks", "list")["tasks"]} == {"read"}
