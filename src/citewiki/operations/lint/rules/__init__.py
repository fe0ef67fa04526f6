"""The lint rules.

To add a rule, write one function under `@rule` in any module here, or in a new one. Every module in this
folder is imported, and `lint --rules` and the reference take their text from the function's docstring.
"""

import pkgutil
from importlib import import_module

from citewiki.operations.lint.rule import REGISTRY, Rule


def _load_rules() -> dict[str, Rule]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return REGISTRY


RULES = _load_rules()
"""All rules, by code."""
