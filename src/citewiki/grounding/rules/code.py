"""The code in a fact may arrange the evidence's identifiers anew, but may not invent or alter them."""

import regex

from citewiki.grounding.rules.markup import CODE_SPAN
from citewiki.grounding.rules.trial import Trial

_PLACEHOLDER = regex.compile(r"<[\w -]+>|\$?\{[\w -]+\}")
_COMMENT = regex.compile(r"(?:^|\s)(?:#|//) .*")
_TOKEN = regex.compile(r"(?<![\w-])--?\p{L}[\w-]*|\d+(?:\.\d+)+|\w+")
_NUMBER = r"\d+(?:\.\d+)*"
_COMPARISON = r"[<>=!]=|[<>]"
_MOST_LISTED = 4


def unfounded_code(trial: Trial) -> str | None:
    for found in CODE_SPAN.finditer(trial.statement.text):
        if _missing_tokens(found[2], trial):
            return f"`{found[2]}` is not in the evidence: copy it exactly, or cite a sentence that has it"
    return None


def unfounded_code_block(trial: Trial) -> str | None:
    for code in trial.code_blocks:
        if missing := _missing_tokens(_COMMENT.sub("", code), trial):
            listed = ", ".join(f"`{token}`" for token in missing[:_MOST_LISTED])
            return f"the evidence lacks the code block's {listed}: copy the code, or mark it as an example"
    return None


def altered_code_number(trial: Trial) -> str | None:
    return _altered_code(trial, _NUMBER)


def altered_code_comparison(trial: Trial) -> str | None:
    return _altered_code(trial, _COMPARISON)


def _altered_code(trial: Trial, variable_part: str) -> str | None:
    """Find a code span that the evidence has only with other values in the variable parts."""
    texts = [_normalised(passage.text) for passage in trial.grounds]
    for found in CODE_SPAN.finditer(trial.statement.text):
        code = _normalised(found[2])
        fixed_parts = regex.split(variable_part, code)
        if len(fixed_parts) == 1 or not any(map(str.isalpha, "".join(fixed_parts))):
            continue
        if _search(regex.escape(code), texts):
            continue
        if given := _search(f"(?:{variable_part})".join(map(regex.escape, fixed_parts)), texts):
            return f"where the statement has `{found[2]}`, the evidence has `{given}`"
    return None


def _search(pattern: str, texts: list[str]) -> str | None:
    """Return the first match that is not part of a longer word or number."""
    bounded = regex.compile(rf"(?:(?<!\w)|(?!\w)){pattern}(?:(?!\w)|(?<!\w))")
    for text in texts:
        if found := bounded.search(text):
            return found[0]
    return None


def _missing_tokens(code: str, trial: Trial) -> list[str]:
    """Return the identifiers, flags and numbers that the evidence lacks. One letter is a free variable."""
    missing = []
    for token in dict.fromkeys(_TOKEN.findall(_PLACEHOLDER.sub(" ", code))):
        is_variable = len(token) == 1 and not token.isdigit()
        if not is_variable and not _is_given(token.casefold(), trial):
            missing.append(token)
    return missing


def _is_given(token: str, trial: Trial) -> bool:
    """`manylinux2` is not in "manylinux2010", but `TypeGuard` is in "type guards"."""
    pattern = regex.compile(rf"(?<![\p{{Latin}}\d]){regex.escape(token)}s?(?![\p{{Latin}}\d])")
    for passage in trial.grounds:
        if pattern.search(passage.text.casefold()):
            return True
        for first, second in zip(passage.words, passage.words[1:], strict=False):
            if (first.text + second.text).casefold() in (token, token + "s"):
                return True
    return False


def _normalised(code: str) -> str:
    return regex.sub(r" ?([^\w .]) ?", r"\1", code.casefold().replace("'", '"').replace("`", "")).strip()
