"""The base of every error that citewiki raises on purpose."""


class CitewikiError(Exception):
    """An operation could not run. The message names the cause and the way out; `code` is stable."""

    code = "error"

    def __reduce__(self) -> tuple[object, ...]:
        """An error that builds its own message cannot be made again from it, as pickle would try."""
        return Exception.__new__, (type(self),), {**vars(self), "args": self.args}


class MissingExtraError(CitewikiError):
    code = "missing-extra"

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(
            f"{purpose} needs the extra '{extra}'. "
            f'Install it from citewiki\'s folder with: pip install ".[{extra}]"'
        )
