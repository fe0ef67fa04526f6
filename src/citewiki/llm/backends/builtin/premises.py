"""The input for the entailment model, which reads little at a time and can do no arithmetic."""

from collections.abc import Iterator

import regex

from citewiki.core.records.sources import Evidence
from citewiki.grounding.reading.amounts import counterpart, is_same, satisfies
from citewiki.grounding.reading.passage import read
from citewiki.grounding.rules.dates import supports_date
from citewiki.grounding.rules.trial import Trial
from citewiki.text.sentences import shorten, split_sentences

_WINDOW = 1100
"""Characters of quotes in one premise: with context and hypothesis, about what the model was trained on."""
_CONTEXT = 240
_SAID = (
    r"(?:sa(?:id|ys?)|wr(?:ote|ites?)|h(?:eld|olds?)|f(?:ound|inds?)|th(?:ought|inks?)"
    r"|(?:stat|argu|not|propos|believ|conclud|observ|requir)e[sd]?|specifie[sd]"
    r"|(?:claim|suggest|report|warn|predict|expect|explain|recommend|maintain|contend|assert|add)(?:s|ed)?)"
)
_WHO = r"(?P<who>(?:[^,(]|\([^)]*\)){1,80}?(?:, [^,]{1,40},)?)"
_ATTRIBUTION = regex.compile(
    "|".join(
        (
            r"^(?P<who>(?:\w+ )?\d{4}): ",
            rf"^(?:According to|Under|Per|In|As of|For) {_WHO},(?! \d) (?:{_WHO} {_SAID} that )?",
            rf"^{_WHO} (?:also )?{_SAID}(?: in \d{{4}})?(?: that|:) ",
            r",? according to (?P<who>[^,]{1,80}?)(?=\.?$)",
            r" \((?P<who>[^()]{1,60})\)",
        )
    )
)
_SOURCE_WORD = regex.compile(r"\b(?:authors?|source|paper|article|proposal|specification|assistant|model)\b")
_MARKUP = regex.compile(r"(?::\w+:)?`+|\[\d+\]_?")


def hypotheses(trial: Trial) -> list[str]:
    """The statement's sentences, less what the rules have settled: who said it, and comparisons."""
    sentences = split_sentences(_with_given_numbers(trial), trial.statement.language)
    return [_readable(_ATTRIBUTION.sub(lambda found: _unless_source(found, trial), s)) for s in sentences]


def premises(hypothesis: str, trial: Trial) -> list[str]:
    """Readings of the evidence, the fullest first. A statement stands if it follows from any."""
    wanted = {word.stem for word in read(hypothesis, trial.statement.language).words if word.is_content}
    chosen = _window(wanted, trial)
    about = (fact for index in chosen for fact in _about_source(trial.evidence[index], hypothesis))
    quoted = (_in_context(trial.evidence[index], text) for index, text in chosen.items())
    full = " ".join(dict.fromkeys((*about, *quoted)))
    bare = " ".join(chosen.values())
    return list(dict.fromkeys(map(_readable, (full, bare))))


