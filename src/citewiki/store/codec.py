"""Records as JSON, in a stable order and without their default values."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from citewiki.store.format1 import UPGRADES, needs_upgrade
from citewiki.store.vault import DamagedFileError

Record = TypeVar("Record")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def encode(record: object) -> bytes:
    """Encode a record on one line."""
    return _adapter(type(record)).dump_json(record, exclude_defaults=True)


def encode_file(record: object) -> bytes:
    """Encode a record with a value on each line, for diffs and merges."""
    return _adapter(type(record)).dump_json(record, exclude_defaults=True, indent=1) + b"\n"


def decode(kind: type[Record], data: bytes) -> Record:
    """Decode a record, and upgrade it if it was stored in format 1."""
    try:
        record: Record = _adapter(kind).validate_json(data)
    except ValidationError as error:
        try:
            return _decode_format_1(kind, data)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise error from None
    return _decode_format_1(kind, data) if needs_upgrade(record) else record


def _decode_format_1(kind: type[Record], data: bytes) -> Record:
    upgraded = UPGRADES[kind.__name__](json.loads(data))
    record: Record = _adapter(kind).validate_json(json.dumps(upgraded))
    return record


def load(kind: type[Record], path: Path) -> Record:
    """Read a record from a file, or raise `DamagedFileError`."""
    try:
        return decode(kind, path.read_bytes())
    except ValidationError as error:
        first_error = error.errors()[0]
        cause = " ".join([*map(str, first_error["loc"]), first_error["msg"]])
        raise DamagedFileError(path, cause) from error
    except FileNotFoundError as error:
        raise DamagedFileError(path, "it is missing") from error


def load_if_there(kind: type[Record], path: Path) -> Record | None:
    """Load a file that another process may delete at any moment."""
    try:
        return load(kind, path)
    except DamagedFileError:
        if path.exists():
            raise
        return None
