"""What stands in quotation marks or backticks must stand in the evidence."""

import regex

from citewiki.grounding.reading.words import letters
from citewiki.grounding.rules.trial import Trial

_CODE = regex.compile(r"(?<!`)(`+)(?![` ])(.+?)\1(?!`)")
_QUOTED = regex.compile(
    r"""(?|(?<![\w"])"([^"]+)"|„([^“”]+)[“”]|“([^”]+)”|«([^»]+)»|»([^«]+)«|「([^」]+)」|《([^》]+)》"""
    r"""|`` ([^`]+?) ''|(?<![\w'])[‘'](\w[^']+)'(?!\w))"""
)
_OMISSION = regex.compile(r"\.\.\.|\[[^\]]*\]")
_PLACEHOLDER = regex.compile(r"<[^<>]+>|\$?\{[^{}]+\}|\.\.\.|\*")
_LONGEST_COINAGE = 4
"""Words. An inference may put a term of its own in quotation marks, but not a sentence."""


def unfounded_code(trial: Trial) -> str | None:
    given = [_squeezed(passage.text) for passage in trial.grounds]
    for found in _CODE.finditer(trial.statement.text):
        parts = [_squeezed(part).removesuffix("()") for part in _PLACEHOLDER.split(found[2])]
        if not all(any(_holds(text, part) for text in given) for part in parts):
            return f"`{found[2]}` is not in the evidence: copy it exactly, or cite a claim that has it"
    return None


def unfounded_quotation(trial: Trial) -> str | None:
    if trial.is_translated:
        return None
    for found in _QUOTED.finditer(_CODE.sub(r"\2", trial.statement.text)):
        if trial.kind != "fact" and len(found[1].split()) <= _LONGEST_COINAGE:
            continue
        if not all(_is_quoted(part, trial) for part in _OMISSION.split(found[1])):
            return (
                f"the quotation “{found[1].strip()}” is not in the evidence: quote exactly, or drop the marks"
            )
    return None


def _is_quoted(part: str, trial: Trial) -> bool:
    wording = letters(part).removesuffix("s")
    return any(wording in passage.letters for passage in trial.grounds) or (
        wording in "".join(quote.letters for quote in trial.quotes)
    )


def _squeezed(code: str) -> str:
    return regex.sub(r" ?([^\w ]) ?", r"\1", code.casefold().replace("'", '"').replace("`", "")).strip()


def _holds(text: str, code: str) -> bool:
    """`manylinux2` is not in "manylinux2010"."""
    ending = r"(?!\d)" if code[-1:].isdigit() else ""
    return bool(regex.search(regex.escape(code) + ending, text))
