"""Reads YAML and TOML within limits, since a few lines of either can take all the memory or the stack."""

import re
import tomllib
from dataclasses import dataclass
from typing import Any

DEEPEST_NESTING = 50
MOST_CHARACTERS = 1_000_000
MOST_YAML_VALUES = 50_000
ALIAS_GROWTH = 20
"""How many times its own length a YAML text may come to, once its aliases are written out."""

_TOO_DEEP = f"nested more than {DEEPEST_NESTING} levels deep"
_TOO_LONG = f"longer than the limit of {MOST_CHARACTERS:,} characters"
_TOML_KEY_PART = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_DEEP_TOML_KEY = re.compile(rf"(?:\.[ \t]*+(?:{_TOML_KEY_PART})[ \t]*+){{{DEEPEST_NESTING}}}")


class DataLimitError(ValueError):
    """The message completes the sentence "The data is ..."."""


@dataclass
class _Extent:
    """The characters and the levels of nesting in a YAML node, with its aliases written out."""

    size: int = 0
    height: int = 0
    anchor: str | None = None


def load_yaml(text: str, *, fast: bool = False) -> Any:
    """Return the value, with every scalar as a string. Raise DataLimitError or yaml.YAMLError.

    `fast` uses libyaml where it is installed, which differs from PyYAML's own parser on odd input.
    """
    import yaml

    loader: Any = yaml.CBaseLoader if fast and yaml.__with_libyaml__ else yaml.BaseLoader
    _check_yaml(text, loader)
    return yaml.load(text, loader)


def _check_yaml(text: str, loader: Any) -> None:
    """Measure the value from the parser's events, which need neither recursion nor copies."""
    import yaml

    if len(text) > MOST_CHARACTERS:
        raise DataLimitError(_TOO_LONG)
    size = 0
    anchored: dict[str | None, _Extent] = {}
    open_nodes = [_Extent()]
    for count, event in enumerate(yaml.parse(text, loader)):
        finished = _Extent()
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append(_Extent(size=1, height=1, anchor=event.anchor))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            finished = open_nodes.pop()
            anchored[finished.anchor] = finished
        elif isinstance(event, yaml.ScalarEvent):
            finished = _Extent(size=len(event.value) + 1)
            anchored[event.anchor] = finished
            size += finished.size
        elif isinstance(event, yaml.AliasEvent):
            # The loader rejects an alias whose anchor is unknown or still open.
            finished = anchored.get(event.anchor, finished)
            size += finished.size
        parent = open_nodes[-1]
        parent.size += finished.size
        parent.height = max(parent.height, finished.height + 1)

        if len(open_nodes) - 1 + finished.height > DEEPEST_NESTING:
            raise DataLimitError(_TOO_DEEP)
        if count > MOST_YAML_VALUES:
            raise DataLimitError(f"longer than the limit of {MOST_YAML_VALUES:,} values")
        if size > ALIAS_GROWTH * len(text):
            raise DataLimitError(f"expanded by YAML aliases to more than {ALIAS_GROWTH} times its length")


def load_toml(text: str) -> dict[str, Any]:
    """Return the table. Raise DataLimitError or tomllib.TOMLDecodeError."""
    if len(text) > MOST_CHARACTERS:
        raise DataLimitError(_TOO_LONG)
    # tomllib's memory grows with the square of the number of parts in a dotted key.
    if _DEEP_TOML_KEY.search(text):
        raise DataLimitError(_TOO_DEEP)
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise DataLimitError(_TOO_DEEP) from None
    _check_depth(table, 0)
    return table


def _check_depth(value: object, depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise DataLimitError(_TOO_DEEP)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, depth + 1)
