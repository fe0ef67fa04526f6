"""Reading a file in which git has marked a conflict."""

import regex

from citewiki.text.patterns import lazy_compile

_CONFLICT = lazy_compile(
    r"""^<{7,}\ [^\n]*\n (?P<ours>.*?)
        (?: ^\|{7,}\ [^\n]*\n .*? )?
        ^={7,}\r?\n (?P<theirs>.*?)
        ^>{7,}\ [^\n]*\n?""",
    regex.VERBOSE | regex.MULTILINE | regex.DOTALL,
)
_FENCE = lazy_compile(r"^ {0,3}(?:```|~~~)", regex.MULTILINE)


def sides(text: str, *, even_in_code: bool = False) -> list[str]:
    """Return our version and theirs, or just the text. A code block may show markers and have no conflict."""
    versions = [_resolve(text, side, even_in_code=even_in_code) for side in ("ours", "theirs")]
    return list(dict.fromkeys(versions))


def _resolve(text: str, side: str, *, even_in_code: bool) -> str:
    """Replace each conflict by one of its sides."""
    resolved = ""
    position = 0
    for conflict in _CONFLICT.finditer(text):
        resolved += text[position : conflict.start()]
        is_example = not even_in_code and len(_FENCE.findall(resolved)) % 2 == 1
        resolved += conflict[0] if is_example else conflict[side]
        position = conflict.end()
    return resolved + text[position:]
