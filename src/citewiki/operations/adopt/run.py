"""`adopt`: find out how an existing wiki is laid out, and make it a vault."""

from collections.abc import Sequence
from pathlib import Path

from citewiki.operations.adopt.create_vault import create_vault
from citewiki.operations.adopt.survey import Survey, survey
from citewiki.pipeline.hooks import Hooks


def adopt_wiki(folder: Path, sources: Sequence[Path], hooks: Hooks, *, dry_run: bool) -> Survey:
    wiki_survey = survey(folder, sources)
    if not dry_run:
        create_vault(wiki_survey, hooks)
    return wiki_survey
