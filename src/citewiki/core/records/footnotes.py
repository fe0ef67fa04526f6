"""Keeping apart the footnote labels of two texts that come onto one page."""

from collections.abc import Callable, Container

import regex

_FOOTNOTE_MARK = regex.compile(
    r"(?ms)^[> \t]*(?P<fence>```|~~~)[^`\n]*$.*?(?:^[> \t]*(?P=fence)|\Z)|(?P<ticks>`+)[^\n]*?(?P=ticks)"
    r"|(?<![\\\[])\[\^(?P<label>[^\]\s]+)\]"
)
"""Code blocks and inline code match too, with no label, so that nothing inside them counts as a mark."""
_FOOTNOTE_DEFINITION = regex.compile(r"(?m)^[> \t]*\[\^([^\]\s]+)\]:")


def footnote_relabeller(ours: str, theirs: str, shared: Container[str]) -> Callable[[str], str]:
    """Return a function that gives new labels to the footnotes in `theirs` that clash with `ours`.

    The function takes `theirs`, or any part of it. The labels in `shared` mean the same in both, and stay.
    """
    our_labels = labels_in(ours)
    their_labels = labels_in(theirs)
    defined_labels = {label.casefold() for label in _FOOTNOTE_DEFINITION.findall(f"{ours}\n{theirs}")}
    new_labels = {}
    for label in our_labels & their_labels & defined_labels:
        if label not in shared:
            new_labels[label] = _free_label(label, taken=our_labels | their_labels)

    def relabel_mark(mark: regex.Match[str]) -> str:
        new_label = new_labels.get((mark["label"] or "").casefold())
        return f"[^{new_label}]" if new_label else mark[0]

    return lambda text: _FOOTNOTE_MARK.sub(relabel_mark, text)


def labels_in(text: str) -> set[str]:
    """Return the labels of the text's footnote marks and definitions, in lower case."""
    return {mark["label"].casefold() for mark in _FOOTNOTE_MARK.finditer(text) if mark["label"]}


def _free_label(label: str, taken: set[str]) -> str:
    number = 2
    while f"{label}-{number}" in taken:
        number += 1
    return f"{label}-{number}"
