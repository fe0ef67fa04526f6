"""The command line. It translates arguments, results and errors, and no more.

Each module here registers its commands as it is imported. One whose name starts with `_` is slow to
load, and is imported when it is needed.
"""

import gc
import pkgutil
from importlib import import_module

from citewiki.interfaces.cli.frame import main

# Records hold no cycles, and looking for some at the usual rate takes a tenth of a command's time.
gc.set_threshold(50_000)

for _module in pkgutil.iter_modules(__path__):
    if not _module.name.startswith("_"):
        import_module(f"{__name__}.{_module.name}")

__all__ = ["main"]
