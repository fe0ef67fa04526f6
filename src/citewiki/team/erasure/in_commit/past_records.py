"""Erasing from the records of the past: cached replies, the history of changes, the log and digests."""

from collections.abc import Iterator
from dataclasses import replace

from citewiki.core.records.events import Commit, Event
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
from citewiki.team.erasure.scope import ErasureScope, split_log
from citewiki.text.frontmatter import generated_file_id
from citewiki.text.phrase_matcher import PhraseMatcher, strings_in


def delete_replies(transaction: Transaction, source_ids: set[str], matcher: PhraseMatcher) -> list[str]:
    """Delete the replies that saw the sources or have their terms, and return their texts.

    An uncommitted reply is only read here. It is deleted after the commit, with the other scratch files.
    """
    vault = transaction.vault
    texts: list[str] = []
    for reply in ReplyCache(vault).uncommitted():
        if not source_ids.isdisjoint(reply.saw):
            texts += _texts_of(reply)
    for file in ledger.files(vault, "replies"):
        reply = load(Reply, file)
        if not source_ids.isdisjoint(reply.saw) or matcher.are_in(*strings_in(reply.content)):
            transaction.journal.delete(vault.origin(file))
            texts += _texts_of(reply)
    return texts


def delete_events(transaction: Transaction, source_ids: set[str], matcher: PhraseMatcher) -> None:
    """Delete the events that concern the sources from the history of changes."""

    def concerns_sources(event: Event) -> bool:
        return not source_ids.isdisjoint((*event.saw, *event.ids, *event.pages)) or matcher.are_in(event.was)

    for file in ledger.files(transaction.vault, "changes"):
        commit = load(Commit, file)
        path = transaction.vault.origin(file)
        kept_events = tuple(event for event in commit.events if not concerns_sources(event))
        if not kept_events:
            transaction.journal.delete(path)
        elif kept_events != commit.events:
            transaction.journal.write(path, encode(replace(commit, events=kept_events)) + b"\n")


def redact_log(transaction: Transaction, scope: ErasureScope, new_entry: str) -> None:
    """Redact each entry of the log, and append the erasure's entry."""
    path = transaction.vault.layout.log
    text = (transaction.vault.read(path) or b"").decode(errors="surrogateescape")
    redacted_text = "".join(map(scope.redact_log_entry, split_log(text)))
    transaction.journal.write(path, (redacted_text + new_entry).encode(errors="surrogateescape"))


def redact_digests(transaction: Transaction, scope: ErasureScope) -> list[str]:
    """Redact the saved digests, wherever they lie, and return the paths of those that change."""
    vault = transaction.vault
    changed_paths = []
    for path in visible_files(vault.root, ""):
        file = vault.root / path
        if not path.endswith(".md") or file.is_symlink():
            continue
        data = file.read_bytes()
        text = data.decode(errors="surrogateescape")
        if generated_file_id(text) != "digest":
            continue
        redacted_text = scope.redact_lines(text)
        if redacted_text == text:
            continue
        transaction.journal.write(path, redacted_text.encode(errors="surrogateescape"), expected=sha256(data))
        is_tracked = has_repository(vault) and git.run(vault, "ls-files", "--", path)
        if not is_tracked:
            transaction.journal.unversioned.add(path)
        changed_paths.append(path)
    return changed_paths


def _texts_of(reply: Reply) -> Iterator[str]:
    """Yield a reply's strings, and each of its passages as the log and a digest would word it.

    They show a passage without its citation marks, and a table row with the names of its columns.
    """
    for text in strings_in(reply.content):
        yield text
        if reply.kind == "write" and MARK.search(text):
            draft = parse_draft(text)
            for page in (draft.untitled, *draft.pages):
                for passage in page.passages:
                    yield passage.text
