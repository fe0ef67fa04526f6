"""Any mix of operations, with the invariants checked after each step."""

import os

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run

from invariants.histories import files, texts
from invariants.test_05_order import knowledge
from support import scripted
from support.sample_sources import assert_sound

choices = st.integers(0, 99)


class History(RuleBasedStateMachine):
    """`state` is what the wiki should hold: the text of each source, and the merges that were decided."""

    def __init__(self, new_vault):
        super().__init__()
        self.new_vault, self.vault = new_vault, new_vault("--no-git")
        self.state = self.undone = ({}, ())
        self.remarks, self.copies, self.is_keyless = [], {}, True

    def did(self, sources, merges):
        self.undone, self.state = self.state, (sources, merges)

    def subjects(self):
        return [page for page in self.vault("pages")["pages"] if page["type"] in ("concept", "entity")]

    @initialize(is_keyless=st.booleans(), first=texts, second=texts)
    def start(self, is_keyless, first, second):
        self.is_keyless = is_keyless
        self.ingest("alpha.md", first)
        self.ingest("beta.md", second)

    @rule(name=files, text=texts)
    def ingest(self, name, text):
        """A new source, or an edit of a known one."""
        sources, merges = self.state
        path = self.vault.source(name, text)
        self.vault("ingest", path) if self.is_keyless else scripted.ingest(self.vault, path)
        if sources.get(name) != text:
            self.did(sources | {name: text}, merges)

    @precondition(lambda self: self.state[0])
    @rule(choice=choices)
    def remove(self, choice):
        sources, merges = self.state
        name = sorted(sources)[choice % len(sources)]
        self.vault("remove", self.vault.inbox / name)
        self.did({own: text for own, text in sources.items() if own != name}, merges)

    @rule(choice=choices)
    def merge(self, choice):
        pages = [page for page in self.subjects() if page["origins"]]
        if len(pages) > 1:
            one, other = (pages[(choice + n) % len(pages)] for n in (0, 1))
            if self.vault("merge", one["path"], other["path"], status=None).status == 0:
                self.did(self.state[0], (*self.state[1], (one["title"], other["title"])))

    @rule()
    def undo(self):
        self.vault("undo")
        self.did(*self.undone)

    @rule(choice=choices, moves=st.booleans())
    def annotate(self, choice, moves):
        if pages := self.vault("pages")["pages"]:
            path = pages[choice % len(pages)]["path"]
            self.remarks.append(f"my remark number {len(self.remarks)}.")
            self.vault.write(path, f"{self.vault.read(path)}\n{self.remarks[-1]}\n")
            if moves:
                (self.vault.root / path).rename(self.vault.root / f"wiki/moved {len(self.remarks)}.md")
            self.vault("rebuild")

    @rule()
    def rebuild_without_the_index(self):
        for file in (self.vault.root / ".citewiki").glob("index.sqlite*"):
            file.unlink()
        assert not any(self.vault("rebuild")["pages"].values())

    @invariant()
    def is_sound(self):
        assert_sound(self.vault)

    @invariant()
    def keeps_every_copy_and_every_remark(self):
        copies = self.vault.files("raw")
        assert copies.items() >= self.copies.items()
        self.copies = copies
        pages = b"".join(self.vault.files("wiki").values()).decode()
        assert [remark for remark in self.remarks if pages.count(remark) != 1] == []

    @invariant()
    def holds_just_what_its_sources_say(self):
        sources = {(self.vault.inbox / name).as_posix(): text for name, text in self.state[0].items()}
        pages = self.vault("pages")["pages"]
        assert {page["origins"][0] for page in pages if page["type"] == "source"} == sources.keys()
        for claim in self.vault("claims")["claims"]:
            assert claim["quote"] in sources[claim["origin"]].replace(
                "[another note](beta.md)", "another note"
            )

    def teardown(self):
        sources, merges = self.state
        if self.is_keyless and sources and not merges and not self.remarks:
            at_once = self.new_vault("--no-git")
            at_once("ingest", *(self.vault.source(*own) for own in sources.items()))
            assert knowledge(self.vault) == knowledge(at_once)


def test_the_invariants_hold_after_each_step(new_vault):
    count = int(os.environ.get("HISTORIES", "3"))
    limits = settings(max_examples=count, stateful_step_count=8, phases=[Phase.generate])
    run(lambda: History(new_vault), settings=limits)
