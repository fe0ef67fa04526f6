"""What every part of the facade shares: the vault, the chosen model, and who may call what."""

import functools
import inspect
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import fields, is_dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from citewiki.core.records.progress import Report, unreported
from citewiki.core.roles import Role, may, plain_name, require
from citewiki.llm.budget import Budget
from citewiki.operations.query.asker import Asker
from citewiki.operations.refresh import jobs
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.upgrade.stored_credentials import is_checked, withhold_stored_credentials
from citewiki.store import config
from citewiki.store.access.roster import read_roster
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.team.access.result_filter import screen
from citewiki.text.length import check_lengths
from citewiki.text.secrets.redaction import Redactor
from citewiki.text.sentences import one_line
from citewiki.wiki.hooks import HOOKS

StrPath = str | PathLike[str]
Method = TypeVar("Method", bound=Callable[..., Any])
_WITHOUT_UPGRADE = ("verify", "rebuild")
"""These must work on a damaged vault."""
_STORED_TEXTS = frozenset({"question", "instruction", "note", "reason"})
"""Parameters whose text can land on a page, and so must hold no credential."""


def needs(role: Role) -> Callable[[Method], Method]:
    """The least role that may call a method. One that names none is for admins.

    The method's texts are held to the limit on length here, for every interface alike.
    """

    def guard(method: Method) -> Method:
        signature = inspect.signature(method)

        @functools.wraps(method)
        def guarded(self: "Base", *arguments: Any, **options: Any) -> Any:
            require(self._vault.actor, role, method.__name__)
            call = signature.bind(self, *arguments, **options)
            check_lengths(**call.arguments)
            if method.__name__ != "ingest":  # It withholds credentials itself, and reports them.
                for name in _STORED_TEXTS.intersection(call.arguments):
                    call.arguments[name] = Redactor().record(call.arguments[name])
            if method.__name__ not in _WITHOUT_UPGRADE:
                self._upgrade()
            result = method(*call.args, **call.kwargs)
            self._screen(result)
            return result

        guarded.role = role  # type: ignore[attr-defined]
        return guarded  # type: ignore[return-value]

    return guard


class Base:
    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and not name.startswith("_") and not hasattr(member, "role"):
                setattr(cls, name, needs("admin")(member))

    def __init__(
        self,
        path: StrPath = ".",
        *,
        user: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        parallel: int | None = None,
        timeout: float | None = None,
        progress: Report = unreported,
    ) -> None:
        self._vault = Vault.find(Path(path))
        if user is not None:
            self._vault = replace(self._vault, actor=read_roster(self.root).actor(plain_name(user)))
        self._connection = (base_url, parallel, timeout)
        self._choice = config.choose(self._vault, model, *self._connection)
        self._report = progress
        self._asker = Asker(self._context())

    @property
    def root(self) -> Path:
        """The vault's folder."""
        return self._vault.root

    def _reading(self) -> AbstractContextManager[View]:
        self._upgrade()
        return reading(self._vault, self._report)

    def _upgrade(self) -> None:
        """Withhold stored credentials, once on each machine, before anything can show them."""
        if not is_checked(self._vault):
            for note in withhold_stored_credentials(self._context()):
                logging.getLogger("citewiki").warning(one_line(note))

    def _screen(self, result: object) -> None:
        """No method has to remember this, whether it returns an outcome or holds one."""
        if not may(self._vault.actor, "admin") and is_dataclass(result):
            for outcome in (result, *(getattr(result, own.name) for own in fields(result))):
                if isinstance(outcome, Outcome):
                    with self._reading() as view:
                        screen(view, outcome)

    def _context(self, model: str | None = None) -> RunContext:
        """Return what an operation is given. `model` takes the place of the chosen one for this call."""
        models = config.choose(self._vault, model, *self._connection) if model else self._choice
        return RunContext(self._vault, HOOKS, models, self._report)

    def _run_job(self, job: jobs.Job, budget: Budget | None = None) -> Outcome:
        context = self._context()
        return jobs.run(context, context.new_runner(budget), job)
