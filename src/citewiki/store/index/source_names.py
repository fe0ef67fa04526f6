"""The key of each name that one source uses. It depends on that source alone."""

from collections.abc import Iterable

from citewiki.core.records.documents import Block
from citewiki.core.records.sources import Join, SourceRecord
from citewiki.text.names import name_key
from citewiki.text.quotes import sentence_quotes
from citewiki.text.subject_keys import NameUsage


def keys_by_name(record: SourceRecord, blocks: Iterable[Block]) -> dict[str, str]:
    """Return the keys of the source's subjects, of their aliases, and of what its claims are about."""
    usage = NameUsage.of_quotes(sentence_quotes(record.source.id, blocks))
    keys = {}
    for subject in record.reading.subjects:
        keys[subject.name] = usage.subject_key(subject.name, subject.type)
    for subject in record.reading.subjects:
        for alias in subject.aliases:
            keys.setdefault(alias, usage.subject_key(alias, subject.type))
    for claim in record.reading.claims:
        for name in claim.about:
            if name not in keys:
                keys[name] = usage.subject_key(name)
    return keys


def join_keys(join: Join) -> tuple[str, str]:
    """Return the key of a join's name, and that of the subject which it means."""
    key, subject_key = join.keys or (name_key(join.name), name_key(join.subject))
    return key, subject_key
