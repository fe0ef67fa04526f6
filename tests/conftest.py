import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from support.cli_driver import Driver, isolate

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the processes under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path)


@pytest.fixture
def new_vault(tmp_path_factory):
    def make(*arguments):
        driver = Driver(tmp_path_factory.mktemp("case") / "vault")
        driver("init", *arguments)
        return driver

    return make


@pytest.fixture(scope="session")
def empty_vault(tmp_path_factory):
    home = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolate(monkeypatch, home)
        driver = Driver(home / "vault")
        driver("init")
    return driver.root


@pytest.fixture
def vault(empty_vault, tmp_path_factory):
    """A copy is much quicker than `init`. A test of several vaults takes `new_vault`."""
    driver = Driver(tmp_path_factory.mktemp("case") / "vault")
    shutil.copytree(empty_vault, driver.root, dirs_exist_ok=True)
    return driver


def pytest_xdist_auto_num_workers():
    """One more than there are cores, because tests wait for the disk and for servers."""
    return (os.cpu_count() or 1) + 1


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nIn CI a skipped test fails.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
