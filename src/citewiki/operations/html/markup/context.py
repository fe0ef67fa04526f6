"""What the rules know of the page that they set, and what they note about it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from markdown_it.token import Token
from markdown_it.utils import EnvType

from citewiki.core.records.statements import Statement
from citewiki.operations.html.addresses import Addresses


@dataclass
class Setting:
    path: str
    addresses: Addresses
    statements: Collection[Statement]
    own_lines: Collection[int]
    fresh: Collection[str]
    outline: list[tuple[str, str]] = field(default_factory=list)
    voices: set[str] = field(default_factory=set)


def setting_of(env: EnvType) -> Setting:
    setting: Setting = env["setting"]
    return setting


def words_of(tokens: Iterable[Token]) -> str:
    return "".join(token.content for token in tokens if token.type in ("text", "code_inline", "math_inline"))


def inlines(tokens: list[Token]) -> Iterator[tuple[Token, Token]]:
    """Each run of text, after the element that holds it. A tight list's paragraph is no element."""
    for index, token in enumerate(tokens):
        if token.type == "inline":
            before = tokens[index - 1]
            yield tokens[index - 2] if before.hidden else before, token


def span(tokens: list[Token], attributes: dict[str, str | int | float]) -> list[Token]:
    """The space that parts it from the words before stays outside."""
    space = []
    if tokens and tokens[0].type == "text" and tokens[0].content.startswith(" "):
        tokens[0].content = tokens[0].content[1:]
        space = [Token("text", "", 0, content=" ")]
    return [*space, Token("span_open", "span", 1, attrs=attributes), *tokens, Token("span_close", "span", -1)]
