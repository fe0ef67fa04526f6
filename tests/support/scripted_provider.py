"""Runs commands with the scripted model behind a provider's server, and keeps what it was asked."""

from contextlib import contextmanager
from dataclasses import dataclass

from support import scripted
from support.cli_driver import Result
from support.provider_server import KEY_VARIABLES, ProviderServer, Stopped, key_of
from support.scripted_sources import file_under


@dataclass
class Run:
    result: Result
    tasks: list

    def inputs(self, kind):
        return [task["input"] for task in self.tasks if task["kind"] == kind]

    @property
    def writes(self):
        return [given for given in self.inputs("write") if "problems" not in given]

    @property
    def repairs(self):
        return [given for given in self.inputs("write") if "problems" in given]

    @property
    def statements(self):
        return [statement for given in self.inputs("check") for statement in given["statements"]]

    @property
    def judged(self):
        """The text of each passage that the judge read."""
        return [statement["text"] for statement in self.statements if statement.get("kind") != "heading"]

    @property
    def left_out(self):
        return {passage["text"]: passage["reason"] for passage in self.result["left_out"]}

    def offered(self, title):
        """The page as the first task that covers it showed it."""
        return next(page for given in self.writes for page in given["pages"] if page["title"] == title)


class ScriptedProvider:
    def __init__(self, server):
        self.server = server

    def run(self, vault, *arguments, status=0, **overrides):
        """The overrides are those of `scripted.reply`."""
        overrides = {"read": file_under("Flywheel", "Battery")} | overrides
        tasks, errors = [], []

        def script(call):
            kind = "reconcile" if "groups" in call.input else "link" if "names" in call.input else call.kind
            task = {"kind": kind, "input": call.input, "instructions": call.system}
            tasks.append(task)
            try:
                return scripted.reply(task, **overrides)
            except Exception as error:  # It is raised below, since the client would only try again.
                errors.append(error)
                return Stopped("refusal")

        self.server.script = script
        result = vault(*arguments, *self.server.options("openai"), status=None)
        if errors:
            raise errors[0]
        assert status in (None, result.status), result
        return Run(result, tasks)

    def ingest(self, vault, *texts, options=(), **overrides):
        """Each text is a source, whose file is named for the title in its frontmatter."""
        paths = [vault.source(text.split("title: ")[1].split("\n")[0] + ".md", text) for text in texts]
        return self.run(vault, "ingest", *paths, *options, **overrides)


@contextmanager
def scripted_provider(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv(KEY_VARIABLES["openai"], key_of("openai"))
    with ProviderServer() as server:
        yield ScriptedProvider(server)


def source(title, text, **metadata):
    header = "".join(f"{name}: {value}\n" for name, value in {"title": title, **metadata}.items())
    return f"---\n{header}---\n\n{text}\n"


def replying(markdown, *, repair="", sent_back=None, **others):
    """A `write` override with fixed Markdown, in which `[@{some words}]` cites the sentence that holds them.

    The Markdown may be a function of the task's input. A task that lacks a cited sentence gets none.
    """

    def reply(given):
        text = markdown
        if "problems" in given:
            text = repair
        elif "sent_back" in given and sent_back is not None:
            text = sent_back
        text = text(given) if callable(text) else text
        return {"markdown": scripted.resolved(given, text) or ""} | others

    return reply


def editing(title, old="", new="", then=""):
    """A `write` override that gives a page back whole, with one replacement, and with more text after it."""

    def markdown(given):
        pages = [page["markdown"] for page in given["pages"] if page["title"] == title]
        body = "".join(pages).partition("\n")[2]
        return f"# {title} [replace]\n{body.replace(old, new) if old else body}\n{then}" if pages else ""

    return replying(markdown)
