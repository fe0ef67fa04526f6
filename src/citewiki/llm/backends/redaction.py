"""What a server or a program says is shown to the user, but never with a key in it."""

import os
import re
from collections.abc import Iterable

HIDDEN = "[hidden]"
LONGEST_QUOTE = 400
SHORTEST_SECRET = 8

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)


def quote_safely(message: str, secrets: Iterable[str]) -> str:
    """Return the message as one short line, without `secrets` or any key that the environment holds."""
    all_secrets = {*secrets, *_secrets_in_environment()} - {""}
    for secret in sorted(all_secrets, key=len, reverse=True):
        # A stand-in key such as "x" must not take every x out of the message.
        boundary = r"\b" if len(secret) < SHORTEST_SECRET and secret.isalnum() else ""
        message = re.sub(boundary + re.escape(secret) + boundary, HIDDEN, message)
    printable_text = "".join(character if character.isprintable() else " " for character in message)
    line = " ".join(printable_text.split())
    if len(line) <= LONGEST_QUOTE:
        return line
    half = LONGEST_QUOTE // 2
    return f"{line[:half]} … {line[-half:]}"


def _secrets_in_environment() -> list[str]:
    values = [value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    return [value for value in values if len(value) >= SHORTEST_SECRET]
