"""A pattern is compiled on first use, so an import does not show that it is valid."""

import gc

import citewiki.wiki  # noqa: F401
from citewiki.text.patterns import LazyPattern


def test_every_lazy_pattern_compiles():
    patterns = [value for value in gc.get_objects() if type(value) is LazyPattern]
    assert len(patterns) > 100
    for pattern in patterns:
        assert pattern.compiled.pattern == pattern.pattern
