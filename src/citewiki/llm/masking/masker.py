"""Replacing what the finders find, in text and in JSON."""

import hmac
from base64 import b32encode
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import regex

from citewiki.core.errors import MissingExtraError
from citewiki.llm.masking.recurring import RecurringValues
from citewiki.text.secrets.spans import Finder, Span, merged, spaced, through_code_marks

_PLACEHOLDER = regex.compile(r"\[?(?P<name>(?:EMAIL|PHONE|ACCOUNT|CARD|NUMBER|SECRET|NAME)_[A-Z]{6})\]?")
_IDS = frozenset({"id", "claims", "source", "holds"})
_ID = regex.compile(r"[a-z2-7]+")
_FIELD_NAME = regex.compile(r"[a-z_]+")
_KEYED_BY_TEXT = frozenset({"sources"})
_REFERENCES = r"\w+:[0-9]+(?:-[0-9]+)?(?:,\ \w+:[0-9]+(?:-[0-9]+)?)*"
_CITING = regex.compile(
    rf"""( \s*\[[0-9]+\]\  | \n(?=\#+\ |…\n)   # a sentence's number, or the start of a heading or a gap
         | \s*\[(?:[@~]{_REFERENCES}|background)\] | ^(?=[a-z0-9]+_[a-z2-7]{{4}}:){_REFERENCES}$ )""",
    regex.VERBOSE,
)
"""What citewiki itself puts between the sentences of a source or the passages of a page."""
_NO_VALUES = RecurringValues()
_AS_LETTERS = str.maketrans("234567", "BDFGHK")
"""A digit in a placeholder would look like a number that a model may cite."""


class Masker:
    """The same value gets the same placeholder under one `key`. Without the key, no guess can be tested."""

    def __init__(self, key: bytes, name_finders: Iterable[Finder] = ()) -> None:
        try:
            from citewiki.llm.masking import contacts, credentials, money
        except ImportError as error:
            raise MissingExtraError("Masking", "mask") from error
        self._key = key
        self._finders = (spaced(*credentials.FINDERS, *money.FINDERS, *contacts.FINDERS), *name_finders)
        self._spans = lru_cache(maxsize=20_000)(self._find)

    def masked(self, value: Any, hidden: dict[str, str], find_known: Finder = lambda _: ()) -> Any:
        """Return text or JSON without personal data.

        `hidden` gains what each placeholder stands for. `find_known` finds values that are known already.
        """
        return _mapped(value, lambda text: self._replaced(text, hidden, find_known))

    def masked_citing(
        self, value: Any, hidden: dict[str, str], find_known: Finder, evidence: Iterable[str]
    ) -> Any:
        """Mask numbered sources and cited Markdown, and leave their numbers and marks as they are.

        Whatever is personal in a text of `evidence` is also masked wherever it recurs.
        """
        values = set()
        for text in evidence:
            for span in merged([*self._spans(text), *through_code_marks(find_known)(text)]):
                values.add((span.kind, text[span.start : span.end]))
        recurring = RecurringValues(values)

        def replaced(text: str) -> str:
            pieces = _CITING.split(text)
            pieces[::2] = [self._replaced(piece, hidden, find_known, recurring) for piece in pieces[::2]]
            return "".join(pieces)

        return _mapped(value, replaced)

    def _replaced(
        self, text: str, hidden: dict[str, str], find_known: Finder, recurring: RecurringValues = _NO_VALUES
    ) -> str:
        pieces, done = [], 0
        known = through_code_marks(find_known)(text)
        for span in merged([*recurring.find(text), *self._spans(text), *known]):
            words = recurring.without_escapes(text[span.start : span.end])
            name = f"{span.kind}_{self._tag(span.kind, words)}"
            hidden.setdefault(name, words)
            pieces += [text[done : span.start], f"[{name}]"]
            done = span.end
        return "".join([*pieces, text[done:]])

    def _find(self, text: str) -> list[Span]:
        return [span for find in self._finders for span in through_code_marks(find)(text)]

    def _tag(self, kind: str, words: str) -> str:
        value = words if kind == "SECRET" else regex.sub(r"[\s()/-]", "", words).casefold()
        digest = hmac.digest(self._key, value.encode(errors="replace"), "sha256")
        return b32encode(digest).decode()[:6].translate(_AS_LETTERS)


def unmasked(value: Any, hidden: Mapping[str, str]) -> Any:
    """A model may leave a placeholder's brackets out."""
    if not hidden:
        return value
    return _mapped(value, lambda text: _PLACEHOLDER.sub(lambda own: hidden.get(own["name"], own[0]), text))


def _mapped(value: Any, change: Callable[[str], str], key: str = "") -> Any:
    if isinstance(value, str):
        return value if key in _IDS and _ID.fullmatch(value) else change(value)
    if isinstance(value, dict):
        fields = {}
        for name, member in value.items():
            # A password may be a plain word such as "text", and the field of that name must stay.
            is_field = key not in _KEYED_BY_TEXT and _FIELD_NAME.fullmatch(name)
            fields[name if is_field else change(name)] = _mapped(member, change, name)
        return fields
    if isinstance(value, list | tuple):
        return [_mapped(own, change, key) for own in value]
    return value
