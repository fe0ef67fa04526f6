"""The rule that suggests links for a person's text. Generated text is linked when it is rendered."""

from collections.abc import Iterator
from dataclasses import dataclass

from citewiki.operations.lint.rule import Problem, rule
from citewiki.operations.lint.site import Site, file_stem
from citewiki.text.markdown_links import blank_markup
from citewiki.text.mentions import find_mentions, is_everyday
from citewiki.text.names import name_key
from citewiki.text.page_kinds import NAVIGATION, WAYS_IN

_MAX_PER_PAGE = 5


@dataclass(frozen=True)
class _Mention:
    key: str
    words: str
    line: int


@rule("missing-link", "hint")
def missing_links(site: Site) -> Iterator[Problem]:
    """A person's text names a page, and nothing in it links there.

    The first five of a page are listed.
    """
    paths_by_key = _paths_by_name_key(site)
    first_words = {key.split()[0] for key in paths_by_key}
    for path in site.texts:
        adopted_page = site.adopted_pages.get(path)
        if adopted_page and adopted_page.type in NAVIGATION:
            continue
        page_keys = adopted_page.keys if adopted_page else ()
        linked_paths = {path} | _linked_paths(site, path)
        first_mentions: dict[str, _Mention] = {}
        for mention in _mentions_by_person(site, path, paths_by_key, first_words):
            target = paths_by_key[mention.key]
            if target not in linked_paths and mention.key not in page_keys:
                first_mentions.setdefault(target, mention)
        for target, mention in list(first_mentions.items())[:_MAX_PER_PAGE]:
            message = f"'{mention.words}' has a page, and this one does not link to it."
            advice = f"Write [[{target.removesuffix('.md')}|{mention.words}]]."
            yield Problem(path, message, advice, key=name_key(mention.words), line=mention.line)


def _linked_paths(site: Site, path: str) -> set[str]:
    linked_paths = set()
    for link in site.links[path]:
        linked_paths.update(link.files or [site.adopted_target(link)])
    return linked_paths


def _mentions_by_person(
    site: Site, path: str, paths_by_key: dict[str, str], first_words: set[str]
) -> Iterator[_Mention]:
    """Yield the names in the lines that a person wrote. Of overlapping names, the first and longest wins."""
    if site.is_unedited(path):
        return
    generated_lines = site.generated_lines(path)
    prose = blank_markup(site.texts[path], links=True)
    for number, line in enumerate(prose.split("\n"), 1):
        if not line.strip() or number in generated_lines or line.startswith("#"):
            continue
        matches = sorted(find_mentions(line, paths_by_key, first_words), key=_first_and_longest)
        covered_until = 0
        for key, start, end in matches:
            if start >= covered_until:
                yield _Mention(key=key, words=line[start:end], line=number)
            covered_until = max(covered_until, end)


def _first_and_longest(match: tuple[str, int, int]) -> tuple[int, int]:
    _, start, end = match
    return start, -end


def _paths_by_name_key(site: Site) -> dict[str, str]:
    """Return the pages that are worth a link. A person's page wins over a generated one of its name."""
    paths_by_key = {key: entry.path for key, entry in site.subjects.items()}
    for path in sorted(site.notes):
        adopted_page = site.adopted_pages.get(path)
        if adopted_page and adopted_page.type in WAYS_IN:
            continue
        keys = adopted_page.keys if adopted_page else [name_key(file_stem(path))]
        for key in keys:
            if key and not is_everyday(key):
                paths_by_key[key] = path
    return paths_by_key
