"""Which lines of a file are just as citewiki wrote them."""

import posixpath
from collections.abc import Container, Mapping, Sequence
from difflib import SequenceMatcher

import regex

from citewiki.core.records.pages import LastRender
from citewiki.render.user_edits.merge import fingerprint

_LINK = regex.compile(r"\[\[(?P<target>[^\[\]|#]*?)(?P<rest>(?:#[^\[\]|]*?)?\\?\|)(?P<label>[^\[\]]*)\]\]")


def generated_rows(
    rows: Sequence[str], printed: LastRender, known: Container[str]
) -> tuple[set[int], set[int]]:
    """Return the numbers of the generated rows, and of the rows that stand where one is missing.

    `known` has the fingerprints of all lines that are or were generated.
    """
    numbers = [number for number, row in enumerate(rows) if row.strip()]
    prints = [fingerprint(rows[number]) for number in numbers]
    generated: set[int] = set()
    replacing: set[int] = set()
    matcher = SequenceMatcher(None, printed.lines.split(), prints, autojunk=False)
    for operation, _, _, start, end in matcher.get_opcodes():
        if operation == "equal":
            generated.update(numbers[start:end])
        elif operation == "replace":
            replacing.update(numbers[start:end])
    in_place = {fingerprint(rows[number]) for number in generated}
    for number, line_print in zip(numbers, prints, strict=True):
        # A line that stands elsewhere was moved. A second copy is a person's, unless a merge left it.
        if line_print in known and (line_print not in in_place or not printed.digest):
            generated.add(number)
    for number in sorted(generated):
        # A fence or a table's rule looks the same whoever wrote it, so its neighbours decide.
        if not regex.search(r"\w", rows[number]) and generated.isdisjoint((number - 1, number + 1)):
            generated.remove(number)
    return generated, replacing


def before_moves(row: str, moves: Mapping[str, str], known: Container[str]) -> str:
    """Return a generated row as it was before Obsidian updated its links, and any other row as it is."""
    old_paths = {_name(new): old.removesuffix(".md") for old, new in moves.items()}
    for renames_labels in (False, True) if moves and fingerprint(row) not in known else ():
        restored = row
        for link in _LINK.finditer(row):
            if old_path := old_paths.get(_name(link["target"])):
                is_renamed = renames_labels and link["label"] == _name(link["target"])
                label = _name(old_path) if is_renamed else link["label"]
                restored = restored.replace(link[0], f"[[{old_path}{link['rest']}{label}]]")
        if fingerprint(restored) in known:
            return restored
    return row


def _name(path: str) -> str:
    return posixpath.basename(path).removesuffix(".md")
