"""A scheduler's address. Only the user gives one, never a vault."""

from urllib.parse import urlsplit

from citewiki.core.errors import CitewikiError


class BadSchedulerError(CitewikiError):
    code = "bad-scheduler"

    def __init__(self) -> None:
        super().__init__(
            "A scheduler's address is tcp://HOST:PORT or tls://HOST:PORT. "
            "Give the one that `dask scheduler` prints when it starts."
        )


def scheduler_host(address: str) -> str:
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        has_more = parts.path or parts.query or parts.fragment or "@" in parts.netloc
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port and not has_more:
            return parts.hostname
    except ValueError:
        pass
    raise BadSchedulerError
