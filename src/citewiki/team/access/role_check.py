"""Who may call which method of the facade, and what happens around every such call."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from citewiki.core.roles import Role, require
from citewiki.team.access.result_filter import filter_result
from citewiki.team.session import VaultSession
from citewiki.text.length import check_lengths
from citewiki.text.secrets.redaction import Redactor

Method = TypeVar("Method", bound=Callable[..., Any])

_STORED_TEXT_PARAMETERS = frozenset({"question", "instruction", "note", "reason"})
"""The text of these parameters can end up on a page, and so must hold no credential."""


class RoleChecked:
    """The base of the facade. It denies by default: a public method that names no role is for admins."""

    session: VaultSession

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            is_public_method = inspect.isfunction(member) and not name.startswith("_")
            if is_public_method and not hasattr(member, "role"):
                setattr(cls, name, requires("admin")(member))


def requires(
    role: Role, *, withholds_credentials_itself: bool = False, works_on_damaged_vault: bool = False
) -> Callable[[Method], Method]:
    """Name the lowest role that may call a method. The method then has it as its attribute `role`.

    Every interface goes through here, so this is also where overlong texts are refused, credentials are
    taken out of the arguments and of an older vault, and the result is reduced to what the user may see.
    """

    def decorate(method: Method) -> Method:
        signature = inspect.signature(method)

        @functools.wraps(method)
        def checked_method(self: RoleChecked, *arguments: Any, **options: Any) -> Any:
            require(self.session.vault.actor, role, method.__name__)
            call = signature.bind(self, *arguments, **options)
            check_lengths(**call.arguments)
            if not withholds_credentials_itself:
                _withhold_credentials(call)
            if not works_on_damaged_vault:
                self.session.ensure_credentials_withheld()
            result = method(*call.args, **call.kwargs)
            filter_result(self.session, result)
            return result

        checked_method.role = role  # type: ignore[attr-defined]
        return checked_method  # type: ignore[return-value]

    return decorate


def _withhold_credentials(call: inspect.BoundArguments) -> None:
    for name in _STORED_TEXT_PARAMETERS.intersection(call.arguments):
        call.arguments[name] = Redactor().record(call.arguments[name])
