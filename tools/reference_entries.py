"""What the reference lists, read from the code: commands, Python names, JSON keys, tools and routes."""

import dataclasses
import inspect
import re
import tempfile
import typing
from collections.abc import Iterator
from typing import Any, NamedTuple

import click

import citewiki
from citewiki.interfaces.cli import main
from citewiki.interfaces.mcp import read_tools, write_tools
from citewiki.interfaces.web.app import create_app
from citewiki.operations.adopt.audit import Audit
from citewiki.operations.adopt.survey import Survey
from citewiki.wiki.doors import WholeWiki

SHARED_OPTIONS = ("--json", "--vault", "--user", "--model", "--base-url", "--parallel", "--timeout")


class Part(NamedTuple):
    name: str
    shape: str = ""
    about: str = ""


class Entry(NamedTuple):
    name: str
    usage: str
    about: str
    parts: list[Part]


def commands(group: click.Group = main, words: str = "") -> Iterator[Entry]:
    for name, command in sorted(group.commands.items()):
        context = click.Context(command)
        if not isinstance(command, click.Group) or command.invoke_without_command:
            usage = " ".join(["citewiki", words + name, *command.collect_usage_pieces(context)[1:]])
            options = [part for own in command.params for part in _options(own, context)]
            yield Entry(
                words + name, usage, inspect.cleandoc(command.help or "").replace("\b\n", ""), options
            )
        if isinstance(command, click.Group):
            yield from commands(command, f"{words}{name} ")


def _options(option: click.Parameter, context: click.Context) -> Iterator[Part]:
    if isinstance(option, click.Option):
        value = "" if option.is_flag else option.make_metavar(context)
        _, about = option.get_help_record(context) or ("", "")
        yield from (Part(name, value, about) for name in (*option.opts, *option.secondary_opts))


def methods() -> Iterator[Entry]:
    yield _method("Wiki", citewiki.Wiki.__init__)._replace(about=inspect.getdoc(citewiki.Wiki) or "")
    for name, member in inspect.getmembers(citewiki.Wiki):
        if not name.startswith("_"):
            yield _method(f"Wiki.{name}", member)


def _method(name: str, member: Any) -> Entry:
    if isinstance(member, property):
        return Entry(name, name, inspect.getdoc(member) or "", [])
    signature = inspect.signature(member)
    given = [own for own in signature.parameters.values() if own.name != "self"]
    usage = name + _plain(signature.replace(parameters=given))
    return Entry(name, usage, inspect.getdoc(member) or "", [])


def _plain(annotation: object) -> str:
    text = annotation.__name__ if type(annotation) is type else str(annotation)
    text = re.sub(r"<function (\w+) at \w+>", r"\1", text)
    return re.sub(r"\b(?:citewiki|collections|typing|pathlib|os|datetime)\.(?:\w+\.)*", "", text)


def records() -> Iterator[Entry]:
    """All that a method takes or returns. Their fields are the keys of `--json`."""
    found: list[type] = []
    exported = [getattr(citewiki, name) for name in citewiki.__all__]
    functions = [own for name, own in inspect.getmembers(WholeWiki, callable) if name[0] != "_"]
    frontier = [*exported, *(hint for own in functions for hint in _hints(own).values())]
    for hint in frontier:
        for argument in typing.get_args(hint):
            frontier += argument if isinstance(argument, list) else [argument]
        if isinstance(hint, type) and dataclasses.is_dataclass(hint) and hint not in found:
            found.append(hint)
            frontier += _hints(hint).values()
    for record in sorted(found, key=lambda own: (own.__name__, own.__module__)):
        hints = _hints(record)
        fields = [Part(own.name, _plain(hints[own.name])) for own in dataclasses.fields(record)]
        yield Entry(record.__name__, "", "", [own for own in fields if not own.name.startswith("_")])


def _hints(owner: object) -> dict[str, Any]:
    """The facade imports some results late."""
    return typing.get_type_hints(owner, localns={"Audit": Audit, "Survey": Survey})


def tools() -> Iterator[Entry]:
    for tool in (*read_tools.TOOLS, *write_tools.TOOLS):
        given = _properties(tool.arguments.model_json_schema(), "argument")
        result = _properties(tool.result.model_json_schema(mode="serialization"), "result")
        yield Entry(tool.name, "", tool.description, [*given, *result])


def _properties(schema: dict[str, Any], role: str) -> Iterator[Part]:
    for name, own in schema.get("properties", {}).items():
        is_required = role == "argument" and name in schema.get("required", ())
        yield Part(name, role + ", required" * is_required, own.get("description", ""))


def routes() -> Iterator[Entry]:
    with tempfile.TemporaryDirectory() as folder:
        described = create_app(citewiki.Wiki.init(folder, git=False)).openapi()
    for path, verbs in sorted(described["paths"].items()):
        for verb, route in verbs.items():
            parts = [Part(own["name"], own["in"]) for own in route.get("parameters", ())]
            for body in route.get("requestBody", {}).get("content", {}).values():
                name = body["schema"].get("$ref", "").rpartition("/")[2]
                schema = described["components"]["schemas"].get(name, {})
                parts += [Part(own, "body") for own in schema.get("properties", ())]
            yield Entry(f"{verb.upper()} {path}", "", route.get("description", ""), parts)
