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
    """Return the lines that `init` writes around every preset."""
    return frozenset(map(str.strip, _read_preset("frame").splitlines()))


def _read_preset(name: str) -> str:
    return (files(__package__) / "presets" / f"{name}.md").read_text("utf-8")


def preset_text(name: str) -> str:
    if name not in PRESETS:
        raise UnknownPresetError(name)
    return _read_preset("frame").replace("{preset}", _read_preset(name))
