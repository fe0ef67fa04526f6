"""`digest` and `changes`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.interfaces.cli.frame import Session, command
from citewiki.interfaces.cli.style import dim, next_step, plain, wrapped
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.digest.results import Digest, Item

_SINCE = "A date, a time, today, yesterday, or a span such as 7d."
_COLOURS = {"connection": "cyan", "conclusion": "magenta", "disagreement": "yellow", "answer": "green"}


@command("digest")
@click.option("--since", metavar="DATE", help=f"{_SINCE} What you have read is then included.")
@click.option("--minutes", type=click.IntRange(1), default=5, metavar="N", help="Your time. By default 5.")
@click.option("--mark-read", is_flag=True, help="Leave what is shown now out of later digests.")
@click.option("--catch-up", is_flag=True, help="Leave all changes so far out of later digests.")
@click.option("--read", multiple=True, metavar="SOURCE", help="An original that you have read in full.")
@click.option("--follow", multiple=True, metavar="PAGE", help="Put this subject first from now on.")
@click.option("--mute", multiple=True, metavar="PAGE", help="Leave this subject out from now on.")
@click.option("--reset", multiple=True, metavar="PAGE", help="Stop following or muting this subject.")
@click.option("--save", is_flag=True, help="Also write it as a note, in digests/.")
def digest(
    session: Session,
    since: str | None,
    minutes: int,
    mark_read: bool,
    catch_up: bool,
    read: tuple[str, ...],
    follow: tuple[str, ...],
    mute: tuple[str, ...],
    reset: tuple[str, ...],
    save: bool,
) -> None:
    """Show what is most worth reading in the time that you have."""
    wiki = session.wiki
    for page in reset:
        wiki.follow(page, "normal")
    for page in mute:
        wiki.follow(page, "mute")
    for page in follow:
        wiki.follow(page)
    if read:
        wiki.mark_read(read)
    found = wiki.digest(since, minutes=minutes)
    saved = wiki.save_digest(found) if save else None
    if mark_read or catch_up:
        wiki.mark_read(None if catch_up else [item.id for item in found.items])

    def lines() -> Iterator[str]:
        yield from _digest(found)
        if saved:
            yield f"Saved as {plain(saved)}."
        if catch_up or mark_read:
            yield f"{'All changes so far' if catch_up else 'These'} are now marked as read."
        elif len(found.items) > len(found.read):
            yield next_step("run it with --mark-read, and the digest after that goes on from here.")

    session.finish(vars(found) | {"saved": saved}, lines)


@command("changes")
@click.option("--since", metavar="DATE", help=_SINCE)
@click.option("--page", metavar="P", help="Only the history of this page.")
@click.option(
    "--limit", type=click.IntRange(1), default=50, metavar="N", help="At most so many. By default 50."
)
def changes(session: Session, since: str | None, page: str | None, limit: int) -> None:
    """List what changed in the wiki, newest first."""
    from citewiki.operations.digest.times import local

    found = session.wiki.changes(since, page=page, limit=limit)

    def lines() -> Iterator[str]:
        for item in found.changes:
            yield f"{dim(local(item.time, '%Y-%m-%d %H:%M'))}  {_headline(item)}"
            yield wrapped(item.reason, "  ")
            yield from (dim(f"  {link}") for link in [item.link] if link)
        yield counted(len(found.changes), "change") + ". There are more: raise --limit." * found.more

    session.finish(found, lines)


def _digest(found: "Digest") -> Iterator[str]:
    from citewiki.operations.digest.times import local

    period = f" since {local(found.since)}" if found.since else ""
    for item in found.items:
        yield from (*_item(item, is_read=item.id in found.read), "")
    if found.originals:
        yield plain("Worth reading in full", bold=True)
        for own in found.originals:
            yield wrapped(f"{own.title} ({own.minutes} min). {own.reason}", "- ")
            yield dim(f"  {own.link}")
        yield ""
    if found.items:
        summary = (
            f"{counted(len(found.items), 'change')}{period}, in about {counted(found.minutes, 'minute')}."
        )
        yield summary + " There is more than fits that time." * found.more
    else:
        yield f"Nothing is new{period}." + " --since DATE also shows what you have read." * (not period)
    for label, pages in (("Following", found.following), ("Muted", found.muted)):
        if pages:
            yield wrapped(", ".join(page.title for page in pages), f"{label}: ")


def _item(item: "Item", *, is_read: bool) -> Iterator[str]:
    yield _headline(item) + dim("  (read)") * is_read
    yield click.style(wrapped(item.reason, "  "), dim=True)
    if item.text:
        yield wrapped(item.text, "  ")
    if item.was:
        yield wrapped(item.was, "  Before: ")
    for own in item.quotes:
        yield wrapped(f"“{own.quote}” — {own.title}", "  ", "   ")
    yield dim(f"  {item.link}")


def _headline(item: "Item") -> str:
    from citewiki.operations.digest.results import LABELS

    return f"{plain(LABELS[item.kind], fg=_COLOURS.get(item.kind))}  {plain(item.title, bold=True)}"
