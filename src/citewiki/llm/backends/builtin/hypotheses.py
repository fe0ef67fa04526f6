"""Turns a statement into hypotheses for the entailment model.

The model can do no arithmetic and does not know the sources, so what the rules have already settled is
taken out: comparisons, roundings, and the words that attribute the statement to its source.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from citewiki.grounding.reading.amounts import counterpart, satisfies
from citewiki.grounding.rules.dates import supports_date
from citewiki.grounding.rules.passage_check import PassageCheck
from citewiki.llm.backends.builtin.premises import clean_for_model, surnames_of
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import split_sentences

_REPORTING_VERB = r"""(?:
      sa(?:id|ys?) | wr(?:ote|ites?) | h(?:eld|olds?) | f(?:ound|inds?) | th(?:ought|inks?)
    | (?:stat|argu|not|propos|believ|conclud|observ|requir) e[sd]? | specifie[sd]
    | (?:claim|suggest|report|warn|predict|expect|explain|recommend|maintain|contend|assert|add) (?:s|ed)?
)"""
_WHO = r"(?P<who> (?: [^,(] | \([^)]*\) ){1,80}? (?: ,\ [^,]{1,40} , )? )"
"""A name, which may have a part in brackets, and a description between commas."""
_ATTRIBUTION = lazy_compile(
    rf"""
    # "March 2019: "
      ^ (?P<who> (?:\w+\ )? \d{{4}} ) :[ ]
    # "According to Okafor, " and "In the memo, Okafor says that "
    | ^ (?:According\ to|Under|Per|In|As\ of|For) [ ] {_WHO} , (?!\ \d) [ ]
      (?: {_WHO} [ ] {_REPORTING_VERB} \ that[ ] )?
    # "Okafor wrote in 2019 that "
    | ^ {_WHO} [ ] (?:also\ )? {_REPORTING_VERB} (?:\ in\ \d{{4}})? (?:\ that|:) [ ]
    # ", according to Okafor" at the end
    | ,? \ according\ to[ ] (?P<who>[^,]{{1,80}}?) (?=\.?$)
    # " (Okafor 2019)"
    | [ ] \( (?P<who>[^()]{{1,60}}) \)
    """,
    regex.VERBOSE,
)
_WORD_FOR_A_SOURCE = lazy_compile(
    r"\b(?:authors?|source|paper|article|proposal|specification|assistant|model)\b"
)


class _Replacement(NamedTuple):
    """New text for a range of the statement."""

    start: int
    end: int
    text: str


def build_hypotheses(check: PassageCheck) -> list[str]:
    """Return one hypothesis for each sentence of the statement."""
    text = check.statement.text
    for start, end, new_text in sorted([*_settled_numbers(check), *_settled_dates(check)], reverse=True):
        text = text[:start] + new_text + text[end:]

    def remove_if_correct(attribution: regex.Match[str]) -> str:
        return "" if _names_cited_source(attribution, check) else attribution[0]

    hypotheses = []
    for sentence in split_sentences(text, check.statement.language):
        hypotheses.append(clean_for_model(_ATTRIBUTION.sub(remove_if_correct, sentence)))
    return hypotheses


def _settled_numbers(check: PassageCheck) -> Iterator[_Replacement]:
    """Yield the evidence's own figure for each comparison, rounding or conversion that holds."""
    for stated in check.statement.numbers:
        if stated.form not in ("amount", "spelled"):
            continue
        equal_numbers = [given for given, _ in check.find_given(stated) if given.form != "embedded"]
        if stated.is_comparison and not any(given.bound == stated.bound for given in equal_numbers):
            compared = counterpart(stated, check.statement, check.given_texts)
            if compared and satisfies(compared, stated):
                yield _Replacement(stated.start, stated.end, compared.text)
        elif equal_numbers and all(given.values != stated.values for given in equal_numbers):
            yield _Replacement(stated.start, stated.end, equal_numbers[0].text)


def _settled_dates(check: PassageCheck) -> Iterator[_Replacement]:
    """Yield the evidence's own date for each bound that holds, such as "before 9 May"."""
    for stated in check.statement.dates:
        if stated.bound == "exactly":
            continue
        supporting = [given for given in check.given_dates if supports_date(given, stated)]
        if supporting and all(given.readings[0].day != stated.readings[0].day for given in supporting):
            yield _Replacement(stated.bound_start, stated.end, f"on {supporting[0].text}")


def _names_cited_source(attribution: regex.Match[str], check: PassageCheck) -> bool:
    """Return whether everyone whom the attribution names is a cited source, its author or its year."""
    is_in_brackets = attribution[0].startswith(" (")
    names = []
    for cited in check.evidence:
        names += [*surnames_of(cited), cited.metadata.label, cited.metadata.date[:4]]
        if not is_in_brackets:
            names.append(cited.metadata.title)
    for who in attribution.captures("who"):
        if not _WORD_FOR_A_SOURCE.search(who) and not any(name in who for name in names if name):
            return False
    return True
