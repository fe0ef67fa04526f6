"""One thing under two names. Names meet by shared signatures, so only those that are alike are compared."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import combinations

import regex

from citewiki.core.records.decisions import SEPARATING, NameDecision
from citewiki.operations.lint.rules.conformance import tagged
from citewiki.operations.lint.rules.rule import Problem, command, rule
from citewiki.operations.lint.rules.site import Site
from citewiki.store.queries.filings import sample_texts_under, visible_sources_filed_under
from citewiki.text.frequency import zipf
from citewiki.text.mentions import is_everyday
from citewiki.text.names import name_key, numbers_in
from citewiki.text.page_kinds import WAYS_IN

Pair = tuple[str, str]

_CROWD = 6
"""More names than this with one signature are a series, and not slips."""
_SHORTEST_SLIP = 7
_SMALL_WORDS = frozenset({"of", "and", "for", "the", "in", "on"})
_SAMPLE, _STANDS_FOR, _SHARED_SOURCES = 24, 0.5, 0.8
_PADDING = frozenset({"format", "standard", "protocol", "language", "company", "corporation"})
_ONLY_PADDED = "the longer name only adds what kind of thing it is"
_COMMON_ZIPF = 3.2
_NO_LETTER = regex.compile(r"(?!^\.|--|(?<=-)-)(?:(?<!\d)[ ._/-]|[ ._/-](?!\d))")
_BRITISH = regex.compile(r"(?<=\w{3}[iy])s(?=e|ation|ing)|(?<=\w{3}o)u(?=r)")


@rule("duplicate-subject", "warning", in_view=True)
def duplicate_subjects(site: Site) -> Iterator[Problem]:
    """Two pages seem to be about one thing."""
    keys = site.subjects.keys()
    fuller = (pair for pair in _shortened(site, _first_word_off) if _is_fuller_name(site, *pair))
    padded = (pair for pair in _padded(site) if _is_only_padding(site, *pair))
    return _reported(
        site,
        {
            **dict.fromkeys(fuller, "most sources with the shorter name use the longer"),
            **dict.fromkeys(_abbreviated(site), "one abbreviates the other, in a source that uses both"),
            **dict.fromkeys(padded, _ONLY_PADDED),
            **_spellings(keys),
        },
    )


@rule("similar-subject", "hint", in_view=True)
def similar_subjects(site: Site) -> Iterator[Problem]:
    """Half of a page's quotes are about a longer name, which may be the same thing or a namesake."""
    pairs = [pair for pair in _shortened(site, _first_word_off) if not _is_fuller_name(site, *pair)]
    pairs += [pair for pair in _shortened(site, _last_word_off) if pair[1].split()[-1] not in _PADDING]
    padded = (pair for pair in _padded(site) if not _is_only_padding(site, *pair))
    alike = dict.fromkeys(pairs, "half the quotes of the shorter name hold the longer")
    return _reported(site, alike | dict.fromkeys(padded, _ONLY_PADDED))


def _reported(site: Site, alike: dict[Pair, str]) -> Iterator[Problem]:
    apart = {
        frozenset(decision.keys)
        for decision in site.view.decisions(NameDecision)
        if isinstance(decision, SEPARATING)
    }
    seen = {frozenset(site.subjects[key].id for key in pair & site.subjects.keys()) for pair in apart}
    for pair, why in sorted(alike.items()):
        small, large = (site.subjects[key] for key in sorted(pair, key=lambda key: (_weight(site, key), key)))
        if small != large and (ids := frozenset((small.id, large.id))) not in seen:
            seen.add(ids)
            message = f"'{small.title}' and '{large.title}' may be one subject: {why}."
            advice = f"If so, run {command('merge', small.title, large.title)}."
            yield Problem(small.path, message, advice, "|".join(sorted(pair)), of_page=False, family="twins")


@rule("duplicate-note", "warning")
def duplicate_notes(site: Site) -> Iterator[Problem]:
    """Two pages that people or their agents wrote have nearly one name."""
    named = defaultdict(set)
    for path in site.notes:
        page, folder, _, name = site.free.get(path), *path.rpartition("/")
        for key in page.keys if page else [name_key(name[:-3].replace("_", " "))]:
            if not page or page.type not in ("source", *WAYS_IN):
                named[key].add((path, page.type if page else folder))
    pairs = {(one, one) for one in named if len(named[one]) <= _CROWD} | _spellings(named).keys()
    twins = {(min(a, b), max(a, b)) for one, other in pairs for a in named[one] for b in named[other]}
    for (path, kind), (twin, other_kind) in twins:
        if path != twin and (kind == other_kind or path in site.free):
            yield Problem(twin, f"{path} has nearly the same name.", "Join them, or tell them apart.", path)


@rule("duplicate-tag", "warning", in_view=True)
def duplicate_tags(site: Site) -> Iterator[Problem]:
    """Two tags are spellings of one."""
    pages, tags = tagged(site), defaultdict(list)
    for tag in sorted(pages):
        tags[name_key(tag.replace("_", " "))].append(tag)
    pairs = [pair for own in tags.values() for pair in combinations(own, 2)]
    for pair in (*pairs, *((tags[one][0], tags[other][0]) for one, other in _spellings(tags))):
        rare, usual = sorted(pair, key=lambda tag: (len(pages[tag]), tag))
        path = min(pages[rare])
        advice = f"Keep one, and list it under `## Tags` in {site.layout.schema} so that a model keeps to it."
        message = f"The tag '{rare}' is nearly '{usual}'."
        yield Problem(path, message, advice, "|".join(sorted(pair)), site.line_of(path, rare), of_page=False)


