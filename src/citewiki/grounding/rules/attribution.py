"""What is only somebody's view, or no longer holds, may not be stated as plain fact."""

import regex

from citewiki.core.records.decisions import LESS_TRUSTED
from citewiki.core.records.sources import Evidence
from citewiki.grounding.reading.words import letters
from citewiki.grounding.rules.trial import Trial
from citewiki.text.standing import says_outdated

_MARKS = {"opinion": "an opinion", "prediction": "a prediction", "rejected": "a rejected idea"}
_ATTRIBUTING = regex.compile(
    r"""\b(?:according\ to|in\ [\w']+\ (?:view|opinion)|^per|said|says?|wrote|writes|told|thinks?|thought
        |felt|feels|held|sees|saw|calls|called|finds|found|stated|noted|(?:holds|states|notes)\ that
        |(?:argu|claim|propos|suggest|predict|forecast|expect|believ|consider|recommend|reject|withdr[ae]w
           |supersed|replac|report|describ|warn|defend|critici[sz]|estimat|anticipat|advocat|assert|contend
           |regard|prefer|doubt|hop|fear|dismiss|prais|favou?r|urg|advis|speculat|alleg|retract|abandon)
         (?:e|e?s|e?d|ing|n|als?|ions?|ations?|edly)?
        |authors?|critics?|opinion|assistant|chatbot
        |laut|zufolge|nach\ (?:ansicht|meinung)|(?:meint|sagt|erwarte|behaupte|autor)\w*|schr(?:eibt|ieb)
        |hält|vorschlag|schlug|abgelehnt|verworfen|ersetzt
        |selon|d'après|según|segundo|secondo|volgens|(?:estime|aff?irm|auteur|rejet|prop[oõ])\w*
        |по\ (?:мнению|словам|прогнозу)|согласно|(?:счита|утвержда|предл[ао]|пиш|отклон|автор)\w*
       )\b
      |认为|(?<!数)据|表示|[声宣]称|提[出议]|预[计测]|建议|作者|否决|取代""",
    regex.IGNORECASE | regex.VERBOSE,
)
_OF_THE_PAST = regex.compile(
    r"""\b(?:was|were|had|did|didn't|used\ to|(?:former|previous|original|initial)(?:ly)?|earlier|once
        |old(?:er)?|at\ the\ time|until|no\ longer|früher\w*|damals|ursprünglich|war(?:en)?|wurden?
        |autrefois|était|ранее|раньше|был[аио]?)\b
      |曾|此前|原先
      |(?<!\b(?:is|are|be|been|being|an?|the|not)\ )\b\p{L}{2,}[^e\W]ed\ (?=(?:an?|the|that|only|no)\b|\d)""",
    regex.IGNORECASE | regex.VERBOSE,
)
"""Enough for an outdated source, whose standing and date the page shows with the citation."""


def is_attributed_in_words(text: str) -> bool:
    """Whether the text has a word such as "says" or "proposed"."""
    return bool(_ATTRIBUTING.search(text))


def missing_attribution(trial: Trial) -> str | None:
    doubts = [_doubt(cited) for cited in trial.evidence]
    text = trial.statement.text
    if not doubts or not all(doubts):
        return None
    if is_attributed_in_words(text) or any(_is_named(cited, trial) for cited in trial.evidence):
        return None
    if _OF_THE_PAST.search(text) and any(map(_is_outdated, trial.evidence)):
        return None
    source = trial.evidence[0].metadata
    name = trial.evidence[0].quote.place.speaker or source.short_title
    when = f" ({source.date[:4]})" if source.date else ""
    return f"this rests only on {doubts[0]}, so say whose it is, as in “According to {name}{when}, …”"


def _doubt(cited: Evidence) -> str:
    if cited.quote.mark in _MARKS:
        return _MARKS[cited.quote.mark]
    if cited.quote.voice == "model":
        return "a model's words"
    if LESS_TRUSTED in cited.metadata.standing.casefold():
        return f"a source that is {LESS_TRUSTED}"
    if _is_outdated(cited):
        standing = cited.metadata.standing
        return f"a source that is {standing.lower() if says_outdated(standing) else 'superseded'}"
    return ""


def _is_outdated(cited: Evidence) -> bool:
    return bool(cited.replaced_by or cited.metadata.replaced_by or says_outdated(cited.metadata.standing))


def _is_named(cited: Evidence, trial: Trial) -> bool:
    """Whether the statement gives the source's name, its year, an author or the speaker."""
    source, statement = cited.metadata, trial.statement
    people = [*source.authors, cited.quote.place.speaker]
    marks = {letters(part) for person in people for part in person.split() if len(part) > 2}
    marks |= {source.date[:4], *(number.lstrip("0") for number in regex.findall(r"\d{2,}", source.label))}
    said = {letters(word.text.removesuffix("'s")) for word in statement.words if not word.text.islower()}
    titles = [letters(name) for name in (source.title, source.label, *source.aliases, *people)]
    # A title that the quote itself holds is the statement's subject, not its source.
    quoted = letters(cited.quote.text)
    return not said.isdisjoint(marks - {""}) or any(
        title in statement.letters and (title not in quoted or title == letters(source.label))
        for title in titles
        if title
    )
