"""The Markdown at a path, as a view may see it. A closed thing and a missing thing look the same."""

from dataclasses import replace
from functools import lru_cache

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import PART, Page
from citewiki.core.roles import may
from citewiki.pipeline.access.user_view import schema_of
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.layouts.text_file import render_text
from citewiki.render.links import full_title
from citewiki.render.page_layout import PageLayout
from citewiki.render.user_edits.merge import merge_user_edits, write_page
from citewiki.store import journal, ledger
from citewiki.store.history import audit, log
from citewiki.store.index import fold_path
from citewiki.store.queries.lookup import UnknownNameError
from citewiki.store.vault import DamagedFileError, Vault
from citewiki.store.view import View
from citewiki.text.decoding import decode_text
from citewiki.text.escaping import escape

_PAGES_KEPT = 200


def markdown_at(vault: Vault, view: View, path: str) -> str:
    """A page, a part of one, the index, the log or a source's text."""
    if (found := find_markdown(vault, view, path)) is None:
        raise UnknownNameError("page", path, ())
    return found


def find_markdown(vault: Vault, view: View, path: str) -> str | None:
    path = path.encode(errors="replace").decode()
    if path == vault.layout.log:
        return decode_text(vault.read(path) or b"") if may(vault.actor, "admin") else _open_log(view)
    if path.startswith("text/"):
        source = view.source_with_text(path)
        return render_text(source, ledger.blocks(vault, source.id)) if source else None
    page = view.page_at(path)
    if view.can_show_files:
        text = _on_disk(vault, page) if page else None
        if may(vault.actor, "admin") or not _is_overtaken(vault, view):
            return text
    if page is None or page.type == PART:
        page = _owner_of_part(vault, view, path)
    return _laid_out(vault, view, page.id).get(fold_path(path)) if page else None


def _is_overtaken(vault: Vault, view: View) -> bool:
    """A commit since the view was opened may have put the first closed source into the files."""
    return journal.is_sealed(vault) or not view.index.is_at(audit.heads(vault))


def _open_log(view: View) -> str:
    """The file names removed sources and other people's questions, so a user's log comes from the ledger."""
    arrivals = sorted((own.added, full_title(source)) for source in view.sources() for own in source.versions)
    return log.HEADING + "".join(f"\n## [{day}] ingest | {escape(title)}\n" for day, title in arrivals)


def _on_disk(vault: Vault, page: Page) -> str:
    if (data := vault.read(page.path)) is None:
        cause = "it is missing, and `citewiki rebuild` writes it again"
        raise DamagedFileError(vault.root / page.path, cause)
    return decode_text(data)


def _owner_of_part(vault: Vault, view: View, path: str) -> Page | None:
    """A part is named for its owner, with its own name in brackets."""
    home = vault.layout.home and f"{vault.layout.home}/"
    if not path.startswith(f"{home}more/"):
        return None
    owner = f"{path.removeprefix(f'{home}more/').rpartition(' (')[0]}.md"
    return view.page_at(home + owner) or view.page_at(owner)


def _laid_out(vault: Vault, view: View, page: str) -> dict[str, str]:
    """A page and its parts by path. They are kept until the next commit, as the files are."""
    kept = view.caches.shared().setdefault(_laid_out, lru_cache(_PAGES_KEPT)(lambda page: {}))
    files: dict[str, str] = kept(page)
    if not files and (shown := view.page(page)):
        sheet = lay_out(shown, view, schema_of(view, vault))
        files.update({fold_path(own.page.path): _written(own) for own in (sheet, *sheet.parts)})
    return files


def _written(sheet: PageLayout) -> str:
    """The stored id derives from a name, which may be a closed source's."""
    page = sheet.page
    return write_page(sheet, replace(page, id=derive_id(page.path)), merge_user_edits(sheet, page))
