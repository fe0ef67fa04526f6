import json

import pytest

from support import scripted
from support.cli_driver import Driver

ZORVANE = "# Zorvane\n\nZorvane is a ferry that crosses the sound. Zorvane carries forty cars.\n"
MIRLOW = "# Mirlow\n\nMirlow is a lighthouse on the cape. Mirlow burns oil.\n"


class ReviewedVault(Driver):
    """A vault in which the page Zorvane needs approval. The owner and Carl propose, and Rita reviews."""

    def __init__(self, root):
        super().__init__(root)
        self.tokens = {}

    def require_approval(self, pages='["Zorvane"]'):
        self.write("citewiki.toml", f"approval = {pages}\n")

    def waiting(self, *options):
        """Return the ids of the proposals that wait."""
        proposals = self("review", *options)["proposals"]
        return [proposal["id"] for proposal in proposals if proposal["state"] == "waiting"]

    def answer_tasks(self, **overrides):
        """This differs from `scripted.answer_all` in that the work may end as a proposal."""
        while task := self("tasks", "next", status=None)["task"]:
            reply = json.dumps(scripted.reply(task, **overrides))
            self.plain("tasks", "submit", task["id"], "-", stdin=reply)

    def review(self, *words, user="rita", status=0):
        return self("review", *words, "--user", user, status=status)

    def approve(self, *options, user="rita"):
        """Look at the oldest proposal, and approve it."""
        return self.approve_shown(self.waiting()[0], *options, user=user)

    def approve_shown(self, proposal, *options, user="rita"):
        shown = self.review("show", proposal, user=user)
        return self.review("approve", shown["id"], *options, user=user)

    def files_except_log(self):
        return {path: data for path, data in self.files().items() if path != "wiki/log.md"}


def build_reviewed_vault(root):
    vault = ReviewedVault(root)
    vault("init")
    vault("ingest", vault.source("zorvane.md", ZORVANE), vault.source("mirlow.md", MIRLOW))
    for name, role in (("rita", "reviewer"), ("carl", "contributor")):
        vault.tokens[name] = vault("users", "add", name, "--role", role)["token"]
    vault.require_approval()
    return vault


@pytest.fixture
def reviewed(built_once):
    return built_once(build_reviewed_vault)
