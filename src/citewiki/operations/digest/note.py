"""A digest as a note for Obsidian."""

from collections.abc import Iterator
from itertools import count

from citewiki.grounding.markdown.inline import source_markdown
from citewiki.operations.digest.results import LABELS, Digest, Item
from citewiki.operations.digest.times import local
from citewiki.render.links import page_link
from citewiki.store.disk import write_atomically
from citewiki.store.history import log
from citewiki.store.vault import Vault
from citewiki.text.escaping import escape
from citewiki.text.plurals import counted

FOLDER = "digests"


def save_note(vault: Vault, digest: Digest) -> str:
    """No note is written over, since a person may have written in it."""
    data = ("\n\n".join(_blocks(digest)) + "\n").encode()
    names = (log.today() + f" ({number})" * (number > 1) for number in count(1))
    path = next(own for name in names if vault.read(own := f"{FOLDER}/{name}.md") in (None, data))
    write_atomically(vault.file(path), data)
    return path


def _blocks(digest: Digest) -> Iterator[str]:
    # The `citewiki` property keeps it from being taken for a source, wherever it is copied.
    yield f"---\ntype: digest\ndate: {log.today()}\ncitewiki: digest\n---"
    yield f"# Digest of {log.today()}"
    period = f" since {local(digest.since)}" if digest.since else ""
    summary = f"{counted(len(digest.items), 'change')}{period}, in about {counted(digest.minutes, 'minute')}."
    yield summary + " There is more than fits that time." * digest.more if digest.items else "Nothing is new."
    for item in digest.items:
        yield from _item(item)
    if digest.originals:
        yield "## Worth reading in full"
        yield "\n".join(
            f"- {_link(own.link, own.title)} ({own.minutes} min). {escape(own.reason)}"
            for own in digest.originals
        )


def _item(item: Item) -> Iterator[str]:
    yield f"## {escape(item.title)}"
    yield f"**{LABELS[item.kind]}.** {escape(item.reason)}"
    if item.text:
        yield escape(item.text)
    if item.was:
        yield f"*Before:* {escape(item.was)}"
    for own in item.quotes:
        yield f"> “{source_markdown(own.quote, own.code)}” — {_link(own.link, own.title)}"
    if item.page and item.link:
        yield "→ " + _link(item.link, " › ".join([item.page.title, *item.link.split("#")[1:]]))


def _link(target: str, label: str) -> str:
    path, _, anchor = target.partition("#")
    return page_link(path, label, anchor)
