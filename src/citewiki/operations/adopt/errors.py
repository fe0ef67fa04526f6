"""The errors that several steps of `adopt` raise."""

from pathlib import Path

from citewiki.core.errors import CitewikiError


class NoWikiError(CitewikiError):
    code = "no-wiki"

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"{folder} is not a wiki to adopt: {cause}. Nothing was changed. Run this in the wiki's folder, "
            "or start a new one with `citewiki init` and `citewiki ingest`."
        )


class CannotAdoptError(CitewikiError):
    code = "cannot-adopt"
