"""The sources that a text names by their titles."""

from citewiki.search.passage_reader import PassageReader
from citewiki.text.names import WORD, fold

_LONGEST_TITLE = 10
_LONGEST_TEXT = 2_000


def titles_in(shelf: PassageReader, text: str) -> dict[str, str]:
    """Each title's key, and the words that name it. One that lies inside a longer one does not count."""
    found = list(WORD.finditer(text[:_LONGEST_TEXT]))
    words = [fold(word[0]) for word in found]
    keys = {
        (start, end): " ".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + _LONGEST_TITLE, len(words)) + 1)
    }
    known = shelf.names_among(keys.values())
    held = [span for span, key in keys.items() if key in known]
    return {
        keys[start, end]: text[found[start].start() : found[end - 1].end()]
        for start, end in held
        if not any(first <= start and end <= last and last - first > end - start for first, last in held)
    }
