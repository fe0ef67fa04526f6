"""What a server or a program says is shown to the user, but never with a key in it."""

import os
import re
from collections.abc import Iterable

HIDDEN = "[hidden]"
LONGEST_QUOTE = 400
SHORTEST_SECRET = 8

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)


def quote_safely(said: str, secrets: Iterable[str]) -> str:
    """One bounded line, without `secrets` or any key that the environment holds."""
    known = {value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    hidden = {*secrets, *(value for value in known if len(value) >= SHORTEST_SECRET)} - {""}
    for secret in sorted(hidden, key=len, reverse=True):
        # A stand-in key such as "x" must not take every x out of the message.
        edge = r"\b" if len(secret) < SHORTEST_SECRET and secret.isalnum() else ""
        said = re.sub(edge + re.escape(secret) + edge, HIDDEN, said)
    line = " ".join("".join(char if char.isprintable() else " " for char in said).split())
    half = LONGEST_QUOTE // 2
    return line if len(line) <= LONGEST_QUOTE else f"{line[:half]} … {line[-half:]}"
