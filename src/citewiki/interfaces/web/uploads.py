"""What a client hands over to be ingested: bytes and web addresses, and never a path on the server."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from fastapi import UploadFile

from citewiki.core.errors import CitewikiError
from citewiki.operations.ingest.arguments import Upload
from citewiki.operations.ingest.find.addresses import as_address
from citewiki.wiki import Ingested, Wiki


class NothingToAddError(CitewikiError):
    code = "usage"

    def __init__(self) -> None:
        super().__init__("There is nothing to add. Choose a file, or give a web address.")


class NoAddressError(CitewikiError):
    code = "bad-address"

    def __init__(self, text: str) -> None:
        super().__init__(
            f"'{text}' is no web address. Give one that starts with http:// or https://, or upload the file."
        )


def arrivals(files: Iterable[UploadFile], addresses: Iterable[str]) -> list[Upload | str]:
    """A browser sends a nameless file where none was chosen."""
    found: list[Upload | str] = [Upload(file.filename, file.file.read()) for file in files if file.filename]
    for text in filter(None, map(str.strip, addresses)):
        if not as_address(text):
            raise NoAddressError(text)
        found.append(text)
    if not found:
        raise NothingToAddError
    return found


@dataclass(frozen=True)
class Order:
    """It is kept in memory, so nothing reaches the vault before an estimate is accepted."""

    targets: list[Upload | str]
    note: str | None
    focus: str | None
    access: str | None
    password: str = field(repr=False)
    mask: bool
    local_only: bool

    def ingest(self, wiki: Wiki, *, dry_run: bool = False, max_cost: float | None = None) -> Ingested:
        return wiki.ingest(
            *self.targets,
            note=self.note,
            focus=self.focus,
            access=self.access,
            password=self.password,
            mask=self.mask or None,
            local_only=self.local_only or None,
            dry_run=dry_run,
            max_cost=max_cost,
        )
