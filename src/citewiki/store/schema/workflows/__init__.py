"""What a coding agent is taught. The same text is a skill, a section of `AGENTS.md` and an MCP prompt."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from citewiki.text.frontmatter import split_frontmatter

_NAMES = ("ingest", "write", "query", "lint", "schema")


@dataclass(frozen=True)
class Workflow:
    name: str
    description: str
    frontmatter: str
    steps: str

    @property
    def text(self) -> str:
        """The steps with the general rules before them, so that they can stand alone."""
        return f"{_read('rules')}\n\n{self.steps}"


@cache
def workflows() -> tuple[Workflow, ...]:
    return tuple(map(_load_workflow, _NAMES))


def combined_text() -> str:
    """Return the rules and all workflows as one text."""
    sections = [_read("rules")]
    for workflow in workflows():
        sections.append(f"### {workflow.name.capitalize()}\n\n{workflow.description}\n\n{workflow.steps}")
    return "\n\n".join(sections)


def _load_workflow(name: str) -> Workflow:
    properties, steps = split_frontmatter(_read(name))
    return Workflow(
        name=name,
        description=yaml.safe_load(properties)["description"],
        frontmatter=f"---\n{properties}---",
        steps=steps.strip(),
    )


def _read(name: str) -> str:
    return (files(__package__) / f"{name}.md").read_text("utf-8").strip()
