"""Erasing from what only recalls the past: stored replies, the history of changes, the log and digests."""

from collections.abc import Iterator
from dataclasses import replace

from citewiki.compile.change import Change
from citewiki.compile.erasing.warrant import Warrant, is_generated, log_entries
from citewiki.grounding.markdown.marks import MARK
from citewiki.grounding.markdown.parse import parse_draft
from citewiki.records.events import Commit
from citewiki.records.ids import sha256
from citewiki.records.tasks import Reply
from citewiki.store import git, ledger, replies
from citewiki.store.codec import encode, load
from citewiki.store.free_pages import visible_files
from citewiki.store.git_objects import has_repository
from citewiki.text.traces import Traces, strings_in


def delete_replies(change: Change, ids: set[str], traces: Traces) -> list[str]:
    """Returns what they said."""
    said: list[str] = []
    for reply in replies.waiting(change.vault):
        if not ids.isdisjoint(reply.saw):
            said += _texts_of(reply)
    for file in ledger.files(change.vault, "replies"):
        reply = load(Reply, file)
        if not ids.isdisjoint(reply.saw) or traces.are_in(*strings_in(reply.content)):
            change.journal.delete(change.vault.origin(file))
            said += _texts_of(reply)
    return said


def _texts_of(reply: Reply) -> Iterator[str]:
    """The log and a digest tell of a passage without its marks, and of a row with its columns' names."""
    for text in strings_in(reply.content):
        yield text
        if reply.kind == "write" and MARK.search(text):
            draft = parse_draft(text)
            for page in (draft.untitled, *draft.pages):
                yield from (passage.text for passage in page.passages)


def delete_events(change: Change, ids: set[str], traces: Traces) -> None:
    for file in ledger.files(change.vault, "changes"):
        commit, path = load(Commit, file), change.vault.origin(file)
        kept = tuple(
            own
            for own in commit.events
            if ids.isdisjoint((*own.saw, *own.ids, *own.pages)) and not traces.are_in(own.was)
        )
        if not kept:
            change.journal.delete(path)
        elif kept != commit.events:
            change.journal.write(path, encode(replace(commit, events=kept)) + b"\n")


def strike_log(change: Change, warrant: Warrant, last_entry: str) -> None:
    path = change.vault.layout.log
    text = (change.vault.read(path) or b"").decode(errors="surrogateescape")
    struck = "".join(map(warrant.strike_log_entry, log_entries(text)))
    change.journal.write(path, (struck + last_entry).encode(errors="surrogateescape"))


def strike_digests(change: Change, warrant: Warrant) -> Iterator[str]:
    """Yields the paths of those that change. They are known by their property, wherever they lie."""
    for path in (path for path in visible_files(change.vault.root, "") if path.endswith(".md")):
        data = b"" if (file := change.vault.root / path).is_symlink() else file.read_bytes()
        text = data.decode(errors="surrogateescape")
        if is_generated(text, "digest\\b") and (struck := warrant.strike_lines(text)) != text:
            change.journal.write(path, struck.encode(errors="surrogateescape"), expected=sha256(data))
            if not (has_repository(change.vault) and git.run(change.vault, "ls-files", "--", path)):
                change.journal.unversioned.add(path)
            yield path
