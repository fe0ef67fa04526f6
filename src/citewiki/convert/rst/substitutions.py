"""Bounds reStructuredText's substitutions, with which a few lines can expand to gigabytes."""

from typing import Any

from docutils import nodes
from docutils.readers import standalone

from citewiki.convert.files import ExpansionError

# What substitutions may add to any document, and what they may add for each character of it.
_FREE_CHARACTERS = 1_000_000
_CHARACTERS_PER_CHARACTER = 10
_FREE_NODES = 10_000
_NODES_PER_CHARACTER = 1


class BoundedReader(standalone.Reader):  # type: ignore[type-arg]
    """Reads as docutils does, and raises ExpansionError when substitutions add too much."""

    def parse(self) -> None:
        super().parse()
        document: Any = self.document
        document.substitution_defs = _MeteredDefinitions(document.substitution_defs, len(self.input or ""))


class _MeteredDefinitions(dict[str, nodes.substitution_definition]):
    """docutils looks a definition up once for each copy that it makes, in a cycle of definitions too."""

    def __init__(self, definitions: dict[str, nodes.substitution_definition], source_length: int) -> None:
        super().__init__(definitions)
        self._characters_left = _FREE_CHARACTERS + _CHARACTERS_PER_CHARACTER * source_length
        self._nodes_left = _FREE_NODES + _NODES_PER_CHARACTER * source_length

    def __getitem__(self, name: str) -> nodes.substitution_definition:
        definition = super().__getitem__(name)
        self._characters_left -= len(definition.astext())
        self._nodes_left -= sum(1 for _ in definition.findall())
        if self._characters_left < 0 or self._nodes_left < 0:
            raise ExpansionError(
                f"its substitution |{name}| expands to far more text than the file holds",
                "Write the text out, or remove the substitutions that repeat one another.",
            )
        return definition
