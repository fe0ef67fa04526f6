"""The local judge, with the real model. The first run fetches its weights."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from citewiki.builtin.judge import Case, local_judge
from citewiki.records.documents import Metadata
from citewiki.records.sources import Evidence, Quote

SALE = "Nordlicht bought Fernhub for $37.3 million, and closed its Oslo office."
FILLER = " ".join(f"Shelf {number} of the archive holds old letters." for number in range(300))


@pytest.fixture(autouse=True)
def local_models(own_home, monkeypatch):
    monkeypatch.delenv("CITEWIKI_LOCAL")


def cite(text):
    source = Metadata("Upload policy", ("Ines Varga",), "2019-04-29", "Superseded", label="FEP 12")
    return [Evidence(Quote("q", "s", "b", text), source, ("FEP 30",))]


@pytest.mark.parametrize(
    ("statement", "supported"),
    [
        ("Fernhub was acquired by Nordlicht.", True),
        ("Nordlicht paid less than $40 million for Fernhub.", True),
        ("Nordlicht is expanding its Oslo office.", False),
        ("Nordlicht was sued by Fernhub.", False),
    ],
)
def test_the_judge_reads_what_the_rules_cannot(vault, statement, supported):
    assert vault("check", statement, "--evidence", SALE, "--judge", "rules")["supported"]

    verdict = vault("check", statement, "--evidence", SALE, status=0 if supported else 1)

    assert verdict["supported"] == supported
    assert local_judge().name in verdict["judge"]


@pytest.mark.parametrize(
    "case",
    [
        Case("FEP 12 (2019) said that uploads may not exceed 10 MB.", cite("Uploads are limited to 10 MB.")),
        Case("According to Varga, uploads have a size limit.", cite("Uploads are limited to 10 MB.")),
        Case("FEP 30 replaced FEP 12.", cite("Uploads are limited to 10 MB.")),
        Case("Fernhub was acquired by Nordlicht.", cite(f"{FILLER} {SALE} {FILLER}")),
        Case("Nordlicht wanted the product more than the staff.", cite(SALE), "inference"),
        Case("What became of the staff?", cite(SALE), "question"),
        Case("Nordlicht hat die Firma Fernhub übernommen und das Büro geschlossen.", cite(SALE)),
    ],
    ids=lambda case: case.text,
)
def test_it_does_not_stop(case):
    assert local_judge().objections([case]) == [None]


@pytest.mark.parametrize(
    "case",
    [
        Case("FEP 12 (2019) said that uploads may be of any size.", cite("Uploads are limited to 10 MB.")),
        Case("Nordlicht is expanding its Oslo office.", cite(f"{FILLER} {SALE} {FILLER}")),
        Case("Fernhub was acquired by Nordlicht. Its founders retired to a farm.", cite(SALE)),
    ],
    ids=lambda case: case.text,
)
def test_it_stops(case):
    assert local_judge().objections([case])[0].startswith("the evidence ")


class EmptyHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(404)

    do_GET = do_HEAD  # noqa: N815

    def log_message(self, *arguments):
        pass


@pytest.fixture
def empty_hub():
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_missing_weights_are_reported_with_the_way_out(vault, empty_hub, tmp_path):
    environment = os.environ | {
        "HF_ENDPOINT": empty_hub,
        "HF_HOME": str(tmp_path / "hub"),
        "CITEWIKI_MODELS": str(tmp_path / "models"),
        "NO_PROXY": "127.0.0.1",
    }

    process = vault.spawn("check", "Fernhub was acquired.", "--evidence", SALE, "--json", env=environment)
    stdout, stderr = process.communicate()

    said = " ".join((stdout + stderr).split())
    assert "is not available" in said
    assert "put its tokenizer.json and model.safetensors into" in said
    assert process.returncode == 0
    assert json.loads(stdout)["judge"] == "rules"
