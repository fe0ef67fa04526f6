"""The sentences of a task that are worth filing, and what their headings say about them."""

from dataclasses import dataclass

import regex

from citewiki.core.records.tasks import Json
from citewiki.text.unasserted import asserted_text

LONGEST_NOTE = 15
"""Sentences. In a note, nothing is said often enough for counting to tell what it is about."""

_BOILERPLATE_HEADING = regex.compile(
    r"""(?ix) (?:^|\ >\ ) [\d.\s]*
    (?: copyright | licen[cs]e | acknowledge?ments? | references?(?:\ and\ \w+)? | footnotes | bibliography
      | credits | thanks | see\ also | external\ links | further\ reading | (?:table\ of\ )?contents
      | (?:change|revision|document)\ history
      | literatur | einzelnachweise | weblinks | quellen | danksagung | références | remerciements
      | refer[eê]ncias | agradecim\w+ | bibliogra\w+ | литература | примечания | ссылки | 参考文献 | 参考资料
    ) :? (?:$|\ >\ )"""
)
_BOILERPLATE_SENTENCE = regex.compile(
    r"(?i)^(?:©|copyright (?:©|\(c\)|\d)|(?:many )?thanks to |https?://\S+$)|all rights reserved"
)
_REJECTED_HEADING = regex.compile(
    r"""(?ix) \b (?:rejected|discarded|abandoned|withdrawn) \ (?:\w+\ )?
        (?:idea|alternative|proposal|option|approach|design|feature|suggestion)
    | (?:^|\ >\ ) rejected (?:$|\ >\ ) | alternatives\ considered | considered\ alternatives
    | verworfene | rejetées"""
)
_ADDRESS = regex.compile(r"(?<!\S)\S*?(?:://|@\w|www\.|[a-z]:[a-z])\S*")


@dataclass(frozen=True, slots=True)
class Sentence:
    number: int
    text: str
    kind: str
    heading: str
    opens_section: bool

    @property
    def headings(self) -> list[str]:
        return self.heading.split(" > ")

    @property
    def is_rejected(self) -> bool:
        return bool(_REJECTED_HEADING.search(self.heading))


def prose_of(sentences: list[Json]) -> list[Sentence]:
    """Addresses are blanked, since their words name nothing. What is struck or unticked is left out."""
    prose = []
    heading, skipped = "", False
    for sentence in sentences:
        if "heading" in sentence:
            heading = sentence["heading"]
            skipped = bool(_BOILERPLATE_HEADING.search(heading))
        kind, text = sentence.get("kind", "paragraph"), sentence["text"]
        text = asserted_text(text).strip()
        if text and not (skipped or kind in ("code", "field") or _BOILERPLATE_SENTENCE.search(text)):
            prose.append(
                Sentence(sentence["n"], _ADDRESS.sub("…", text), kind, heading, "heading" in sentence)
            )
    return prose
