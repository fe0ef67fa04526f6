"""What all commands share: finding the vault, JSON output, errors and exit statuses."""

import functools
import io
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from citewiki.core.errors import CitewikiError
from citewiki.core.roles import AwaitsApprovalError
from citewiki.interfaces.cli._utf8 import restart_in_utf8_mode

if TYPE_CHECKING:
    from citewiki.interfaces.cli._progress import Meter
    from citewiki.wiki.doors import WholeWiki

DONE, FAILED, COULD_NOT_RUN, PENDING, INTERRUPTED = 0, 1, 2, 3, 130
_SECTIONS = {
    "Every day": "init ingest query search lint",
    "Read": "serve show text pages claims conflicts chat check digest changes graph export",
    "Add and write": "watch adopt write compare steer refresh schema",
    "Correct": "undo remove correct retract mark merge split rename alias decisions",
    "Agents": "connect mcp tasks context remember brief",
    "Team": "users access hosts review audit person",
    "Upkeep": "status config doctor verify rebuild",
}
"""For --help. A command that is not named here comes last."""
_OWNERS_ALONE = ("init", "config", "doctor", "serve")
_MODEL_OPTIONS = ("model", "base_url", "parallel", "timeout")

_user_option = click.option("--user", "as_user", metavar="NAME", help="See and do only what this user may.")

Command = Callable[..., int | None]


class Session:
    """One run of one command."""

    def __init__(self, vault: str, user: str | None, as_json: bool, choice: dict[str, Any]) -> None:
        self.vault, self.user, self.as_json, self.choice = vault, user, as_json, choice
        self._meter: Meter | None = None

    @functools.cached_property
    def wiki(self) -> "WholeWiki":
        from citewiki.interfaces.cli._progress import Meter
        from citewiki.wiki.doors import WholeWiki

        self._meter = Meter()
        return WholeWiki(self.vault, user=self.user, progress=self._meter.show, **self.choice)

    def finish(self, result: object, lines: Callable[[], Iterable[str]]) -> None:
        """Print the result as one JSON object, or for a person."""
        self.end_progress()
        if self.as_json:
            print_json(result)
        else:
            for line in lines():
                click.echo(line)

    def end_progress(self) -> None:
        if self._meter:
            self._meter.close()


class ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names_its_own = args and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if names_its_own else ["list", *args])


class _Main(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        left, width = dict(self.commands), max(map(len, self.commands))
        for title, names in (_SECTIONS | {"More": " ".join(sorted(left))}).items():
            rows = [
                (name.ljust(width), left.pop(name).get_short_help_str(limit=200))
                for name in names.split()
                if name in left
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def main(self, args: Sequence[str] | None = None, *rest: Any, **options: Any) -> Any:
        if args is None:
            restart_in_utf8_mode()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        as_json = "--json" in (sys.argv if args is None else args)
        try:
            options["standalone_mode"] = False
            status: int | None = super().main(args, *rest, **options)
        except click.ClickException as error:
            status = _fail("usage", error.format_message(), as_json=True) if as_json else _show_usage(error)
        except click.Abort:
            _fail(
                "interrupted", "Stopped. The vault is whole, and the same command goes on from here.", as_json
            )
            status = INTERRUPTED
        except AwaitsApprovalError as held:
            status = _hold(held, as_json)
        except CitewikiError as error:
            status = _fail(error.code, str(error), as_json)
        except OSError as error:
            status = _fail(
                "system", f"{error}. The vault is whole. Mend the cause and run this again.", as_json
            )
        except Exception as error:
            import traceback

            traceback.print_exc()
            status = _fail("internal", f"citewiki has a bug ({error!r}). The vault is whole.", as_json)
        sys.exit(status or DONE)


@click.group(cls=_Main, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--vault", metavar="DIR", help="The vault. By default it is found from this folder upward.")
@click.version_option(package_name="citewiki")
def main(vault: str | None) -> None:
    """Keep a linked Markdown wiki of what you read, in which every statement opens its quote."""


def command(name: str, group: click.Group = main) -> Callable[[Command], click.Command]:
    """A command whose function takes a Session, and returns its exit status."""

    def register(function: Command) -> click.Command:
        @functools.wraps(function)
        def run(vault: str | None, as_json: bool, as_user: str | None = None, **arguments: Any) -> int | None:
            choice = {key: arguments.pop(key) for key in _MODEL_OPTIONS if key in arguments}
            vault = vault or click.get_current_context().find_root().params["vault"] or "."
            session = Session(vault, as_user, as_json, choice)
            try:
                return function(session, **arguments)
            finally:
                session.end_progress()

        made = group.command(name)(run)
        click.option("--vault", metavar="DIR", help="The vault, if this folder is not in it.")(made)
        if name not in _OWNERS_ALONE:
            _user_option(made)
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")(made)
        return made

    return register


def model_options(function: Command) -> Command:
    choices = (
        "builtin, agent, command:PROGRAM, or anthropic:, openai:, google:, azure: or ollama: and a name."
    )
    for option in (
        click.option(
            "--timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="For one call."
        ),
        click.option("--parallel", type=click.IntRange(1), metavar="N", help="Calls at a time."),
        click.option("--base-url", metavar="URL", help="Another server that speaks the provider's format."),
        click.option("--model", metavar="M", help=choices),
    ):
        function = option(function)
    return function


def print_json(result: object) -> None:
    import dataclasses
    import json

    click.echo(escape_controls(json.dumps(result, default=dataclasses.asdict, ensure_ascii=False)))


def escape_controls(text: str) -> str:
    """Text from a file or its name must not steer the terminal. In JSON the escape means the same."""
    import re

    return re.sub(
        r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda c: f"\\u{ord(c[0]):04x}", text
    )


def _show_usage(error: click.ClickException) -> int:
    """The message repeats the arguments, which may be the names of anyone's files."""
    error.show(text := io.StringIO())
    click.echo(escape_controls(text.getvalue()), err=True, nl=False)
    return COULD_NOT_RUN


def _hold(held: AwaitsApprovalError, as_json: bool) -> int:
    if as_json:
        print_json({"pending": "review", "proposals": [held.proposal]})
    else:
        click.echo(str(held))
    return PENDING


def _fail(code: str, message: str, as_json: bool) -> int:
    if as_json:
        print_json({"error": {"code": code, "message": message}})
    else:
        click.echo(f"{click.style('Error:', fg='red', bold=True)} {escape_controls(message)}", err=True)
    return COULD_NOT_RUN
