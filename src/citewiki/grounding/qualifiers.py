"""Recognises the words that deny, limit or hedge a sentence of the evidence.

A statement can have all the words of such a sentence, and still not be supported by it.
"""

from collections.abc import Iterator
from itertools import zip_longest

import regex

from citewiki.core.records.sources import Quote
from citewiki.grounding.reading.negatives import is_negative
from citewiki.grounding.reading.passage import Passage, read
from citewiki.grounding.reading.tokens import tokens_of
from citewiki.grounding.rules.attribution import is_attributed_in_words
from citewiki.grounding.rules.unasserted import asserted_part, has_unasserted_part
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import split_sentences

_DENIAL = lazy_compile(
    r"""
    \b (?: false(?:ly|hoods?)? | untrue | (?:wrong|incorrect|mistaken|erroneous)(?:ly)?
         | myths? | hoax | lies? | legend | fiction | nonsense | misconceptions?
         | rumou?r\w* | alleged(?:ly)? | supposed(?:ly)?
         | den(?:y|ies|ied) | disprov\w+ | debunk\w+ | refut\w+
         | disputed | retracted | unfounded | unproven | contrary
         | (?:not|n't)\ (?:true|so|correct|the\ case) | no\ (?:evidence|proof)
    ) \b
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_CONDITION_OR_HEDGE = lazy_compile(
    r"""
    \b (?: if | unless | until | when(?:ever)? | while | where | provided | assuming | suppos\w+ | imagin\w+
         | though | although | either | or | otherwise
         | may | might | could | would | should | perhaps | maybe | possibl\w | probabl\w | (?:un)?likely
         | apparently | seem\w* | usually | often | sometimes | typically | mostly | partly | almost | nearly
         | theor\w+ | former | plan(?:s|ned)? | hypothetical\w*
    ) \b
    | \?
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_COMMENT_ON_PREVIOUS_SENTENCE = lazy_compile(
    r"""
    \W* (?: (?:but|however|yet|in\ fact) ,? [ ] )?
    (?: (?:this|that|it|these|they) (?:\ \w+)? (?: 's | \ (?:is|was|are|were|has|have|proved|turned) )
      | not
    ) \b
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_DENIAL_DISTANCE = 30
"""For so many characters after "that is", a word such as "false" still speaks of the sentence before."""
_PARAGRAPH_BREAK = lazy_compile(r"\n\s*\n|\n(?=\s*(?:[(\[]|[-*•] ))")
_BRACKETED_LABEL = lazy_compile(r"\s*[(\[][^()\[\]]*[)\]] (?=\p{Lu})")
"""What stands in brackets before a paragraph, such as its section or its time, is no part of a sentence."""


def is_undercut(sentence: Passage, quote: Quote) -> bool:
    """Return whether the quote calls something untrue, or has the sentence's words only with a qualifier."""
    if has_unasserted_part(quote) or _has_qualifying_lead_in(quote):
        return True
    stated_words = {word.text.casefold() for word in sentence.words}
    for text in (quote.text, _lead_in(quote)):
        if any(denial[0].casefold() not in stated_words for denial in _DENIAL.finditer(text)):
            return True

    stated_stems = {word.stem for word in sentence.words if word.is_content}
    for text in _split_quote(quote, sentence.language):
        given = read(text, sentence.language)
        if not stated_stems <= {word.stem for word in given.words}:
            continue
        omitted_words = [word.text for word in given.words if word.text.casefold() not in stated_words]
        if has_qualifier(omitted_words) or text.endswith("?") or _is_cut_out_of(sentence, given):
            return True
    return False


def affirmed_sentences(quote: Quote, language: str) -> Iterator[Passage]:
    """Yield the quote's sentences, without those that a lead-in or the next sentence takes back."""
    if _has_qualifying_lead_in(quote):
        return
    sentences = _split_quote(quote, language)
    for sentence, next_sentence in zip_longest(sentences, sentences[1:], fillvalue=""):
        if not _denies_previous_sentence(next_sentence):
            yield read(sentence, language)
        if sentence.endswith(":") and _negates_what_follows(sentence):
            return


def has_qualifier(words: list[str]) -> bool:
    """Return whether these words could deny, limit, hedge or merely report what stands beside them."""
    text = " ".join(words)
    if _DENIAL.search(text) or _CONDITION_OR_HEDGE.search(text) or is_attributed_in_words(text):
        return True
    return any(is_negative(word, "en") for word in words)


def _is_cut_out_of(sentence: Passage, given: Passage) -> bool:
    """Return whether `given` has the sentence as a clause after "that", or as the start of a longer one."""
    stated_words = [token.text for token in tokens_of(sentence)]
    given_tokens = tokens_of(given)
    given_words = [token.text for token in given_tokens]
    for start in range(len(given_words) - len(stated_words) + 1):
        end = start + len(stated_words)
        if given_words[start:end] != stated_words:
            continue
        if start > 0 and given_words[start - 1] == "that":
            return True
        if end < len(given_tokens):
            next_token = given_tokens[end]
            if next_token.text.isalpha() and next_token.text != "and" and not next_token.is_time:
                return True
    return False


def _split_quote(quote: Quote, language: str) -> list[str]:
    """Return the sentences that a quote asserts, without the labels before its paragraphs."""
    sentences: list[str] = []
    for paragraph in _PARAGRAPH_BREAK.split(asserted_part(quote)):
        label = _BRACKETED_LABEL.match(paragraph)
        start = label.end() if label and not _DENIAL.search(label[0]) else 0
        sentences += split_sentences(paragraph[start:], language)
    return sentences


def _denies_previous_sentence(sentence: str) -> bool:
    """Return whether the sentence calls the one before it untrue, as "That is a myth" does."""
    opening = _COMMENT_ON_PREVIOUS_SENTENCE.match(sentence)
    return opening is not None and bool(_DENIAL.search(sentence[: opening.end() + _DENIAL_DISTANCE]))


def _negates_what_follows(lead_in: str) -> bool:
    words = lead_in.casefold().split()
    return bool(_DENIAL.search(lead_in)) or any(word == "if" or is_negative(word, "en") for word in words)


def _lead_in(quote: Quote) -> str:
    return quote.before if quote.kind == "item" or quote.before.endswith(":") else ""


def _has_qualifying_lead_in(quote: Quote) -> bool:
    has_denying_heading = bool(quote.headings and _DENIAL.search(quote.headings[-1]))
    return has_denying_heading or _negates_what_follows(_lead_in(quote))
