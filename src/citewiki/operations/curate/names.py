"""`merge`, `alias` and `rename`: which names a page has, and which of them is its title."""

from dataclasses import replace
from pathlib import PurePosixPath

from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import (
    Alias,
    Decision,
    Merge,
    NewName,
    PageRename,
    Rename,
    Split,
)
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import COMPARISON, QUERY, REDIRECT, THEME, Page
from citewiki.operations.curate.decisions import (
    CannotDecideError,
    Step,
    enact,
    new_decision,
    new_name,
    page_of,
    seen_page,
    subject_page,
    whole_page,
    witnesses,
)
from citewiki.pipeline.transaction import Transaction
from citewiki.render.user_edits.merge import as_moved
from citewiki.store.index import fold_path
from citewiki.store.view import View
from citewiki.text.escaping import file_name

_FREELY_TITLED = (COMPARISON, THEME, QUERY)


class NameTakenError(CitewikiError):
    code = "name-taken"

    def __init__(self, name: str, holder: str, page: Page) -> None:
        super().__init__(
            f"'{name}' has its own page, {holder}, so nothing was changed. If the two are one thing, run: "
            f'citewiki merge "{name}" "{page.title}"'
        )


def merge(transaction: Transaction, name: str, into: str, note: str) -> Step:
    (page, subject), (target, kept) = subject_page(transaction, name), subject_page(transaction, into)
    if page.id == target.id:
        raise CannotDecideError(f"'{name}' and '{into}' are one page already, {page.path}.")
    summary = f"Merged “{subject.title}” into “{kept.title}”"
    saw = witnesses(transaction, kept.key, subject.key)
    decision = new_decision(
        transaction.vault,
        Merge(key=target.of, other_key=page.of, title_key=kept.key),
        summary=summary,
        note=note,
        saw=saw,
    )
    enact(
        transaction,
        decision,
        dropping=_splits_within(transaction.view, {*page.keys, *target.keys}, page.keys),
    )
    return Step(decision, (page_of(transaction.view, target.of) or target).id)


def alias(transaction: Transaction, name: str, other: str, note: str) -> Step:
    (page, subject), other = subject_page(transaction, name), new_name(other)
    if transaction.users_view().key_of(other, page.type) in subject.keys:
        raise CannotDecideError(f"'{other}' is a name of {page.path} already.")
    decision = _give_name(
        transaction, page, Alias, other, f"“{other}” is another name of “{subject.title}”", note
    )
    return Step(decision, whole_page(transaction.view, page).id)


def rename(transaction: Transaction, name: str, title: str, note: str) -> Step:
    page, title = seen_page(transaction, name), new_name(title)
    summary = f"Renamed “{page.title}” to “{title}”"
    if page.title == title and _is_named_for(page.path, title):
        raise CannotDecideError(f"{page.path} has that title already.")
    decision: Decision
    if page.keys:
        decision = _give_name(transaction, subject_page(transaction, name)[0], Rename, title, summary, note)
    elif page.type in _FREELY_TITLED:
        _check_free(transaction, page, title)
        page = whole_page(transaction.view, page)
        saw = {source for own in page.statements for source in own.saw}
        decision = new_decision(
            transaction.vault,
            PageRename(page=page.id, former_title=page.title),
            summary=summary,
            note=note,
            saw=saw,
        )
        transaction.put_decision(decision)
        retitle(transaction, page, title, (*page.aliases, page.title))
    else:
        raise CannotDecideError(
            f"The title of {page.path} is not yours to set: a source's page has its document's title. "
            "You can rename the file in Obsidian, and it goes on updating."
        )
    page = whole_page(transaction.view, page)
    move_to_title(transaction, page.id)
    return Step(decision, page.id)


def retitle(transaction: Transaction, page: Page, title: str, aliases: tuple[str, ...]) -> None:
    aliases = tuple(own for own in dict.fromkeys(aliases) if own != title)
    transaction.put_page(replace(transaction.files.with_user_edits(page), title=title, aliases=aliases))


def move_to_title(transaction: Transaction, page_id: str) -> None:
    """The old path becomes a page that leads to the new one. One such that is in the way gives it up."""
    page = transaction.view.page(page_id)
    if page is None or _is_named_for(page.path, page.title):
        return
    page, old = transaction.files.with_user_edits(page), PurePosixPath(page.path)
    former = (
        own for own in transaction.view.pages_of(page.id, REDIRECT) if _is_named_for(own.path, page.title)
    )
    if own := next(former, None):
        own = transaction.files.with_user_edits(own)
        transaction.drop_page(own)
        page = replace(page, personal=page.personal + as_moved(own.personal))
    path = (
        own.path
        if own
        else str(old.with_name(f"{transaction.paths.free_name(page.title, str(old.parent))}.md"))
    )
    transaction.move_page(page, path)
    title = (transaction.before.page(page.id) or page).title
    transaction.put_page(Page(derive_id(REDIRECT, page.id, str(old)), REDIRECT, str(old), title, of=page.id))


def _is_named_for(path: str, title: str) -> bool:
    return fold_path(PurePosixPath(path).stem) == fold_path(file_name(title))


def _give_name(
    transaction: Transaction, page: Page, kind: type[NewName], name: str, summary: str, note: str
) -> Decision:
    _check_free(transaction, page, name)
    key = transaction.users_view().key_of(name, page.type)
    saw = witnesses(transaction, page.of)
    decision = new_decision(
        transaction.vault, kind(key=page.of, other_key=key, name=name), summary=summary, note=note, saw=saw
    )
    enact(transaction, decision, dropping=_splits_within(transaction.view, {*page.keys, key}, page.keys))
    return decision


def _check_free(transaction: Transaction, page: Page, name: str) -> None:
    view = transaction.users_view()
    if (holder := view.card(view.key_of(name, page.type))) and holder.id != page.id:
        raise NameTakenError(name, holder.path, page)


def _splits_within(view: View, keys: set[str], among: tuple[str, ...]) -> list[Split]:
    """The earlier decisions that joining these names goes back on."""
    return [split for split in view.decisions(Split, about=among) if keys.issuperset(split.keys)]
