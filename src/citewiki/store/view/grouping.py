"""Which names are one subject, once a person has joined some and parted others."""

from collections.abc import Iterable, Sequence

from citewiki.core.records.decisions import JOINING, SENSE, SPLIT, Decision
from citewiki.store.index.senses import in_order


def group_of(key: str, stated: Iterable[tuple[str, str]], decisions: Sequence[Decision]) -> set[str]:
    """Joins are taken in a fixed order, a person's first. One that would undo a split is passed over."""
    splits = [own.about[:2] for own in decisions if own.kind == SPLIT]
    senses = [own.about[:2] for own in decisions if own.kind == SENSE]
    joins = [(own.about, splits) for own in in_order(decisions) if own.kind in JOINING]
    joins += [(pair, splits + senses) for pair in sorted(set(stated))]
    groups: dict[str, set[str]] = {}
    for pair, apart in joins:
        joint = {member for own in pair for member in groups.get(own, {own})}
        is_new = (joint.issuperset(cut) and cut[1] not in groups.get(cut[0], ()) for cut in apart)
        if not any(is_new):
            groups |= dict.fromkeys(joint, joint)
    return groups.get(key, {key})
