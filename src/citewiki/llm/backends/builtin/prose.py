"""Selects the sentences of a `read` task that are worth filing."""

from dataclasses import dataclass

import regex

from citewiki.core.records.tasks import Json
from citewiki.text.unasserted import asserted_text

MAX_NOTE_SENTENCES = 15
"""A source with no more sentences is a note. It repeats too little for counts to show what it is about."""

# A task gives a sentence's headings as one text, with " > " between them.
_BOILERPLATE_HEADING = regex.compile(
    r"""
    (?: ^ | \ >\  ) [\d.\s]*
    (?: copyright | licen[cs]e | acknowledge?ments? | references?(?:\ and\ \w+)? | footnotes | bibliography
      | credits | thanks | see\ also | external\ links | further\ reading | (?:table\ of\ )?contents
      | (?:change|revision|document)\ history
      | literatur | einzelnachweise | weblinks | quellen | danksagung | références | remerciements
      | refer[eê]ncias | agradecim\w+ | bibliogra\w+ | литература | примечания | ссылки | 参考文献 | 参考资料
    )
    :? (?: $ | \ >\  )
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_BOILERPLATE_SENTENCE = regex.compile(
    r"""
      ^ (?: © | copyright\ (?:©|\(c\)|\d) | (?:many\ )?thanks\ to[ ] | https?://\S+$ )
    | all\ rights\ reserved
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_HEADING_OF_REJECTED_IDEAS = regex.compile(
    r"""
      \b (?:rejected|discarded|abandoned|withdrawn) [ ] (?:\w+\ )?
      (?:idea|alternative|proposal|option|approach|design|feature|suggestion)
    | (?: ^ | \ >\  ) rejected (?: $ | \ >\  )
    | alternatives\ considered | considered\ alternatives
    | verworfene | rejetées
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_FORMULA = regex.compile(r"\$\$.+?\$\$|\$[^$]+(?<! )\$(?!\d)|\\[a-zA-Z]+")
_WEB_OR_EMAIL_ADDRESS = regex.compile(r"(?<!\S)\S*?(?:://|@\w|www\.|[a-z]:[a-z])\S*")


@dataclass(frozen=True, slots=True)
class Sentence:
    """A numbered sentence of the source."""

    number: int
    text: str
    kind: str
    heading_path: str
    opens_section: bool

    @property
    def headings(self) -> list[str]:
        return self.heading_path.split(" > ")

    @property
    def is_rejected(self) -> bool:
        """Whether it stands under a heading such as "Rejected ideas"."""
        return bool(_HEADING_OF_REJECTED_IDEAS.search(self.heading_path))


def is_note(prose: list[Sentence]) -> bool:
    return len(prose) <= MAX_NOTE_SENTENCES


def select_prose(sentences: list[Json]) -> list[Sentence]:
    """Return the sentences without code, fields, boilerplate, and what is struck or unticked.

    Addresses and formulas are blanked, since their words name nothing.
    """
    prose = []
    heading_path = ""
    is_in_boilerplate = False
    for sentence in sentences:
        # Only the first sentence of a section has its headings.
        opens_section = "heading" in sentence
        if opens_section:
            heading_path = sentence["heading"]
            is_in_boilerplate = bool(_BOILERPLATE_HEADING.search(heading_path))
        kind = sentence.get("kind", "paragraph")
        text = asserted_text(sentence["text"]).strip()
        if not text or is_in_boilerplate or kind in ("code", "field") or _BOILERPLATE_SENTENCE.search(text):
            continue
        prose.append(
            Sentence(
                number=sentence["n"],
                text=_FORMULA.sub("…", _WEB_OR_EMAIL_ADDRESS.sub("…", text)),
                kind=kind,
                heading_path=heading_path,
                opens_section=opens_section,
            )
        )
    return prose
