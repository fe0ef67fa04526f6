"""Finding the generated sentences, rows and quotes that a person deleted from a saved file, or put back."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from citewiki.core.records.pages import Page, UserEdits
from citewiki.render.page_layout import Fragment, PageLayout
from citewiki.render.user_edits.baseline import Baseline
from citewiki.render.user_edits.deletions import SECTION_HEADING, deletion_keys
from citewiki.render.user_edits.fingerprints import line_digest, personal_hashes
from citewiki.render.user_edits.lines import single_line_fragments
from citewiki.render.user_edits.markup import fenced_blocks, has_citation, without_block_id, without_marker
from citewiki.text.wikilinks import WIKILINK

MissingCopies = Literal["all", "some"]
"""A file lacks a fragment's text altogether, or only has it less often than the page generates it."""


def deletable_fragments(fragments: Sequence[Fragment], page: Page) -> list[Fragment]:
    """Return the statements, quotes, lines of code and headings. Navigation and footnotes follow these."""
    statement_ids = {statement.id for statement in page.statements}
    fences: set[int] = set()
    code_lines: set[int] = set()
    for block in fenced_blocks([fragment.text for fragment in fragments]):
        fences.update([block[0], block[-1]])
        code_lines.update(block)
    deletable = []
    for number, fragment in enumerate(fragments):
        key = fragment.keys[0]
        is_content = key in statement_ids or key.startswith(("quote:", "line:", "code:"))
        if number in fences:
            continue
        if is_content or number in code_lines or SECTION_HEADING.match(fragment.text):
            deletable.append(fragment)
    return deletable


def find_missing(
    fragments: Sequence[Fragment], saved_lines: Sequence[str]
) -> list[tuple[Fragment, MissingCopies]]:
    """Return the fragments whose text the saved lines lack, or have less often than it is generated."""
    line_counts = Counter(_comparable(without_block_id(line)) for line in saved_lines)
    body = " ".join(line_counts.elements())
    texts = [_comparable(fragment.text) for fragment in fragments]
    generated_counts = Counter(texts)
    missing: list[tuple[Fragment, MissingCopies]] = []
    for fragment, text in zip(fragments, texts, strict=True):
        # A heading or a short line of code may well be a part of another line.
        is_whole_line = fragment.keys[0].startswith(("#", "code:", "line:")) and not has_citation(text)
        count = line_counts[text] if is_whole_line else body.count(text)
        if count == 0:
            missing.append((fragment, "all"))
        elif count < generated_counts[text]:
            missing.append((fragment, "some"))
    return missing


def decide_deletions(
    extracted: UserEdits, absent: list[Fragment], *, layout: PageLayout, page: Page, baseline: Baseline
) -> tuple[str, ...]:
    """Return the new value of `UserEdits.deleted`.

    An absent fragment is deleted if the version that the person had open held it. Putting it back takes
    that back. A file that was emptied of everything deletes nothing.
    """
    recorded = set(page.personal.deleted)
    candidates = deletable_fragments(single_line_fragments(layout), layout.page)
    deleted = set(recorded)
    is_emptied = absent == candidates and not extracted.notes and len(absent) > 1
    if not is_emptied:
        for fragment in absent:
            if line_digest(fragment.text) in baseline.certain:
                deleted |= deletion_keys(fragment.keys)
    # An older copy holds a deleted fragment whether or not its owner wants it. Only a copy that was put back
    # with nothing new in it is meant to restore.
    has_changes = deleted != recorded or not personal_hashes(extracted) <= personal_hashes(page.personal)
    is_restoring = not has_changes and bool(page.printed.digest)
    for fragment in candidates:
        was_in_opened_version = line_digest(fragment.text) in baseline.possible
        if fragment not in absent and (is_restoring or not was_in_opened_version):
            deleted -= deletion_keys(fragment.keys)
    return tuple(sorted(deleted))


def _comparable(line: str) -> str:
    """Obsidian rewrites the target and the label of a link when a page moves, so neither counts."""
    return " ".join(WIKILINK.sub("[[]]", without_marker(line)).split())
