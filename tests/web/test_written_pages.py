"""What a writer may put on a page, as the static site shows it in Chromium. The server shares its markup."""

import os
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect

from support import scripted
from support.cli_driver import Driver, isolate
from support.web_server import serving

SOURCE = """# Pump notes

The Bilge Pump lifts 40 litres a minute. The Bilge Pump was painted green.

Start the Bilge Pump with `prime()` like this:

```
def start():
    prime()
```
"""
PAGE = r"""The pump lifts 40 litres a minute once it is started. [@{40 litres}, {def start}]
So its flow is $\frac{v}{t}$ at best. [~{40 litres}] A bilge is the lowest part of a hull. [background]

- Start it by priming: [@{like this}]
  - It needs no tools. [~{like this}]

Odd formulas such as $\text{a<b c}$ and $\nosuchcommand{x}$ stay harmless. [~{40 litres}]

| Part | Rate |
|---|---|
| Pump | 40 litres a minute [@{40 litres}] |
"""


@dataclass
class ExportedPage:
    vault: Driver
    url: str


@pytest.fixture(scope="module")
def pump_page(tmp_path_factory):
    """The vault, and the address of the pump's page in its exported site."""
    home = tmp_path_factory.mktemp("written")
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, home)
        vault = Driver(home / "vault")
        vault("init", "--no-git")
        scripted.ingest(vault, vault.source("pump.md", SOURCE), write=scripted.writing({"Bilge Pump": PAGE}))
        vault("export", "site", home / "site")
    return ExportedPage(vault, url=(home / "site/wiki/concepts/Bilge Pump.html").as_uri())


def test_one_mark_shows_all_quotes_of_a_passage_with_their_code(tab, pump_page):
    tab.goto(pump_page.url)
    tab.locator(".fact .cite").first.hover()
    tooltip = tab.get_by_role("tooltip")
    expect(tooltip.locator(".credit")).to_have_count(2)
    expect(tooltip).to_contain_text("lifts 40 litres a minute")
    assert tooltip.locator("pre").text_content() == "def start():\n    prime()\n"
    tab.keyboard.press("Escape")
    tab.locator("li .fact .cite").hover()
    expect(tooltip.locator("code")).to_have_text("prime()")
    tab.locator("li .fact .cite").click()
    expect(tab.frame_locator(".pane iframe").locator(".quoted code")).to_have_text("prime()")


def test_a_tap_reaches_each_of_several_quotes(new_tab, pump_page):
    tab = new_tab(has_touch=True, viewport={"width": 390, "height": 800})
    tab.goto(pump_page.url)
    tab.locator(".fact .cite").first.tap()
    tab.get_by_role("tooltip").get_by_role("link").last.tap()
    expect(tab.frame_locator(".pane iframe").locator(":target")).to_contain_text("def start():")


def test_inferences_and_background_have_marks_of_their_own(tab, pump_page):
    tab.goto(pump_page.url)
    inference = tab.locator("article .inference").first
    expect(inference.locator(".cite")).to_have_text("~2")
    assert inference.text_content().startswith("So its flow is")
    expect(tab.locator("article .background .cite")).to_have_text("uncited")
    expect(tab.locator("article li li .inference")).to_contain_text("It needs no tools.")
    expect(tab.locator("article td .fact")).to_contain_text("40 litres a minute")


def test_formulas_are_drawn_and_hold_no_html(tab, pump_page):
    tab.goto(pump_page.url)
    expect(tab.locator("article math mfrac")).to_be_visible()
    passage = tab.locator("article .inference", has_text="Odd formulas")
    expect(passage.locator("mtext")).to_have_text("a<b c")
    expect(passage.locator("code")).to_have_text(r"\nosuchcommand{x}")


def test_the_servers_screens_show_the_code_of_quotes(vault):
    vault.add("a.md", "# Orbit\n\nOrbit weighs 120 kg with `boost` at launch.\n")
    vault.add("b.md", "# Orbit\n\nOrbit weighs 150 kg with `boost` at launch.\n")
    with serving(vault, os.environ) as server:
        for address in ("/", "/disagreements"):
            assert "150 kg with <code>boost</code> at launch." in server.http.get(address).text, address


def test_unused_quotes_are_in_the_reader_and_in_claims_and_not_on_the_page(tab, pump_page):
    vault = pump_page.vault
    assert "painted green" not in vault.page("Bilge Pump")
    assert "painted green" in vault("claims", "--page", "Bilge Pump").stdout
    tab.goto(pump_page.url)
    tab.get_by_text("Quotes that this page does not use").click()
    expect(tab.locator(".unused li")).to_contain_text(["painted green"])
    expect(tab.locator(".unused li")).to_have_count(1)
