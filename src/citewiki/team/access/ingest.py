"""Checking a user's rights before the ingest that they ask for."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

from citewiki.core.roles import require
from citewiki.llm.backends.retirement import retirement_notices
from citewiki.llm.budget import Budget
from citewiki.operations.ingest.arguments import IngestOptions, Upload
from citewiki.operations.ingest.permissions import check_targets, checked_access
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.ingest.run import ingest
from citewiki.pipeline.context import RunContext
from citewiki.team.access.set_access import empty_group_warnings


def ingest_as_user(
    context: RunContext,
    targets: Sequence[str | PathLike[str] | Upload],
    options: IngestOptions,
    budget: Budget,
    *,
    scheduler: str | None,
    dry_run: bool,
) -> Ingested:
    """Check that the vault's user may name these targets and options, and then ingest."""
    vault = context.vault
    check_targets(vault, targets)
    restrictions = (options.mask, options.local_only)
    if any(restriction is not None and not restriction for restriction in restrictions):
        require(vault.actor, "admin", "turning off mask or local-only for a source")
    if scheduler is not None:
        require(vault.actor, "admin", "naming a scheduler")
    options = replace(options, access=checked_access(vault, options.access))

    result = ingest(context, targets, options, budget, scheduler=scheduler, dry_run=dry_run)
    result.warnings += empty_group_warnings(vault, options.access)
    if dry_run:
        result.warnings += retirement_notices([context.models.model, *context.models.by_kind.values()])
    return result
