"""Sources as BibTeX."""

from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

import regex

from citewiki.core.records.sources import Source
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.sentences import one_line

HEADER = "% Exported by citewiki."
# BibTeX counts braces even behind a backslash, so they are spelled out.
_AS_TEXT = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    | {
        sign: f"\\text{name}{{}}"
        for sign, name in {
            "\\": "backslash",
            "{": "braceleft",
            "}": "braceright",
            "~": "asciitilde",
            "^": "asciicircum",
            "<": "less",
            ">": "greater",
        }.items()
    }
)


def bibtex_lines(vault: Vault, view: View) -> Iterator[str]:
    yield f"{HEADER}\n\n"
    sources = view.sources()
    uses = Counter(map(_key, sources))
    for source in sources:
        key = _key(source) if uses[_key(source)] == 1 else f"{_key(source)}-{source.id}"
        fields = "".join(
            f"  {name} = {{{value}}},\n" for name, value in _fields(view, source).items() if value
        )
        yield f"@misc{{{key},\n{fields}}}\n\n"


def _key(source: Source) -> str:
    return regex.sub(r"[^a-z0-9]+", "-", source.slug.lower()).strip("-") or source.id


def _fields(view: View, source: Source) -> dict[str, str]:
    about = source.metadata
    successors = ", ".join(other.metadata.short_title for other in view.successors(source.id))
    address = about.url or (source.origin if "://" in source.origin else "")
    return {
        "title": f"{{{_text(about.title)}}}",
        "author": " and ".join(map(_author, about.authors)),
        "year": about.date[:4],
        "date": about.date,
        "howpublished": _text(about.label),
        "url": quote(address, safe=":/?#[]@!$&'()*+,;=%"),
        "note": _text(f"Superseded by {successors}" if successors else about.standing),
    }


def _author(name: str) -> str:
    """Braces keep BibTeX from cutting one name into several."""
    is_whole = regex.search(r"\band\b|,.*,", name, regex.IGNORECASE)
    return f"{{{_text(name)}}}" if is_whole else _text(name)


def _text(text: str) -> str:
    return one_line(text).translate(_AS_TEXT).replace("@", "{@}")
