"""The tools that add to the wiki. None deletes a source, an original or a person's text."""

from typing import Annotated, Any

import regex
from pydantic import Field

from citewiki.agent import Batch
from citewiki.compile.desk import AGENT
from citewiki.errors import CitewikiError
from citewiki.ingest.gather import Upload
from citewiki.mcp.authoring import write
from citewiki.mcp.reading import Answered, Question
from citewiki.mcp.toolbox import BadArgumentsError, Call, Result, tool
from citewiki.memory.notes import Remembered
from citewiki.wiki import Ingested

_BATCH_SIZE = 60_000
"""Characters. Claude Code takes up to 25,000 tokens from a tool."""

Agent = Annotated[
    str, Field(max_length=64, description="The `agent` of your last batch, to get its tasks again.")
]
Finish = Annotated[bool, Field(description="Let rules answer all that is left. Those pages then only quote.")]


class NothingAddedError(CitewikiError):
    code = "nothing-added"


class Noted(Result):
    note: Remembered


class Added(Result):
    ingested: Ingested
    batch: Batch | None = Field(description="Where you are the model: your first tasks, for `answer_tasks`.")


class Tasks(Result):
    batch: Batch


@tool("Remember a note", writes=True)
def remember(
    call: Call,
    text: Annotated[str, Field(description="One matter in full sentences, with the names and the reason.")],
    title: Annotated[str, Field(description="By default, the first sentence.")] = "",
    author: Annotated[str, Field(description="Your name. By default your client's, if it is known.")] = "",
    replaces: Annotated[str, Field(description="The id of a note that no longer holds.")] = "",
) -> Noted:
    """File what you learned, tried or decided as a dated note under your name, marked as an agent's. It can
    be searched at once, and costs no model call."""
    return Noted(note=call.wiki.remember(text, title=title, author=author or call.client, replaces=replaces))


@tool("Add sources", writes=True)
def ingest(
    call: Call,
    paths: Annotated[
        tuple[str, ...],
        Field(
            max_length=1_000, description="Files, folders or addresses. A relative path starts at the vault."
        ),
    ] = (),
    text: Annotated[str, Field(description="A document's own text, where you have no path for it.")] = "",
    name: Annotated[
        str, Field(description="The file name for `text`, such as minutes.md. A used one gets a new version.")
    ] = "",
    focus: Annotated[str, Field(description="What to read these sources for.")] = "",
    as_model: Annotated[bool, Field(description="You read and write, by answering tasks.")] = False,
) -> Added:
    """Add sources, or with none named what changed in raw/. Set `as_model` for pages in prose and for
    disagreements that you judge yourself. Without it the server's model does the work, and where it has
    none, pages only quote. Only folders and addresses that the user allowed are read."""
    if bool(text) != bool(name):
        raise BadArgumentsError("text, name: give both or neither.")
    targets: list[str | Upload] = [call.policy.target(path, call.user) for path in paths]
    targets += [Upload(_file_name(name), text.encode(errors="replace"))] if text else []
    if not targets:
        call.policy.check_inboxes()
    ingested = call.wiki.ingest(*targets, model=AGENT if as_model else None, focus=focus or None)
    if 0 < ingested.count("failed") == len(ingested.sources):
        raise NothingAddedError(" ".join(own.error or "" for own in ingested.sources))
    batch = call.wiki.take_tasks(size=_BATCH_SIZE) if ingested.pending == AGENT else None
    return Added(ingested=ingested, batch=batch)


@tool("Save an answer", writes=True)
def save_answer(call: Call, question: Question) -> Answered:
    """Answer a question as `ask` does, and keep the answer as a page of the wiki."""
    return Answered.of(call.wiki.query(question, save=True))


@tool("Take tasks", writes=True)
def take_tasks(call: Call, agent: Agent = "", finish: Finish = False) -> Tasks:
    """Take a batch of pending tasks, which no other agent then gets. Each task names its `instructions`, and
    its kind has a reply schema. Send the replies with `answer_tasks`."""
    return Tasks(batch=call.wiki.take_tasks(agent=agent, size=_BATCH_SIZE, finish=finish))


@tool("Answer tasks", writes=True)
def answer_tasks(
    call: Call,
    replies: Annotated[
        dict[str, Any] | str, Field(description="Each task's reply, by the task's id. For null, rules reply.")
    ],
    agent: Agent = "",
    finish: Finish = False,
) -> Tasks:
    """Submit your replies to a whole batch, and get the next one. `refused` says what to mend, and those
    tasks come again. Go on until `done`: only then have the pages landed."""
    return Tasks(batch=call.wiki.take_tasks(replies, agent=agent, size=_BATCH_SIZE, finish=finish))


def _file_name(name: str) -> str:
    """An agent may give a title, such as "Minutes 3/4" or "Release 1.2"."""
    name = regex.sub(r"[/\\:]", "-", name.strip())
    return name if regex.search(r"\.[A-Za-z]\w*$", name) else f"{name}.md"


TOOLS = (remember, ingest, write, save_answer, take_tasks, answer_tasks)
