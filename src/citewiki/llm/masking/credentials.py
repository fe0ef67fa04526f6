"""Keys, tokens and passwords."""

from collections.abc import Iterator
from typing import Any

import regex
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.base import RegexBasedDetector

from citewiki.text.secrets.spans import Span, matching

_NOT_SECRET = ("Public IP (ipv4)", "Basic Auth Credentials", "Private Key")
_PLUGINS: dict[str, type[Any]] = get_mapping_from_secret_type_to_class()
_ISSUERS = [
    pattern
    for name, plugin in _PLUGINS.items()
    if issubclass(plugin, RegexBasedDetector) and name not in _NOT_SECRET
    for pattern in plugin().denylist
]
"""The library's patterns alone: its own checks would call the issuers."""
_REST = regex.compile(r"[\w.+/=-]*(?<!\.)|")
_PASSWORD = r"""(?i:(?:pass(?:word|wd|phrase|wort)|kennwort|mot\ de\ passe|contraseña|\bsenha|пароль)\b
    |密码|密碼|パスワード|비밀번호|รหัสผ่าน)"""
"""What follows one of these may have several words."""
_CUE = rf"""(?:{_PASSWORD}|(?i:(?<![a-z])(?:passcode|pwd|pin|secret|token
    |(?:api|access|private|secret)[\ _-]?key)
    |(?<=_)(?:pass|pw)|\bpass(?==))\b|(?<=[a-z])(?:Pass|Pwd|Secret)\b
    |(?<![A-Z])(?:PASS(?:WORD)?|SECRET|TOKEN|(?<=_)KEY)(?:_[A-Z\d]+){{0,4}}(?==))"""
_IS = r"(?:(?:\ \w+){0,4}?\ (?:is|was|to|ist|lautet|est|es|é|—):?\ |\ ?[是为は는]\ ?)"
_END_OF_EMPHASIS = r"(?:\*{1,3}(?=\ ))?+"
_CLAUSE = r"(?:(?![.,;](?:\s|$)|\ \|)[^\n。，；]){3,200}(?<!\s)"


def _issued(text: str) -> Iterator[Span]:
    for match in (own for pattern in _ISSUERS for own in pattern.finditer(text)):
        rest = _REST.match(text, match.end())
        yield Span(
            "SECRET",
            match.start() + len(match[0]) - len(match[0].lstrip()),
            rest.end() if rest else match.end(),
        )


def _is_no_word(value: str) -> bool:
    return bool(regex.search(r"[\d!#$%&*@^_+]|\p{Ll}\p{Lu}", value))


def _looks_random(token: str) -> bool:
    """It changes between capitals, small letters and digits more often than any name does."""
    runs = regex.findall(r"[A-Z]+|[a-z]+|\d+", token)
    return all(regex.search(own, token) for own in ("[A-Z]", "[a-z]")) and len(runs) > len(token) / 2.4


FINDERS = (
    _issued,
    matching("SECRET", r"(?s)-----BEGIN\ [A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----.*?(?:-----END[A-Z\ ]*-----|\Z)"),
    matching("SECRET", r"\b(?:sk-[\w-]{16,}|AIza[\w-]{30,}|(?:hf|github_pat|[sr]k_(?:live|test))_\w{16,})"),
    matching("SECRET", r"://[^\s/:@]{0,64}:(?P<value>[^\s/]{1,200})@"),
    matching("SECRET", r"\b(?:Bearer|Basic)\ (?P<value>[\w.+/=~-]{12,})(?<!\.)", _is_no_word),
    matching("SECRET", rf"""{_CUE}["']?\ ?[:=：]\ ?["'`“]?(?P<value>[^\s"'`”]{{3,200}})(?<![.,;])"""),
    matching("SECRET", rf"""{_CUE}{_IS}["'`“]?(?P<value>[^\s"'`”]{{4,200}})(?<![.,;])""", _is_no_word),
    matching("SECRET", rf"""{_PASSWORD}\ ?[:：]{_END_OF_EMPHASIS}\ ?(?!["'`“\s])(?P<value>{_CLAUSE})"""),
    matching(
        "SECRET",
        rf"""{_PASSWORD}(?:["']?\ ?[:=：]\ ?|{_IS})(?:(["'`])|“)
        (?P<value>(?:(?!\1)[^\n”]){{3,200}})(?:\1|”)""",
    ),
    matching("SECRET", r"(?<![\w/+-])[\w+/-]{24,}={0,2}", _looks_random),
)
