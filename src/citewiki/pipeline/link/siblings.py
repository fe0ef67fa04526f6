"""Things whose names differ only in a figure or a sign, such as "Orbit 2" and "Orbit 3"."""

from collections.abc import Sequence
from itertools import combinations, product

from citewiki.core.records.sources import Quote
from citewiki.store.view import View
from citewiki.text.names import folded_words, numbers_in
from citewiki.text.patterns import lazy_compile

_FIGURE = lazy_compile(r"[\d+#.*-]+|\b[ivx]{2,4}\b")


def are_of_siblings(view: View, sides: Sequence[Quote]) -> bool:
    """Return whether each quote gives a figure for another such thing, in the same words.

    That is no conflict.
    """
    return len(sides) > 1 and all(_differ_as_siblings(view, *pair) for pair in combinations(sides, 2))


def _differ_as_siblings(view: View, first: Quote, second: Quote) -> bool:
    first_words = " ".join(folded_words(first.text))
    second_words = " ".join(folded_words(second.text))
    if _without_figures(first_words) != _without_figures(second_words):
        return False
    first_keys = set(view.keys_of_quotes([first.id]))
    second_keys = set(view.keys_of_quotes([second.id]))
    for first_key, second_key in product(first_keys - second_keys, second_keys - first_keys):
        if _without_figures(first_key) != _without_figures(second_key):
            continue
        # "Python 2 is the default" and "Python 3 is the default" differ only in the names, and conflict.
        if numbers_in(first_words.replace(first_key, "")) != numbers_in(second_words.replace(second_key, "")):
            return True
    return False


def _without_figures(words: str) -> list[str]:
    return _FIGURE.sub("", words).split()
