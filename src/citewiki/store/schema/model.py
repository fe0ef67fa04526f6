"""What a schema says."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from citewiki.core.records.pages import SOURCE

_NAMED_THINGS = ("person", "organization", "organisation", "company", "place", "product", "tool")


@dataclass(frozen=True)
class PageType:
    """A kind of subject or of source, with what its pages hold."""

    name: str
    description: str = ""
    folder: str = ""
    fields: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class LintSettings:
    ignore: tuple[str, ...] = ()
    stale_after: int = 0
    """The age in days from which a source counts as stale, or 0 for never."""


@dataclass(frozen=True)
class Schema:
    purpose: str = ""
    language: str = ""
    """An ISO 639-1 code, or "" for the language of each page's sources."""
    naming: str = ""
    style: str = ""
    wishes: str = ""
    """Whatever else the user wrote in the file."""
    allows_background: bool = True
    """Whether a page may define a term that no source defines."""
    tags: tuple[str, ...] = ()
    headings: dict[str, str] = field(default_factory=dict)
    types: dict[str, PageType] = field(default_factory=dict)
    """The kinds of subject."""
    source_kinds: dict[str, PageType] = field(default_factory=dict)
    lint: LintSettings = LintSettings()
    applies_to: tuple[str, ...] = ()
    """A sub-schema's folders."""
    subschemas: tuple["Schema", ...] = ()

    def for_origins(self, origins: Iterable[str]) -> "Schema":
        """Return the schema, this one or a sub-schema, that most of these sources fall under."""
        votes = Counter(map(self._schema_number, origins))
        winner = min(votes, key=lambda number: (-votes[number], number), default=0)
        return (self, *self.subschemas)[winner]

    def language_for(self, languages: Iterable[str]) -> str:
        """Return the schema's language, or else the commonest of these. English wins a tie."""
        votes = Counter(filter(None, languages))
        return self.language or min(votes, key=lambda code: (-votes[code], code != "en", code), default="en")

    def subject_type(self, name: str) -> str:
        """Return the type that a model's word for one stands for."""
        name = name.strip().casefold()
        if name in self.types:
            return name
        usual_type = "entity" if name in _NAMED_THINGS else "concept"
        return usual_type if usual_type in self.types else next(iter(self.types))

    def page_type(self, name: str, source_kind: str = "") -> PageType:
        if name == SOURCE:
            return self.source_kinds.get(source_kind, PageType(SOURCE))
        for schema in (self, *self.subschemas):
            if name in schema.types:
                return schema.types[name]
        return PageType(name, folder=plural(name))

    def _schema_number(self, origin: str) -> int:
        """Return the number of the sub-schema with the longest folder that holds a source, or 0 for none."""
        matches = []
        for number, schema in enumerate(self.subschemas, 1):
            for folder in schema.applies_to:
                if f"/{folder}/".casefold() in f"/{origin}".casefold():
                    matches.append((len(folder), number))
        _, number = max(matches, default=(0, 0))
        return number


def plural(name: str) -> str:
    """Return the English plural of a type's name, which names its folder."""
    if name.endswith("y") and not name.endswith(("ay", "ey", "oy")):
        return name[:-1] + "ies"
    if name.endswith(("s", "x", "ch", "sh")):
        return name + "es"
    return name + "s"
