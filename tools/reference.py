"""Write the generated pages of docs/reference/. `make reference` runs this."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import reference_entries
from reference_entries import Entry, Field

from citewiki.operations.lint.findings import SEVERITY_ORDER
from citewiki.operations.lint.rules import RULES

REFERENCE_FOLDER = Path(__file__).parents[1] / "docs/reference"
_GENERATED_NOTICE = "<!-- Written by `make reference`. Edit the code, not this file. -->"
_SHARED_OPTIONS = ("--json", "--vault", "--user", "--model", "--base-url", "--parallel", "--timeout")
"""These are described once, at the top of the page of commands."""


def pages() -> dict[Path, str]:
    """Return the text of each page of the reference, by its path."""
    blocks_by_name = {
        "commands": _command_blocks(),
        "python": _python_blocks(),
        "mcp": _tool_blocks(),
        "http": _route_blocks(),
        "lint-rules": _lint_rule_blocks(),
    }
    texts = {}
    for name, blocks in blocks_by_name.items():
        body = "\n\n".join(block for block in blocks if block)
        texts[REFERENCE_FOLDER / f"{name}.md"] = f"{_GENERATED_NOTICE}\n\n{body}\n"
    return texts


def _command_blocks() -> Iterator[str]:
    commands = {command.name: command for command in reference_entries.commands()}
    yield "# Commands"
    yield "[Scripting](../guides/scripting.md) has the exit statuses and the JSON. Most commands take:"
    # `query` takes all the shared options.
    yield _option_table(option for option in commands["query"].fields if option.name in _SHARED_OPTIONS)
    for command in commands.values():
        yield f"## {command.name}"
        yield f"```\n{command.usage}\n```"
        yield command.description
        yield _option_table(option for option in command.fields if option.name not in _SHARED_OPTIONS)
        if any(option.name == "--base-url" for option in command.fields):
            yield "It takes `--model` and its options."


def _option_table(options: Iterable[Field]) -> str:
    rows = []
    for option in options:
        usage = f"{option.name} {option.type}".strip()
        rows.append((f"`{usage}`", option.description))
    return _table(("Option", "Effect"), rows)


def _python_blocks() -> Iterator[str]:
    yield "# Python\n\n[Scripting](../guides/scripting.md) has an example, and says what is public."
    for method in reference_entries.methods():
        yield f"## {method.name}"
        yield f"```python\n{method.usage}\n```"
        yield method.description
    yield "## Records\n\nTheir fields are also the keys that `--json` prints."
    rows = [(record.name, _list_typed_fields(record)) for record in reference_entries.records()]
    yield _table(("Record", "Fields"), rows)


def _list_typed_fields(record: Entry) -> str:
    return ", ".join(f"`{field.name}: {field.type}`" for field in record.fields)


def _tool_blocks() -> Iterator[str]:
    yield "# MCP tools\n\n[The guide for agents](../guides/agents.md) says how to connect."
    for tool in reference_entries.tools():
        yield f"## {tool.name}"
        yield tool.description
        rows = [(f"`{field.name}`", field.type, field.description) for field in tool.fields]
        yield _table(("Key", "Is", "Holds"), rows)


def _route_blocks() -> Iterator[str]:
    yield "# HTTP routes"
    yield "[The web reader](../guides/reading.md) serves them, and `/api/openapi.json` has their schemas."
    rows = []
    for route in reference_entries.routes():
        parameters = ", ".join(f"`{field.name}`" for field in route.fields)
        rows.append((f"`{route.name}`", parameters, route.description))
    yield _table(("Route", "Takes", "Notes"), rows)


def _lint_rule_blocks() -> Iterator[str]:
    yield "# Lint rules"
    yield (
        "[The guide](../guides/keeping-up.md#lint) says how to run and silence them. "
        "Those marked ✓ also run after every commit."
    )
    rows = []
    for rule in sorted(RULES.values(), key=lambda rule: (SEVERITY_ORDER.index(rule.severity), rule.code)):
        rows.append((f"`{rule.code}`", rule.severity, "✓" if rule.cheap else "", rule.description))
    yield _table(("Code", "Severity", "✓", "Finds"), rows)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Return a Markdown table, or nothing if there are no rows."""
    if not rows:
        return ""
    lines = [_table_row(header), "|---" * len(header) + "|"]
    lines += [_table_row(row) for row in rows]
    return "\n".join(lines)


def _table_row(cells: Iterable[str]) -> str:
    escaped_cells = [" ".join(cell.split()).replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(escaped_cells)} |"


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8")
