"""The properties at the top of a note, also where their YAML is broken."""

from dataclasses import dataclass

import regex

from citewiki.convert.files import ExpansionError
from citewiki.convert.metadata.headers import Field, leading_header
from citewiki.core.records.documents import Place
from citewiki.text.frontmatter import find_frontmatter
from citewiki.text.nested_data import DataLimitError, load_yaml
from citewiki.text.wikilinks import WIKILINK

_ENTRY = regex.compile(r"([\w][\w .-]{0,40}?) ?[:=]\s*(.*)")
# To YAML, "#" opens a comment, "*" repeats another value, and "[[Note]]" is a list in a list.
_MISREAD_BY_YAML = regex.compile(r"^\[\[|^[^'\"\[\n].* #|(^|[\s\[,])[&*]\w")


@dataclass
class _Entry:
    key: str
    lines: list[str]
    line_number: int


def split_frontmatter(text: str) -> tuple[list[Field], str]:
    """Give the properties, and the text with their lines left blank, so that line numbers hold.

    Some tools put a block of their own above the note's, so each block at the top is read.
    """
    fields: list[Field] = []
    end = 0
    line_count = 0
    while fenced := find_frontmatter(text, end, allow_toml=True):
        first_line = line_count + text.count("\n", end, fenced.content_start) + 1
        block_fields = _read_fields(fenced.content.split("\n"), first_line)
        # Further down, a pair of rules more often encloses a section, which has blank lines and headings.
        is_section = end > 0 and regex.search(r"^\s*\n|\n\n\S|(^|\n)#", fenced.content)
        if block_fields is None or is_section:
            break
        fields += block_fields
        line_count += text.count("\n", end, fenced.end)
        end = fenced.end
    if end:
        return fields, "\n" * line_count + text[end:]
    return _split_unclosed_frontmatter(text)


def _split_unclosed_frontmatter(text: str) -> tuple[list[Field], str]:
    opening, *lines = text.split("\n")
    if opening.strip() != "---":
        return [], text
    fields, line_count = leading_header(lines, 2)
    if not fields:
        return [], text
    rest = "\n" * (line_count + 1) + "\n".join(lines[line_count:])
    return _read_fields(lines[:line_count], 2) or fields, rest


def _read_fields(lines: list[str], first_line: int) -> list[Field] | None:
    """Read each entry alone, so that a broken one spoils no other. Give None if the lines are prose."""
    entries: list[_Entry] = []
    stray_count = 0
    for number, line in enumerate(lines, first_line):
        if entry := _ENTRY.fullmatch(line.lstrip("\t")):
            entries.append(_Entry(entry[1], [entry[2]], number))
        elif entries and not line.startswith("#"):
            entries[-1].lines.append(line)
            if line[:1].isalpha():
                stray_count += 1
        elif line.strip() and not line.startswith("#"):
            return None
    if stray_count > len(entries) or (not entries and any(lines)):
        return None
    return [_to_field(entry) for entry in entries]


def _to_field(entry: _Entry) -> Field:
    value = _read_value(entry)
    items = tuple(map(_flatten, value)) if isinstance(value, list) else ()
    text = _flatten(value)
    links = tuple(link["target"] for link in WIKILINK.finditer(text) if link["target"])
    text = WIKILINK.sub(lambda link: link["target"] or link[0], text)
    return Field(entry.key, text, Place(line=entry.line_number), links, items)


def _read_value(entry: _Entry) -> object:
    import yaml

    written = "\n".join(entry.lines).strip(" ")
    if _MISREAD_BY_YAML.search(written) and written[:1] not in "'\"|>":
        return written
    try:
        return load_yaml(f"value: {written}")["value"]
    except DataLimitError as error:
        cause = f"its property '{entry.key}' on line {entry.line_number} is {error}"
        raise ExpansionError(cause, "Simplify that property, or remove it.") from error
    except yaml.YAMLError:
        return regex.sub(r"(?m)^\s*- ", ", ", written).strip(" \n,\"'[]")


def _flatten(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_flatten, value))
    if not isinstance(value, dict):
        return str(value).strip()
    name = _flatten(value["name"]) if list(value) == ["name"] else ""
    return name or ", ".join(f"{key}: {_flatten(inner)}" for key, inner in value.items())
