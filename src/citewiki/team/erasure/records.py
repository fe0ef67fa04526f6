"""Erasing from what only recalls the past: stored replies, the history of changes, the log and digests."""

from collections.abc import Iterator
from dataclasses import replace

from citewiki.core.records.events import Commit
from citewiki.core.records.ids import sha256
from citewiki.core.records.tasks import Reply
from citewiki.grounding.markdown.marks import MARK
from citewiki.grounding.markdown.parse import parse_draft
from citewiki.llm.cache import ReplyCache
from citewiki.pipeline.transaction import Transaction
from citewiki.store import git, ledger
from citewiki.store.codec import encode, load
from citewiki.store.free_pages import visible_files
from citewiki.store.git.repository import has_repository
from citewiki.team.erasure.warrant import Warrant, is_generated, log_entries
from citewiki.text.phrase_matcher import PhraseMatcher, strings_in


def delete_replies(transaction: Transaction, ids: set[str], traces: PhraseMatcher) -> list[str]:
    """Returns what they said."""
    said: list[str] = []
    for reply in ReplyCache(transaction.vault).uncommitted():
        if not ids.isdisjoint(reply.saw):
            said += _texts_of(reply)
    for file in ledger.files(transaction.vault, "replies"):
        reply = load(Reply, file)
        if not ids.isdisjoint(reply.saw) or traces.are_in(*strings_in(reply.content)):
            transaction.journal.delete(transaction.vault.origin(file))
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


def delete_events(transaction: Transaction, ids: set[str], traces: PhraseMatcher) -> None:
    for file in ledger.files(transaction.vault, "changes"):
        commit, path = load(Commit, file), transaction.vault.origin(file)
        kept = tuple(
            own
            for own in commit.events
            if ids.isdisjoint((*own.saw, *own.ids, *own.pages)) and not traces.are_in(own.was)
        )
        if not kept:
            transaction.journal.delete(path)
        elif kept != commit.events:
            transaction.journal.write(path, encode(replace(commit, events=kept)) + b"\n")


def strike_log(transaction: Transaction, warrant: Warrant, last_entry: str) -> None:
    path = transaction.vault.layout.log
    text = (transaction.vault.read(path) or b"").decode(errors="surrogateescape")
    struck = "".join(map(warrant.strike_log_entry, log_entries(text)))
    transaction.journal.write(path, (struck + last_entry).encode(errors="surrogateescape"))


def strike_digests(transaction: Transaction, warrant: Warrant) -> Iterator[str]:
    """Yields the paths of those that change. They are known by their property, wherever they lie."""
    for path in (path for path in visible_files(transaction.vault.root, "") if path.endswith(".md")):
        data = b"" if (file := transaction.vault.root / path).is_symlink() else file.read_bytes()
        text = data.decode(errors="surrogateescape")
        if is_generated(text, "digest\\b") and (struck := warrant.strike_lines(text)) != text:
            transaction.journal.write(path, struck.encode(errors="surrogateescape"), expected=sha256(data))
            if not (has_repository(transaction.vault) and git.run(transaction.vault, "ls-files", "--", path)):
                transaction.journal.unversioned.add(path)
            yield path
