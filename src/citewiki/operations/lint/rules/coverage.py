"""Where the wiki is thin."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import regex

from citewiki.operations.lint.rules.links import Meanings, each_link
from citewiki.operations.lint.rules.rule import Problem, command, few, rule
from citewiki.operations.lint.rules.site import Site
from citewiki.store.queries.lint import filing_counts, names_without_page, wanted_documents
from citewiki.text.frequency import zipf
from citewiki.text.frontmatter import split_frontmatter
from citewiki.text.markdown_links import blank_markup
from citewiki.text.names import name_key

_THIN_QUOTES, _THIN_WORDS = 2, 15
_MUCH = 3
_MANY_CLAIMS = 8
_MOST_WANTED = 10
_NAME = regex.compile(r"(?<=[\p{Ll},;] \**)\p{Lu}[\p{L}\d]+(?: \p{Lu}[\p{L}\d]+)*")
_FAMILIAR_ZIPF = 4.0


@rule("thin-page", "hint", in_view=True)
def thin_pages(site: Site) -> Iterator[Problem]:
    """A page has hardly anything on it."""
    for page, quotes, _ in _sizes(site):
        if quotes <= _THIN_QUOTES:
            advice = "Ingest a source about it, or fold it into another page with `citewiki merge`."
            yield Problem(site.by_id[page].path, f"It has only {quotes} quote{'s' * (quotes > 1)}.", advice)
    for path in site.notes:
        _, body = split_frontmatter(site.texts[path])
        body = regex.sub(r"(?m)^#.*", "", body)
        if len(body) < 5 * _THIN_WORDS and not site.links[path]:
            yield Problem(path, "It has hardly any text.", "Fill it, or delete it.")


@rule("single-source", "hint", in_view=True)
def single_sources(site: Site) -> Iterator[Problem]:
    """All that a page says is from one source."""
    for page, quotes, sources in _sizes(site):
        if sources == 1 and quotes > _THIN_QUOTES:
            yield Problem(
                site.by_id[page].path, "It rests on one source.", "Ingest a second source about it."
            )


@rule("wanted-page", "hint")
def wanted_pages(site: Site) -> Iterator[Problem]:
    """Several pages name something that has no page, or a source says much of it."""
    for name, paths in _named_in_notes(site):
        message = f"'{name}' has no page, and {len(paths)} pages name it: {few(sorted(paths))}."
        yield Problem(min(paths), message, _start(name), name_key(name), of_page=False)
    for source, key, name, claims in names_without_page(site.view, fewest_claims=_MANY_CLAIMS):
        message = f"'{name}' has no page, though this source makes {claims} claims about it."
        yield Problem(site.view.source(source).page_path, message, _start(name), key, of_page=False)


@rule("wanted-source", "hint", in_view=True)
def wanted_sources(site: Site) -> Iterator[Problem]:
    """The documents that most sources refer to, and that the wiki does not have."""
    for key, source, count in wanted_documents(site.view, fewest_sources=_MUCH, limit=_MOST_WANTED):
        name = (
            key.removeprefix("url:")
            if ":" in key
            else regex.sub(r"^\w{2,4}(?= \d)", lambda m: m[0].upper(), key)
        )
        message = f"{count} sources refer to {name}, which the wiki does not have."
        path = site.view.source(source).page_path
        yield Problem(path, message, "Find it, and add it with `citewiki ingest`.", key, of_page=False)


def _sizes(site: Site) -> Iterator[tuple[str, int, int]]:
    """The quotes and sources of each subject page that has few."""
    quotes: Counter[str] = Counter()
    sources: dict[str, set[str]] = defaultdict(set)
    for key, count, first, last in filing_counts(site.view):
        if page := site.subjects.get(key):
            quotes[page.id] += count
            sources[page.id] |= {first, last}
    return ((page, count, len(sources[page])) for page, count in quotes.items())


def _named_in_notes(site: Site) -> Iterator[tuple[str, set[str]]]:
    """Targets of dead links, and names with capitals in mid-sentence."""
    meanings, pages, spelled = Meanings(site), defaultdict(set), {}
    names = [
        (path, name)
        for path in site.notes
        for name in _NAME.findall(blank_markup(site.texts[path], links=True))
    ]
    linked = [
        (path, link.target)
        for path, link, targets in each_link(site)
        if not targets and "/" not in link.target and not meanings.free_page(link, path)
    ]
    for path, name in sorted([*names, *linked]):
        pages[key := name_key(name)].add(path)
        spelled[key] = name
    wanted = [key for key, paths in pages.items() if len(paths) >= _MUCH and key not in site.subjects]
    if wanted:
        known = {key for page in site.free.values() for key in page.keys}
        known |= {name_key(path.rpartition("/")[2][:-3]) for path in site.notes}
        known |= {word for key in known for word in key.split()}
        meant = {name_key(name) for _, name in linked}
        for key in wanted:
            is_name = " " in key or zipf(key, rare=False) < _FAMILIAR_ZIPF
            if key in meant or (is_name and key not in known and not site.view.source_known_as(key)):
                yield spelled[key], pages[key]


def _start(name: str) -> str:
    return f"Ingest a source about it, or start one with {command('steer', '--theme', name, 'INSTRUCTION')}."
