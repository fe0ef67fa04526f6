"""Searching every file of the vault for what an erasure has left, or would leave."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from citewiki.core.records.decisions import Decision
from citewiki.core.records.layout import lies_in
from citewiki.core.records.pages import Page
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.transaction_report import ProgressCallback
from citewiki.store import ledger
from citewiki.store.free_pages import visible_files
from citewiki.store.vault import Vault
from citewiki.team.erasure.find.identifying_terms import IdentifyingTerms
from citewiki.team.erasure.in_commit.derived_records import all_pages
from citewiki.text.frontmatter import generated_file_id
from citewiki.text.phrase_matcher import PhraseMatcher, readable

_NOT_SEARCHED = (
    ".git/objects/",
    ".git/hooks/",
    ".git/index",
    ".citewiki/index.sqlite",
    ".citewiki/vectors-",
)
"""These files derive from those that are searched, or hold nothing of a vault's."""
_CLEANED_FOLDERS = (".git", ".citewiki", "ledger", "text")
"""An erasure cleans these folders by itself."""
_PAGE_RECORDS = ("ledger/pages/", ".citewiki/free-")
"""These records repeat a person's text, and follow when its page is edited."""


@dataclass(frozen=True)
class Remnant:
    """A place that still has words of an erased source."""

    path: str
    line: int
    """It counts from 1. It is 0 if the words are in the file's name, or not on any one line."""
    words: str


@dataclass(frozen=True)
class _UserText:
    """Something that a person wrote, with its place as in a `Remnant`."""

    path: str
    line: int
    text: str


def find_remnants(vault: Vault, progress: ProgressCallback, terms: IdentifyingTerms) -> list[Remnant]:
    """Return what is left after an erasure."""
    remnants = _search_files(vault, progress, terms, skip=lambda path: False)
    user_texts = _user_texts(vault, ledger.decisions(vault), ledger.pages(vault))
    return remnants + _possible_names(user_texts, terms, remnants)


def predict_remnants(transaction: Transaction, terms: IdentifyingTerms) -> list[Remnant]:
    """Return what a dry run would leave. What a person deletes beforehand also leaves git's history."""
    vault = transaction.vault
    view = transaction.view
    staged_paths = transaction.journal.digests

    def will_be_rewritten(path: str) -> bool:
        return path in staged_paths or lies_in(path, *_CLEANED_FOLDERS)

    remnants = _search_files(vault, transaction.report.progress, terms, skip=will_be_rewritten)

    # Of a page that will be rewritten, only a person's text can be left.
    matcher = terms.matcher | terms.title_matcher
    for page in all_pages(view):
        if page.path in staged_paths:
            note_texts = [note.text for note in page.personal.notes]
            match = _first_match(matcher, "\n".join([*page.personal.properties, *note_texts]))
            if match:
                remnants.append(Remnant(page.path, 0, match))

    user_texts = _user_texts(vault, view.decisions(Decision), all_pages(view))
    return remnants + _possible_names(user_texts, terms, remnants)


def _search_files(
    vault: Vault, progress: ProgressCallback, terms: IdentifyingTerms, *, skip: Callable[[str], bool]
) -> list[Remnant]:
    """Search the name and the text of each file, and the name of each empty folder."""
    matcher_with_titles = terms.matcher | terms.title_matcher
    folders_with_sources = (*_CLEANED_FOLDERS, "raw", *vault.layout.sources)
    files = sorted(vault.root.rglob("*"))
    remnants: list[Remnant] = []
    for done, file in enumerate(files):
        progress("Looking for what is left", done, len(files))
        path = file.relative_to(vault.root).as_posix()
        if path.startswith(_NOT_SEARCHED) or skip(path) or (file.is_dir() and any(file.iterdir())):
            continue
        text = _read_text(file, path)
        # Another source may cite an erased title, and is then reported as a source.
        may_quote_other_sources = lies_in(path, *folders_with_sources) or bool(generated_file_id(text))
        matcher = terms.matcher if may_quote_other_sources else matcher_with_titles
        remnants += _search_file(path, text, matcher)
    return _without_repeats_in_records(remnants)


def _search_file(path: str, text: str, matcher: PhraseMatcher) -> list[Remnant]:
    remnants = []
    match_in_path = _first_match(matcher, path)
    if match_in_path:
        remnants.append(Remnant(path, 0, match_in_path))
    match_in_text = _first_match(matcher, text)
    if match_in_text:
        remnants += _search_lines(path, text, matcher) or [Remnant(path, 0, match_in_text)]
    return remnants


def _search_lines(path: str, text: str, matcher: PhraseMatcher) -> list[Remnant]:
    if not path.endswith((".md", ".txt", ".toml")):
        return []
    remnants = []
    for number, line in enumerate(text.split("\n"), start=1):
        match = _first_match(matcher, line)
        if match:
            remnants.append(Remnant(path, number, match))
    return remnants


def _first_match(matcher: PhraseMatcher, text: str) -> str:
    """Return the words of the first phrase that the text has, or "" if it has none."""
    return " ".join(next(matcher.found_in(text), ()))


def _without_repeats_in_records(remnants: list[Remnant]) -> list[Remnant]:
    """Leave out a page's record if the same words are reported in a file that a person can edit."""
    editable_words = {remnant.words for remnant in remnants if not remnant.path.startswith(_PAGE_RECORDS)}
    kept_remnants = []
    for remnant in remnants:
        is_repeat = remnant.path.startswith(_PAGE_RECORDS) and remnant.words in editable_words
        if not is_repeat:
            kept_remnants.append(remnant)
    return kept_remnants


def _possible_names(
    user_texts: Iterable[_UserText], terms: IdentifyingTerms, known_remnants: list[Remnant]
) -> list[Remnant]:
    """Find words that may be part of an erased name. A line with a sure match is erased or listed already."""
    listed_places = {(remnant.path, remnant.line) for remnant in known_remnants}
    remnants = []
    for user_text in user_texts:
        span = next(terms.name_parts.capitalised(user_text.text), None)
        if not span or (user_text.path, user_text.line) in listed_places:
            continue
        if not terms.matcher.are_in(user_text.text):
            start, end = span
            remnants.append(Remnant(user_text.path, user_text.line, user_text.text[start:end].casefold()))
    return remnants


def _user_texts(vault: Vault, decisions: Iterable[Decision], pages: Iterable[Page]) -> Iterator[_UserText]:
    """Yield decisions, instructions, notes in pages, the log with its questions, and people's files."""
    for decision in decisions:
        text = f"{decision.to_stored().value}\n{decision.note}"
        yield _UserText(ledger.path("decisions", decision.id), 0, text)
    for page in pages:
        yield _UserText(ledger.path("pages", page.id), 0, page.instruction)
        yield _UserText(page.path, 0, "\n".join(note.text for note in page.personal.notes))
    for path in visible_files(vault.root, ""):
        if not path.endswith((".md", ".txt")) or lies_in(path, "text", "raw", *vault.layout.sources):
            continue
        text = _read_text(vault.root / path, path)
        if path == vault.layout.log or not generated_file_id(text):
            for number, line in enumerate(text.split("\n"), start=1):
                yield _UserText(path, number, line)


def _read_text(file: Path, path: str) -> str:
    with suppress(FileNotFoundError):
        if file.is_file() and not file.is_symlink():
            return readable(path, file.read_bytes())
    return ""
