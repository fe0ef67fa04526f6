"""Addresses, on a loopback server. All people and works here are fiction."""

import gzip

import pytest

from citewiki.operations.ingest.fetch import download
from citewiki.operations.ingest.find.addresses import arxiv_addresses, as_address

PAGE = "<title>Weirs</title><nav>Home</nav><p>The Elbe has forty weirs.</p><img alt='A weir' src='/a.png'>"


def test_a_page_is_kept_and_known_by_its_address(vault, site):
    address = site.serve("/weirs.php?id=1", PAGE)
    (source,) = vault("ingest", f"{address}#top")["sources"]

    assert (source["origin"], source["title"]) == (address, "Weirs")
    assert list(vault.files("raw/_versions").values()) == [PAGE.encode()]
    text = vault.read(source["text_path"])
    assert "forty weirs" in text and "Home" not in text
    assert "![" not in text + vault.read("wiki/sources/Weirs.md")
    assert site.requested_paths == ["/weirs.php?id=1"]


def test_only_changed_bytes_are_converted(vault, site, conversions):
    address = site.serve("/", PAGE)
    states = [vault("ingest", address)["sources"][0]["state"] for _ in range(2)]
    site.serve("/", PAGE.replace("forty", "fifty"))

    assert [*states, vault("ingest", address)["sources"][0]["state"]] == ["added", "unchanged", "updated"]
    assert len(conversions) == len(vault.files("raw/_versions")) == 2


@pytest.mark.parametrize(
    ("path", "content_type", "body", "expected_text"),
    [
        ("/a.md", "text/plain", "# Weirs\n\nThey **leak**.", "They leak."),
        ("/blob/a.py", "text/html", "<p>They leak.</p>", "They leak."),
        ("/a", "text/html; charset=koi8-r", "<p>Да.</p>".encode("koi8-r"), "Да."),
    ],
)
def test_the_server_tells_the_format(vault, site, path, content_type, body, expected_text):
    (source,) = vault("ingest", site.serve(path, body, content_type))["sources"]
    assert expected_text in vault.read(source["text_path"])


def test_a_list_of_addresses_fails_one_by_one(vault, site, pdf):
    paper = site.serve("/get", pdf("Gates jam."), "application/octet-stream")
    moved = site.serve("/old", status=301, Location=site.serve("/new", PAGE))
    address_list = f"\ufeff# Reading\r\n{paper}\r\n\r\n- {moved}\r\n{site.root}/gone\r\n"

    sources = {
        source["origin"]: source for source in vault.add("links.txt", address_list, status=1)["sources"]
    }

    assert [sources[address]["state"] for address in (paper, moved)] == ["added", "added"]
    assert "404" in sources[f"{site.root}/gone"]["error"]


def test_a_list_that_is_not_named_fetches_nothing(vault, site):
    vault.write("raw/links.txt", site.serve("/", PAGE))
    assert "named" in vault("ingest")["skipped"][0]["reason"]
    assert site.requested_paths == []


def test_a_login_is_not_stored(vault, site):
    site.serve("/", PAGE)
    vault("ingest", site.root.replace("//", "//ida:sesame42@") + "/")
    assert not any(b"sesame42" in data for data in vault.files().values())


def test_a_slow_looping_oversized_or_file_download_is_refused(vault, site, monkeypatch):
    def drip():
        while not site.closing.wait(0.05):
            yield b"."

    def error(address, *options):
        return vault("ingest", address, *options, status=1)["sources"][0]["error"]

    monkeypatch.setattr(download, "LARGEST_DOWNLOAD", 1 << 20)
    assert "timed out" in error(site.serve("/drip", drip), "--fetch-timeout", 0.3)
    assert "redirects more" in error(site.serve("/loop", status=302, Location="/loop"))
    assert "limit of 1 MB" in error(site.serve("/said", Content_Length=2 << 20))
    assert "limit of 1 MB" in error(
        site.serve("/zip", gzip.compress(bytes(2 << 20)), Content_Encoding="gzip")
    )
    secret = vault.source("secret.txt", "The code is 4711.")
    assert "Cannot fetch" in error(site.serve("/file", status=302, Location=secret.as_uri()))
    assert not vault.files("text")


@pytest.mark.parametrize(
    ("spelling", "paper"),
    [
        ("https://arxiv.org/abs/2601.01234", "2601.01234"),
        ("http://www.arxiv.org/pdf/2601.01234v2.pdf", "2601.01234v2"),
        ("https://arxiv.org/html/2601.01234v1/#S2", "2601.01234v1"),
        ("arXiv:hep-th/9901001", "hep-th/9901001"),
    ],
)
def test_each_spelling_of_an_arxiv_address_names_the_same_paper(site, spelling, paper):
    assert arxiv_addresses(as_address(spelling)) == (f"{site.root}/pdf/{paper}", f"{site.root}/abs/{paper}")


def test_an_arxiv_address_gives_the_paper(vault, site, pdf):
    facts = {"title": "On Weirs", "author": "Voss, Ida", "date": "2026/01/05"}
    meta_tags = "".join(f'<meta name="citation_{key}" content="{value}">' for key, value in facts.items())
    site.serve("/abs/2601.01234", f"{meta_tags}<p>Abstract only.</p>")
    site.serve("/pdf/2601.01234", pdf("The whole paper."), "application/pdf")
    address = "https://arxiv.org/abs/2601.01234"
    assert arxiv_addresses(address)[0].startswith(site.root)

    (source,) = vault("ingest", address)["sources"]

    assert (source["origin"], source["title"]) == (address, "On Weirs")
    assert "The whole paper." in vault.read(source["text_path"])
    assert "2026-01-05" in vault.read("wiki/sources/On Weirs.md")
    assert vault("ingest", address)["sources"][0]["state"] == "unchanged"
