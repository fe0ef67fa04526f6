"""The schemas that a new vault can start from."""

from functools import cache
from importlib.resources import files

from citewiki.core.errors import CitewikiError

PRESETS = ("general", "research", "engineering", "team", "personal")


class UnknownPresetError(CitewikiError):
    code = "unknown-preset"

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no preset '{name}'. Choose among {', '.join(PRESETS)}.")


@cache
def frame_lines() -> frozenset[str]:
    return frozenset(map(str.strip, _text("frame").splitlines()))


def _text(name: str) -> str:
    return (files(__package__) / "presets" / f"{name}.md").read_text("utf-8")


def preset_text(name: str) -> str:
    if name not in PRESETS:
        raise UnknownPresetError(name)
    return _text("frame").replace("{preset}", _text(name))
