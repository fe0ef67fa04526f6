"""One text from two clones' versions of a page, with all that a person wrote in either."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import regex

from citewiki.core.records.footnotes import labels_in, relabelling
from citewiki.core.records.pages import Page
from citewiki.render.frontmatter import take_frontmatter, unite_frontmatter
from citewiki.render.user_edits.merge import fingerprint, take_block_id


def unite(versions: Sequence[str], page: Page) -> str:
    if len(versions) == 1:
        return versions[0]
    heads, bodies = zip(
        *(take_frontmatter(own.replace("\r\n", "\n"), page.id) for own in versions), strict=True
    )
    prints = page.printed.fingerprints()
    rows = (row for body in bodies for row in body.split("\n") if fingerprint(row) in prints)
    with_ids = {take_block_id(row)[0]: row for row in rows if take_block_id(row)[1]}
    blocks: list[str] = []
    for body in bodies:
        marked = "\n".join(with_ids.get(row, row) for row in body.split("\n"))
        blocks = _both(blocks, list(_blocks(_apart("".join(blocks), marked, prints), prints)))
    return f"---\n{unite_frontmatter(heads)}---\n" + "".join(blocks)


def _apart(ours: str, theirs: str, prints: set[str]) -> str:
    """Their text, with new labels for the footnotes that each side made by itself."""
    known = set(ours.split("\n"))
    common = (row for row in theirs.split("\n") if row in known or fingerprint(row) in prints)
    return relabelling(ours, theirs, labels_in("\n".join(common)))(theirs)


def _blocks(body: str, prints: set[str]) -> Iterator[str]:
    """Each generated line and each paragraph of a person's, with the blank lines before it."""
    block, in_code, is_open = "", False, False
    for row in body.split("\n"):
        is_generated = fingerprint(row) in prints and not in_code
        opens_code = bool(regex.match(r"\s*(```|~~~)", row))
        is_rule = bool(regex.fullmatch(r"[-|: ]*\|[-|: ]*", row))
        goes_on = in_code or is_rule or (is_open and row.strip() and not is_generated)
        if block.strip() and not goes_on:
            yield block
            block = ""
        block += f"{row}\n"
        in_code ^= opens_code
        is_open = bool(row.strip()) and not is_generated
    if block.strip():
        yield block


def _both(ours: list[str], theirs: list[str]) -> list[str]:
    keys, their_keys = [own.strip() for own in ours], [own.strip() for own in theirs]
    known, united = set(keys), []
    for _, start, end, first, last in SequenceMatcher(None, keys, their_keys, autojunk=False).get_opcodes():
        united += ours[start:end] + [own for own in theirs[first:last] if own.strip() not in known]
    return united
