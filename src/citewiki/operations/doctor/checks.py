"""What a check finds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from citewiki.core.errors import CitewikiError

State = Literal["ok", "note", "problem"]
Found = tuple[State, str]


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    message: str
    """Unless all is well, it ends with the way out."""


@dataclass(frozen=True)
class Examined:
    ok: bool
    checks: list[Check]


def checked(name: str, look: Callable[..., Found], *arguments: object) -> Check:
    """What would stop another command is a finding here, so that one run reports them all."""
    try:
        return Check(name, *look(*arguments))
    except CitewikiError as error:
        return Check(name, "problem", str(error))
    except OSError as error:
        return Check(name, "problem", f"{error}. See that it exists, and that this account may use it.")
