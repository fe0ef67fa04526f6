"""How long work tells its caller where it stands."""

from collections.abc import Callable
from dataclasses import dataclass

from citewiki.core.records.tasks import Usage


@dataclass(frozen=True, slots=True)
class Progress:
    stage: str
    done: int = 0
    total: int = 0
    """0 where it is not known."""
    usage: Usage = Usage()


Report = Callable[[Progress], None]


def unreported(progress: Progress) -> None:
    """For callers who want no reports."""
