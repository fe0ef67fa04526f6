"""Merging two clones' versions of a page into one file, with all that a person wrote in either."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from citewiki.core.records.footnotes import footnote_relabeller, labels_in
from citewiki.core.records.pages import Page
from citewiki.render.user_edits.fingerprints import fingerprint
from citewiki.render.user_edits.frontmatter import merge_frontmatter, split_page_frontmatter
from citewiki.render.user_edits.markup import split_block_id
from citewiki.text.patterns import lazy_compile

_FENCE = lazy_compile(r"\s*(```|~~~)")
_TABLE_RULE = lazy_compile(r"[-|: ]*\|[-|: ]*")


def merge_versions(versions: Sequence[str], page: Page) -> str:
    """Return one text for these versions of the page's file, from which the edits can then be extracted."""
    if len(versions) == 1:
        return versions[0]
    frontmatters = []
    bodies = []
    for version in versions:
        frontmatter, body = split_page_frontmatter(version.replace("\r\n", "\n"), page.id)
        frontmatters.append(frontmatter)
        bodies.append(body)
    generated_fingerprints = page.printed.fingerprints()
    blocks: list[str] = []
    for body in _share_block_ids(bodies, generated_fingerprints):
        body = _relabel_footnotes("".join(blocks), body, generated_fingerprints)
        blocks = _merge_blocks(blocks, list(_split_into_blocks(body, generated_fingerprints)))
    return f"---\n{merge_frontmatter(frontmatters)}---\n" + "".join(blocks)


def _share_block_ids(bodies: Sequence[str], generated_fingerprints: set[str]) -> list[str]:
    """Give a generated line in every body the block id that it has in any, so that it is kept once."""
    lines_with_ids = {}
    for line in "\n".join(bodies).split("\n"):
        bare_line, block_id = split_block_id(line)
        if block_id and fingerprint(line) in generated_fingerprints:
            lines_with_ids[bare_line] = line
    shared = []
    for body in bodies:
        shared.append("\n".join(lines_with_ids.get(line, line) for line in body.split("\n")))
    return shared


def _relabel_footnotes(ours: str, theirs: str, generated_fingerprints: set[str]) -> str:
    """Return their text, with new labels for the footnotes that each side made by itself."""
    our_lines = set(ours.split("\n"))
    common_lines = []
    for line in theirs.split("\n"):
        if line in our_lines or fingerprint(line) in generated_fingerprints:
            common_lines.append(line)
    relabel = footnote_relabeller(ours, theirs, labels_in("\n".join(common_lines)))
    return relabel(theirs)


def _split_into_blocks(body: str, generated_fingerprints: set[str]) -> Iterator[str]:
    """Yield each generated line and each paragraph of a person's, with the blank lines before it."""
    block = ""
    is_in_code = False
    is_in_paragraph = False
    for line in body.split("\n"):
        is_generated = not is_in_code and fingerprint(line) in generated_fingerprints
        is_written = bool(line.strip()) and not is_generated
        continues_block = is_in_code or _TABLE_RULE.fullmatch(line) or (is_in_paragraph and is_written)
        if block.strip() and not continues_block:
            yield block
            block = ""
        block += f"{line}\n"
        if _FENCE.match(line):
            is_in_code = not is_in_code
        is_in_paragraph = is_written
    if block.strip():
        yield block


def _merge_blocks(ours: list[str], theirs: list[str]) -> list[str]:
    """Return all of our blocks, and in their places those of theirs that we lack."""
    our_texts = [block.strip() for block in ours]
    their_texts = [block.strip() for block in theirs]
    known_texts = set(our_texts)
    matcher = SequenceMatcher(None, our_texts, their_texts, autojunk=False)
    merged = []
    for _, our_start, our_end, their_start, their_end in matcher.get_opcodes():
        merged += ours[our_start:our_end]
        merged += [block for block in theirs[their_start:their_end] if block.strip() not in known_texts]
    return merged
