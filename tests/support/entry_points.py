"""Every command, route, tool, resource and prompt, found by introspection and opened in one way."""

import copy
import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

import click
from fastapi.openapi.utils import get_openapi

from citewiki.interfaces.cli import main

TEXT = {"type": "string"}


@dataclass
class Door:
    name: str
    fields: dict
    """A JSON schema for each."""
    required: list
    open: Callable[[dict], str]
    """From a value for some fields to all that the caller gets to see."""


def commands(vault, user, group=main, words=()):
    """Those that take --user, but for the servers. What they write into the working folder counts too."""
    for name, command in group.commands.items():
        options = {own.name: own for own in command.params}
        if isinstance(command, click.Group):
            yield from commands(vault, user, command, (*words, name))
        elif "as_user" in options and "port" not in options:
            yield _command(vault, user, (*words, name), options)


def _command(vault, user, words, options):
    def run(values):
        arguments, before = [], set(vault.root.iterdir())
        for name, value in ({"as_json": True} | values).items():
            if name == "as_json" and name in values:
                continue  # JSON holds most, so it is the usual form, and this field turns it off.
            own = options[name]
            flag = [] if isinstance(own, click.Argument) else own.opts[:1]
            arguments += flag if value is True else [*flag, value]
        done = vault.plain(*words, *arguments, "--user", user, status=None, stdin="Zorvane\n")
        shown = [str(done.status), done.stdout, done.stderr]
        for made in set(vault.root.iterdir()) - before:
            for path in sorted([made, *made.rglob("*")], reverse=True):
                shown += [path.name, path.read_text("utf-8", "replace") if path.is_file() else ""]
                path.unlink() if path.is_file() else path.rmdir()
        return "\n".join(shown)

    shared = ("as_user", "vault", "model", "base_url", "parallel", "timeout")
    fields = {name: _schema_of(own) for name, own in options.items() if name not in shared}
    required = [name for name, own in options.items() if isinstance(own, click.Argument)]
    return Door(" ".join(words), {name: own for name, own in fields.items() if own}, required, run)


def _schema_of(option):
    if getattr(option, "is_flag", False):
        return {"type": "boolean"}
    if isinstance(option.type, click.File):
        return {"const": "-"}
    if isinstance(option.type, click.Choice):
        return {"enum": list(option.type.choices)}
    return TEXT if option.type == click.STRING or isinstance(option, click.Argument) else None


def routes(app, client):
    """The reader's screens are left out of the app's own schema, so this makes one that has them."""
    found = [copy.copy(route) for route in _flat(app.routes)]
    for route in found:
        route.include_in_schema = True
    described = get_openapi(title="all", version="0", routes=found)
    for route in found:
        if route.path.replace(":path", "") not in described["paths"]:
            yield Door(route.path, {}, [], lambda _, path=route.path: client.get(path).text)
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            yield _route(client, method, path, operation, described["components"]["schemas"])


def _flat(routes):
    for route in routes:
        yield from _flat(route.original_router.routes) if hasattr(route, "original_router") else [route]


def _route(client, method, path, operation, schemas):
    parameters = {own["name"]: own for own in operation.get("parameters", ())}
    kind, content = next(iter(operation.get("requestBody", {}).get("content", {}).items()), ("", {}))
    body = schemas.get(content.get("schema", {}).get("$ref", "").rpartition("/")[2], {})

    def request(values):
        given = {place: {} for place in ("path", "query", "body")}
        for name, value in values.items():
            given[parameters[name]["in"] if name in parameters else "body"][name] = value
        address = path.format(**{name: quote(value) for name, value in given["path"].items()})
        sent = {"json" if "json" in kind else "data": given["body"]} if kind else {}
        reply = client.request(method, address, params=given["query"], **sent)
        reply = _finished(client, reply)
        return f"{reply.status_code}\n{reply.headers.get('content-disposition', '')}\n{reply.text}"

    fields = {name: own["schema"] for name, own in parameters.items()} | body.get("properties", {})
    required = [name for name, own in parameters.items() if own["required"]] + body.get("required", [])
    return Door(f"{method.upper()} {path}", fields, required, request)


def _finished(client, reply):
    """A form that starts a job leads to its progress page. Only the job's result is the same on each run."""
    while reply.url.path.startswith("/jobs/") and "<progress " in reply.text:
        reply = client.get(reply.url)
    return reply


def mcp_doors(client):
    numbers = itertools.count()

    def rpc(method, **given):
        message = {"jsonrpc": "2.0", "id": next(numbers), "method": method, "params": given}
        reply = client.post("/mcp", json=message, headers={"Accept": "application/json, text/event-stream"})
        return reply.json().get("result") or reply.json()["error"]

    def door(name, fields, required, method, given):
        return Door(name, fields, required, lambda values: json.dumps(rpc(method, **given(values))))

    for listing in ("tools/list", "prompts/list", "resources/list", "resources/templates/list"):
        yield door(listing, {}, [], listing, dict)
    for tool in rpc("tools/list")["tools"]:
        name, schema = tool["name"], tool["inputSchema"]
        named = lambda values, name=name: {"name": name, "arguments": values}  # noqa: E731
        yield door(name, schema.get("properties", {}), schema.get("required", []), "tools/call", named)
    for prompt in rpc("prompts/list")["prompts"]:
        named = lambda values, name=prompt["name"]: {"name": name, "arguments": values}  # noqa: E731
        fields = {own["name"]: TEXT for own in prompt.get("arguments", ())}
        yield door(f"prompt {prompt['name']}", fields, [], "prompts/get", named)
    for resource in rpc("resources/list")["resources"]:
        yield door(resource["uri"], {}, [], "resources/read", lambda _, uri=resource["uri"]: {"uri": uri})
    for template in rpc("resources/templates/list")["resourceTemplates"]:
        start = template["uriTemplate"].partition("{")[0]
        at = lambda values, start=start: {"uri": start + quote(values["name"])}  # noqa: E731
        yield door(template["uriTemplate"], {"name": TEXT}, ["name"], "resources/read", at)


def filled(schema, text):
    """The values to try for a field, where `text` stands for any text."""
    schema = next((own for own in schema.get("anyOf", ()) if own.get("type") != "null"), schema)
    if "enum" in schema or "const" in schema:
        return schema.get("enum") or [schema["const"]]
    if schema.get("type") == "array":
        return [[value] for value in filled(schema.get("items", {}), text)]
    return {"string": [text], "boolean": [True]}.get(schema.get("type"), [])
