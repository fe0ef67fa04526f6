"""Writes docs/reference/ from the code: `make reference`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import reference_entries
from reference_entries import SHARED_OPTIONS, Entry, Part

ROOT = Path(__file__).parents[1]
_NOTE = "<!-- Written by `make reference`. Edit the code, not this file. -->"


def pages() -> dict[Path, str]:
    written = {"commands": _commands(), "python": _python(), "mcp": _tools(), "http": _routes()}
    return {
        ROOT / f"docs/reference/{name}.md": "\n\n".join(filter(None, [_NOTE, *blocks])) + "\n"
        for name, blocks in written.items()
    }


def _commands() -> Iterator[str]:
    entries = list(reference_entries.commands())
    yield "# Commands\n\n[Scripting](../scripting.md) has the exit statuses and the JSON. Most commands take:"
    shared = [own for entry in entries if entry.name == "query" for own in entry.parts]
    yield _options(own for own in shared if own.name in SHARED_OPTIONS)
    for entry in entries:
        yield from (f"## {entry.name}", f"```\n{entry.usage}\n```", entry.about)
        yield _options(own for own in entry.parts if own.name not in SHARED_OPTIONS)
        yield "It takes `--model` and its options." * any(own.name == "--base-url" for own in entry.parts)


def _options(parts: Iterable[Part]) -> str:
    return _table(
        ("Option", "Effect"), [(f"`{own.name} {own.shape}".strip() + "`", own.about) for own in parts]
    )


def _python() -> Iterator[str]:
    yield "# Python\n\n[Scripting](../scripting.md) has an example, and says what is public."
    for entry in reference_entries.methods():
        yield from (f"## {entry.name}", f"```python\n{entry.usage}\n```", entry.about)
    yield "## Records\n\nTheir fields are also the keys that `--json` prints."
    yield _table(("Record", "Fields"), [(own.name, _fields(own)) for own in reference_entries.records()])


def _fields(record: Entry) -> str:
    return ", ".join(f"`{own.name}: {own.shape}`" for own in record.parts)


def _tools() -> Iterator[str]:
    yield "# MCP tools\n\n[Coding agents](../agents.md) says how to connect."
    for entry in reference_entries.tools():
        yield from (f"## {entry.name}", entry.about)
        yield _table(("Key", "Is", "Holds"), [(f"`{own.name}`", *own[1:]) for own in entry.parts])


def _routes() -> Iterator[str]:
    yield "# HTTP routes\n\n[The reader](../reader.md) serves them. `/api/openapi.json` has their shapes."
    rows = [
        (f"`{own.name}`", ", ".join(f"`{part.name}`" for part in own.parts), own.about)
        for own in reference_entries.routes()
    ]
    yield _table(("Route", "Takes", "Notes"), rows)


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(" ".join(own.split()).replace("|", "\\|") for own in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)]) if rows else ""


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8")
