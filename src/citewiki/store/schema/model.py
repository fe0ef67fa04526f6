"""What a schema says."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from citewiki.core.records.pages import SOURCE


@dataclass(frozen=True)
class PageType:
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
    """Days, or 0 for never."""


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
        """The schema, this one or a sub-schema, that most of these sources fall under."""
        votes = Counter(map(self._position, origins))
        return (self, *self.subschemas)[min(votes, key=lambda n: (-votes[n], n), default=0)]

    def language_for(self, languages: Iterable[str]) -> str:
        votes = Counter(filter(None, languages))
        return self.language or min(votes, key=lambda code: (-votes[code], code != "en", code), default="en")

    def subject_type(self, name: str) -> str:
        """The type that a model's word for one stands for."""
        name = name.strip().casefold()
        if name in self.types:
            return name
        named_thing = name in (
            "person",
            "organization",
            "organisation",
            "company",
            "place",
            "product",
            "tool",
        )
        return next(
            kind for kind in ("entity" if named_thing else "concept", *self.types) if kind in self.types
        )

    def page_type(self, name: str, source_kind: str = "") -> PageType:
        if name == SOURCE:
            return self.source_kinds.get(source_kind, PageType(SOURCE))
        known = (schema.types[name] for schema in (self, *self.subschemas) if name in schema.types)
        return next(known, PageType(name, folder=plural(name)))

    def _position(self, origin: str) -> int:
        """The sub-schema with the longest folder that holds the source wins."""
        matches = [
            (len(folder), position)
            for position, schema in enumerate(self.subschemas, 1)
            for folder in schema.applies_to
            if f"/{folder}/".casefold() in f"/{origin}".casefold()
        ]
        return max(matches, default=(0, 0))[1]


def plural(name: str) -> str:
    if name.endswith("y") and not name.endswith(("ay", "ey", "oy")):
        return name[:-1] + "ies"
    return name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")
