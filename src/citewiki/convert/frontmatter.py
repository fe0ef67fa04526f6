"""The properties at the top of a note, also where their YAML is broken."""

import regex

from citewiki.convert.files import ExpansionError
from citewiki.convert.headers import Field, leading_header
from citewiki.core.records.documents import Place
from citewiki.text.nested_data import DataLimitError, load_yaml

_FENCED = regex.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", regex.DOTALL | regex.MULTILINE)
_ENTRY = regex.compile(r"([\w][\w .-]{0,40}?) ?[:=]\s*(.*)")
_WIKILINK = regex.compile(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]")


def split_frontmatter(text: str) -> tuple[list[Field], str]:
    """The properties, and the text with their lines left blank, so that line numbers hold."""
    if found := _FENCED.match(text):
        fields = _entries(found[2].split("\n"), text.count("\n", 0, found.start(2)) + 1)
        if fields is not None:
            return fields, "\n" * found[0].count("\n") + text[found.end() :]
    lines = text.split("\n")
    unclosed = int(lines[0].strip() == "---")
    fields, taken = leading_header(lines[unclosed:], 1 + unclosed)
    if not fields or not unclosed:
        return [], text
    return _entries(lines[1 : taken + 1], 2) or fields, "\n" * (taken + 1) + "\n".join(lines[taken + 1 :])


def _entries(lines: list[str], first_line: int) -> list[Field] | None:
    """Each entry is read alone, so that a broken one spoils no other. None if the lines are prose."""
    entries: list[tuple[str, list[str], int]] = []
    strays = 0
    for number, line in enumerate(lines, first_line):
        if found := _ENTRY.fullmatch(line.lstrip("\t")):
            entries.append((found[1], [found[2]], number))
        elif entries and not line.startswith("#"):
            entries[-1][1].append(line)
            strays += line[:1].isalpha()
        elif line.strip() and not line.startswith("#"):
            return None
    if strays > len(entries) or (not entries and any(lines)):
        return None
    return [_field(key, value, Place(line=number)) for key, value, number in entries]


def _field(key: str, lines: list[str], place: Place) -> Field:
    import yaml

    written = "\n".join(lines).strip(" ")
    # To YAML, "#" opens a comment, "*" repeats another value, and "[[Note]]" is a list in a list.
    literal = regex.search(r"^\[\[|^[^'\"\[\n].* #|(^|[\s\[,])[&*]\w", written) and written[:1] not in "'\"|>"
    try:
        value = written if literal else load_yaml(f"value: {written}")["value"]
    except DataLimitError as error:
        cause = f"its property '{key}' on line {place.line} is {error}"
        raise ExpansionError(cause, "Simplify that property, or remove it.") from error
    except yaml.YAMLError:
        value = regex.sub(r"(?m)^\s*- ", ", ", written).strip(" \n,\"'[]")
    items = tuple(map(_flat, value)) if isinstance(value, list) else ()
    text = _flat(value)
    return Field(key, _WIKILINK.sub(r"\1", text), place, tuple(_WIKILINK.findall(text)), items)


def _flat(value: object) -> str:
    if isinstance(value, dict):
        named = f"{_flat(value['name'])}" if list(value) == ["name"] else ""
        return named or ", ".join(f"{key}: {_flat(inner)}" for key, inner in value.items())
    return ", ".join(map(_flat, value)) if isinstance(value, list) else str(value).strip()
