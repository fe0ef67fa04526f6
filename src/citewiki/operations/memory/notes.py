"""`remember`: a note becomes a source in a model's voice. It has no file but its copy among the originals."""

from dataclasses import dataclass, replace

import regex

from citewiki import convert
from citewiki.core.errors import CitewikiError
from citewiki.core.records.documents import Document, Metadata
from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.records.notes import NOTE_SCHEME, is_note
from citewiki.core.records.sources import Source
from citewiki.core.roles import AwaitsApprovalError
from citewiki.operations.ingest.commit_batch import commit_batch
from citewiki.operations.ingest.results import Ingested
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.locking import reading
from citewiki.store.history import log
from citewiki.store.queries.lookup import find_source
from citewiki.store.vault import Vault
from citewiki.text.escaping import escape
from citewiki.text.sentences import one_line, shorten, visible

_LONGEST_NOTE, _LONGEST_TITLE, _LONGEST_NAME = 20_000, 80, 64
_KIND, _STANDING, _FILE = "note", "Agent's note", "note.md"
_LITERAL = regex.compile(
    r"""(?P<markup>
          ^[ ]*(?P<fence>```+|~~~+)[^`\n]*\n.*?(?:^[ ]*(?P=fence)|\Z)
        | (?P<ticks>`++)[^\n]*?[^`](?P=ticks)(?!`)
        | (?<=\n\n)(?:(?:[ ]{4}|\t)(?!\s*(?:[-*+]|\d+[.)])\s)[^\n]*\n?)+   # indented code
        | ^[ \t]*\*[ ]                                                   # a bullet
        | (?<!\S)\*\*\w[^*\\\n]*(?<=\S)\*\*(?![\w/])                     # bold
      )
      | [\\*$] | (?<![^\W_])_ | _(?![^\W_])
    """,
    regex.VERBOSE | regex.MULTILINE | regex.DOTALL,
)
"""Agents write paths, globs and patterns bare, and Markdown would drop their marks."""


class BadNoteError(CitewikiError):
    code = "bad-note"


@dataclass(frozen=True)
class Remembered:
    id: str
    """By which a later note replaces it."""
    origin: str
    title: str
    author: str
    date: str
    page: str
    replaces: str | None
    warnings: list[str]


def remember(context: RunContext, text: str, *, title: str, author: str, replaces: str | None) -> Remembered:
    """The same note, given twice on one day, is filed once, unless it was replaced in between."""
    vault, date = context.vault, log.today()
    text, author = _checked(text), _author(vault, author)
    old = _older_note(vault, replaces) if replaces else None
    # The bare first sentence would be taken for the name of a subject.
    suggested = f"Note: {_opening(text)}"
    title = shorten(one_line(title) or suggested, _LONGEST_TITLE)
    about = Metadata(title, (author,), date, _STANDING, kind=_KIND, replaces=(old.origin,) if old else ())
    origin = _origin(vault, date, derive_id(author, title, text, *about.replaces))
    data = f"# {escape(title)}\n\n{text}\n".encode()
    access = old.access if old and old.access else None
    arrival = IncomingDocument(
        origin, _FILE, data, sha256(data), _document(data, about), access=access, actor=vault.actor
    )
    result = Ingested()
    commit_batch(context, context.without_models().new_runner(), [arrival], result)
    if result.proposals:
        raise AwaitsApprovalError(result.proposals[0])
    with reading(vault) as view:
        source = find_source(vault, view, origin)
    warnings = [warning for outcome in result.sources for warning in outcome.warnings] + result.warnings
    return Remembered(
        source.id,
        origin,
        source.metadata.title,
        author,
        date,
        source.page_path,
        old.id if old else None,
        warnings,
    )


def _checked(text: str) -> str:
    if len(text) > _LONGEST_NOTE:
        raise BadNoteError(
            f"A note has up to {_LONGEST_NOTE:,} characters, and this has {len(text):,}. "
            "Make several notes of it, or ingest it as a file."
        )
    return _LITERAL.sub(lambda found: found["markup"] or f"\\{found[0]}", visible(text).strip())


def _origin(vault: Vault, date: str, name: str) -> str:
    with reading(vault) as view:
        while (same := view.source_at(f"{NOTE_SCHEME}{date}/{name}")) and view.successors(same.id):
            name = derive_id(name)
    return f"{NOTE_SCHEME}{date}/{name}"


def _author(vault: Vault, given: str) -> str:
    """A user cannot write under another's name."""
    name = shorten(one_line(given), _LONGEST_NAME) or "agent"
    return f"{name} for {vault.actor.name}" if vault.actor else name


def _older_note(vault: Vault, name: str) -> Source:
    with reading(vault) as view:
        old = find_source(vault, view, name)
    if not is_note(old):
        raise BadNoteError(f"{old.origin} is no note, and a note replaces only another note.")
    return old


def _opening(text: str) -> str:
    (document,) = convert.convert(_FILE, f"# Note\n\n{text}\n".encode())
    body = [block for block in document.blocks if block.kind != "heading"]
    if not body:
        raise BadNoteError("The note is empty. Say in sentences what was learned, tried or decided.")
    return one_line(body[0].sentences[0]).rstrip(".")


def _document(data: bytes, about: Metadata) -> Document:
    """Whatever the text says of its own author, date or standing is only text."""
    (document,) = convert.convert(_FILE, data)
    blocks = tuple(replace(block, voice="model") for block in document.blocks)
    return replace(document, blocks=blocks, metadata=replace(about, language=document.metadata.language))
