"""Reading a draft as a person saved it: in any encoding, and perhaps with frontmatter."""

from typing import BinaryIO

from citewiki.core.errors import CitewikiError
from citewiki.grounding.markdown.draft import Draft
from citewiki.grounding.markdown.parse import parse_draft
from citewiki.text.decoding import decode_text
from citewiki.text.frontmatter import split_properties
from citewiki.text.length import LONGEST_ARGUMENT
from citewiki.text.sentences import one_line

MOST_PAGES = 100
MOST_PASSAGES = 1_000
_MOST_BYTES = 4 * (LONGEST_ARGUMENT + 1)
"""No encoding takes more than four bytes for a character, or for its byte order mark."""


class DraftTooLargeError(CitewikiError):
    code = "too-large"

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} is too large. One draft holds up to {LONGEST_ARGUMENT:,} characters, "
            f"{MOST_PAGES} pages and {MOST_PASSAGES:,} passages. Split it, and write each part on its own."
        )


class NotTextError(CitewikiError):
    code = "not-text"

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is not a text file. Save the draft as Markdown, in UTF-8.")


def read_draft_file(file: BinaryIO, name: str) -> str:
    """Return the file's text. No more of it is read than a draft may hold."""
    data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise DraftTooLargeError(name)
    text = decode_text(data)
    if "\0" in text or (not text and len(data) > len("\ufeff".encode())):
        raise NotTextError(name)
    if len(text) > LONGEST_ARGUMENT:
        raise DraftTooLargeError(name)
    return text


def parse_saved_draft(markdown: str) -> tuple[Draft, list[str]]:
    """Return the draft, and the names of the frontmatter's properties, which are not stored."""
    markdown = markdown.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    properties, body = split_properties(markdown)
    if properties:
        # Blank lines take the frontmatter's place, so that line numbers are those of the file.
        markdown = "\n" * (markdown.count("\n") - body.count("\n")) + body
    draft = parse_draft(markdown)
    titles = properties.pop("title", [])
    if titles and not draft.pages:
        draft.untitled.title = one_line(titles[0])
        draft = Draft(pages=[draft.untitled])
    elif draft.pages and not draft.pages[0].version:
        draft.pages[0].version = draft.untitled.version
    passage_count = sum(len(page.passages) for page in (draft.untitled, *draft.pages))
    if len(draft.pages) > MOST_PAGES or passage_count > MOST_PASSAGES:
        raise DraftTooLargeError("The draft")
    return draft, list(properties)
