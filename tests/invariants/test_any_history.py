"""Any mix of operations, with the invariants checked after each step."""

import os
from dataclasses import dataclass, field, replace

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from invariants.histories import files, texts
from support import scripted
from support.sample_sources import assert_sound
from support.vault_snapshot import order_independent_knowledge

choices = st.integers(0, 99)


@dataclass(frozen=True)
class Expected:
    """What the wiki should hold."""

    sources: dict = field(default_factory=dict)
    """The text of each source, by its file's name."""
    has_merges: bool = False


class History(RuleBasedStateMachine):
    def __init__(self, new_vault):
        super().__init__()
        self.new_vault = new_vault
        self.vault = new_vault("--no-git")
        self.expected = Expected()
        self.expected_after_undo = Expected()
        self.remarks = []
        self.copies = {}
        self.is_keyless = True

    def expect(self, expected):
        self.expected_after_undo = self.expected
        self.expected = expected

    def subjects(self):
        return [page for page in self.vault("pages")["pages"] if page["type"] in ("concept", "entity")]

    @initialize(is_keyless=st.booleans(), first=texts, second=texts)
    def start(self, is_keyless, first, second):
        self.is_keyless = is_keyless
        self.ingest("alpha.md", first)
        self.ingest("beta.md", second)

    @rule(name=files, text=texts)
    def ingest(self, name, text):
        """Add a new source, or edit a known one."""
        path = self.vault.source(name, text)
        if self.is_keyless:
            self.vault("ingest", path)
        else:
            scripted.ingest(self.vault, path)
        if self.expected.sources.get(name) != text:
            self.expect(replace(self.expected, sources=self.expected.sources | {name: text}))

    @precondition(lambda self: self.expected.sources)
    @rule(choice=choices)
    def remove(self, choice):
        sources = dict(self.expected.sources)
        name = sorted(sources)[choice % len(sources)]
        self.vault("remove", self.vault.inbox / name)
        del sources[name]
        self.expect(replace(self.expected, sources=sources))

    @rule(choice=choices)
    def merge(self, choice):
        paths = [page["path"] for page in self.subjects() if page["origins"]]
        if len(paths) < 2:
            return
        first_path = paths[choice % len(paths)]
        second_path = paths[(choice + 1) % len(paths)]
        if self.vault("merge", first_path, second_path, status=None).status == 0:
            self.expect(replace(self.expected, has_merges=True))

    @rule()
    def undo(self):
        self.vault("undo")
        self.expect(self.expected_after_undo)

    @rule(choice=choices, moves=st.booleans())
    def annotate(self, choice, moves):
        pages = self.vault("pages")["pages"]
        if not pages:
            return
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
        sources = {(self.vault.inbox / name).as_posix(): text for name, text in self.expected.sources.items()}
        pages = self.vault("pages")["pages"]
        assert {page["origins"][0] for page in pages if page["type"] == "source"} == sources.keys()
        for claim in self.vault("claims")["claims"]:
            plain_text = sources[claim["origin"]].replace("[another note](beta.md)", "another note")
            assert claim["quote"] in plain_text

    def teardown(self):
        """Compare the wiki with one that got the same sources in one batch."""
        sources = self.expected.sources
        if self.is_keyless and sources and not self.expected.has_merges and not self.remarks:
            at_once = self.new_vault("--no-git")
            paths = [self.vault.source(name, text) for name, text in sources.items()]
            at_once("ingest", *paths)
            assert order_independent_knowledge(self.vault) == order_independent_knowledge(at_once)


def test_the_invariants_hold_after_each_step(new_vault):
    count = int(os.environ.get("HISTORIES", "3"))
    limits = settings(max_examples=count, stateful_step_count=8, phases=[Phase.generate])
    run_state_machine_as_test(lambda: History(new_vault), settings=limits)
