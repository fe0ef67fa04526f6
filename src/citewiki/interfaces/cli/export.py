"""`export`."""

from typing import TYPE_CHECKING, cast

import click

from citewiki.interfaces.cli.frame import Session, command
from citewiki.interfaces.cli.style import plain
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.operations.export import ExportFormat

_FORMATS = click.Choice(["site", "markdown", "okf", "llms", "claims", "bibtex"])


@command("export")
@click.argument("arguments", metavar="[FORMAT] PATH", nargs=-1)
@click.option("--format", "form", type=_FORMATS, help="In place of FORMAT.")
def export(session: Session, arguments: tuple[str, ...], form: "ExportFormat | None") -> None:
    """Write the wiki as a static site, or for other tools.

    FORMAT is site, markdown, okf or llms, and PATH a new folder or an earlier export.
    Or it is claims or bibtex, and PATH a file. A site with no PATH goes to site/.
    """
    if form is None and arguments:
        form, arguments = cast("ExportFormat", _FORMATS(arguments[0])), arguments[1:]
    paths = arguments or ("site",) * (form == "site")
    if form is None or len(paths) != 1:
        raise click.UsageError("Give a format and one path, such as: citewiki export markdown out")
    done = session.wiki.export(form, paths[0])
    session.finish(done, lambda: [plain(f"Wrote {counted(done.files, 'file')} to {done.path}")])
