"""Matching a conversation with the source that an export under another name gave."""

from collections.abc import Sequence
from typing import Literal

from citewiki.core.records.documents import Block
from citewiki.core.records.sources import Source
from citewiki.pipeline.documents import UPLOADED, IncomingDocument
from citewiki.store.queries import earlier_sources
from citewiki.store.view import View

Age = Literal["newer", "older", "unrelated"]


def sources_of_conversation(view: View, incoming: IncomingDocument) -> list[Source]:
    """Return the sources with this conversation's id that its sender may replace.

    Anyone can write an id into a file. So a user matches only their own uploads, the vault's owner matches
    only files, and what was fetched from an address matches nothing.
    """
    sender = _sender(incoming.origin)
    if not incoming.document.conversation_id or sender is None:
        return []
    sources = earlier_sources.with_conversation_id(view, incoming.document.conversation_id)
    return [source for source in sources if _sender(source.origin) == sender]


def one_for_each_conversation(documents: Sequence[IncomingDocument]) -> list[IncomingDocument]:
    """Keep the fullest export of each conversation. The others can be matched once that one is stored."""
    fullest: dict[tuple[str, str], IncomingDocument] = {}
    for incoming in documents:
        key = _conversation_key(incoming)
        if key not in fullest or len(incoming.document.blocks) > len(fullest[key].document.blocks):
            fullest[key] = incoming
    return [incoming for incoming in documents if fullest[_conversation_key(incoming)] is incoming]


def age_of_export(incoming: IncomingDocument, source: Source, old_blocks: Sequence[Block]) -> Age:
    """Tell whether an export has a later state of the source's conversation. An equal one counts as newer."""
    if any(version.sha256 == incoming.sha256 for version in source.versions[:-1]):
        return "older"
    blocks = incoming.document.blocks
    times = {block.place.time for block in blocks}
    old_times = {block.place.time for block in old_blocks}
    if times == old_times:
        only_lacks_text = _texts(blocks) < _texts(old_blocks)
        return "older" if only_lacks_text else "newer"
    if times.issuperset(old_times):
        return "newer"
    if times.issubset(old_times):
        return "older"
    # Two mailboxes, or exports of two periods, hold different parts. Neither may replace the other.
    if source.metadata.kind == "mail" or times.isdisjoint(old_times):
        return "unrelated"
    return "newer" if max(times) > max(old_times) else "older"


def _texts(blocks: Sequence[Block]) -> set[tuple[str, ...]]:
    return {block.sentences for block in blocks}


def _conversation_key(incoming: IncomingDocument) -> tuple[str, str]:
    sender = _sender(incoming.origin)
    if incoming.document.conversation_id and sender is not None:
        return sender, incoming.document.conversation_id
    return "", incoming.origin


def _sender(origin: str) -> str | None:
    """Return the user who uploaded it, "" for the vault's owner, and None for an address."""
    if origin.startswith(UPLOADED):
        return origin.removeprefix(UPLOADED).partition("/")[0]
    return None if "://" in origin.partition("#")[0] else ""
