"""The base of every error that citewiki raises on purpose."""


class CitewikiError(Exception):
    """An operation could not run. The message names the cause and the way out; `code` is stable."""

    code = "error"

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the error without calling its `__init__`, whose arguments are not the message."""
        return Exception.__new__, (type(self),), {**vars(self), "args": self.args}


class MissingExtraError(CitewikiError):
    """An optional dependency is not installed."""

    code = "missing-extra"

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(
            f"{purpose} needs the extra '{extra}'. "
            f'Install it from citewiki\'s folder with: pip install ".[{extra}]"'
        )
