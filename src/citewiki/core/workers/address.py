"""Validates the address of a Dask scheduler. The address comes from the user, never from a vault."""

from urllib.parse import urlsplit

from citewiki.core.errors import CitewikiError


class BadSchedulerError(CitewikiError):
    """The scheduler's address is malformed."""

    code = "bad-scheduler"

    def __init__(self) -> None:
        super().__init__(
            "A scheduler's address is tcp://HOST:PORT or tls://HOST:PORT. "
            "Give the one that `dask scheduler` prints when it starts."
        )


def scheduler_host(address: str) -> str:
    """Return the host name in a scheduler's address, or raise `BadSchedulerError`."""
    try:
        url = urlsplit(address if "://" in address else f"tcp://{address}")
        has_extra_parts = url.path or url.query or url.fragment or "@" in url.netloc
        if url.scheme in ("tcp", "tls") and url.hostname and url.port and not has_extra_parts:
            return url.hostname
    except ValueError:
        pass
    raise BadSchedulerError
