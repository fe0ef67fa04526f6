"""Reading `AGENTS.md` and `schemas/*.md`. Text under any other heading goes to the model as it is."""

import difflib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import regex

from citewiki.core.errors import CitewikiError
from citewiki.core.records.layout import LAYOUT_FILE, OWN_FOLDERS, Layout
from citewiki.core.records.pages import OWN_TYPES
from citewiki.store.schema.model import LintSettings, PageType, Schema, plural
from citewiki.store.schema.starters import frame_lines
from citewiki.store.schema.wording import HEADINGS, language_code
from citewiki.text.decoding import decode_text
from citewiki.text.escaping import file_name

_OWN_PROPERTIES = ("type", "title", "aliases", "tags", "sources", "updated", "citewiki")
_OPTIONAL = ("across", "disagreements", "questions", "quotes", "related")
_LISTS = {"fields": "fields", "sections": "sections", "leave out": "leave_out"}
_ITEM = regex.compile(r"[-*+]\s+(.*)")
_SETTING = regex.compile(r"[-*+]\s+\**([\w ]{1,20}?)\**:\**\s*(.*)")
_LINT_SETTING = regex.compile(r"(?i)[-*+]\s+\**(ignore|stale after)\**:\**\s*(.*)")
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_HIDDEN = regex.compile(r"(?sm)<!-- citewiki:workflows.*?<!-- /citewiki:workflows -->|<!--.*?-->|^```.*?^```")
_BASIC = Schema(types={name: PageType(name, folder=plural(name)) for name in ("concept", "entity")})


class SchemaError(CitewikiError):
    code = "bad-schema"

    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(f"{file}, line {line}: {cause}")
        self.file, self.line, self.cause = file, line, cause


@dataclass
class _Part:
    """A heading with the lines and the headings under it."""

    file: str
    line: int
    title: str
    lines: list[tuple[int, str]] = field(default_factory=list)
    children: list["_Part"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(line for _, line in self.lines)

    @property
    def items(self) -> list[tuple[int, str]]:
        return [(n, item[1].strip("` ")) for n, line in self.lines if (item := _ITEM.match(line))]

    def error(self, cause: str, line: int = 0) -> SchemaError:
        return SchemaError(self.file, line or self.line, cause)


def load_schema(root: Path) -> Schema:
    layout = Layout(adopted=(root / LAYOUT_FILE).exists())
    main = root / layout.schema
    schema = parse_schema(main.name, _read(root, main.name)) if main.exists() else _BASIC
    subschemas = []
    for file in sorted((root / layout.subschemas).glob("*.md")):
        name = f"{layout.subschemas}/{file.name}"
        subschemas.append(parse_schema(name, _read(root, name), schema))
        if not subschemas[-1].applies_to:
            raise SchemaError(name, 1, "a sub-schema needs `## Applies to`, with a list of folders.")
    return replace(schema, subschemas=tuple(subschemas))


def _read(root: Path, name: str) -> str:
    """A schema goes to the model, so a link in a received vault must not bring in a file from elsewhere."""
    file = (root / name).resolve()
    if not file.is_relative_to(root.resolve()):
        raise SchemaError(name, 1, "it is a link that leads out of the vault. Put a copy of the file there.")
    return decode_text(file.read_bytes())


def parse_schema(file: str, text: str, parent: Schema | None = None) -> Schema:
    """A sub-schema keeps whatever its parent says and it does not."""
    found: dict[str, Any] = {}
    wishes = [parent.wishes] if parent else []
    for part in _outline(file, text):
        name = part.title.casefold().replace(" ", "_")
        if name in found:
            raise part.error(f"`## {part.title}` stands twice. Join the two sections.")
        if name in _READERS and (name != "background" or _is_switch(part)):
            found[name] = _READERS[name](part)
        wishes += _free_text(part, name)
    found["wishes"] = " ".join(filter(None, wishes))
    if "background" in found:
        found["allows_background"] = found.pop("background")
    if types := found.pop("page_types", None):
        found["types"] = (parent.types if parent else {}) | types
    if parent and "source_kinds" in found:
        found["source_kinds"] = parent.source_kinds | found["source_kinds"]
    return replace(parent or _BASIC, **found)


def _outline(file: str, text: str) -> list[_Part]:
    text = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), text)
    current = _Part(file, 0, "")
    parts = [current]
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if heading := regex.match(r"(#{2,3})\s+(.+?)[\s#:]*$", line):
            current = _Part(file, number, heading[2].strip("`*"))
            (parts[-1].children if len(heading[1]) == 3 else parts).append(current)
        elif line:
            current.lines.append((number, line))
    return parts


def _free_text(part: _Part, name: str) -> list[str]:
    """The user's lines that no reader takes in. Those that `init` wrote are not theirs."""
    lines = [line for _, line in part.lines if line not in frame_lines()]
    if name in ("purpose", "naming", "style") or (name == "background" and _is_switch(part)):
        lines = []
    elif name == "language":
        lines = [line for _, line in part.lines[1:]]
    elif name in ("headings", "tags", "applies_to"):
        lines = [line for line in lines if not _ITEM.match(line)]
    elif name == "lint":
        lines = [line for line in lines if not _LINT_SETTING.match(line)]
    if name not in ("page_types", "source_kinds"):
        lines += [line for child in part.children for line in _free_text(child, "")]
    return [f"{part.title}:", *lines] if lines and part.title and part.title != "Workflows" else lines


