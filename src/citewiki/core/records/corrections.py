"""What a person's correction changed in a page."""

from dataclasses import dataclass, field

from citewiki.core.records.sources import Quote
from citewiki.core.records.statements import Statement


@dataclass(frozen=True, slots=True)
class Correction:
    """The result of `citewiki correct`. It is kept so that it can be revoked, and so that it lasts."""

    instruction: str
    """What the person asked for."""
    struck: tuple[Statement, ...] = ()
    """The statements that it removed."""
    added: tuple[Statement, ...] = ()
    """The statements that it wrote."""
    quotes: tuple[Quote, ...] = ()
    """All quotes that the removed and the added statements cite."""
    settled: tuple[str, ...] = ()
    """The ids of the claims that only removed statements cited. No later writer states them again."""
    kept: tuple[str, ...] = ()
    """The ids of the statements that it left alone."""
    follows: dict[str, str] = field(default_factory=dict)
    """For the id of each removed or added statement, the id of the one that stood before it."""
