"""Counting what a converter leaves out of a document, so that the run can report it."""

from collections import Counter


class Omissions:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def add(self, what: str, count: int = 1) -> None:
        """`what` is a plural noun, such as "hidden rows". It must not repeat the hidden words themselves."""
        self._counts[what] += count

    def warnings(self) -> list[str]:
        return [f"Left out: {what} ({count})." for what, count in self._counts.items() if count]
