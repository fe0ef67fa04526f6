"""Reads whom an English sentence credits with a thing, as in "Ada Brandt designed the Karsk Bridge".

Only verbs and roles that usually have one holder count. Many people may visit a bridge, but one designed it.
"""

from dataclasses import dataclass

import regex

from citewiki.text.names import name_key

_BETWEEN_NAME_WORDS = r"(?:(?<=\b\p{Lu}|\bDr)\.)? (?:(?:of|de|van|von|&) )?"
_NAME = rf"(?:[Tt]he )?\p{{Lu}}[\w'’+#-]*+(?:{_BETWEEN_NAME_WORDS}[\p{{Lu}}\d][\w'’+#-]*+)*+"
_PERSON = f"(?P<person>{_NAME})"
_THING = f"(?P<thing>{_NAME})"
_VERB = (
    "(?P<action>built|composed|created|designed|developed|directed|discovered|established|founded|invented"
    "|owns|painted|owned|wrote|written)"
)
_ROLE = (
    r"(?:(?:is|was) the (?P<action>architect|author|composer|creator|designer|founder|inventor)"
    r"|is the (?P<action>CEO|chair|chief executive|director|head|mayor|owner|president))"
)
_ACTIVE = f"{_PERSON} {_VERB} {_THING}"
_PASSIVE = rf"{_THING} (?:is|was|were) (?:an? [\p{{Ll}} -]+ )?{_VERB} (?:in (?P<year>\d+) )?by {_PERSON}"
_HOLDS_ROLE = f"{_PERSON} {_ROLE} of {_THING}"
_END = r"(?=[.,;]|$| (?:in|on|at|for|from|during) )"
_PATTERNS = [
    regex.compile(rf"(?:In (?P<year>\d+), )?{form}{_END}") for form in (_ACTIVE, _PASSIVE, _HOLDS_ROLE)
]
_PARTICIPLES = {"wrote": "written", "owns": "owned"}
_PRONOUNS = ("I", "We", "It", "He", "She", "They")


@dataclass(frozen=True)
class Credit:
    """Who did what to which thing. The person and the thing are name keys."""

    person: str
    action: str
    thing: str
    circumstances: str
    """The sentence's other words, such as a time or a place."""


def find_credit(sentence: str) -> Credit | None:
    for pattern in _PATTERNS:
        match = pattern.match(sentence)
        if match is None:
            continue
        if match["person"] in _PRONOUNS:
            return None
        return Credit(
            person=name_key(match["person"]),
            action=_PARTICIPLES.get(match["action"], match["action"]),
            thing=name_key(match["thing"]),
            circumstances=f"{match['year'] or ''} {sentence[match.end() :]}",
        )
    return None
