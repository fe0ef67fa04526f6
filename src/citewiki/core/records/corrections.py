"""What a person's correction changed in a page."""

from dataclasses import dataclass, field

from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement


@dataclass(frozen=True, slots=True)
class Correction:
    instruction: str
    struck: tuple[Statement, ...] = ()
    added: tuple[Statement, ...] = ()
    quotes: tuple[Quote, ...] = ()
    """All that these statements cite."""
    settled: tuple[str, ...] = ()
    """The claims that only struck statements cited. No later writer states them again."""
    kept: tuple[str, ...] = ()
    """The statements that it left alone."""
    follows: dict[str, str] = field(default_factory=dict)
    """For each struck or added statement, the id of the one that stood before it."""
