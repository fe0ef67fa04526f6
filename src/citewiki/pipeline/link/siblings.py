"""Things whose names differ only in a figure or a sign, such as "Orbit 2" and "Orbit 3"."""

from collections.abc import Sequence
from itertools import combinations, product

import regex

from citewiki.core.records.sources import Quote
from citewiki.store.view import View
from citewiki.text.names import folded_words, numbers_in

_FIGURE = regex.compile(r"[\d+#.*-]+|\b[ivx]{2,4}\b")


def are_of_siblings(view: View, sides: Sequence[Quote]) -> bool:
    """Whether the quotes say the same but for a figure, each of its own such thing. That is no conflict."""
    return len(sides) > 1 and all(_differ_as_siblings(view, *pair) for pair in combinations(sides, 2))


def _differ_as_siblings(view: View, one: Quote, other: Quote) -> bool:
    ours, theirs = (set(view.keys_of_quotes([own.id])) for own in (one, other))
    first, second = (" ".join(folded_words(own.text)) for own in (one, other))
    # "Python 2 is the default" and "Python 3 is the default" differ in nothing but the names, and conflict.
    return _bare(first) == _bare(second) and any(
        _bare(key) == _bare(sibling)
        and numbers_in(first.replace(key, "")) != numbers_in(second.replace(sibling, ""))
        for key, sibling in product(ours - theirs, theirs - ours)
    )


def _bare(words: str) -> list[str]:
    return _FIGURE.sub("", words).split()
