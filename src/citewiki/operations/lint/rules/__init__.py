"""Lint rules. Each is a small function from the wiki to its problems, with a stable code.

Every module here is imported, so a new rule is one function under `@rule`, in any of them or a new one.
"""

import pkgutil
from importlib import import_module

from citewiki.operations.lint.rules.rule import RULES
from citewiki.operations.lint.rules.site import Site

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["RULES", "Site"]
