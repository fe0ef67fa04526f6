"""`watch`. An event only says when to look: what is ingested follows from the files, as for `ingest`."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from citewiki.core.errors import CitewikiError, MissingExtraError
from citewiki.llm.budget import Budget
from citewiki.llm.runner import TaskRunner
from citewiki.operations.ingest.arguments import IngestOptions
from citewiki.operations.ingest.find.inputs import LocalFile, SlackFolder
from citewiki.operations.ingest.find.named_origins import allowed_inboxes, record_named
from citewiki.operations.ingest.find.run import failure, list_inputs
from citewiki.operations.ingest.find.slack_folders import with_slack_folders
from citewiki.operations.ingest.results import Ingested, Report, Skipped
from citewiki.operations.ingest.run import take_in
from citewiki.operations.watch.settled_files import Landing, is_temporary
from citewiki.pipeline.context import RunContext
from citewiki.store.schema import load_schema
from citewiki.store.vault import Vault, belongs_to_wiki

_TICK_MILLISECONDS = 200
_QUIET_SECONDS, _QUIET_SHARE = 20, 100
"""Events get lost. So it also looks after this long, or this many times what a look takes if that is more."""


class CannotWatchError(CitewikiError):
    code = "cannot-watch"

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(f"{folder} cannot be watched: {cause}. Name a folder that sources land in.")


def watch(context: RunContext, budget: Budget, folders: Sequence[Path], settle: float) -> Iterator[Ingested]:
    """All batches share the budget."""
    vault = context.vault
    load_schema(vault.root)
    if not folders and not vault.inboxes:
        (vault.root / "raw").mkdir()
    places = [_checked(folder) for folder in folders] or _inboxes(vault)
    return _Watcher(context, budget, places, Landing(settle)).batches(_events(places))


def _inboxes(vault: Vault) -> list[Path]:
    inboxes, skipped = allowed_inboxes(vault)
    if skipped:
        raise CannotWatchError(vault.root / skipped[0].origin, skipped[0].reason)
    return [inbox.resolve() for inbox in inboxes]


def _checked(folder: Path) -> Path:
    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise CannotWatchError(folder, "there is no such folder")
    if belongs_to_wiki(folder):
        raise CannotWatchError(folder, "it is part of a wiki")
    return folder


def _events(places: list[Path]) -> Iterator[set[Path]]:
    """The paths that changed, or none at each tick."""
    try:
        import watchfiles
    except ImportError:
        raise MissingExtraError("Watching a folder", "watch") from None
    listen = partial(
        watchfiles.watch,
        *places,
        watch_filter=None,
        debounce=_TICK_MILLISECONDS,
        rust_timeout=_TICK_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )

    def heard() -> Iterator[set[Path]]:
        while True:
            with suppress(RuntimeError):  # watchfiles gives up at a file name that is not Unicode.
                yield from ({Path(path) for _, path in own} for own in listen())
            yield set(places)

    return heard()


class _Watcher:
    def __init__(self, context: RunContext, budget: Budget, places: list[Path], landing: Landing) -> None:
        self._context = context
        self._vault = context.vault
        self._budget = budget
        self._places = places
        self._landing = landing
        self._files: dict[Path, LocalFile] = {}
        self._told: set[Report] = set()

    def batches(self, events: Iterator[set[Path]]) -> Iterator[Ingested]:
        """The first look comes once events are heard, so nothing lands unseen between the two."""
        due = time.monotonic()
        for paths in events:
            reports, now = [], time.monotonic()
            if now >= due or any(map(self._is_news, paths)):
                reports = self._look()
                due = now + max(_QUIET_SECONDS, _QUIET_SHARE * (time.monotonic() - now))
            ready = self._landing.take(time.monotonic())
            files = self._to_ingest(ready) if ready else []
            result = self._ingest(files, reports) if files or reports else Ingested()
            if result.sources or result.skipped or result.warnings:
                yield result
            if result.pending == "cost":
                return

    def _to_ingest(self, ready: Collection[Path]) -> list[LocalFile]:
        """The files of a Slack export are read together."""
        paths = set(ready)
        for export in with_slack_folders(list(self._files.values())):
            if isinstance(export, SlackFolder) and not paths.isdisjoint(export.files):
                paths.update(export.files)
        return [file for path, file in self._files.items() if path in paths]

    def _is_news(self, path: Path) -> bool:
        return not (self._landing.awaits(path) or self._is_temporary(path) or belongs_to_wiki(path))

    def _is_temporary(self, path: Path) -> bool:
        return all(is_temporary(path, own) for own in self._places if path.is_relative_to(own))

    def _look(self) -> list[Report]:
        """Returns what there is to say of files that are left out. Each is named once."""
        found = list_inputs(self._vault, self._places)
        files = (own for own in found if isinstance(own, LocalFile))
        self._files = {own.path: own for own in files if not self._is_temporary(own.path)}
        self._landing.notice(self._files, time.monotonic())
        self._landing.keep_only(self._files)
        reports = [own for own in found if isinstance(own, Report) and own not in self._told]
        self._told.update(reports)
        return [
            own
            for own in reports
            if not (isinstance(own, Skipped) and self._is_temporary(self._vault.root / own.origin))
        ]

    def _ingest(self, files: list[LocalFile], reports: list[Report]) -> Ingested:
        runner, result = self._context.new_runner(self._budget), Ingested()
        for report in (*reports, *record_named(self._vault, (), files)):
            result.take(report)
        self._take_in(runner, files, result)
        result.close(runner)
        result.sources = [own for own in result.sources if own.state != "unchanged"]
        return result

    def _take_in(self, runner: TaskRunner, files: list[LocalFile], result: Ingested) -> None:
        """An error that is raised on purpose concerns the vault or the model. Any other may be one file's."""
        try:
            take_in(self._context, runner, files, IngestOptions(), result, takes_back=False)
        except (CitewikiError, OSError):
            raise
        except Exception as error:
            if len(files) == 1:
                result.take(failure(self._vault, files[0].path, f"citewiki has a bug ({error!r})"))
            else:
                self._take_in(runner, files[: len(files) // 2], result)
                self._take_in(runner, files[len(files) // 2 :], result)
