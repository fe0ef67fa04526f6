"""`citewiki show`: print a page."""

import click

from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import escape_controls


@command("show")
@click.argument("page")
@click.option("--draft", is_flag=True, help="Print cited Markdown, which you can edit and give to `write`.")
@click.option("--access", metavar="GROUP", help="With --draft, print this group's text, not everyone's.")
def show(session: Session, page: str, draft: bool, access: str | None) -> None:
    """Print a page, named by title, alias or path."""
    if access and not draft:
        raise click.UsageError("--access needs --draft. To see a page as a user does, give --user.")
    markdown = session.wiki.show(page, draft=draft, access=access)
    session.print_result({"markdown": markdown}, map(escape_controls, markdown.splitlines()))
