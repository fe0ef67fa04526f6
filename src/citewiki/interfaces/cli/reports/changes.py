"""A change of the wiki, as `digest` and `changes` print it."""

from typing import TYPE_CHECKING

from citewiki.interfaces.cli.terminal import bold, styled

if TYPE_CHECKING:
    from citewiki.operations.digest.results import Item

_COLOURS = {"connection": "cyan", "conclusion": "magenta", "disagreement": "yellow", "answer": "green"}


def change_headline(change: "Item") -> str:
    from citewiki.operations.digest.results import LABELS

    label = styled(LABELS[change.kind], fg=_COLOURS.get(change.kind))
    return f"{label}  {bold(change.title)}"
