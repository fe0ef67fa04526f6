"""What stands on a slide, and where. All lengths are in points."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from citewiki.convert.tables.block_tables import BlockCell
from citewiki.core.records.documents import Block

Role = Literal["title", "body", "footer"]


@dataclass(frozen=True, slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def lies_outside(self, other: "Box") -> bool:
        is_beside = self.right < other.left or self.left >= other.right
        return is_beside or self.bottom < other.top or self.top >= other.bottom

    def turned(self) -> "Box":
        """The box after a quarter turn about its centre."""
        x, y = self.centre
        return Box(x - self.height / 2, y - self.width / 2, x + self.height / 2, y + self.width / 2)


@dataclass(frozen=True, slots=True)
class Transform:
    """Maps the coordinates that a file uses, on a slide or inside a group, to points on the slide."""

    x_scale: float
    y_scale: float
    x_offset: float = 0
    y_offset: float = 0

    def apply(self, box: Box) -> Box:
        left, right = sorted(x * self.x_scale + self.x_offset for x in (box.left, box.right))
        top, bottom = sorted(y * self.y_scale + self.y_offset for y in (box.top, box.bottom))
        return Box(left, top, right, bottom)

    @staticmethod
    def between(inner: Box, outer: Box) -> "Transform":
        x_scale = outer.width / (inner.width or 1)
        y_scale = outer.height / (inner.height or 1)
        return Transform(x_scale, y_scale, outer.left - inner.left * x_scale, outer.top - inner.top * y_scale)


@dataclass(slots=True)
class SlideTable:
    rows: list[list[BlockCell]]
    """A row lists only the cells that start in it."""
    column_edges: list[float] = field(default_factory=list)
    row_edges: list[float] = field(default_factory=list)
    cells_by_position: dict[tuple[int, int], BlockCell] = field(default_factory=dict)
    """Each cell by the row and the column in which it starts. With the edges, it places icons in cells."""
    header_rows: int = 0


@dataclass(slots=True, eq=False)
class Shape:
    """Text or a picture, a table, or a group of shapes. Its box is None if the file does not give it."""

    box: Box | None
    blocks: list[Block] = field(default_factory=list)
    role: Role = "body"
    table: SlideTable | None = None
    children: list["Shape"] = field(default_factory=list)
    is_hidden: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.blocks or self.table or self.children)


@dataclass(slots=True)
class Slide:
    number: int
    shapes: list[Shape]
    notes: list[Shape] = field(default_factory=list)


def group_of(children: Iterable[Shape], *, is_hidden: bool = False) -> Shape:
    members = [child for child in children if not child.is_empty]
    boxes = [member.box for member in members if member.box]
    if not boxes:
        return Shape(None, children=members, is_hidden=is_hidden)
    box = Box(
        left=min(box.left for box in boxes),
        top=min(box.top for box in boxes),
        right=max(box.right for box in boxes),
        bottom=max(box.bottom for box in boxes),
    )
    return Shape(box, children=members, is_hidden=is_hidden)


def as_template_text(shapes: Iterable[Shape]) -> list[Shape]:
    """The text that a layout or a master shows on its slides. Its pictures are decoration."""
    text_shapes = []
    for shape in shapes:
        if not shape.is_hidden:
            text_shapes += as_template_text(shape.children)
            blocks = [draft for draft in shape.blocks if draft.kind != "image"]
            text_shapes.append(Shape(shape.box, blocks, role="footer", table=shape.table))
    return text_shapes
