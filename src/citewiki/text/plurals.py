"""A number with its noun. The command line imports it at start-up, so it loads nothing."""


def counted(number: int, noun: str) -> str:
    """Write "1 page" or "2,000 pages"."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"
