"""The drafts that `make demo` writes to its vault."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_drafts_write_every_page_and_a_second_run_changes_nothing(vault):
    def run_demo():
        vault("ingest", EXAMPLES / "sources")
        for draft in sorted((EXAMPLES / "drafts").iterdir()):
            vault("write", draft, "--judge", "rules")
        return vault.files()

    assert run_demo() == run_demo()
    for page in vault("pages")["pages"]:
        markdown = vault.page(page["path"])
        assert "No judge has read" in markdown, page["title"]
        assert "Stale" not in markdown, page["title"]
    vault("verify")
