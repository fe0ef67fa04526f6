"""One vault and one server for all these tests, so each leaves alone what the others look at."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from citewiki import Wiki
from support import scripted
from support.cli_driver import Driver, isolate
from support.web_server import serving, stock

QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
)
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 30_000


@pytest.fixture(scope="session")
def stocked(tmp_path_factory):
    """It is never changed. Servers get copies."""
    home = tmp_path_factory.mktemp("reader")
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, home)
        vault = Driver(home / "stocked")
        vault("init", "--no-git")
        stock(vault)
        return vault, dict(os.environ)


@pytest.fixture(scope="session")
def model_answers(tmp_path_factory):
    """The model of `site` replies only while this file exists."""
    file = tmp_path_factory.mktemp("model") / "answers"
    file.touch()
    return file


@pytest.fixture(scope="session")
def site(stocked, model_answers):
    vault, environment = stocked
    with serving(
        _copy(vault, "island"), environment, "--model", scripted.model(wait_for=model_answers)
    ) as server:
        yield server


@pytest.fixture(scope="session")
def team(stocked):
    """A server, and a token for each role. The offer and the manual are closed to all but the admin."""
    vault, environment = _copy(stocked[0], "team"), stocked[1]
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, vault.root.parent)
        roles = ("reader", "contributor", "admin")
        tokens = {role: vault("users", "add", role, "--role", role)["token"] for role in roles}
        for source in ("Battery offer", "manual.pdf"):
            Wiki(vault.root).set_access(source, "board")
    with serving(vault, environment) as server:
        yield server, tokens


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, which must end before the tests of another module start."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, CHROMIUMS)), None), args=QUIET
        )


@pytest.fixture
def new_tab(browser, site):
    """A test fails if a script throws, or if a page breaks its security policy."""
    contexts, faults = [], []

    def make(**options):
        contexts.append(browser.new_context(**{"base_url": site.url} | options))
        tab = contexts[-1].new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("pageerror", faults.append)
        tab.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        return tab

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def tab(new_tab):
    return new_tab()


def _copy(vault, name):
    return Driver(shutil.copytree(vault.root, vault.root.with_name(name)))
