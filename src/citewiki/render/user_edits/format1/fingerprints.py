"""Which lines of a format 1 file are just as citewiki wrote them.

`known_fingerprints` stands for all lines that are or were generated.
"""

import posixpath
from collections.abc import Container, Mapping, Sequence
from difflib import SequenceMatcher

import regex

from citewiki.core.records.pages import LastRender
from citewiki.render.user_edits.fingerprints import fingerprint
from citewiki.text.wikilinks import WIKILINK


def classify_lines(
    lines: Sequence[str], last_render: LastRender, known_fingerprints: Container[str]
) -> tuple[set[int], set[int]]:
    """Return the numbers of the generated lines, and of the lines that stand where one is missing."""
    numbers = [number for number, line in enumerate(lines) if line.strip()]
    fingerprints = [fingerprint(lines[number]) for number in numbers]
    generated: set[int] = set()
    replacing: set[int] = set()
    matcher = SequenceMatcher(None, last_render.lines.split(), fingerprints, autojunk=False)
    for operation, _, _, start, end in matcher.get_opcodes():
        if operation == "equal":
            generated.update(numbers[start:end])
        elif operation == "replace":
            replacing.update(numbers[start:end])
    in_place = {fingerprint(lines[number]) for number in generated}
    was_merged = not last_render.digest
    for number, line_fingerprint in zip(numbers, fingerprints, strict=True):
        # A line that stands elsewhere was moved. A second copy is a person's, unless a merge left it.
        if line_fingerprint in known_fingerprints and (line_fingerprint not in in_place or was_merged):
            generated.add(number)
    for number in sorted(generated):
        # A fence or a table's rule looks the same whoever wrote it, so its neighbours decide.
        if not regex.search(r"\w", lines[number]) and generated.isdisjoint([number - 1, number + 1]):
            generated.remove(number)
    return generated, replacing


def undo_link_updates(line: str, moves: Mapping[str, str], known_fingerprints: Container[str]) -> str:
    """Return a generated line as it was before Obsidian updated its links, and any other line as it is."""
    if not moves or fingerprint(line) in known_fingerprints:
        return line
    old_targets = {_page_name(new_path): old_path.removesuffix(".md") for old_path, new_path in moves.items()}
    for restores_labels in (False, True):
        restored = _restore_links(line, old_targets, restores_labels=restores_labels)
        if fingerprint(restored) in known_fingerprints:
            return restored
    return line


def _restore_links(line: str, old_targets: Mapping[str, str], *, restores_labels: bool) -> str:
    """Point links to their old targets. Obsidian may also have renamed a label that repeats the name."""

    def restore_link(link: regex.Match[str]) -> str:
        name = _page_name(link["target"])
        old_target = old_targets.get(name)
        if not old_target or not link["pipe"]:
            return link[0]
        label = link["label"]
        if restores_labels and label == name:
            label = _page_name(old_target)
        return f"[[{old_target}{link['anchor'] or ''}{link['pipe']}{label}]]"

    return WIKILINK.sub(restore_link, line)


def _page_name(path: str) -> str:
    return posixpath.basename(path).removesuffix(".md")
