"""The schemas that a new vault can start from."""

from importlib.resources import files

PRESETS = ("general",)


def preset_text(name: str) -> str:
    folder = files(__package__) / "presets"
    return (
        (folder / "frame.md")
        .read_text("utf-8")
        .replace("{preset}", (folder / f"{name}.md").read_text("utf-8"))
    )
