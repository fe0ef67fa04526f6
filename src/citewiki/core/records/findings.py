"""A problem in the content is a record, and one run reports them all."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "hint"]


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    severity: Severity
    path: str
    line: int
    """From 1."""
    message: str
    id: str = ""
    """It stays the same through later ingests, moved lines and `rebuild`."""
    advice: str = ""
    """What to do. A command stands in backticks."""
    fixable: bool = False
    """Whether `lint --fix` mends it."""
