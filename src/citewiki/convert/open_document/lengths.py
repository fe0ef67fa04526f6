"""Reading OpenDocument's lengths, such as "2.5cm"."""

import regex

_POINTS_PER_UNIT = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "inch": 72, "pt": 1, "pc": 12, "px": 0.75}
_LENGTH = regex.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)([a-z]*)")


def to_points(length: str | None) -> float:
    """A number without a unit, such as an angle, stays as it is."""
    match = _LENGTH.fullmatch((length or "").strip()[:40])
    return float(match[1]) * _POINTS_PER_UNIT.get(match[2], 1) if match else 0
