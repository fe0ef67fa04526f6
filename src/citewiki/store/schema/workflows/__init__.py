"""What a coding agent is taught. The same text is a skill, a section of `AGENTS.md` and an MCP prompt."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

_NAMES = ("ingest", "write", "query", "lint", "schema")


@dataclass(frozen=True)
class Workflow:
    name: str
    description: str
    frontmatter: str
    steps: str

    @property
    def text(self) -> str:
        """To stand alone."""
        return f"{_read('rules')}\n\n{self.steps}"


@cache
def workflows() -> tuple[Workflow, ...]:
    return tuple(map(_workflow, _NAMES))


def combined_text() -> str:
    sections = (
        f"### {workflow.name.capitalize()}\n\n{workflow.description}\n\n{workflow.steps}"
        for workflow in workflows()
    )
    return "\n\n".join([_read("rules"), *sections])


def _workflow(name: str) -> Workflow:
    _, properties, steps = _read(name).split("---\n", 2)
    return Workflow(name, yaml.safe_load(properties)["description"], f"---\n{properties}---", steps.strip())


def _read(name: str) -> str:
    return (files(__package__) / f"{name}.md").read_text("utf-8").strip()
