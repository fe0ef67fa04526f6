"""The one facade. It only delegates, and each file here holds one group of its methods."""

from pathlib import Path

from citewiki.core.records.findings import Finding
from citewiki.operations.curate.conflicts import ConflictInfo
from citewiki.operations.ingest.arguments import Upload
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.init import init_vault
from citewiki.operations.lint.verify import Verified
from citewiki.operations.query.browse import ClaimInfo, PageInfo
from citewiki.operations.query.check import Verdict
from citewiki.operations.query.drafts import SourceText
from citewiki.operations.query.filters import Filters
from citewiki.operations.query.find import SearchHit
from citewiki.operations.query.results import Answer
from citewiki.operations.query.status import Status
from citewiki.operations.refresh.write import Written
from citewiki.pipeline.outcome import Outcome
from citewiki.wiki.adding import AddingSources
from citewiki.wiki.adopting import Adopting
from citewiki.wiki.asking import AskingQuestions
from citewiki.wiki.base import StrPath
from citewiki.wiki.browsing import Browsing
from citewiki.wiki.curating import Curating
from citewiki.wiki.hooks import HOOKS
from citewiki.wiki.keeping_up import KeepingUp
from citewiki.wiki.linting import Linting
from citewiki.wiki.memory import Remembering
from citewiki.wiki.oversight import Overseeing
from citewiki.wiki.reviewing import Reviewing
from citewiki.wiki.tasks import TakingTasks
from citewiki.wiki.team import Teamwork
from citewiki.wiki.verifying import KeepingBooks
from citewiki.wiki.watching import Watching
from citewiki.wiki.writing import WritingPages

__all__ = [
    "Answer",
    "ClaimInfo",
    "ConflictInfo",
    "Filters",
    "Finding",
    "Ingested",
    "Outcome",
    "PageInfo",
    "SearchHit",
    "SourceText",
    "Status",
    "Upload",
    "Verdict",
    "Verified",
    "Wiki",
    "Written",
]


class Wiki(
    AddingSources,
    Adopting,
    AskingQuestions,
    Browsing,
    Curating,
    KeepingBooks,
    KeepingUp,
    Linting,
    Overseeing,
    Remembering,
    Reviewing,
    TakingTasks,
    Teamwork,
    Watching,
    WritingPages,
):
    """A vault, found from `path` upward.

    `model` and the arguments after it default to the environment and the user's config, and then to
    `builtin`. `progress` is called as long work goes on.
    """

    @classmethod
    def init(cls, path: StrPath = ".", *, preset: str = "general", git: bool = True) -> "Wiki":
        """Make a vault, or open the one that is there."""
        return cls(init_vault(Path(path), preset=preset, use_git=git, hooks=HOOKS).vault.root)
