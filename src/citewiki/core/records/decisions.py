"""What a person decided. It outlives later ingests and `rebuild`."""

from dataclasses import dataclass

# The kinds of curation, each with what its `about` and its `value` hold.
MERGE = "merge"
"""The key that stays and the one that joins it; the key of the title."""
ALIAS = "alias"
"""A subject's key and the new name's; the name."""
RENAME = "rename"
"""A subject's key and the new title's; the title. For any other page: its id; its former title."""
SPLIT = "split"
"""The key that stays and the one that leaves."""
SENSE = "sense"
"""The key that stays, the new subject's, then what `store.senses` selects by; the new subject's name."""
RETRACT = "retract"
"""A source's id, then those of its sentences; their words."""
SUPERSEDE = "supersede"
"""A source's id, then its successor's if it has one."""
DISTRUST = "distrust"
"""A source's id; its trust label."""
CORRECT = "correct"
"""A page's id, and that of the diff; a `Correction` as JSON."""

NAMING = (ALIAS, RENAME, SENSE)
"""These bring a name of their own, whose key is second in `about`."""
JOINING = (MERGE, ALIAS, RENAME)
LESS_TRUSTED = "less trusted"


@dataclass(frozen=True, slots=True)
class Decision:
    id: str
    kind: str
    about: tuple[str, ...]
    """What it concerns, such as name keys, a source's id or a quote's."""
    value: str = ""
    note: str = ""
    by: str = ""
    date: str = ""
    saw: tuple[str, ...] = ()
    """The sources that it rests on, or whose words it holds."""
    summary: str = ""
    """For a person to read, in the words of the day on which it was made."""
