"""The one way out. Every result, resource and error message is masked and bounded here."""

from pathlib import Path
from typing import Any

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import Json
from citewiki.core.roles import Actor
from citewiki.interfaces.mcp.pagination import MOST_ITEMS
from citewiki.interfaces.mcp.toolbox import Result
from citewiki.llm.masking import unmasked
from citewiki.llm.outbound import Outbound
from citewiki.llm.routing import AGENT
from citewiki.store.access.roster import read_roster
from citewiki.store.vault import Vault
from citewiki.text.sentences import shorten

_LONGEST_TEXT = 1_500
_WHOLE = frozenset(
    {"markdown", "sentences", "tasks", "instructions", "reply_schemas", "delegated", "catalog"}
)
"""Keys of what is bounded where it is made, and useless in part."""


class ResponseFilter:
    """For one user, since a placeholder means something only to whoever was given it."""

    def __init__(self, root: Path, user: str | None = None) -> None:
        self._vault, self._user = Vault(root), user
        self._hidden: dict[str, str] = {}

    def admitted(self, arguments: Any) -> Any:
        """With the real words for each placeholder."""
        return unmasked(arguments, self._hidden)

    def released(self, result: Result) -> Json:
        outbound, data = Outbound(self._vault), result.model_dump(mode="json")
        outbound.check(AGENT)
        if outbound.masks_anything:
            data = outbound.masked_result(data, self._hidden, self._actor())
        cut: list[str] = []
        return dict(_bounded(data, "", cut), cut=cut)

    def _actor(self) -> Actor | None:
        """A user who has just been removed is in no group, and still gets the error that says so."""
        if self._user is None:
            return None
        try:
            return read_roster(self._vault.root).actor(self._user)
        except CitewikiError:
            return Actor(self._user)


def _bounded(value: Any, place: str, cut: list[str]) -> Any:
    if isinstance(value, dict):
        return {
            key: own if key in _WHOLE else _bounded(own, f"{place}.{key}".lstrip("."), cut)
            for key, own in value.items()
        }
    if isinstance(value, list):
        if len(value) > MOST_ITEMS:
            cut.append(f"{place}: the first {MOST_ITEMS} of {len(value)}")
        return [_bounded(own, f"{place}[{number}]", cut) for number, own in enumerate(value[:MOST_ITEMS])]
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        cut.append(f"{place}: the start of {len(value)} characters")
        return shorten(value, _LONGEST_TEXT)
    return value
