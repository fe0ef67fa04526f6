"""Adding sources, and redoing what is stale."""

from collections.abc import Sequence
from os import PathLike

from citewiki.core.roles import ForbiddenError, require
from citewiki.llm.backends.retirement import retirement_notices
from citewiki.llm.budget import Budget
from citewiki.operations.ingest.arguments import IngestOptions, Upload
from citewiki.operations.ingest.permissions import check_targets, checked_access
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.ingest.run import ingest
from citewiki.operations.refresh import jobs
from citewiki.operations.refresh.origins import allow_origins
from citewiki.pipeline.outcome import Outcome
from citewiki.team.access.set_access import empty_group
from citewiki.wiki.base import Base, StrPath, needs


class AddingSources(Base):
    @needs("contributor")
    def ingest(
        self,
        *paths: StrPath | Upload,
        model: str | None = None,
        note: str | None = None,
        focus: str | None = None,
        dry_run: bool = False,
        max_cost: float | None = None,
        price: tuple[float, float] | None = None,
        password: str = "",
        read_images: bool = False,
        again: bool = False,
        fetch_timeout: float = 120,
        access: str | None = None,
        mask: bool | None = None,
        local_only: bool | None = None,
        scheduler: str | None = None,
        encoding: str | None = None,
    ) -> Ingested:
        """Add files, folders and addresses. With none, add what changed in `raw/`.

        `max_cost` is in dollars. `price` gives them for a million tokens in and out, where the model's
        list price is not known or not yours. `access` closes the sources to all but that group.
        `scheduler` is the address of a Dask scheduler, whose workers then convert, read and embed.
        `encoding` is that of text files which are not Unicode. It is remembered with their sources.
        """
        check_targets(self._vault, paths)
        if False in (mask, local_only):
            require(self._vault.actor, "admin", "lifting a source's mark")
        if scheduler is not None:
            require(self._vault.actor, "admin", "naming a scheduler")
        access = checked_access(self._vault, access)
        context = self._context(model)
        budget = Budget(max_cost, price)
        steering = IngestOptions(
            note=note,
            focus=focus,
            password=password,
            read_images=read_images,
            again=again,
            fetch_timeout=fetch_timeout,
            access=access,
            mask=mask,
            local_only=local_only,
            encoding=encoding,
        )
        result = ingest(context, paths, steering, budget, scheduler=scheduler, dry_run=dry_run)
        result.warnings += empty_group(self._vault, access)
        if dry_run:
            result.warnings += retirement_notices([context.models.model, *context.models.by_kind.values()])
        return result

    @needs("reviewer")
    def refresh(
        self,
        *,
        max_cost: float | None = None,
        price: tuple[float, float] | None = None,
        allow: Sequence[StrPath] = (),
        password: str = "",
    ) -> Outcome:
        """Take in the sources that changed, convert outdated ones again, and redo what is stale.

        Outside the vault it follows only what you have named on this machine. `allow` names files, folders
        and addresses, and so allows the sources that came from there, also for later runs. `password` opens
        locked files.
        """
        if allow:
            if self._vault.actor:
                raise ForbiddenError("Only the owner of the vault's folder allows a path or an address.")
            allow_origins(self._vault, [allow] if isinstance(allow, str | PathLike) else allow)
        budget = Budget(max_cost, price)
        context = self._context()
        outcome = jobs.run(context, context.new_runner(budget), jobs.Job("refresh"), password=password)
        return self._asker.renew(outcome, budget)
