"""Links that lead nowhere, and pages that no link leads to."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from citewiki.core.records.pages import REDIRECT, UNLISTED
from citewiki.operations.lint.rules.rule import Problem, Relink, Restore, rule
from citewiki.operations.lint.rules.site import Site
from citewiki.store.free_pages import FreeLinks
from citewiki.store.index import fold_path
from citewiki.store.queries.links import links_to
from citewiki.store.withheld import is_withheld_copy
from citewiki.text.markdown_links import Link
from citewiki.text.names import name_key
from citewiki.text.page_kinds import WAYS_IN


@rule("dead-link", "error", cheap=True)
def dead_links(site: Site) -> Iterator[Problem]:
    """A link or embed opens no file, heading or block."""
    meanings = Meanings(site)
    for path, link, targets in each_link(site):
        if is_withheld_copy(link.target):
            continue  # No clone has it.
        key = fold_path(f"{link.target}#{link.anchor}")
        if not targets and site.files.are_all_listed and not meanings.free_page(link, path):
            advice, repair = meanings.way_out(link, path)
            yield Problem(path, f"There is no page or file '{link.target}'.", advice, key, link.line, repair)
        elif targets and not any(site.files.has_anchor(target, link.anchor) for target in targets):
            kind = "block" if link.anchor.startswith("^") else "heading"
            advice, repair = meanings.way_to_anchor(link, targets, path)
            message = f"{targets[0]} has no {kind} '{link.anchor}'."
            yield Problem(
                path, message, advice or f"Name a {kind} that it has, or none.", key, link.line, repair
            )


@rule("alias-link", "warning")
def alias_links(site: Site) -> Iterator[Problem]:
    """In an adopted wiki, a link gives a page's title or alias, which Obsidian does not follow."""
    meanings = Meanings(site)
    for path, link, targets in each_link(site):
        if not targets and (meant := meanings.free_page(link, path)):
            message = f"'{link.target}' means {meant}, but Obsidian opens links by file name."
            advice = f"Write [[{meant.removesuffix('.md')}|{link.target}]]."
            yield Problem(path, message, advice, fold_path(link.target), link.line)


@rule("orphan", "warning")
def orphans(site: Site) -> Iterator[Problem]:
    """No chain of links from the index leads to a page."""
    meanings, leads_to = Meanings(site), defaultdict(set)
    for path, links in site.links.items():
        for link, targets in links:
            leads_to[path].update(targets[:1] or [meanings.free_page(link, path)])
    roots = {path for path, page in site.free.items() if page.type in WAYS_IN}
    if not any(page.type == "index" for page in site.free.values()):
        roots |= {target for path in site.free for target in leads_to[path] if target != path}
    if site.layout.index in site.paths:
        for path in _unreached(site, {site.layout.index, *roots, *site.moves.values()}, leads_to):
            if path not in site.entries or site.entries[path].type not in UNLISTED:
                advice = "Link to it from the index or from a page on its topic."
                yield Problem(path, "No chain of links from the index leads here.", advice)


def each_link(site: Site) -> Iterator[tuple[str, Link, list[str]]]:
    """Not those in a log, which outlives the pages that it speaks of."""
    for path, links in site.links.items():
        if path not in site.free or site.free[path].type != "log":
            yield from ((path, link, targets) for link, targets in links)


def _unreached(site: Site, frontier: set[str], leads_to: dict[str, set[str]]) -> set[str]:
    left = set(site.paths)
    while frontier:
        left -= frontier
        frontier = left & {target for path in frontier for target in leads_to.get(path, ())}
        if not frontier:
            rows = links_to(site.view.index, left)
            frontier = {path for page, path in rows if site.by_id[page].path not in left}
    return left


class Meanings:
    """What a link that opens nothing was meant to open."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def free_page(self, link: Link, seen_from: str) -> str:
        page = self._free.open(link.target, seen_from)
        return page.path if page else ""

    def way_out(self, link: Link, seen_from: str) -> tuple[str, Relink | Restore | None]:
        site, file = self._site, f"{link.target}.md"
        if file in site.moves:
            return f"It is now {site.moves[file]}. `citewiki rebuild` follows it there.", None
        if file in site.entries or file in site.damaged_texts:
            return "`citewiki lint --fix` restores it.", Restore(file)
        namesakes = site.files.named(file) or site.files.named(link.target)
        key = name_key(posixpath.basename(link.target).removesuffix(".md").replace("_", " "))
        card = site.view.card(key)
        meant = sorted({*namesakes} or {*self._names.get(key, ()), *([card.path] if card else ())})
        if len(meant) == 1 and seen_from not in site.free and (site.vault.root / meant[0]).is_file():
            return f"It means {meant[0]}. `citewiki lint --fix` points it there.", Relink(
                link.target, meant[0]
            )
        if meant:
            return f"It may mean {' or '.join(meant[:3])}.", None
        return "Correct or remove the link, write that note, or ingest a source about it.", None

    def way_to_anchor(
        self, link: Link, targets: list[str], seen_from: str
    ) -> tuple[str, Relink | Restore | None]:
        """`rename` and `merge` take headings and blocks along, and leave a redirect at the old path."""
        site = self._site
        if targets[0] in site.damaged_texts:
            return "`citewiki lint --fix` restores it.", Restore(targets[0])
        redirects = (own for own in map(site.view.page_at, targets) if own and own.type == REDIRECT)
        for page in filter(None, (site.view.page(own.of) for own in redirects)):
            if (site.vault.root / page.path).is_file() and site.files.has_anchor(page.path, link.anchor):
                if seen_from in site.free or not link.target:
                    return f"It is now in {page.path}.", None
                advice = f"It is now in {page.path}. `citewiki lint --fix` points it there."
                return advice, Relink(f"{link.target}#{link.anchor}", page.path)
        return "", None

    @cached_property
    def _free(self) -> FreeLinks:
        return FreeLinks(list(self._site.free.values()))

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        names = defaultdict(set)
        for path in self._site.paths:
            entry, aliases = (
                self._site.entries.get(path),
                self._site.properties.get(path, {}).get("aliases", ()),
            )
            if entry is None or entry.type not in UNLISTED:
                stem = posixpath.basename(path)[:-3].replace("_", " ")
                for name in (stem, *aliases, *([entry.title] if entry else ())):
                    names[name_key(name)].add(path)
        return {key: paths for key, paths in names.items() if key}
