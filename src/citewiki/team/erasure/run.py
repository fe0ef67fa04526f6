"""One commit takes the sources out of every file. The caches and git's history follow, under its lock."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from citewiki.core.errors import CitewikiError
from citewiki.core.records.leftovers import STALE
from citewiki.core.records.pages import UNLISTED
from citewiki.operations.curate.remove import Removed, RemovedSource, count_removed
from citewiki.pipeline.commit.run import render_and_commit
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.render.run import preview_pages
from citewiki.pipeline.transaction import Transaction, open_transaction
from citewiki.store import erasures, git
from citewiki.store.codec import encode
from citewiki.store.erasures import ERASE
from citewiki.store.git.repository import has_repository
from citewiki.store.history import log, revisions, undo
from citewiki.store.queries.pages import all_page_ids
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.team.erasure import records
from citewiki.team.erasure.edits import Edits
from citewiki.team.erasure.exports import delete_exports
from citewiki.team.erasure.finish import finish_erasure
from citewiki.team.erasure.identifying_terms import IdentifyingTerms, find_tells
from citewiki.team.erasure.knowledge import Withdrawal
from citewiki.team.erasure.originals import Originals, find_originals, give_own_copies
from citewiki.team.erasure.residue_scan import Remnant, find_remains, foresee_remains
from citewiki.team.erasure.targets import Target, find_targets
from citewiki.team.erasure.warrant import Warrant
from citewiki.text.phrase_matcher import PhraseMatcher, sentence_phrases, words


class CannotEraseError(CitewikiError):
    code = "cannot-erase"

    def __init__(self, cause: str) -> None:
        super().__init__(f"Nothing was erased, since {cause}")


@dataclass
class Erased(Removed):
    files: list[str] = field(default_factory=list)
    """The originals, copies and images that are deleted, and the folders of exports."""
    neighbours: list[str] = field(default_factory=list)
    """Sources that came from one of those files too. Each keeps its text."""
    edits: list[str] = field(default_factory=list)
    """The page of each edit by a person that is deleted."""
    decisions: list[str] = field(default_factory=list)
    """What people had decided, and is taken back."""
    digests: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)
    """Originals that do not lie in the vault, and so stay."""
    mentioning: list[str] = field(default_factory=list)
    """Other sources that hold a title, or much of the text."""
    left: list[Remnant] = field(default_factory=list)
    finished: bool = False


def erase(context: RunContext, names: Sequence[str], *, dry_run: bool) -> Erased:
    vault = context.vault
    with open_transaction(context, may_upgrade=not dry_run) as transaction:
        _check_reach(vault)
        targets = find_targets(transaction.vault, transaction.view, names)
        result, tells = _plan(transaction, targets, dry_run)
        if dry_run:
            result.pages = preview_pages(transaction)
            result.left = foresee_remains(transaction, tells)
        elif targets:
            result.pages = render_and_commit(transaction, ERASE, _counted(targets))
            transaction.report.progress("Rewriting the index and the history")
            transaction.close()
            transaction.report.warnings.extend(finish_erasure(vault))
    if not dry_run:
        result.warnings = transaction.report.warnings
        result.left = find_remains(vault, transaction.report.progress, tells)
        result.finished = not erasures.is_unfinished(vault)
    return result


def _check_reach(vault: Vault) -> None:
    if erasures.is_unfinished(vault):
        raise CannotEraseError("an earlier erasure is not finished. `citewiki rebuild` says why.")
    if not has_repository(vault):
        return
    if shutil.which("git") is None:
        raise CannotEraseError("git is not installed, and the history in .git needs it. Install git.")
    if step := git.stopped_command(vault):
        raise CannotEraseError(f"git is halfway through a {step}. Conclude it, or abort it.")
    if git.run(vault, "worktree", "list", "--porcelain").count("\nworktree "):
        raise CannotEraseError(
            "other work trees share this history. See `git worktree list`, and remove them."
        )


def _plan(transaction: Transaction, targets: list[Target], dry_run: bool) -> tuple[Erased, IdentifyingTerms]:
    vault, ids = transaction.vault, {own.id for own in targets}
    originals = find_originals(transaction.vault, transaction.view, targets)
    paths = originals.paths | _generated_paths(transaction.view, targets)
    tells = find_tells(transaction, targets, paths)
    edits = list(Edits(transaction, targets, tells.traces).delete())
    (withdrawal := Withdrawal(transaction, ids, tells.traces)).run()
    give_own_copies(transaction, originals)
    said = records.delete_replies(transaction, ids, tells.traces)
    records.delete_events(transaction, ids, tells.traces)
    exports, exported = delete_exports(transaction, tells.traces)
    echoes = _echoes(transaction.view, [*said, *withdrawal.titles]) | PhraseMatcher(
        links=frozenset(withdrawal.links)
    )
    warrant = Warrant(
        frozenset(ids),
        frozenset(originals.digests),
        frozenset(paths | exported),
        frozenset(filter(None, map(words, tells.titles | withdrawal.titles))),
        tells.traces | tells.cited | echoes,
    )
    files = _stage(transaction, targets, originals, warrant)
    pages = [page for page in map(transaction.view.page, sorted(transaction.changes.dirty_pages)) if page]
    result = Erased(
        [RemovedSource(own.id, own.origin, own.title or own.origin) for own in targets],
        *count_removed(transaction.changes),
        stale=sorted(own.path for own in pages if own.brief == STALE),
        kept=sorted(own.path for own in pages if own.personal and not transaction.before.page(own.id)),
        dry_run=dry_run,
        files=[*files, *exports],
        neighbours=[own.origin for own in originals.neighbours],
        edits=edits,
        decisions=[own.summary for own in withdrawal.decisions if own.summary]
        + [f"Steered “{title}”" for title in withdrawal.unsteered],
        digests=list(records.strike_digests(transaction, warrant)),
        outside=sorted(own.origin for own in targets if _lies_outside(vault, own.origin)),
        mentioning=tells.mentioning,
    )
    return result, tells


def _generated_paths(view: View, targets: list[Target]) -> set[str]:
    """Those of their pages and texts, but for a path that has gone to another since a removal."""
    ids, sources = {own.id for own in targets}, [d.source for own in targets for d in own.dossiers]
    paths = {path for own in sources for path in (own.text_path, own.page_path)}
    taken = {own.text_path for own in view.sources() if own.id not in ids}
    return {own for own in paths - taken if not (page := view.page_at(own)) or page.id in ids}


def _echoes(view: View, said: list[str]) -> PhraseMatcher:
    """What a model wrote with the sources in sight, in words that no source which stays has."""
    echoes = PhraseMatcher(frozenset(sentence_phrases(said)))
    sources = view.sources() if said else ()
    texts = ("\n".join(own.text for own in view.sentences(source.id)) for source in sources)
    titles = "\n".join(own.title for own in view.cards() if own.type not in UNLISTED)
    shared = {phrase for text in (titles, *texts) for phrase in echoes.found_in(text)}
    return replace(echoes, phrases=echoes.phrases - shared)


def _stage(
    transaction: Transaction, targets: list[Target], originals: Originals, warrant: Warrant
) -> list[str]:
    files = sorted(path for path in originals.paths if transaction.vault.file(path).is_file())
    for path in files:
        transaction.journal.delete(path)
    for target in targets:
        digests = {v.sha256 for own in target.dossiers for v in own.source.versions} & originals.digests
        transaction.put_decision(erasures.erasure(target.origin, set() if originals.neighbours else digests))
    undo.discard(transaction.vault, transaction.journal)
    standing = set(all_page_ids(transaction.index))
    revisions.keep_only(transaction.vault, transaction.journal, standing)
    records.strike_log(transaction, warrant, log.entry(ERASE, _counted(targets)))
    transaction.journal.write(erasures.UNFINISHED, encode(warrant))
    return files


def _lies_outside(vault: Vault, origin: str) -> bool:
    return (
        "://" not in origin
        and not vault.has_lost(origin)
        and not (vault.root / origin).is_relative_to(vault.root)
    )


def _counted(targets: list[Target]) -> str:
    return f"{len(targets)} source{'s' * (len(targets) != 1)}"
