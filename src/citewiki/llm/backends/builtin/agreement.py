"""Whether two quotes that both differ from a third give the same answer."""

from citewiki.llm.backends.builtin.differences import difference, distinct_dates, distinct_figures
from citewiki.llm.backends.builtin.sameness import Said
from citewiki.text.names import folded_words


def give_same_answer(one: Said, other: Said, rival: Said) -> bool:
    """Return whether the two quotes share what sets each of them apart from the rival."""
    if folded_words(one.quote["text"]) == folded_words(other.quote["text"]):
        return True
    if difference(one, other):
        return False
    kinds = {difference(one, rival), difference(other, rival)} - {None}
    if kinds == {"statement"}:
        # A denial or an opposite leaves two answers, so what differs from one is the other.
        return bool(difference(one, rival) and difference(other, rival))
    if kinds != {"name"}:
        for distinct in (_figures_apart, _dates_apart):
            agrees = distinct(one, other, rival)
            if agrees is not None:
                return agrees
    ours, theirs = _names_apart(one, rival), _names_apart(other, rival)
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def _figures_apart(one: Said, other: Said, rival: Said) -> bool | None:
    """Return whether one quote repeats all the figures in which the other departs from the rival."""
    ours = distinct_figures(one.passage, rival.passage)
    theirs = distinct_figures(other.passage, rival.passage)
    if not (ours or theirs):
        return None
    only_ours = distinct_figures(one.passage, other.passage)
    only_theirs = distinct_figures(other.passage, one.passage)
    ours_repeated = not any(number in only_ours for number in ours)
    theirs_repeated = not any(number in only_theirs for number in theirs)
    return bool(ours and theirs) and (ours_repeated or theirs_repeated)


def _dates_apart(one: Said, other: Said, rival: Said) -> bool | None:
    """Return whether one quote repeats all the dates in which the other departs from the rival."""
    ours = distinct_dates(one.passage, rival.passage)
    theirs = distinct_dates(other.passage, rival.passage)
    if not (ours or theirs):
        return None
    ours_repeated = ours.isdisjoint(distinct_dates(one.passage, other.passage))
    theirs_repeated = theirs.isdisjoint(distinct_dates(other.passage, one.passage))
    return bool(ours and theirs) and (ours_repeated or theirs_repeated)


def _names_apart(said: Said, rival: Said) -> set[str]:
    return {name.stem for name in said.names} - rival.wording
