"""What a rule is, and what it finds."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from citewiki.core.records.findings import Severity
from citewiki.operations.lint.rules.site import Site


@dataclass(frozen=True)
class Relink:
    """Links with this target can only mean that file."""

    target: str
    path: str


@dataclass(frozen=True)
class Restore:
    """The ledger holds all of this file."""

    path: str


@dataclass(frozen=True)
class Problem:
    path: str
    message: str
    advice: str
    key: str = ""
    """What tells it from the rule's other problems on this page. Never a line or a count, which drift."""
    line: int = 1
    repair: Relink | Restore | None = None
    of_page: bool = True
    """False if `key` alone identifies it, and `path` only says where to look."""
    family: str = ""
    """Shared by rules between which a problem can move, so that its id stays."""


Check = Callable[[Site], Iterable[Problem]]


@dataclass(frozen=True)
class Rule:
    code: str
    severity: Severity
    check: Check
    cheap: bool
    """It looks at `site.entries` and `site.texts` alone, so it also runs on the pages of each commit."""
    in_view: bool
    """It shows nothing but what the view holds, so it also runs for a user with closed sources."""

    @property
    def summary(self) -> str:
        return (self.check.__doc__ or "").partition("\n")[0]


RULES: dict[str, Rule] = {}


def rule(
    code: str, severity: Severity, *, cheap: bool = False, in_view: bool = False
) -> Callable[[Check], Check]:
    """The first line of the function's docstring is what `lint --rules` says of it."""

    def register(check: Check) -> Check:
        RULES[code] = Rule(code, severity, check, cheap, in_view)
        return check

    return register


def command(*words: str) -> str:
    """Advice may be pasted into a shell, and a name comes from a source."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"`citewiki {join(words)}`"


def few(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
