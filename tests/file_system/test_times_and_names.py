"""Edits that keep a file's time, locales that are not UTF-8, and CSV for spreadsheets."""

import csv
import io
import json
import os
import subprocess
import sys

from support.cli_driver import Driver
from support.sample_sources import FERRY, assert_sound, path_of

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
CAFE = "# Café Müller\n\nCafé Müller is a bakery in Marlock. Café Müller sells rye bread.\n"


def edit_keeping_time(file, old, new):
    status = file.stat()
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_search_sees_an_edit_that_keeps_the_time(vault):
    vault.add("ferry.md", FERRY)
    page = vault.root / path_of(vault, "Zorvane")
    edit_keeping_time(page, "# Zorvane\n", "# Zorvane\n\nA walrus sleeps on the deck.\n")
    assert "sleeps" in vault("search", "walrus").stdout


def test_lint_sees_an_edit_that_keeps_the_time_and_the_size(vault):
    vault.add("ferry.md", FERRY)
    edit_keeping_time(vault.root / "text/ferry.md", "^", " ")
    assert "dead-link" in {finding["code"] for finding in vault("lint", status=1)["findings"]}


def test_an_adopted_page_is_read_again_after_an_edit_that_keeps_the_time_and_the_size(tmp_path):
    vault = Driver(tmp_path / "vault")
    (vault.root / "wiki").mkdir()
    vault.write("wiki/index.md", "# Index\n\n[[quay]]\n")
    vault.write("wiki/quay.md", "# Quay\n\nA walrus sleeps on the quay.\n")
    vault("adopt", ".", status=None)
    assert "sleeps" in vault("search", "walrus").stdout
    edit_keeping_time(vault.root / "wiki/quay.md", "walrus", "puffin")
    assert "sleeps" in vault("search", "puffin").stdout


def test_accented_names_work_in_an_ascii_locale(vault):
    def run(*arguments):
        with vault.spawn(*arguments, "--json", env=os.environ | ASCII_LOCALE) as process:
            output, errors = process.communicate()
        assert process.returncode == 0, output + errors
        return json.loads(output)

    vault.write("raw/café.md", CAFE)
    run("ingest", "raw/café.md")
    assert "rye bread" in run("show", "Café Müller")["markdown"]
    assert vault.git("status", "--porcelain") == ""
    assert_sound(vault)


def test_a_program_in_an_ascii_locale_is_told_the_way_out(vault):
    program = "import sys, citewiki; citewiki.Wiki().ingest(sys.argv[1])"
    command = [sys.executable, "-c", program, vault.source("cafe.md", CAFE)]
    process = subprocess.run(
        command, cwd=vault.root, env=os.environ | ASCII_LOCALE, capture_output=True, check=False
    )
    assert b"-X utf8" in process.stderr
    assert_sound(vault)


def test_the_audit_csv_has_no_formula_however_it_is_split(vault):
    vault.git("config", "user.name", '=1;=2; +3;"@4\t-5\n=6;;＝7')
    vault.add("ferry.md", FERRY)
    text = vault.plain("audit", "--format", "csv").stdout
    for delimiter in (",", ";", "\t"):
        cells = []
        for row in csv.reader(io.StringIO(text), delimiter=delimiter):
            cells += row
        assert "7" in "".join(cells)
        assert [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@＝"))] == [], delimiter