def _window(wanted: set[str], trial: Trial) -> dict[int, str]:
    """For each quote, its sentences that bear on the hypothesis: all, if they fit."""
    sentences = {
        (index, position): sentence
        for index, quote in enumerate(trial.quotes)
        for position, sentence in enumerate(split_sentences(quote.text, quote.language))
    }
    shared = {
        place: wanted.intersection(word.stem for word in read(sentence, trial.statement.language).words)
        for place, sentence in sentences.items()
    }
    taken: list[tuple[int, int]] = []
    covered: set[str] = set()
    room = _WINDOW

    def worth(place: tuple[int, int]) -> tuple[int, bool, int]:
        follower = (place[0], place[1] + 1)
        return len(shared[place] - covered), follower in taken[:1], len(shared[place])

    is_long = sum(map(len, sentences.values())) > _WINDOW
    while shared and room > 0:
        best = max(shared, key=worth)
        # Sentences that are beside the point mislead the model.
        if is_long and taken and not any(worth(best)):
            break
        taken.append(best)
        covered |= shared.pop(best)
        room -= len(sentences[best]) + (_CONTEXT // 2 if sum(i == best[0] for i, _ in taken) == 1 else 0)
    return {
        index: " ".join(sentences[place] for place in sorted(taken) if place[0] == index)
        for index in sorted({index for index, _ in taken})
    }


def _in_context(cited: Evidence, text: str) -> str:
    source, quote = cited.metadata, cited.quote
    year = source.date and f"({source.date[:4]})"
    name = " ".join(filter(None, (source.short_title, year)))
    lead = ", ".join(filter(None, (name, source.label and source.title, *quote.headings[-1:])))
    speaker = quote.place.speaker and f"{quote.place.speaker} said:"
    if source.label:
        series = regex.escape(source.label.split()[0])
        text = regex.sub(rf"\b[Tt]his (?:{series}|document|specification)\b", lambda _: source.label, text)
    parts = (lead and shorten(lead, _CONTEXT) + ":", shorten(quote.before, _CONTEXT), speaker, text)
    return " ".join(filter(None, parts))


def _with_given_numbers(trial: Trial) -> str:
    text = trial.statement.text
    for start, end, replacement in sorted(_settled(trial), reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def _settled(trial: Trial) -> Iterator[tuple[int, int, str]]:
    """Each comparison, rounding or conversion that holds, with the evidence's own figure to put for it."""
    statement = trial.statement
    for said in statement.numbers:
        if said.form not in ("amount", "spelled"):
            continue
        same = [
            given for given, _ in trial.given_numbers if given.form != "embedded" and is_same(given, said)
        ]
        if said.is_comparison and not any(given.bound == said.bound for given in same):
            meant = counterpart(said, statement, trial.grounds)
            if meant and satisfies(meant, said):
                yield said.start, said.end, meant.text
        elif same and all(given.values != said.values for given in same):
            yield said.start, said.end, same[0].text
    for date in statement.dates:
        fitting = [
            given for given in trial.given_dates if date.bound != "exactly" and supports_date(given, date)
        ]
        if fitting and all(given.readings[0].day != date.readings[0].day for given in fitting):
            yield date.bound_start, date.end, f"on {fitting[0].text}"


def _unless_source(found: regex.Match[str], trial: Trial) -> str:
    """Nothing, where the words name a cited source or its year; else the words themselves."""
    is_aside = found[0].startswith(" (")
    names = [
        name
        for cited in trial.evidence
        for name in (
            *_surnames(cited),
            cited.metadata.label,
            cited.metadata.date[:4],
            "" if is_aside else cited.metadata.title,
        )
        if name
    ]
    named = (_SOURCE_WORD.search(who) or any(name in who for name in names) for who in found.captures("who"))
    return "" if all(named) else found[0]


def _surnames(cited: Evidence) -> list[str]:
    people = (*cited.metadata.authors, cited.quote.place.speaker)
    return [person.split()[-1] for person in people if person.strip()]


def _about_source(cited: Evidence, hypothesis: str) -> Iterator[str]:
    """What is known of the source, as sentences, where the hypothesis speaks of it."""
    source, name = cited.metadata, cited.metadata.short_title
    if source.authors and any(surname in hypothesis for surname in _surnames(cited)):
        yield f"{name} was written by {shorten(', '.join(source.authors), _CONTEXT)}."
    if len(source.date) > 4 and any(date.readings[0].year for date in read(hypothesis, "en").dates):
        yield f"{name} is dated {source.date}."
    if source.standing and source.standing.casefold() in hypothesis.casefold():
        yield f"{name} is {source.standing.lower()}."
    if regex.search(r"replac|supersed|succe[es]|obsolet", hypothesis):
        yield from (f"{name} replaces {older}." for older in source.replaces)
        yield from (f"{name} was replaced by {newer}." for newer in (*cited.replaced_by, *source.replaced_by))


def _readable(text: str) -> str:
    text = regex.sub(r" (?=[,.;:%)](?: |$))|(?<=[($]) ", "", _MARKUP.sub("", text))
    return " ".join((text[:1].upper() + text[1:]).split())
