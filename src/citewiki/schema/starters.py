"""The schemas that a new vault can start from."""

from importlib.resources import files

from citewiki.errors import CitewikiError

PRESETS = ("general", "research", "engineering", "team", "personal")


class UnknownPresetError(CitewikiError):
    code = "unknown-preset"

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no preset '{name}'. Choose among {', '.join(PRESETS)}.")


def preset_text(name: str) -> str:
    if name not in PRESETS:
        raise UnknownPresetError(name)
    frame, own = (
        (files(__package__) / "presets" / f"{part}.md").read_text("utf-8") for part in ("frame", name)
    )
    return frame.replace("{preset}", own)
