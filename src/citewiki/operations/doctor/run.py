"""The checks, in order."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from citewiki.core.errors import CitewikiError
from citewiki.operations.doctor import machine, model
from citewiki.operations.doctor import vault as in_vault
from citewiki.operations.doctor.checks import Check, Examined, checked
from citewiki.store import config
from citewiki.store.vault import NoVaultError, Vault

_OF_MACHINE = {
    "python": machine.python,
    "git": machine.git,
    "extras": machine.extras,
    "weights": machine.weights,
}
_OF_VAULT = {
    "vault": in_vault.folder,
    "schema": in_vault.schema,
    "settings": in_vault.settings,
    "users": in_vault.users,
    "history": in_vault.history,
    "index": in_vault.index,
    "disk": in_vault.disk,
    "lock": in_vault.lock,
}


def examine(folder: str, flags: dict[str, Any]) -> Examined:
    """`flags` are those that choose a model."""
    checks = [checked(name, look) for name, look in _OF_MACHINE.items()]
    try:
        vault = Vault.find(Path(folder))
    except (CitewikiError, OSError) as error:
        is_outside = isinstance(error, NoVaultError) and folder == "."
        checks.append(Check("vault", "note" if is_outside else "problem", str(error)))
        # A vault that does not open may have its own choice of model, or forbid this one.
        checks += _models(None, flags) if is_outside else []
    else:
        checks += [checked(name, look, vault) for name, look in _OF_VAULT.items()]
        checks += _models(vault, flags)
    return Examined(all(check.state != "problem" for check in checks), checks)


def _models(vault: Vault | None, flags: dict[str, Any]) -> Iterator[Check]:
    try:
        choice = config.choose(vault, **flags)
    except (CitewikiError, OSError) as error:
        yield Check("model", "problem", str(error))
        return
    for spec in dict.fromkeys([choice.model, *choice.by_kind.values()]):
        yield checked("model", model.replier, vault, choice, spec)
