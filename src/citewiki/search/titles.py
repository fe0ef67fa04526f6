"""The sources that a text names by their titles."""

from citewiki.search.passage_reader import PassageReader
from citewiki.text.names import WORD, fold

_LONGEST_TITLE = 10
_LONGEST_TEXT = 2_000


def titles_in(reader: PassageReader, text: str) -> dict[str, str]:
    """Return each title's key with the words that name it. One inside a longer title does not count."""
    matches = list(WORD.finditer(text[:_LONGEST_TEXT]))
    words = [fold(match[0]) for match in matches]
    keys_by_span = {}
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_TITLE, len(words)) + 1):
            keys_by_span[start, end] = " ".join(words[start:end])
    title_keys = reader.names_among(keys_by_span.values())
    title_spans = [span for span, key in keys_by_span.items() if key in title_keys]
    titles = {}
    for start, end in title_spans:
        if not _is_inside_another(start, end, title_spans):
            titles[keys_by_span[start, end]] = text[matches[start].start() : matches[end - 1].end()]
    return titles


def _is_inside_another(start: int, end: int, spans: list[tuple[int, int]]) -> bool:
    for other_start, other_end in spans:
        if other_start <= start and end <= other_end and (other_start, other_end) != (start, end):
            return True
    return False