def _language(part: _Part) -> str:
    number, line = part.lines[0] if part.lines else (0, "auto")
    name = line.strip("-*`. ")
    code = "" if name.casefold() == "auto" else language_code(name)
    if code is None:
        raise part.error(f"'{name}' is no language. Write `auto`, a name such as German, or a code.", number)
    return code


def _is_switch(part: _Part) -> bool:
    """Any other text under `## Background` is the owner's background for the model."""
    return _switch(part) in ("allowed", "forbidden")


def _switch(part: _Part) -> str:
    return part.text.strip("-*`. ").casefold()


def _headings(part: _Part) -> dict[str, str]:
    headings = {}
    for number, item in part.items:
        key, _, heading = item.partition(":")
        if key not in HEADINGS or not heading.strip():
            raise part.error(f"write `- KEY: Heading`, with a key among {', '.join(HEADINGS)}.", number)
        headings[key] = heading.strip()
    return headings


def _tags(part: _Part) -> tuple[str, ...]:
    tags = []
    for number, item in part.items:
        for tag in item.partition(":")[0].split(","):
            tags.append(tag.strip("`# "))
            if not regex.fullmatch(r"(?!\d+$)[\w/-]+", tags[-1]):
                raise part.error(f"'{tags[-1]}' is no tag. Use letters, digits, - and /, no spaces.", number)
    return tuple(tags)


def _lint(part: _Part) -> LintSettings:
    found = LintSettings()
    for number, line in part.lines:
        if (setting := _LINT_SETTING.match(line)) and setting[1].casefold() == "ignore":
            found = replace(found, ignore=(*found.ignore, *regex.findall(r"[\w-]+", setting[2].casefold())))
        elif setting:
            age = regex.fullmatch(r"(\d{1,4}) *(day|week|month|year)s?", setting[2].casefold().strip("`. "))
            if age is None:
                raise part.error("write a number and days, weeks, months or years: `18 months`.", number)
            found = replace(found, stale_after=int(age[1]) * _DAYS[age[2]])
    return found


def _types(part: _Part) -> dict[str, PageType]:
    types: dict[str, PageType] = {}
    for child in part.children:
        name = child.title.casefold()
        if name in types:
            raise child.error(f"the type '{name}' stands twice.")
        if name in OWN_TYPES:
            raise child.error(f"'{name}' is a type of citewiki's own. Choose another name.")
        types[name] = _type(child, name)
    return types


def _type(part: _Part, name: str) -> PageType:
    kind, description = PageType(name, folder=file_name(plural(name))), []
    for number, line in part.lines:
        if setting := _SETTING.match(line):
            kind = replace(kind, **_setting(part, number, setting[1].casefold(), setting[2].strip("`. ")))
        else:
            description.append(line)
    return replace(kind, description=" ".join(description))


def _setting(part: _Part, number: int, key: str, value: str) -> dict[str, Any]:
    if key == "folder":
        if value != file_name(value) or value.casefold() in OWN_FOLDERS.values():
            raise part.error(f"'{value}' cannot be the folder. Give one plain name of its own.", number)
        return {"folder": value}
    if key not in _LISTS:
        near = difflib.get_close_matches(key, [*_LISTS, "folder"], n=1)
        hint = f"Did you mean '{near[0]}'?" if near else "Use Folder, Fields, Sections or Leave out."
        raise part.error(f"a type has no setting '{key}'. {hint}", number)
    items = tuple(filter(None, (item.strip("` ") for item in regex.split("[,;]", value))))
    if key == "leave out" and (wrong := [item for item in items if item not in _OPTIONAL]):
        raise part.error(f"'{wrong[0]}' cannot be left out. Choose among {', '.join(_OPTIONAL)}.", number)
    if key == "fields" and (wrong := [item for item in items if item.casefold() in _OWN_PROPERTIES]):
        raise part.error(f"citewiki fills '{wrong[0]}' itself. Choose another name for the field.", number)
    return {_LISTS[key]: items}


def _folders(part: _Part) -> tuple[str, ...]:
    folders = []
    for number, item in part.items:
        folders.append(regex.sub(r"^\./|(?:/\*+)+$", "", item.replace("\\", "/")).strip("/"))
        if "*" in folders[-1]:
            raise part.error(f"'{item}' is a pattern. Name a folder, such as raw/papers.", number)
    return tuple(folders)


_READERS: dict[str, Any] = {
    "purpose": lambda part: part.text,
    "naming": lambda part: part.text,
    "style": lambda part: part.text,
    "background": lambda part: _switch(part) == "allowed",
    "language": _language,
    "headings": _headings,
    "tags": _tags,
    "lint": _lint,
    "page_types": _types,
    "source_kinds": _types,
    "applies_to": _folders,
}
