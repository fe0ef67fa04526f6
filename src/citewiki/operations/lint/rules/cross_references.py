"""Links that a person's text could have. Generated text gets its own."""

from collections.abc import Iterator

from citewiki.operations.lint.rules.links import Meanings
from citewiki.operations.lint.rules.rule import Problem, rule
from citewiki.operations.lint.rules.site import Site
from citewiki.text.markdown_links import blank_markup
from citewiki.text.mentions import find_mentions, is_everyday
from citewiki.text.names import name_key
from citewiki.text.page_kinds import NAVIGATION, WAYS_IN

_PER_PAGE = 5


@rule("missing-link", "hint")
def missing_links(site: Site) -> Iterator[Problem]:
    """A person's text names a page, and nothing in it links there."""
    pages, meanings = _pages_by_name(site), Meanings(site)
    starts = {key.split()[0] for key in pages}
    for path in site.texts:
        if path in site.free and site.free[path].type in NAVIGATION:
            continue
        linked = {path}.union(*(own or [meanings.free_page(link, path)] for link, own in site.links[path]))
        own_names = site.free[path].keys if path in site.free else ()
        found: dict[str, tuple[int, str]] = {}
        for number, line in _personal_lines(site, path):
            mentions = sorted(find_mentions(line, pages, starts), key=lambda own: (own[1], -own[2]))
            reach = 0
            for key, start, end in mentions:
                if start >= reach and pages[key] not in linked and key not in own_names:
                    found.setdefault(pages[key], (number, line[start:end]))
                reach = max(reach, end)
        for target, (number, words) in list(found.items())[:_PER_PAGE]:
            advice = f"Write [[{target.removesuffix('.md')}|{words}]]."
            yield Problem(
                path,
                f"'{words}' has a page, and this one does not link to it.",
                advice,
                name_key(words),
                number,
            )


def _personal_lines(site: Site, path: str) -> Iterator[tuple[int, str]]:
    if path in site.entries and site.is_as_printed(path):
        return
    generated = site.generated_lines(path)
    for number, line in enumerate(blank_markup(site.texts[path], links=True).split("\n"), 1):
        if line.strip() and number not in generated and not line.startswith("#"):
            yield number, line


def _pages_by_name(site: Site) -> dict[str, str]:
    pages = {key: entry.path for key, entry in site.subjects.items()}
    for path in sorted(site.notes):
        free = site.free.get(path)
        if not free or free.type not in WAYS_IN:
            keys = free.keys if free else [name_key(path.rpartition("/")[2][:-3])]
            pages |= {key: path for key in keys if key and not is_everyday(key)}
    return pages
