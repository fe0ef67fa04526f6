"""A text as a row of terms, each of which is negated or not."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from citewiki.grounding.reading.passage import Passage
from citewiki.grounding.reading.words import Word

_NEGATORS = {
    "en": r"not|no|never|cannot|neither|none|nobody|nothing|\w+n't",
    "de": r"nicht|nie|niemals|kein(?:e[mnrs]?)?",
    "fr": r"pas|jamais|aucune?",
    "es": r"no|nunca|ning[uú]n[oa]?",
    "pt": r"não|nunca|nenhuma?",
    "it": r"non|mai|nessun[oa]?",
    "nl": r"niet|nooit|geen",
    "ru": r"не|нет|никогда|нельзя",
    "zh": r"[不没未无]",
}
_NEGATIVE_SENSE = regex.compile(
    r"""without|nor|non\w*|un(?!der|it|i[vqfo])\w{4,}|(?:in|im|il|ir)\w{3,}(?:ble|lid|ect|ent|ete|al)|\w{3,}less
      |(?:fail|lack|refus|reject|declin|den[iy]|forb[iao]d|prohibit|prevent|avoid|exclud|omit|ignor|miss|stop
         |ceas|drop|remov|disa|disco|deprecat|abandon|retir|block)\w*
      |bans?|banned|barred|instead|rather|only|except|absent|absence|optional|hardly|rarely|seldom|few|little
      |against|false|free|yet|out|off|zero|whether|formerly|previously|once|before
      |ohne|nur|weder|statt|verb[io]e?t\w*|fehl\w*|sans|sin|sem|senza|zonder
      |без|только|ни|не\w{4,}|запре\w+|[非禁否缺仅只]""",
    regex.VERBOSE,
)
_IDIOM = regex.compile(
    r"not (?:only|just|until|least)|no (?:more|less|fewer|later|earlier) than|no (?:matter|doubt)|no ?\.? ?\d"
    r"|(?<=or )not(?= ?[,.]|$)|(?<=whether or )not|nicht nur|не только|не (?:более|менее)|pas seulement"
    r"|不[仅但过同少断久]|无论|未来|(?<=\w )(?-i:\p{Lu}[\p{Ll}']+ \p{Lu})",
    regex.IGNORECASE,
)
_HELPERS = regex.compile(
    r"do|does|did|an?|the|any|longer|ever|also|be|been|is|are|was|were|has|have|had|can|will"
    r"|ne|ein(?:e[mnrs]?)?|[了有]"
)
_CONTRASTS = frozenset({"but", "whereas", "aber", "sondern", "mais", "pero", "mas", "но", "但"})
_CLAUSE_END = regex.compile(r"[.;!?]\S*\s|。")
_PHRASE_END = regex.compile(r"[,:()、]")


@dataclass(frozen=True, slots=True)
class Term:
    stem: str
    start: int
    end: int
    is_content: bool
    is_negated: bool
    is_negative: bool
    """In its own sense, as "fails" is."""
    clause: int
    phrase: int


@lru_cache(maxsize=64)
def terms_of(passage: Passage) -> tuple[Term, ...]:
    """The words, less negators and the helper words that come and go with them ("does not run", "runs")."""
    terms = []
    clause = phrase = end = 0
    negator: Word | None = None
    for word in passage.words:
        gap, end, spelling = passage.text[end : word.start], word.end, word.text.casefold()
        ends_clause = spelling in _CONTRASTS or bool(_CLAUSE_END.search(gap))
        if ends_clause or _PHRASE_END.search(gap):
            terms.append(_closing(word.start - len(gap), negator, clause, phrase))
            clause, phrase, negator = clause + ends_clause, phrase + 1, None
        if _is_negator(spelling, passage.language):
            negator = None if _IDIOM.match(passage.text, word.start) else word
        elif not _HELPERS.fullmatch(spelling):
            negative = bool(_NEGATIVE_SENSE.fullmatch(spelling))
            terms.append(
                Term(word.stem, word.start, end, word.is_content, bool(negator), negative, clause, phrase)
            )
            negator = None
    return (*terms, _closing(end, negator, clause, phrase))


def _closing(position: int, negator: Word | None, clause: int, phrase: int) -> Term:
    """The end of a phrase is a term too, for a negator that stands last: "Es funktioniert nicht"."""
    return Term(".", position, position, False, bool(negator), False, clause, phrase)


def is_negative(word: str, language: str) -> bool:
    word = word.casefold().strip(":,.")
    return _is_negator(word, language) or bool(_NEGATIVE_SENSE.fullmatch(word))


def _is_negator(word: str, language: str) -> bool:
    return language in _NEGATORS and bool(regex.fullmatch(_NEGATORS[language], word))
