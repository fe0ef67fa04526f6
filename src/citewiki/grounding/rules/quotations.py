"""What stands in quotation marks must stand in the evidence."""

import regex

from citewiki.grounding.reading.words import letters
from citewiki.grounding.rules.attribution import is_attributed_in_words
from citewiki.grounding.rules.markup import CODE_SPAN
from citewiki.grounding.rules.trial import Trial
from citewiki.text.sentences import split_sentences

_QUOTED = regex.compile(
    r"""(?|(?<![\w"])"([^"]+)"|„([^“”]+)[“”]|“([^”]+)”|«([^»]+)»|»([^«]+)«|「([^」]+)」|《([^》]+)》"""
    r"""|`` ([^`]+?) ''|(?<![\w'])[‘'](\w[^']+)'(?!\w))"""
)
_OMISSION = regex.compile(r"\.\.\.|\[[^\]]*\]")
_LONGEST_TERM = 4
"""In words. An inference may put a term of its own in quotation marks, whoever else it mentions."""


def unfounded_quotation(trial: Trial) -> str | None:
    if trial.is_translated:
        return None
    # Quotation marks inside code delimit strings, and quote nobody.
    text = CODE_SPAN.sub(lambda found: regex.sub("[\"']", "", found[2]), trial.statement.text)
    for found in _QUOTED.finditer(text):
        quotation = found[1].strip()
        if trial.kind != "fact" and not _is_put_in_a_mouth(quotation, text):
            continue
        if not all(_is_quoted(part, trial) for part in _OMISSION.split(quotation)):
            return f"the quotation “{quotation}” is not in the evidence: quote exactly, or drop the marks"
    return None


def _is_put_in_a_mouth(quotation: str, text: str) -> bool:
    """Whether the words are given as somebody's, and not as a coined term or a made-up example."""
    if len(quotation.split()) <= _LONGEST_TERM:
        return False
    sentences = [sentence for sentence in split_sentences(text) if quotation in sentence] or [text]
    return is_attributed_in_words(sentences[0].replace(quotation, ""))


def _is_quoted(part: str, trial: Trial) -> bool:
    wording = letters(part).removesuffix("s")
    if any(wording in passage.letters for passage in trial.grounds):
        return True
    return wording in "".join(quote.letters for quote in trial.quotes)
