"""Provides helpers for reading and building markdown-it's tokens."""

from collections.abc import Iterable, Iterator

from markdown_it.token import Token

Attributes = dict[str, str | int | float]


def text_token(text: str) -> Token:
    return Token(type="text", tag="", nesting=0, content=text)


def plain_text(tokens: Iterable[Token]) -> str:
    """Return the text of inline tokens, without their markup."""
    return "".join(token.content for token in tokens if token.type in ("text", "code_inline", "math_inline"))


def inline_tokens(tokens: list[Token]) -> Iterator[tuple[Token, Token]]:
    """Yield the opening token of each element that holds text, together with its inline token."""
    for index, token in enumerate(tokens):
        if token.type != "inline":
            continue
        parent = tokens[index - 1]
        if parent.hidden:
            # The paragraph in a tight list is not rendered, so the list item holds the text.
            parent = tokens[index - 2]
        yield parent, token


def wrap_in_span(tokens: list[Token], attributes: Attributes) -> list[Token]:
    """Put tokens in a `<span>`. A space at their start stays outside it."""
    leading_space = []
    if tokens and tokens[0].type == "text" and tokens[0].content.startswith(" "):
        tokens[0].content = tokens[0].content[1:]
        leading_space.append(text_token(" "))
    span_open = Token(type="span_open", tag="span", nesting=1, attrs=attributes)
    span_close = Token(type="span_close", tag="span", nesting=-1)
    return [*leading_space, span_open, *tokens, span_close]
