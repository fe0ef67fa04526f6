"""Masks personal data and limits the size of everything that the server sends, error messages included."""

from pathlib import Path
from typing import Any

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import Json
from citewiki.core.roles import Actor
from citewiki.interfaces.mcp.pagination import MAX_ITEMS
from citewiki.interfaces.mcp.toolbox import Result
from citewiki.llm.masking import unmasked
from citewiki.llm.outbound import Outbound
from citewiki.llm.routing import AGENT
from citewiki.store.access.roster import read_roster
from citewiki.store.vault import Vault
from citewiki.text.sentences import shorten

_MAX_TEXT_LENGTH = 1_500
_UNTRUNCATED_KEYS = frozenset(
    {"markdown", "sentences", "tasks", "instructions", "reply_schemas", "delegated", "catalog"}
)
"""The values of these keys are already limited where they are made, and are useless if they are cut."""


class ResponseFilter:
    """The filter for one user. A placeholder means something only to the user who was given it."""

    def __init__(self, root: Path, user: str | None = None) -> None:
        self._vault = Vault(root)
        self._user = user
        self._text_by_placeholder: dict[str, str] = {}

    def unmask_arguments(self, arguments: Any) -> Any:
        """Replace each placeholder in a request's arguments with the text that it stands for."""
        return unmasked(arguments, self._text_by_placeholder)

    def filter_result(self, result: Result) -> Json:
        """Return a result as JSON that may be sent. This raises if the vault allows no agent to read it."""
        outbound = Outbound(self._vault)
        outbound.check(AGENT)
        data = result.model_dump(mode="json")
        if outbound.masks_anything:
            data = outbound.masked_result(data, self._text_by_placeholder, self._find_actor())
        cuts: list[str] = []
        truncated_data: Json = _truncate(data, path="", cuts=cuts)
        truncated_data["cut"] = cuts
        return truncated_data

    def _find_actor(self) -> Actor | None:
        if self._user is None:
            return None
        try:
            return read_roster(self._vault.root).actor(self._user)
        except CitewikiError:
            # A user who has just been removed is in no group, and must still get the error that says so.
            return Actor(self._user)


def _truncate(value: Any, *, path: str, cuts: list[str]) -> Any:
    """Shorten the long lists and strings in the JSON value at `path`, and note each cut in `cuts`."""
    if isinstance(value, dict):
        fields = dict(value)
        for key, field_value in value.items():
            if key not in _UNTRUNCATED_KEYS:
                field_path = f"{path}.{key}" if path else key
                fields[key] = _truncate(field_value, path=field_path, cuts=cuts)
        return fields
    if isinstance(value, list):
        if len(value) > MAX_ITEMS:
            cuts.append(f"{path}: the first {MAX_ITEMS} of {len(value)}")
        items = []
        for index, item in enumerate(value[:MAX_ITEMS]):
            items.append(_truncate(item, path=f"{path}[{index}]", cuts=cuts))
        return items
    if isinstance(value, str) and len(value) > _MAX_TEXT_LENGTH:
        cuts.append(f"{path}: the start of {len(value)} characters")
        return shorten(value, _MAX_TEXT_LENGTH)
    return value
