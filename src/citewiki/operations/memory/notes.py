"""`remember` files a note as a source that is marked as a model's words.

A note has no file in raw/, apart from its copy among the stored originals.
"""

from dataclasses import dataclass, replace

import regex

from citewiki import convert
from citewiki.core.errors import CitewikiError
from citewiki.core.records.documents import Document, Metadata
from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.records.notes import NOTE_SCHEME, is_note
from citewiki.core.records.sources import Source
from citewiki.core.roles import AwaitsApprovalError
from citewiki.operations.embed import embed_new_passages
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

_MAX_NOTE_LENGTH = 20_000
_MAX_TITLE_LENGTH = 80
_MAX_AUTHOR_LENGTH = 64
_FILE_NAME = "note.md"
_MARKUP_OR_SPECIAL_CHARACTER = regex.compile(
    r"""(?P<markup>
          ^[ ]*(?P<fence>```+|~~~+)[^`\n]*\n.*?(?:^[ ]*(?P=fence)|\Z)      # fenced code
        | (?P<ticks>`++)[^\n]*?[^`](?P=ticks)(?!`)                         # inline code
        | (?<=\n\n)(?:(?:[ ]{4}|\t)(?!\s*(?:[-*+]|\d+[.)])\s)[^\n]*\n?)+   # indented code
        | ^[ \t]*\*[ ]                                                     # a bullet
        | (?<!\S)\*\*\w[^*\\\n]*(?<=\S)\*\*(?![\w/])                       # bold
      )
      | [\\*$] | (?<![^\W_])_ | _(?![^\W_])
    """,
    regex.VERBOSE | regex.MULTILINE | regex.DOTALL,
)


class BadNoteError(CitewikiError):
    code = "bad-note"


@dataclass(frozen=True)
class Remembered:
    """A note that was filed."""

    id: str
    """A later note gives this id to replace it."""
    origin: str
    title: str
    author: str
    date: str
    page: str
    replaces: str | None
    warnings: list[str]


def remember(context: RunContext, text: str, *, title: str, author: str, replaces: str | None) -> Remembered:
    """File a note. Given twice on one day, it is filed once, unless it was replaced in between."""
    vault = context.vault
    _check_length(text)
    markdown = _escape_special_characters(visible(text).strip())
    replaced_note = _find_note(vault, replaces) if replaces else None
    # Without the prefix, the first sentence would be taken for the name of a subject.
    default_title = f"Note: {_first_sentence(markdown)}"
    author = _author_name(vault, author)
    metadata = Metadata(
        title=shorten(one_line(title) or default_title, _MAX_TITLE_LENGTH),
        authors=(author,),
        date=log.today(),
        standing="Agent's note",
        kind="note",
        replaces=(replaced_note.origin,) if replaced_note else (),
    )
    origin = _new_origin(
        vault, metadata.date, derive_id(author, metadata.title, markdown, *metadata.replaces)
    )
    data = f"# {escape(metadata.title)}\n\n{markdown}\n".encode()
    incoming = IncomingDocument(
        origin=origin,
        name=_FILE_NAME,
        data=data,
        sha256=sha256(data),
        document=_convert_note(data, metadata),
        access=replaced_note.access if replaced_note and replaced_note.access else None,
        actor=vault.actor,
    )
    warnings = _commit(context, incoming)
    with reading(vault) as view:
        source = find_source(vault, view, origin)
    return Remembered(
        id=source.id,
        origin=origin,
        title=source.metadata.title,
        author=author,
        date=metadata.date,
        page=source.page_path,
        replaces=replaced_note.id if replaced_note else None,
        warnings=warnings,
    )


def _commit(context: RunContext, incoming: IncomingDocument) -> list[str]:
    """Ingest the note with no language model, and return the warnings."""
    result = Ingested()
    runner = context.without_models().new_runner()
    commit_batch(context, runner, [incoming], result)
    if result.proposals:
        raise AwaitsApprovalError(result.proposals[0])
    embed_new_passages(context.vault, runner)
    warnings: list[str] = []
    for outcome in result.sources:
        warnings += outcome.warnings
    return warnings + result.warnings + runner.report.warnings


def _check_length(text: str) -> None:
    if len(text) > _MAX_NOTE_LENGTH:
        raise BadNoteError(
            f"A note has up to {_MAX_NOTE_LENGTH:,} characters, and this has {len(text):,}. "
            "Make several notes of it, or ingest it as a file."
        )


def _escape_special_characters(text: str) -> str:
    """Escape what Markdown would drop from the paths, globs and patterns that agents write outside code."""
    return _MARKUP_OR_SPECIAL_CHARACTER.sub(lambda match: match["markup"] or f"\\{match[0]}", text)


def _new_origin(vault: Vault, date: str, note_id: str) -> str:
    """Return the note's origin. It skips that of an identical note which has since been replaced."""
    with reading(vault) as view:
        while True:
            origin = f"{NOTE_SCHEME}{date}/{note_id}"
            identical_note = view.source_at(origin)
            if identical_note is None or not view.successors(identical_note.id):
                return origin
            note_id = derive_id(note_id)


def _author_name(vault: Vault, given_name: str) -> str:
    """Add the user's name to the given one, so that nobody can write under another's name."""
    name = shorten(one_line(given_name), _MAX_AUTHOR_LENGTH) or "agent"
    return f"{name} for {vault.actor.name}" if vault.actor else name


def _find_note(vault: Vault, name: str) -> Source:
    with reading(vault) as view:
        source = find_source(vault, view, name)
    if not is_note(source):
        raise BadNoteError(f"{source.origin} is not a note, and a note replaces only another note.")
    return source


def _first_sentence(markdown: str) -> str:
    (document,) = convert.convert(_FILE_NAME, f"# Note\n\n{markdown}\n".encode())
    for block in document.blocks:
        if block.kind != "heading":
            return one_line(block.sentences[0]).rstrip(".")
    raise BadNoteError("The note is empty. Say in sentences what was learned, tried or decided.")


def _convert_note(data: bytes, metadata: Metadata) -> Document:
    """Use the given metadata, whatever the text says about its own author, date or standing."""
    (document,) = convert.convert(_FILE_NAME, data)
    blocks = tuple(replace(block, voice="model") for block in document.blocks)
    return replace(document, blocks=blocks, metadata=replace(metadata, language=document.metadata.language))
