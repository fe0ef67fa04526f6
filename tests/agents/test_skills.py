"""The workflows that `init` writes."""

import re
import shlex
from dataclasses import astuple

import click
import yaml

from citewiki.interfaces.cli import main
from citewiki.store.schema import workflows
from support.cli_driver import Driver
from support.sample_sources import FERRY, commits

SKILL_NAMES = ("ingest", "write", "query", "lint", "schema")
QUERY_SKILL = ".claude/skills/query/SKILL.md"


def upgrade(monkeypatch, old, new):
    """Replace some words in the built-in workflows, as a later release would."""
    upgraded_workflows = []
    for workflow in workflows.workflows():
        fields = [text.replace(old, new) for text in astuple(workflow)]
        upgraded_workflows.append(workflows.Workflow(*fields))
    for module in ("citewiki.store.schema.workflows", "citewiki.operations.install_workflows"):
        monkeypatch.setattr(f"{module}.workflows", lambda: upgraded_workflows)


def test_skills_keep_to_the_specification_and_agents_md_teaches_the_same(vault):
    for name in SKILL_NAMES:
        start, properties, body = vault.read(f".claude/skills/{name}/SKILL.md").split("---\n", 2)
        properties = yaml.safe_load(properties)
        assert (start, list(properties), properties["name"]) == ("", ["name", "description"], name)
        assert 0 < len(properties["description"]) <= 1024
        assert all(line in vault.read("AGENTS.md") for line in body.splitlines() if "<!--" not in line)
    assert vault.git("status", "--porcelain") == ""


def test_every_command_and_flag_that_is_taught_exists(vault):
    for line in re.findall(r"(?:`|; |^ +)citewiki ([^`;\n<]+)", vault.read("AGENTS.md"), re.MULTILINE):
        command = main
        words = shlex.split(line)
        while isinstance(command, click.Group) and words:
            command = command.commands[words.pop(0)]
        flags = set()
        for parameter in command.params:
            flags.update(parameter.opts)
        assert flags >= {word for word in words if word.startswith("--")}, line


def test_workflows_reach_no_model_even_when_edited(vault):
    vault.write("AGENTS.md", vault.read("AGENTS.md").replace("### Query", "Ask Quillon first.\n\n### Query"))
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    instructions = vault("tasks", "next")["task"]["instructions"]
    assert not [word for word in ("Quillon", "citewiki", "Workflows") if word in instructions]


def test_an_upgrade_refreshes_the_workflows_and_keeps_every_edit(vault, monkeypatch):
    edits = ("Ask Quillon first.", "from the best quotes alone", "Below the block.")
    for path in (QUERY_SKILL, "AGENTS.md"):
        text = vault.read(path).replace("from the quotes alone", edits[1])
        text = text.replace("The wiki is also", f"{edits[0]}\n\nThe wiki is also") + f"\n{edits[2]}\n"
        vault.write(path, text.replace("\n", "\r\n"))
    before = vault.files(".claude")
    assert "Nothing changed" in vault.plain("init").stdout
    assert vault.files(".claude") == before

    for old, new in (("with quotes and citations", "with citations"), ("After time away", "After a pause")):
        upgrade(monkeypatch, old, new)
        assert QUERY_SKILL in vault.plain("init").stdout
        for text in map(vault.read, (QUERY_SKILL, "AGENTS.md")):
            assert [text.count(words) for words in (old, new, *edits)] == [0, 1, 1, 1, 1]
    assert commits(vault)[0] == "init: refresh the workflows"


def test_a_skill_of_the_users_own_stays_and_a_missing_one_comes_back(tmp_path):
    vault = Driver(tmp_path / "vault")
    (vault.root / QUERY_SKILL).parent.mkdir(parents=True)
    vault.write(QUERY_SKILL, "Mine.\n")
    assert QUERY_SKILL in vault("init")["warnings"][0]
    (vault.root / ".claude/skills/lint/SKILL.md").unlink()
    vault("init")
    assert vault.read(QUERY_SKILL) == "Mine.\n"
    assert "name: lint" in vault.read(".claude/skills/lint/SKILL.md")
