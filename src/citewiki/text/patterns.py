"""Regular expressions that are compiled on first use.

A command uses few of the several hundred patterns that it imports, and compiling them all would take a
quarter of its start-up.
"""

from functools import cached_property
from typing import Any, cast

import regex


class LazyPattern:
    """Has the methods of a compiled pattern. The functions of the `regex` module do not accept it."""

    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.pattern, self._flags)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        member = getattr(self.compiled, name)
        setattr(self, name, member)  # Later calls go straight to the compiled pattern.
        return member


def lazy_compile(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    return cast("regex.Pattern[str]", LazyPattern(pattern, flags))
