"""What stands in quotation marks must stand in the evidence."""

import regex

from citewiki.grounding.reading.words import letters
from citewiki.grounding.rules.attribution import is_attributed_in_words
from citewiki.grounding.rules.markup import CODE_SPAN
from citewiki.grounding.rules.passage_check import PassageCheck
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import split_sentences

_QUOTATION = lazy_compile(
    r"""(?|  # In each branch, group 1 is the quoted text.
          (?<![\w"]) " ([^"]+) "
        | „ ([^“”]+) [“”]
        | “ ([^”]+) ”
        | « ([^»]+) »
        | » ([^«]+) «
        | 「 ([^」]+) 」
        | 《 ([^》]+) 》
        | ``[ ] ([^`]+?) [ ]''                # tokenised text
        | (?<![\w']) [‘'] (\w[^']+) ' (?!\w)  # single quotation marks, but no apostrophes
    )""",
    regex.VERBOSE,
)
_ELLIPSIS_OR_INSERTION = lazy_compile(r"\.\.\.|\[[^\]]*\]")
_MAX_WORDS_IN_COINED_TERM = 4
"""An inference may put a short term of its own in quotation marks, whoever else it mentions."""


def unfounded_quotation(check: PassageCheck) -> str | None:
    """Doubt a quotation that the evidence does not have word for word."""
    if check.is_translated:
        return None
    text = CODE_SPAN.sub(_code_without_quotation_marks, check.statement.text)
    for match in _QUOTATION.finditer(text):
        quotation = match[1].strip()
        if check.kind != "fact" and not _is_attributed_to_someone(quotation, text):
            continue
        if not all(_is_in_evidence(part, check) for part in _ELLIPSIS_OR_INSERTION.split(quotation)):
            return f"the quotation “{quotation}” is not in the evidence: quote exactly, or drop the marks"
    return None


def _code_without_quotation_marks(code_span: regex.Match[str]) -> str:
    """Quotation marks inside code delimit strings, and quote nobody."""
    return code_span["code"].replace('"', "").replace("'", "")


def _is_attributed_to_someone(quotation: str, text: str) -> bool:
    """Return whether the words are given as somebody's, and not as a coined term or a made-up example."""
    if len(quotation.split()) <= _MAX_WORDS_IN_COINED_TERM:
        return False
    sentence = next((sentence for sentence in split_sentences(text) if quotation in sentence), text)
    return is_attributed_in_words(sentence.replace(quotation, ""))


def _is_in_evidence(words: str, check: PassageCheck) -> bool:
    """Return whether one text of the evidence has the words, or the quotes have them when joined."""
    wording = letters(words).removesuffix("s")
    if any(wording in passage.letters for passage in check.given_texts):
        return True
    return wording in "".join(quote.letters for quote in check.quotes)
