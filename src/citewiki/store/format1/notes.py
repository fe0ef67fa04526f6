"""A person's text of format 1, in which each quote had a footnote of its own."""

from collections.abc import Mapping
from typing import Any

Record = dict[str, Any]


def upgrade_personal(old: Record, renamed_keys: Mapping[str, str]) -> Record:
    notes = [_upgrade_note(note, renamed_keys) for note in old.get("notes", [])]
    return old | {"notes": notes}


def _upgrade_note(old: Record, renamed_keys: Mapping[str, str]) -> Record:
    """The text stays as it is, so its marks go on standing for single quotes."""
    new = dict(old)
    for name in ("after", "section"):
        key = old.get(name, "")
        new[name] = renamed_keys.get(key, key)
    new["replaces"] = []
    for key in old.get("replaces", []):
        # A callout's title has no successor, and its edit must not hide the passage that followed it.
        new["replaces"].append(key if key.startswith("callout:") else renamed_keys.get(key, key))
    new["cites"] = list(dict.fromkeys(old.get("cites", [])))
    new["footnotes"] = [{"label": quote, "quotes": [quote]} for quote in new["cites"]]
    return new
