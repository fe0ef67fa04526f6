"""A number with its noun. The command line imports it at start-up, so it loads nothing."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
