"""Who speaks: each statement is marked with its kind, and a person's lines as theirs."""

from collections.abc import Iterator

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from citewiki.core.records.statements import Statement, footnote_of
from citewiki.grounding.markdown import inline
from citewiki.operations.html.markup.context import Setting, inlines, setting_of, span, words_of

_BREAKS = ("softbreak", "hardbreak")


def plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.push("voices", _voices)


def _voices(state: StateCore) -> None:
    setting = setting_of(state.env)
    citing: dict[tuple[str, ...], list[Statement]] = {}
    for statement in setting.statements:
        citing.setdefault((footnote_of(statement).label,), []).append(statement)
    for holder, text in inlines(state.tokens):
        first, lines = text.map[0] if text.map else -1, list(_lines(text.children or []))
        own = [first + number in setting.own_lines for number in range(len(lines))]
        if any(own):
            setting.voices.add("own")
        if own and all(own):
            holder.attrJoin("class", "own")
            continue
        text.children = [
            token
            for line, is_own in zip(lines, own, strict=True)
            for token in (span(line, {"class": "own"}) if is_own else _stated(line, citing, setting))
        ]
    for token in state.tokens:
        if token.type == "fence" and token.map and token.map[0] in setting.own_lines:
            token.attrJoin("class", "own")


def _lines(tokens: list[Token]) -> Iterator[list[Token]]:
    ends = [index + 1 for index, token in enumerate(tokens) if token.type in _BREAKS]
    yield from (tokens[start:end] for start, end in zip([0, *ends], [*ends, len(tokens)], strict=True))


def _stated(
    line: list[Token], citing: dict[tuple[str, ...], list[Statement]], setting: Setting
) -> Iterator[Token]:
    """A statement is known by the marks that end it, and by its words."""
    for run in _runs(line):
        candidates = citing.get(
            tuple(own.meta.get("label", "") for own in run if own.type == "footnote_ref"), []
        )
        letters = _letters(words_of(run)) if candidates else ""
        if statement := next((candidate for candidate in candidates if _opening(candidate) in letters), None):
            candidates.remove(statement)
            voices = [statement.kind, *["fresh"] * (statement.id in setting.fresh)]
            setting.voices.update(voices)
            yield from span(run, {"id": f"s-{statement.id}", "class": " ".join(voices)})
        else:
            yield from run


def _runs(line: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for index, token in enumerate(line):
        following = [own.type for own in line[index + 1 : index + 2]]
        if token.type == "footnote_ref" and following != [token.type]:
            yield line[start : index + 1]
            start = index + 1
    yield line[start:]


def _opening(statement: Statement) -> str:
    """A mark stands in the last of a passage's cells."""
    return _letters(inline.words_of(statement.cells[-1]))


def _letters(text: str) -> str:
    return regex.sub(r"\W", "", text)
