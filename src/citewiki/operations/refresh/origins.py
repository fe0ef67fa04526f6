"""Looking again at the file or address of each source, and taking in what has changed there."""

import os
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from citewiki.core.errors import CitewikiError
from citewiki.core.records.sources import Source
from citewiki.llm.runner import TaskRunner
from citewiki.operations.ingest.arguments import IngestOptions
from citewiki.operations.ingest.classify.reconversion import NEEDS_OCR, TEXT_CHANGED
from citewiki.operations.ingest.find.addresses import as_address
from citewiki.operations.ingest.find.exclusions import Rules
from citewiki.operations.ingest.find.inputs import Address, Bounds, History, Input, LocalFile, SlackFolder
from citewiki.operations.ingest.find.named_origins import command_line
from citewiki.operations.ingest.find.run import list_inputs
from citewiki.operations.ingest.find.slack_folders import is_slack_folder, with_slack_folders
from citewiki.operations.ingest.results import Ingested, Notice, Report
from citewiki.operations.ingest.run import take_in
from citewiki.operations.refresh.outdated_conversions import kept_originals
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.pipeline.outcome import Outcome
from citewiki.store.access.named_origins import NamedOrigins, is_remote
from citewiki.store.queries.sentences import first_sentence
from citewiki.store.vault import Vault, belongs_to_wiki
from citewiki.store.view import View


class NoOriginError(CitewikiError):
    code = "not-found"


def recheck_origins(context: RunContext, runner: TaskRunner, outcome: Outcome, password: str = "") -> None:
    """Take in the files that changed, and convert again what an older converter made.

    An origin that is gone or cannot be reached is reported, and its source stays.
    """
    options = IngestOptions(password=password)
    result = Ingested()
    with reading(context.vault) as view:
        inputs = list(_inputs(context.vault, view))
    take_in(context, runner, inputs, options, result, takes_back=False)
    with reading(context.vault) as view:
        originals = kept_originals(context.vault, view, context.hooks.held_documents(context.vault))
    take_in(context, runner, originals, options, result, takes_back=False)
    outcome.pages = result.pages
    outcome.pending = result.pending
    outcome.proposals += result.proposals
    outcome.learned += result.learned
    outcome.left_out += result.left_out
    outcome.warnings += dict.fromkeys([*_reports(result), *result.warnings])


def _reports(result: Ingested) -> Iterator[str]:
    for source in result.sources:
        if source.error:
            yield f"{source.origin} stays as it was. {source.error}"
        elif TEXT_CHANGED in source.warnings or NEEDS_OCR in source.warnings:
            yield from (f"{source.origin}: {warning}" for warning in source.warnings)
        elif source.state in ("added", "updated"):
            yield f"{source.origin} has changed, and is {source.state}."


def allow_origins(vault: Vault, targets: Sequence[str | PathLike[str]]) -> None:
    """Allow the origins that the ledger has at or below each target. Those that it gets later are not."""
    with reading(vault) as view:
        places = {_place(vault, source.origin) for source in view.sources()}
    origins = {_to_allow(vault, place) for place in places if _can_be_followed(place)}
    allowed: list[str] = []
    for target in targets:
        start = as_address(os.fspath(target)) or Path(target).expanduser().resolve().as_posix()
        below = start.removesuffix("/") + "/"
        matches = [place for place in origins if place == start or place.startswith(below)]
        if not matches:
            raise NoOriginError(f"No source came from {target} or below it. `citewiki refresh` lists them.")
        allowed += matches
    NamedOrigins(vault).add(allowed)


def _inputs(vault: Vault, view: View) -> Iterator[Input | Report]:
    """A file with several parts is looked at once. Uploads and notes have no place to look at."""
    named = NamedOrigins(vault)
    places = {_place(vault, source.origin): source for source in view.sources()}
    for place, source in places.items():
        if not _can_be_followed(place):
            continue
        path = vault.root / place
        if not named.allows(target := _to_allow(vault, place)):
            yield Notice(
                f"{place} lies outside the vault and was not named on this machine, so it is not read. "
                f"To allow it, run {command_line('refresh', '--allow', target)}, or name its folder or site."
            )
        elif as_address(place):
            yield Address(place)
        elif not path.exists():
            yield Notice(f"{place} is gone. The source stays, and its copy is {source.versions[-1].path}.")
        elif _is_private(vault, path):
            yield Notice(f"{place} is hidden or may hold secrets, so it is read again only if you name it.")
        elif is_slack_folder(path):
            exports = with_slack_folders(list_inputs(vault, [path]))
            yield from (
                item for item in exports if isinstance(item, SlackFolder) and item.folder == path.resolve()
            )
        elif path.is_dir():
            yield History(path)
        else:
            project = _project(view, source, path)
            folder = project if project and named.allows(project, "project") else path.resolve().parent
            yield LocalFile(path, Bounds(folder), project=project)


def _can_be_followed(place: str) -> bool:
    return bool(as_address(place)) or ("://" not in place and "\0" not in place)


def _to_allow(vault: Vault, place: str) -> str:
    """Return the address or real path that would be read. Of a repository, only git's history is."""
    if is_remote(place):
        return place
    path = vault.root / place
    is_repository = os.path.isdir(path) and not is_slack_folder(path)  # noqa: PTH112 - never raises
    return Path(os.path.realpath(path / ".git" if is_repository else path)).as_posix()


def _project(view: View, source: Source, path: Path) -> Path | None:
    """A repository's text is cited by its path in the repository, which shows where that begins."""
    sentence = first_sentence(view, source.id)
    file = sentence.place.file if sentence else ""
    return path.parents[file.count("/")] if file and path.as_posix().endswith(f"/{file}") else None


def _place(vault: Vault, origin: str) -> str:
    """Without the part. A file's own name may hold a #."""
    places = [origin.rsplit("#", cuts)[0] for cuts in range(origin.count("#") + 1)]
    for place in places:
        if not is_remote(place) and os.path.exists(vault.root / place):  # noqa: PTH110 - never raises
            return place
    return places[-1]


def _is_private(vault: Vault, path: Path) -> bool:
    """Such a file is read only when it is named to `ingest`, also if it lies in the vault."""
    real = path.resolve()
    below = real.relative_to(vault.root) if real.is_relative_to(vault.root) else real
    return (
        belongs_to_wiki(real)
        or any(part.startswith(".") for part in below.parts)
        or bool(Rules().reason_against(real))
    )
