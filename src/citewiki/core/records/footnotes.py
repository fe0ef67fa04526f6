"""Keeping apart the footnotes of two texts that come onto one page."""

from collections.abc import Callable, Container
from itertools import count

import regex

_MARK = regex.compile(
    r"(?ms)^[> \t]*(?P<fence>```|~~~)[^`\n]*$.*?(?:^[> \t]*(?P=fence)|\Z)|(?P<ticks>`+)[^\n]*?(?P=ticks)"
    r"|(?<![\\\[])\[\^(?P<label>[^\]\s]+)\]"
)
"""Code matches too, with no label, so that nothing in it does."""
_DEFINITION = regex.compile(r"(?m)^[> \t]*\[\^([^\]\s]+)\]:")


def relabelling(ours: str, theirs: str, shared: Container[str]) -> Callable[[str], str]:
    """For `theirs`, or a part of it. The labels in `shared` mean the same in both."""
    our_labels, their_labels = labels_in(ours), labels_in(theirs)
    defined = {label.casefold() for label in _DEFINITION.findall(f"{ours}\n{theirs}")}
    taken, new = our_labels | their_labels, {}
    for label in sorted(own for own in our_labels & their_labels & defined if own not in shared):
        new[label] = next(own for n in count(2) if (own := f"{label}-{n}") not in taken)

    def relabelled(mark: regex.Match[str]) -> str:
        label = new.get((mark["label"] or "").casefold())
        return f"[^{label}]" if label else mark[0]

    return lambda text: _MARK.sub(relabelled, text)


def labels_in(text: str) -> set[str]:
    return {mark["label"].casefold() for mark in _MARK.finditer(text) if mark["label"]}
