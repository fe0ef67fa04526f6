"""Rectangles on a page. All lengths are in points, and heights grow upward."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")

_STRIP_HEIGHT = 12
_STRIP_COUNT = 1200
"""The strips that the largest page of the standard has. A box can claim any height."""


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def encloses(self, other: "Box") -> bool:
        return self.contains(other.left, other.bottom) and self.contains(other.right, other.top)

    def shared_width(self, other: "Box") -> float:
        """How far the boxes overlap from side to side. A negative result is the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Box") -> float:
        """How far the boxes overlap from top to bottom. A negative result is the gap between them."""
        return min(self.top, other.top) - max(self.bottom, other.bottom)

    def overlaps(self, other: "Box") -> bool:
        return self.shared_width(other) >= 0 and self.shared_height(other) >= 0

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.bottom - margin, self.right + margin, self.top + margin)

    def turned(self, quarter_turns: int) -> "Box":
        """Turn the box clockwise around the origin."""
        box = self
        for _ in range(quarter_turns % 4):
            box = Box(box.bottom, -box.right, box.top, -box.left)
        return box


def enclosing_box(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


class BoxIndex(Generic[Item]):
    """Finds the items that overlap a box, without a look at every item of the page."""

    def __init__(self, entries: Iterable[tuple[Box, Item]] = ()) -> None:
        self._strips: dict[int, list[tuple[Box, Item]]] = defaultdict(list)
        for box, item in entries:
            self.add(box, item)

    def add(self, box: Box, item: Item) -> None:
        for strip in _strips_of(box):
            self._strips[strip].append((box, item))

    def overlapping(self, box: Box) -> Iterator[Item]:
        left, bottom, right, top = box
        seen = set()
        for strip in _strips_of(box):
            for other, item in self._strips.get(strip, ()):
                is_beside = other.left > right or other.right < left
                if not is_beside and other.bottom <= top and other.top >= bottom and id(item) not in seen:
                    seen.add(id(item))
                    yield item


def _strips_of(box: Box) -> range:
    lowest = max(box.bottom / _STRIP_HEIGHT, -_STRIP_COUNT)
    highest = min(box.top / _STRIP_HEIGHT, _STRIP_COUNT)
    return range(int(lowest), int(highest) + 1)
