import pytest

from support.cli_driver import Driver

ZORVANE = "# Zorvane\n\nZorvane is a ferry that crosses the sound. Zorvane carries forty cars.\n"
MIRLOW = "# Mirlow\n\nMirlow is a lighthouse on the cape. Mirlow burns oil.\n"


class Guarded(Driver):
    """The page Zorvane needs approval. The owner proposes, and Rita reviews."""

    def require(self, pages='["Zorvane"]'):
        self.write("citewiki.toml", f"approval = {pages}\n")

    def waiting(self, *options):
        return [own["id"] for own in self("review", *options)["proposals"] if own["state"] == "waiting"]

    def review(self, *words, user="rita", status=0):
        return self("review", *words, "--user", user, status=status)

    def approve(self, *options, user="rita"):
        """The oldest proposal, after a look at it."""
        return self.approve_shown(self.waiting()[0], *options, user=user)

    def approve_shown(self, proposal, *options, user="rita"):
        shown = self.review("show", proposal, user=user)
        return self.review("approve", shown["id"], *options, user=user)

    def knowledge(self):
        return {path: data for path, data in self.files().items() if path != "wiki/log.md"}


@pytest.fixture
def guarded(new_vault):
    vault = Guarded(new_vault().root)
    vault("ingest", vault.source("zorvane.md", ZORVANE), vault.source("mirlow.md", MIRLOW))
    vault.tokens = {
        name: vault("users", "add", name, "--role", role)["token"]
        for name, role in (("rita", "reviewer"), ("carl", "contributor"))
    }
    vault.require()
    return vault
