"""`pages`, `show` and `claims`."""

from collections.abc import Iterator

import click

from citewiki.interfaces.cli.frame import Session, command
from citewiki.interfaces.cli.style import dim, plain, wrapped
from citewiki.text.plurals import counted


@command("pages")
@click.option("--type", "kind", metavar="T", help="source, entity, concept…")
def pages(session: Session, kind: str | None) -> None:
    """List the pages."""
    found = session.wiki.pages(kind)

    def lines() -> Iterator[str]:
        for page in found:
            yield f"{plain(page.title)}  {dim(page.path)}"
        yield counted(len(found), "page")

    session.finish({"pages": found}, lines)


@command("show")
@click.argument("page")
@click.option("--draft", is_flag=True, help="As cited Markdown, to edit and give to `write`.")
@click.option("--access", metavar="GROUP", help="With --draft: for this group, and not for everyone.")
def show(session: Session, page: str, draft: bool, access: str | None) -> None:
    """Print a page, named by title, alias or path."""
    if access and not draft:
        raise click.UsageError("--access needs --draft. To see a page as a user does, give --user.")
    markdown = session.wiki.show(page, draft=draft, access=access)
    session.finish({"markdown": markdown}, lambda: map(plain, markdown.splitlines()))


@command("claims")
@click.option("--page", metavar="P", help="Only those on this page.")
@click.option("--source", metavar="S", help="Only those from this source.")
def claims(session: Session, page: str | None, source: str | None) -> None:
    """List the quotes that are filed under subjects."""
    found = session.wiki.claims(page=page, source=source)

    def lines() -> Iterator[str]:
        for claim in found:
            yield wrapped(f"“{claim.quote}”")
            yield dim(f"  {', '.join(claim.subjects)}  {claim.location}")
        yield counted(len(found), "claim")

    session.finish({"claims": found}, lines)
