"""The links in a page's file after another page has moved or gone.

Obsidian updates links when a person moves a page, which is no edit. It writes a name, a relative path or a
full one, as its settings say, and it renames a label that repeats the file's name. Lines are therefore
compared in a normal form. `moves` has the new path of each moved page, by its old path.
"""

import posixpath
from collections.abc import Mapping
from dataclasses import replace

import regex

from citewiki.core.records.pages import UserEdits
from citewiki.store.index import fold_path
from citewiki.text.wikilinks import WIKILINK

NO_MOVES: Mapping[str, str] = {}


def normalize_links(saved_text: str, moves: Mapping[str, str]) -> str:
    """Return a form of a saved line that is the same for each way in which Obsidian may write its links."""
    return _normalize(saved_text, moves, follows_moves=False)


def normalize_links_after_moves(generated_text: str, moves: Mapping[str, str]) -> str:
    """Return what `normalize_links` gives for a generated line once Obsidian has updated its links."""
    return _normalize(generated_text, moves, follows_moves=True)


def update_links_in_edits(personal: UserEdits, new_paths: Mapping[str, str | None]) -> UserEdits:
    """Make the links in edited lines follow their pages. A link to a page that has gone becomes its words."""

    def update_link(link: regex.Match[str]) -> str:
        old_path = f"{link['target']}.md"
        if old_path not in new_paths:
            return link[0]
        new_path = new_paths[old_path]
        if new_path:
            return link[0].replace(link["target"], new_path.removesuffix(".md"), 1)
        return link["label"] or posixpath.basename(link["target"])

    notes = []
    for note in personal.notes:
        if note.replaces:
            note = replace(note, text=WIKILINK.sub(update_link, note.text))
        notes.append(note)
    return replace(personal, notes=tuple(notes))


def _normalize(text: str, moves: Mapping[str, str], *, follows_moves: bool) -> str:
    new_names = {_page_name(old_path): _page_name(new_path) for old_path, new_path in moves.items()}

    def normalize_link(link: regex.Match[str]) -> str:
        name = _page_name(link["target"])
        if follows_moves:
            name = new_names.get(name) or name
        label = fold_path(link["label"] or "")
        if name in (label, new_names.get(label)):
            label = ""
        return f"[[{name}{link['anchor'] or ''}|{label}]]"

    return WIKILINK.sub(normalize_link, text.strip())


def _page_name(path: str) -> str:
    return fold_path(posixpath.basename(path.strip())).removesuffix(".md")
