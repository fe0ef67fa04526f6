"""Whom an English sentence credits with a thing. Many may visit a bridge, so only some deeds count."""

from dataclasses import dataclass

import regex

from citewiki.text.names import name_key

_GAP = r"(?:(?<=\b\p{Lu}|\bDr)\.)? (?:(?:of|de|van|von|&) )?"
_NAME = rf"(?:[Tt]he )?\p{{Lu}}[\w'’+#-]*+(?:{_GAP}[\p{{Lu}}\d][\w'’+#-]*+)*+"
_WHO, _WHAT = f"(?P<who>{_NAME})", f"(?P<what>{_NAME})"
_DEEDS = (
    "built composed created designed developed directed discovered established founded invented owns painted"
)
_DEED = rf"(?P<how>{'|'.join(_DEEDS.split())}|owned|wrote|written)"
_OFFICE = (
    r"(?:(?:is|was) the (?P<how>architect|author|composer|creator|designer|founder|inventor)"
    r"|is the (?P<how>CEO|chair|chief executive|director|head|mayor|owner|president))"
)
_END = r"(?=[.,;]|$| (?:in|on|at|for|from|during) )"
_FORMS = [
    regex.compile(rf"(?:In (?P<when>\d+), )?{form}{_END}")
    for form in (
        f"{_WHO} {_DEED} {_WHAT}",
        rf"{_WHAT} (?:is|was|were) (?:an? [\p{{Ll}} -]+ )?{_DEED} (?:in (?P<when>\d+) )?by {_WHO}",
        f"{_WHO} {_OFFICE} of {_WHAT}",
    )
]
_SAME_DEED = {"wrote": "written", "owns": "owned"}


@dataclass(frozen=True)
class Credit:
    who: str
    deed: tuple[str, str]
    """What was done, and the key of the thing."""
    rest: str
    """Its other words, such as a time or a place."""


def credit_in(text: str) -> Credit | None:
    found = next(filter(None, (form.match(text) for form in _FORMS)), None)
    if found is None or found["who"] in ("I", "We", "It", "He", "She", "They"):
        return None
    deed = _SAME_DEED.get(found["how"], found["how"]), name_key(found["what"])
    return Credit(name_key(found["who"]), deed, f"{found['when'] or ''} {text[found.end() :]}")
