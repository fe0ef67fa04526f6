"""Rules that find links which lead nowhere, and pages that no link leads to."""

from collections.abc import Iterator

from citewiki.core.records.pages import UNLISTED
from citewiki.operations.lint.link_resolver import ResolvedLink
from citewiki.operations.lint.link_suggestions import LinkSuggester, Suggestion
from citewiki.operations.lint.rule import Problem, rule
from citewiki.operations.lint.site import Site
from citewiki.store.index import fold_path
from citewiki.store.queries.links import links_to
from citewiki.store.withheld import is_withheld_copy
from citewiki.text.page_kinds import WAYS_IN


@rule("dead-link", "error", cheap=True)
def dead_links(site: Site) -> Iterator[Problem]:
    """A link or embed opens no file, heading or block."""
    suggester = LinkSuggester(site)
    for link in site.links_outside_logs():
        if is_withheld_copy(link.target):
            continue  # No clone has this file.
        if not link.files:
            if site.resolver.knows_all_files and not site.adopted_target(link):
                message = f"There is no page or file '{link.target}'."
                yield _dead_link(link, message, suggester.for_missing_file(link))
        elif not any(site.resolver.has_anchor(path, link.anchor) for path in link.files):
            kind = "block" if link.anchor.startswith("^") else "heading"
            suggestion = suggester.for_missing_anchor(link)
            if suggestion is None:
                suggestion = Suggestion(f"Name a {kind} that it has, or none.")
            yield _dead_link(link, f"{link.files[0]} has no {kind} '{link.anchor}'.", suggestion)


@rule("alias-link", "warning")
def alias_links(site: Site) -> Iterator[Problem]:
    """In an adopted wiki, a link gives a page's title or alias, which Obsidian does not follow."""
    for link in site.links_outside_logs():
        if link.files:
            continue
        if intended_path := site.adopted_target(link):
            message = f"'{link.target}' means {intended_path}, but Obsidian opens links by file name."
            advice = f"Write [[{intended_path.removesuffix('.md')}|{link.target}]]."
            yield Problem(link.page_path, message, advice, key=fold_path(link.target), line=link.line)


@rule("orphan", "warning")
def orphans(site: Site) -> Iterator[Problem]:
    """No chain of links from the index leads to a page."""
    if site.layout.index not in site.paths:
        return
    targets_by_page = {}
    for path, links in site.links.items():
        targets_by_page[path] = {link.files[0] if link.files else site.adopted_target(link) for link in links}
    for path in _unreachable_pages(site, targets_by_page):
        if path not in site.entries or site.entries[path].type not in UNLISTED:
            advice = "Link to it from the index or from a page on its topic."
            yield Problem(path, "No chain of links from the index leads here.", advice)


def _dead_link(link: ResolvedLink, message: str, suggestion: Suggestion) -> Problem:
    return Problem(
        path=link.page_path,
        message=message,
        advice=suggestion.advice,
        key=fold_path(f"{link.target}#{link.anchor}"),
        line=link.line,
        repair=suggestion.repair,
    )


def _starting_pages(site: Site, targets_by_page: dict[str, set[str]]) -> set[str]:
    """Return the pages that count as reached from the start."""
    paths = {site.layout.index, *site.moves.values()}
    paths.update(path for path, page in site.adopted_pages.items() if page.type in WAYS_IN)
    # In an adopted wiki that has no index, a link from any other page is enough.
    if not any(page.type == "index" for page in site.adopted_pages.values()):
        for path in site.adopted_pages:
            paths.update(targets_by_page.get(path, set()) - {path})
    return paths


def _unreachable_pages(site: Site, targets_by_page: dict[str, set[str]]) -> set[str]:
    """Search breadth first. The links of pages that were not parsed come from the index."""
    unreached = set(site.paths)
    frontier = _starting_pages(site, targets_by_page)
    while frontier:
        unreached -= frontier
        targets: set[str] = set()
        for path in frontier:
            targets.update(targets_by_page.get(path, ()))
        frontier = unreached & targets
        if not frontier:
            for page_id, target in links_to(site.view.index, unreached):
                if site.entries_by_id[page_id].path not in unreached:
                    frontier.add(target)
    return unreached
