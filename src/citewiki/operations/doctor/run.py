"""The checks, in order."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from citewiki.core.errors import CitewikiError
from citewiki.operations.doctor import machine
from citewiki.operations.doctor import vault as vault_checks
from citewiki.operations.doctor.model import check_model
from citewiki.operations.doctor.results import Check, Diagnosis, DoctorReport
from citewiki.store import config
from citewiki.store.vault import NoVaultError, Vault

_MACHINE_CHECKS = {
    "python": machine.check_python,
    "git": machine.check_git,
    "extras": machine.check_extras,
    "weights": machine.check_weights,
}
_VAULT_CHECKS = {
    "vault": vault_checks.check_folder,
    "schema": vault_checks.check_schema,
    "settings": vault_checks.check_settings,
    "users": vault_checks.check_users,
    "history": vault_checks.check_history,
    "index": vault_checks.check_index,
    "disk": vault_checks.check_disk,
    "lock": vault_checks.check_lock,
}


def run_checks(folder: str, model_flags: dict[str, Any]) -> DoctorReport:
    """Check this machine, the vault at `folder`, and the models that the flags and the config choose."""
    checks = [_run_check(name, check) for name, check in _MACHINE_CHECKS.items()]
    checks += _check_vault_and_models(folder, model_flags)
    has_problem = any(check.state == "problem" for check in checks)
    return DoctorReport(ok=not has_problem, checks=checks)


def _check_vault_and_models(folder: str, model_flags: dict[str, Any]) -> list[Check]:
    try:
        vault = Vault.find(Path(folder))
    except (CitewikiError, OSError) as error:
        if isinstance(error, NoVaultError) and folder == ".":
            return [Check("vault", "note", str(error)), *_check_models(None, model_flags)]
        # No model is called, since a vault that does not open may choose another one, or forbid this one.
        return [Check("vault", "problem", str(error))]
    checks = [_run_check(name, partial(check, vault)) for name, check in _VAULT_CHECKS.items()]
    return checks + _check_models(vault, model_flags)


def _check_models(vault: Vault | None, model_flags: dict[str, Any]) -> list[Check]:
    try:
        models = config.choose(vault, **model_flags)
    except (CitewikiError, OSError) as error:
        return [Check("model", "problem", str(error))]
    specs = dict.fromkeys([models.model, *models.by_kind.values()])
    return [_run_check("model", partial(check_model, vault, models, spec)) for spec in specs]


def _run_check(name: str, check: Callable[[], Diagnosis]) -> Check:
    """Run one check. An error becomes its result, so that one run reports every problem."""
    try:
        diagnosis = check()
    except CitewikiError as error:
        return Check(name, "problem", str(error))
    except OSError as error:
        return Check(name, "problem", f"{error}. Make sure that it exists, and that this account may use it.")
    return Check(name, diagnosis.state, diagnosis.message)
