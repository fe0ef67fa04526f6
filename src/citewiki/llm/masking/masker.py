"""Replaces personal data in text and JSON with placeholders, and puts it back."""

import hmac
from base64 import b32encode
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import regex

from citewiki.core.errors import MissingExtraError
from citewiki.llm.masking.recurring import PersonalValue, RecurringValues
from citewiki.text.patterns import lazy_compile
from citewiki.text.secrets.spans import Finder, Span, merged, spaced, through_code_marks

_PLACEHOLDER = lazy_compile(r"\[?(?P<name>(?:EMAIL|PHONE|ACCOUNT|CARD|NUMBER|SECRET|NAME)_[A-Z]{6})\]?")
"""The brackets are optional, because a model may leave them out."""
_DIGITS_TO_LETTERS = str.maketrans("234567", "BDFGHK")
"""A digit in a placeholder would look like a number that a model may cite."""
_SEPARATOR_IN_VALUE = lazy_compile(r"[\s()/-]")

_FIELDS_WITH_IDS = frozenset({"id", "claims", "source", "holds"})
_FIELDS_KEYED_BY_TEXT = frozenset({"sources"})
_ID = lazy_compile(r"[a-z2-7]+")
_FIELD_NAME = lazy_compile(r"[a-z_]+")

_REFERENCE = r"\w+:[0-9]+(?:-[0-9]+)?"
_REFERENCE_LIST = rf"{_REFERENCE}(?:,\ {_REFERENCE})*"
_CITATION_SYNTAX = lazy_compile(
    rf"""(
          \s* \[ [0-9]+ \] [ ]                                # a sentence's number
        | \n (?= \#+ [ ] | …\n )                              # the line break before a heading or a gap
        | \s* \[ (?: [@~]{_REFERENCE_LIST} | background ) \]  # a citation mark
        | ^ (?= [a-z0-9]+_[a-z2-7]{{4}}: ) {_REFERENCE_LIST} $  # a text that holds only references
    )""",
    regex.VERBOSE,
)
"""What citewiki itself puts between the sentences of a source or the passages of a page."""
_NO_RECURRING_VALUES = RecurringValues()


class Masker:
    """Replaces personal data with placeholders such as `[EMAIL_KQZHTA]`.

    Under one `key`, a value always gets the same placeholder. Without the key, no guess can be tested.
    """

    def __init__(self, key: bytes, name_finders: Iterable[Finder] = ()) -> None:
        try:
            from citewiki.llm.masking import contacts, credentials, money
        except ImportError as error:
            raise MissingExtraError("Masking", "mask") from error
        self._key = key
        self._finders = (spaced(*credentials.FINDERS, *money.FINDERS, *contacts.FINDERS), *name_finders)
        self._find_spans = lru_cache(maxsize=20_000)(self._run_finders)

    def masked(self, value: Any, hidden: dict[str, str], find_known: Finder = lambda _: ()) -> Any:
        """Return text or JSON without personal data.

        `hidden` gains what each placeholder stands for. `find_known` finds values that are known already.
        """
        return _map_strings(value, lambda text: self._mask_text(text, hidden, find_known))

    def masked_citing(
        self, value: Any, hidden: dict[str, str], find_known: Finder, evidence: Iterable[str]
    ) -> Any:
        """Mask numbered sources and cited Markdown, and leave their numbers and marks as they are.

        Whatever is personal in a text of `evidence` is also masked wherever it recurs.
        """
        personal_values = set()
        for text in evidence:
            for span in merged([*self._find_spans(text), *through_code_marks(find_known)(text)]):
                personal_values.add(PersonalValue(kind=span.kind, text=text[span.start : span.end]))
        recurring = RecurringValues(personal_values)

        def mask_between_citations(text: str) -> str:
            # The pattern has one group, so every second piece is citation syntax.
            pieces = _CITATION_SYNTAX.split(text)
            for index in range(0, len(pieces), 2):
                pieces[index] = self._mask_text(pieces[index], hidden, find_known, recurring)
            return "".join(pieces)

        return _map_strings(value, mask_between_citations)

    def _mask_text(
        self,
        text: str,
        hidden: dict[str, str],
        find_known: Finder,
        recurring: RecurringValues = _NO_RECURRING_VALUES,
    ) -> str:
        pieces = []
        position = 0
        known_spans = through_code_marks(find_known)(text)
        for span in merged([*recurring.find(text), *self._find_spans(text), *known_spans]):
            original = recurring.without_escapes(text[span.start : span.end])
            placeholder = self._placeholder_for(span.kind, original)
            hidden.setdefault(placeholder, original)
            pieces.append(text[position : span.start])
            pieces.append(f"[{placeholder}]")
            position = span.end
        pieces.append(text[position:])
        return "".join(pieces)

    def _run_finders(self, text: str) -> list[Span]:
        spans: list[Span] = []
        for finder in self._finders:
            spans += through_code_marks(finder)(text)
        return spans

    def _placeholder_for(self, kind: str, value: str) -> str:
        """Return the placeholder without its brackets. Case and separators matter only in a secret."""
        if kind != "SECRET":
            value = _SEPARATOR_IN_VALUE.sub("", value).casefold()
        digest = hmac.digest(self._key, value.encode(errors="replace"), "sha256")
        tag = b32encode(digest).decode()[:6].translate(_DIGITS_TO_LETTERS)
        return f"{kind}_{tag}"


def unmasked(value: Any, hidden: Mapping[str, str]) -> Any:
    """Return text or JSON in which each placeholder of `hidden` is replaced by what it stands for."""
    if not hidden:
        return value

    def restore(placeholder: regex.Match[str]) -> str:
        return hidden.get(placeholder["name"], placeholder[0])

    return _map_strings(value, lambda text: _PLACEHOLDER.sub(restore, text))


def _map_strings(value: Any, transform: Callable[[str], str], parent_key: str = "") -> Any:
    """Apply `transform` to every string in a JSON value, except for ids and the names of fields."""
    if isinstance(value, str):
        is_id = parent_key in _FIELDS_WITH_IDS and _ID.fullmatch(value)
        return value if is_id else transform(value)
    if isinstance(value, dict):
        members = {}
        for key, member in value.items():
            new_member = _map_strings(member, transform, key)
            # A password may be a plain word such as "text", and the field of that name must stay.
            is_field_name = parent_key not in _FIELDS_KEYED_BY_TEXT and _FIELD_NAME.fullmatch(key)
            new_key = key if is_field_name else transform(key)
            members[new_key] = new_member
        return members
    if isinstance(value, list | tuple):
        return [_map_strings(item, transform, parent_key) for item in value]
    return value
