"""Looking through every file for what an erasure has left."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from citewiki.core.records.decisions import Decision
from citewiki.core.records.layout import lies_in
from citewiki.core.records.pages import Page
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.transaction_report import ProgressCallback
from citewiki.store import ledger
from citewiki.store.free_pages import visible_files
from citewiki.store.vault import Vault
from citewiki.team.erasure.identifying_terms import IdentifyingTerms
from citewiki.team.erasure.knowledge import every_page
from citewiki.team.erasure.warrant import is_generated
from citewiki.text.phrase_matcher import PhraseMatcher, readable

_MACHINERY = (".git/objects/", ".git/hooks/", ".git/index", ".citewiki/index.sqlite", ".citewiki/vectors-")
"""These follow from the files that are searched, or hold nothing of a vault's."""
_REWRITTEN = (".git", ".citewiki", "ledger", "text")
_RECORDS = ("ledger/pages/", ".citewiki/free-")
"""A person's text is recorded there too, and follows its page."""
_Line = tuple[str, int, str]
"""A path, a line's number and its text."""


@dataclass(frozen=True)
class Remnant:
    path: str
    line: int
    """0 where it is the file's name, or no one line."""
    words: str


def foresee_remains(transaction: Transaction, tells: IdentifyingTerms) -> list[Remnant]:
    """For a dry run: what a person would have to delete first, for it to leave git's history too."""
    written = transaction.journal.digests
    found = _search(
        transaction.vault,
        transaction.report.progress,
        tells,
        lambda path: path in written or lies_in(path, *_REWRITTEN),
    )
    for page in (page for page in every_page(transaction.view) if page.path in written):
        text = "\n".join([*page.personal.properties, *(note.text for note in page.personal.notes)])
        found += [
            Remnant(page.path, 0, " ".join(phrase))
            for phrase in islice((tells.traces | tells.cited).found_in(text), 1)
        ]
    written_by_people = _by_people(
        transaction.vault, transaction.view.decisions(Decision), every_page(transaction.view)
    )
    return [*found, *_name_parts(written_by_people, tells, found)]


def find_remains(vault: Vault, progress: ProgressCallback, tells: IdentifyingTerms) -> list[Remnant]:
    found = _search(vault, progress, tells, lambda path: False)
    written_by_people = _by_people(vault, ledger.decisions(vault), ledger.pages(vault))
    return [*found, *_name_parts(written_by_people, tells, found)]


def _name_parts(lines: Iterable[_Line], tells: IdentifyingTerms, found: list[Remnant]) -> Iterator[Remnant]:
    """Words that may be a name of theirs. Where the sure traces are, the line goes or is listed already."""
    listed = {(own.path, own.line) for own in found}
    for path, line, text in lines:
        span = next(tells.parts.capitalised(text), None)
        if span and (path, line) not in listed and not tells.traces.are_in(text):
            yield Remnant(path, line, text[slice(*span)].casefold())


def _by_people(vault: Vault, decided: Iterable[Decision], pages: Iterable[Page]) -> Iterator[_Line]:
    """Decisions, instructions, notes, the log with its questions, and people's files."""
    for decision in decided:
        yield ledger.path("decisions", decision.id), 0, f"{decision.to_stored().value}\n{decision.note}"
    for page in pages:
        yield ledger.path("pages", page.id), 0, page.instruction
        yield page.path, 0, "\n".join(note.text for note in page.personal.notes)
    for path in visible_files(vault.root, ""):
        if path.endswith((".md", ".txt")) and not lies_in(path, "text", "raw", *vault.layout.sources):
            text = _text_of(vault.root / path, path)
            rows = text.split("\n") if path == vault.layout.log or not is_generated(text) else ()
            yield from ((path, number, row) for number, row in enumerate(rows, 1))


def _search(
    vault: Vault, progress: ProgressCallback, tells: IdentifyingTerms, skip: Callable[[str], bool]
) -> list[Remnant]:
    with_titles = tells.traces | tells.cited
    sourced = (*_REWRITTEN, "raw", *vault.layout.sources)
    files = sorted(vault.root.rglob("*"))
    found: list[Remnant] = []
    for done, file in enumerate(files):
        progress("Looking for what is left", done, len(files))
        path = file.relative_to(vault.root).as_posix()
        if not (path.startswith(_MACHINERY) or skip(path) or (file.is_dir() and any(file.iterdir()))):
            text = _text_of(file, path)
            may_quote_others = lies_in(path, *sourced) or is_generated(text)
            found += _in_file(path, text, tells.traces if may_quote_others else with_titles)
    shown = {own.words for own in found if not own.path.startswith(_RECORDS)}
    return [own for own in found if not (own.path.startswith(_RECORDS) and own.words in shown)]


def _text_of(file: Path, path: str) -> str:
    with suppress(FileNotFoundError):
        if file.is_file() and not file.is_symlink():
            return readable(path, file.read_bytes())
    return ""


def _in_file(path: str, text: str, traces: PhraseMatcher) -> Iterator[Remnant]:
    if phrase := next(traces.found_in(path), None):
        yield Remnant(path, 0, " ".join(phrase))
    if phrase := next(traces.found_in(text), None):
        rows = enumerate(text.split("\n"), 1) if path.endswith((".md", ".txt", ".toml")) else ()
        lines = [
            Remnant(path, n, " ".join(own)) for n, row in rows if (own := next(traces.found_in(row), None))
        ]
        yield from lines or [Remnant(path, 0, " ".join(phrase))]
