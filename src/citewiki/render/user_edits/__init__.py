"""Keeping what a person writes in a page, although citewiki renders the whole file anew each time.

An edit makes a round trip in three steps:

1. **Extract** (`extract.py`). The saved file is compared with the page as it was last rendered. What
   differs becomes a `UserEdits` record in the ledger: the notes, the frontmatter properties, and the keys
   of what was deleted. A `Note` is some added lines, an edited line, a table's cell or row, or a block id.
   It names the generated fragment that it follows (its anchor) and those that it replaces, by their keys.
2. **Update** (`anchors.py`, `orphaned_edits.py`, `moved_links.py`). When the generated text changes, a note
   moves to the new version of its anchor, and loses any generated words that have left the page.
3. **Merge** (`merge.py`). The notes are put among the fragments of the new layout, and the deleted
   fragments are left out. `page_file.py` joins the resulting lines into the text of the file.

A person may save a copy that they opened several renders ago. So each file names its revision, and the
ledger keeps hashes of all that each revision generated (`fingerprints.py`). From these, `baseline.py` tells
what the person had before them, so that outdated generated text is not taken for theirs (`older_copies.py`).

`merge_clones.py` first joins the two sides of a git conflict into one file. `format1/` extracts edits from
files of the first stored format. `locked_text.py` tells a writer which passages a person has changed.
"""
