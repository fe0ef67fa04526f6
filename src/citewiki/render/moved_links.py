"""Links after a page has moved or gone."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace

import regex

from citewiki.core.records.pages import Personal
from citewiki.store.index import fold_path
from citewiki.text.wikilinks import WIKILINK

NO_MOVES: Mapping[str, str] = {}


def as_updated(text: str, moves: Mapping[str, str]) -> str:
    """What `however_linked` gives for a generated line once Obsidian has updated its links."""
    renamed = {_name(old): _name(new) for old, new in moves.items()}
    return WIKILINK.sub(lambda link: _plain(link, renamed.get(_name(link["target"])), renamed), text.strip())


def however_linked(text: str, moves: Mapping[str, str]) -> str:
    """The same for each way in which Obsidian may write a line's links. `moves` has new paths by old ones.

    It writes a name, a relative path or a full one, as its settings say, and renames a label that repeats
    the file's name.
    """
    renamed = {_name(old): _name(new) for old, new in moves.items()}
    return WIKILINK.sub(lambda link: _plain(link, None, renamed), text.strip())


def relinked(personal: Personal, paths: Mapping[str, str | None]) -> Personal:
    """The links in an edited line follow their page. Where it is gone, their words stay."""

    def mended(link: regex.Match[str]) -> str:
        if (old := f"{link['target']}.md") not in paths:
            return link[0]
        if new := paths[old]:
            return link[0].replace(link["target"], new.removesuffix(".md"), 1)
        return link["label"] or posixpath.basename(link["target"])

    notes = (
        replace(own, text=WIKILINK.sub(mended, own.text)) if own.replaces else own for own in personal.notes
    )
    return replace(personal, notes=tuple(notes))


def _name(path: str) -> str:
    return fold_path(posixpath.basename(path.strip())).removesuffix(".md")


def _plain(link: regex.Match[str], name: str | None, renamed: Mapping[str, str]) -> str:
    name, label = name or _name(link["target"]), fold_path(link["label"] or "")
    return f"[[{name}{link['anchor'] or ''}|{'' if name in (label, renamed.get(label)) else label}]]"
