"""What the checks find."""

from dataclasses import dataclass
from typing import Literal

State = Literal["ok", "note", "problem"]


@dataclass(frozen=True)
class Diagnosis:
    """What the function of a check returns. Unless all is well, the message ends with what to do."""

    state: State
    message: str


@dataclass(frozen=True)
class Check:
    """A diagnosis with the name of its check, as `doctor` prints it."""

    name: str
    state: State
    message: str


@dataclass(frozen=True)
class DoctorReport:
    ok: bool
    checks: list[Check]


def ok(message: str) -> Diagnosis:
    return Diagnosis("ok", message)


def note(message: str) -> Diagnosis:
    """Report something that the user should know, but that stops no work."""
    return Diagnosis("note", message)


def problem(message: str) -> Diagnosis:
    return Diagnosis("problem", message)
