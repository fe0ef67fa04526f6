"""One history's vault, and what the run knows of it without asking citewiki."""

import json
import shutil
from contextlib import contextmanager

from support import scripted
from support.cli_driver import Driver


def scripted_reply(call):
    return scripted.reply({"kind": call.kind, "input": call.input})


class World:
    def __init__(self, folder, server, rng):
        self.folder = folder
        self.server = server
        (folder / "live").mkdir()
        self.vault = Driver(folder / "live/vault")
        self.has_model = rng.random() < 0.5
        self.steps = []
        self.remarks = []
        """What a person typed into pages."""
        self.markers = {}
        """By a source's origin, a word that each of its versions has, and no other source."""
        self.has_typed = False
        self.sources_made = 0
        server.script = scripted_reply
        self.vault("init")
        self.vault("users", "add", "outsider")
        self.vault("users", "add", "reviewer", "--role", "admin")
        if rng.random() < 0.25:
            self.vault.write("citewiki.toml", f'approval = ["Zorvane"]\n{self.vault.read("citewiki.toml")}')

    @property
    def proposals(self):
        return [json.loads(file.read_bytes()) for file in self.vault.root.glob(".citewiki/proposals/*.json")]

    @property
    def model(self):
        return (*self.server.options("openai"), "--parallel", "1") if self.has_model else ()

    @contextmanager
    def restored_afterwards(self):
        """Users are filed under the vault's path, so both runs of a step happen at that path."""
        live = self.folder / "live"
        aside = self.folder / "before"
        shutil.rmtree(aside, ignore_errors=True)
        shutil.copytree(live, aside)
        yield
        shutil.rmtree(self.folder / "baseline", ignore_errors=True)
        live.rename(self.folder / "baseline")
        aside.rename(live)
