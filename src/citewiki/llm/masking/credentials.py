"""Finds keys, tokens and passwords. The patterns that `matching` gets are verbose."""

import re
from collections.abc import Iterator
from typing import Any

import regex
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.base import RegexBasedDetector

from citewiki.text.secrets.spans import Span, matching

_UNUSED_DETECTORS = ("Public IP (ipv4)", "Basic Auth Credentials", "Private Key")
"""An IP address is no secret, and the other two have their own patterns below."""
_REST_OF_TOKEN = regex.compile(r"[\w.+/=-]*(?<!\.)|")
_NOT_PART_OF_A_WORD = regex.compile(r"[\d!#$%&*@^_+]|\p{Ll}\p{Lu}")
_RUN_OF_ONE_CHARACTER_CLASS = regex.compile(r"[A-Z]+|[a-z]+|\d+")
_MAX_MEAN_RUN_LENGTH = 2.4

_PASSWORD_KEYWORD = r"""(?i:
    (?: pass(?:word|wd|phrase|wort) | kennwort | mot\ de\ passe | contraseña | \bsenha | пароль ) \b
    | 密码 | 密碼 | パスワード | 비밀번호 | รหัสผ่าน
)"""
"""The value after one of these keywords may have several words."""
_SECRET_KEYWORD = rf"""(?:
      {_PASSWORD_KEYWORD}
    | (?i: (?<![a-z]) (?: passcode | pwd | pin | secret | token | (?:api|access|private|secret) [\ _-]? key )
         | (?<=_) (?:pass|pw)
         | \b pass (?==)
      ) \b
    | (?<=[a-z]) (?:Pass|Pwd|Secret) \b  # the end of a name in camel case
    | (?<![A-Z]) (?: PASS(?:WORD)? | SECRET | TOKEN | (?<=_)KEY ) (?:_[A-Z\d]+){{0,4}} (?==)  # a variable
)"""
_LINKING_VERB = r"""(?:  # as in "the password for the router is"
      (?:\ \w+){0,4}? \ (?:is|was|to|ist|lautet|est|es|é|—) :? [ ]
    | \ ? [是为は는] \ ?
)"""
_END_OF_EMPHASIS = r"(?:\*{1,3}(?=\ ))?+"
_REST_OF_CLAUSE = r"(?: (?! [.,;](?:\s|$) | \ \| ) [^\n。，；] ){3,200} (?<!\s)"

_PRIVATE_KEY_BLOCK = r"""(?s)
    -----BEGIN\ [A-Z\ ]* PRIVATE\ KEY [A-Z\ ]* -----
    .*?
    (?: -----END [A-Z\ ]* ----- | \Z )
"""
_KEY_WITH_KNOWN_PREFIX = r"""
    \b (?: sk-[\w-]{16,} | AIza[\w-]{30,} | (?: hf | github_pat | [sr]k_(?:live|test) ) _\w{16,} )
"""
_PASSWORD_IN_URL = r":// [^\s/:@]{0,64} : (?P<value>[^\s/]{1,200}) @"
_AUTHORIZATION_HEADER = r"\b (?:Bearer|Basic) \ (?P<value>[\w.+/=~-]{12,}) (?<!\.)"
_ASSIGNED_SECRET = rf"""
    {_SECRET_KEYWORD} ["']? \ ? [:=：] \ ?
    ["'`“]? (?P<value>[^\s"'`”]{{3,200}}) (?<![.,;])
"""
_SECRET_IN_A_SENTENCE = rf"""
    {_SECRET_KEYWORD} {_LINKING_VERB}
    ["'`“]? (?P<value>[^\s"'`”]{{4,200}}) (?<![.,;])
"""
_UNQUOTED_PASSPHRASE = rf"""
    {_PASSWORD_KEYWORD} \ ? [:：] {_END_OF_EMPHASIS} \ ?
    (?!["'`“\s]) (?P<value>{_REST_OF_CLAUSE})
"""
_QUOTED_PASSPHRASE = rf"""
    {_PASSWORD_KEYWORD} (?: ["']? \ ? [:=：] \ ? | {_LINKING_VERB} )
    (?: (?P<quote>["'`]) | “ )
    (?P<value> (?: (?!(?P=quote)) [^\n”] ){{3,200}} )
    (?: (?P=quote) | ” )
"""
_LONG_TOKEN = r"(?<![\w/+-]) [\w+/-]{24,} ={0,2}"


def _load_vendor_patterns() -> list[re.Pattern[str]]:
    """Return the patterns of detect-secrets. Its detectors are not run, since they would call the vendors."""
    detectors: dict[str, type[Any]] = get_mapping_from_secret_type_to_class()
    patterns: list[re.Pattern[str]] = []
    for name, detector in detectors.items():
        if issubclass(detector, RegexBasedDetector) and name not in _UNUSED_DETECTORS:
            patterns += detector().denylist
    return patterns


_VENDOR_PATTERNS = _load_vendor_patterns()


def _find_vendor_keys(text: str) -> Iterator[Span]:
    """Yield the keys in the formats of known vendors. A pattern may match only the start of a key."""
    for pattern in _VENDOR_PATTERNS:
        for match in pattern.finditer(text):
            leading_spaces = len(match[0]) - len(match[0].lstrip())
            rest = _REST_OF_TOKEN.match(text, match.end())
            end = rest.end() if rest else match.end()
            yield Span("SECRET", match.start() + leading_spaces, end)


def _is_unlike_a_word(value: str) -> bool:
    return bool(_NOT_PART_OF_A_WORD.search(value))


def _looks_random(token: str) -> bool:
    """Return whether the token changes between capitals, small letters and digits more than names do."""
    if not regex.search("[A-Z]", token) or not regex.search("[a-z]", token):
        return False
    return len(_RUN_OF_ONE_CHARACTER_CLASS.findall(token)) > len(token) / _MAX_MEAN_RUN_LENGTH


FINDERS = (
    _find_vendor_keys,
    matching("SECRET", _PRIVATE_KEY_BLOCK),
    matching("SECRET", _KEY_WITH_KNOWN_PREFIX),
    matching("SECRET", _PASSWORD_IN_URL),
    matching("SECRET", _AUTHORIZATION_HEADER, _is_unlike_a_word),
    matching("SECRET", _ASSIGNED_SECRET),
    matching("SECRET", _SECRET_IN_A_SENTENCE, _is_unlike_a_word),
    matching("SECRET", _UNQUOTED_PASSPHRASE),
    matching("SECRET", _QUOTED_PASSPHRASE),
    matching("SECRET", _LONG_TOKEN, _looks_random),
)
