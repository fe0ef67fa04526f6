"""How a loader and the conversion pool work together.

Loading an input is a generator. Where it needs bytes converted, it yields a `Conversion` and so pauses. The
pool can then load further inputs, and have workers convert many files side by side.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from citewiki.core.records.documents import Document
from citewiki.operations.ingest.results import Report
from citewiki.pipeline.documents import IncomingDocument


@dataclass(kw_only=True)
class Conversion:
    """A request to convert the bytes of one file."""

    origin: str
    name: str
    data: bytes
    digest: str
    encoding: str
    """The encoding that the user has chosen, if any."""
    charset: str | None = None
    """The encoding that a web server has declared, if any."""
    result: Callable[[], list[Document]] = list
    """The pool sets this before loading goes on. It gives the documents, or raises the converter's error."""


Loaded = IncomingDocument | Report
LoadSteps = Iterator[Loaded | Conversion]
