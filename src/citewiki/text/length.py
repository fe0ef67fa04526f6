"""The limit on a text that a caller gives, such as a question, a statement or the name of a page."""

from citewiki.core.errors import CitewikiError

LONGEST_ARGUMENT = 200_000


class TextTooLongError(CitewikiError):
    """A caller gave a text that is over the limit."""

    code = "too-large"

    def __init__(self, name: str, length: int) -> None:
        super().__init__(
            f"The text given as '{name}' has {length:,} characters, and the limit is {LONGEST_ARGUMENT:,}. "
            "Shorten it. To ask about a long document, ingest it first."
        )


def check_lengths(**arguments: object) -> None:
    """Refuse a text that is too long, also in a list or a tuple, before any work is done on it."""
    for name, value in arguments.items():
        if isinstance(value, str) and len(value) > LONGEST_ARGUMENT:
            raise TextTooLongError(name, len(value))
        if isinstance(value, list | tuple):
            for item in value:
                check_lengths(**{name: item})