def _spellings(keys: Collection[str]) -> dict[Pair, str]:
    return {
        **dict.fromkeys(filter(_is_slip, _sharing(keys, _one_letter_less)), "they differ by one letter"),
        **dict.fromkeys(_sharing(keys, _words_in_any_order), "they have the same words"),
        **dict.fromkeys(_sharing(keys, _letters), "they differ only in spelling"),
    }


def _sharing(keys: Iterable[str], signatures: Callable[[str], Iterable[str]]) -> set[Pair]:
    first: dict[str, str] = {}
    groups: dict[str, set[str]] = defaultdict(set)
    for key in keys:
        for signature in signatures(key):
            if first.setdefault(signature, key) != key:
                groups[signature] |= {first[signature], key}
    return {pair for own in groups.values() if len(own) <= _CROWD for pair in combinations(sorted(own), 2)}


def _letters(key: str) -> list[str]:
    return [_BRITISH.sub(lambda found: "z" * (found[0] == "s"), _NO_LETTER.sub("", key))]


def _words_in_any_order(key: str) -> list[str]:
    """A small word only joins others. At either end it is part of a title: "Get It On" is not "Get It"."""
    every = key.split()
    words = [*every[:1], *(word for word in every[1:-1] if word not in _SMALL_WORDS), *every[1:][-1:]]
    is_plain = len(words) > 1 and key.isascii() and all(map(str.isalpha, words))
    return [" ".join(sorted(words))] if is_plain else []


def _one_letter_less(key: str) -> list[str]:
    if len(key) < _SHORTEST_SLIP or not key[0].isalpha() or key[0] > "ԯ":
        return []
    return [key, *(key[:at] + key[at + 1 :] for at in range(2, len(key)) if key[at].isalpha())]


def _is_slip(pair: Pair) -> bool:
    """A letter was dropped or two were swapped, within a long word. "Hadley" is not "Hanley"."""
    ours, theirs = (key.split() for key in pair)
    differing = [own for own in zip(ours, theirs, strict=False) if own[0] != own[1]]
    if len(ours) != len(theirs) or len(differing) != 1 or numbers_in(pair[0]) != numbers_in(pair[1]):
        return False
    short, long = sorted(differing[0], key=len)
    is_typed_wrong = len(short) < len(long) or sorted(short) == sorted(long)
    return len(long) >= _SHORTEST_SLIP and is_typed_wrong and not long.startswith(short)


def _abbreviated(site: Site) -> Iterator[Pair]:
    for key in site.subjects:
        words = key.split()
        for short in {"".join(w[0] for w in words), "".join(w[0] for w in words if w not in _SMALL_WORDS)}:
            is_initials = len(short) > 2 and short in site.subjects and site.subjects[short].title.isupper()
            if is_initials and _sources(site, short) & _sources(site, key):
                yield short, key


def _padded(site: Site) -> Iterator[Pair]:
    for key, page in site.subjects.items():
        short, _, last = key.rpartition(" ")
        plain = site.subjects.get(short) if last in _PADDING else None
        if plain and plain.title[0] == page.title[0] and not is_everyday(short):
            yield short, key


def _is_only_padding(site: Site, short: str, long: str) -> bool:
    """A magazine is called "… Format", and a firm after its drink. Then the short name is used apart."""
    return long.endswith(" language") or _is_fuller_name(site, short, long)


def _first_word_off(key: str) -> str:
    return key.partition(" ")[2]


def _last_word_off(key: str) -> str:
    return key.rpartition(" ")[0]


def _shortened(site: Site, cut: Callable[[str], str]) -> Iterator[Pair]:
    """A name, and the same with one word more, where the short one is seldom used alone."""
    longer = defaultdict(list)
    for key, page in site.subjects.items():
        if site.subjects.get(short := cut(key), page) != page and numbers_in(short) == numbers_in(key):
            longer[short].append(key)
    for short, keys in longer.items():
        texts = sample_texts_under(site.view, short, _SAMPLE)
        said = [text.casefold().replace("-", " ") for text in texts]
        for key in keys:
            if sum(key in text for text in said) >= max(_STANDS_FOR * len(said), 2):
                yield short, key


def _is_fuller_name(site: Site, short: str, long: str) -> bool:
    """Not half of a compound such as Alsace-Lorraine, nor a common noun, of which the other is one kind."""
    ours, titles = _sources(site, short), (site.subjects[short].title, site.subjects[long].title)
    is_compound = f"-{titles[0]}" in titles[1]
    if is_compound or len(ours & _sources(site, long)) < _SHARED_SOURCES * len(ours):
        return False
    if _main_in(site, short) - _sources(site, long):
        return False
    return not (titles[0].islower() and zipf(short.split()[-1], rare=False) >= _COMMON_ZIPF)


def _sources(site: Site, key: str) -> set[str]:
    return visible_sources_filed_under(site.view, key)


def _main_in(site: Site, key: str) -> frozenset[str]:
    subject = site.view.subject(key)
    return subject.main_in if subject else frozenset()


def _weight(site: Site, key: str) -> tuple[int, int]:
    """The fuller name is the better title."""
    return key.count(" "), len(_sources(site, key))
