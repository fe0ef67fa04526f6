"""A task whose input holds numbered sources and cited Markdown."""

from dataclasses import dataclass, field

from citewiki.core.records.tasks import Shape, Task


@dataclass(frozen=True)
class CitingTask(Task[Shape]):
    evidence: tuple[str, ...] = field(default=(), repr=False)
    """Words of sources that the passages may repeat. They are not sent: masking learns from them."""
