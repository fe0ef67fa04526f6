"""The local entailment model, with its real weights. The first run fetches them."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from citewiki.core.records.documents import Metadata
from citewiki.core.records.sources import Evidence, Quote
from citewiki.llm.backends.builtin.judge import local_judge

SALE = "Nordlicht bought Fernhub for $37.3 million, and closed its Oslo office."
FILLER = " ".join(f"Shelf {number} of the archive holds old letters." for number in range(300))


@pytest.fixture(autouse=True)
def local_models(own_home, monkeypatch):
    monkeypatch.delenv("CITEWIKI_LOCAL")


def cite(text):
    source = Metadata("Upload policy", ("Ines Varga",), "2019-04-29", "Final", label="FEP 12")
    return (Evidence(Quote("q", "s", "b", text), source),)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("Fernhub was acquired by Nordlicht.", "supported"),
        ("Nordlicht is expanding its Oslo office.", "unverified"),
        ("Nordlicht was sued by Fernhub.", "unverified"),
    ],
)
def test_the_model_confirms_a_paraphrase_and_refutes_nothing(vault, statement, expected):
    by_rules = vault("check", statement, "--evidence", SALE, "--judge", "rules", status=1)
    assert by_rules["verdict"] == "unverified"

    verdict = vault("check", statement, "--evidence", SALE, status=0 if expected == "supported" else 1)

    assert verdict["verdict"] == expected
    assert (verdict["judge"] == local_judge().name) == (expected == "supported")


@pytest.mark.parametrize(
    ("statement", "quote"),
    [
        ("According to Varga, uploads have a size limit.", "Uploads are limited to 10 MB."),
        ("Fernhub was acquired by Nordlicht.", f"{FILLER} {SALE} {FILLER}"),
    ],
    ids=["attributed", "long"],
)
def test_the_model_confirms_what_the_quote_entails(statement, quote):
    assert local_judge().confirms(statement, cite(quote))


@pytest.mark.parametrize(
    ("statement", "quote"),
    [
        ("FEP 12 (2019) said that uploads may be of any size.", "Uploads are limited to 10 MB."),
        ("Fernhub was acquired by Nordlicht. Its founders retired to a farm.", SALE),
        ("Fernhub was acquired by Nordlicht.", "Nordlicht allegedly bought Fernhub."),
        ("Fernhub was acquired by Nordlicht.", "Nordlicht bought Fernhub. That report was false."),
        ("The bridge is haunted.", "Locals say that the bridge is haunted."),
        ("The ferry runs daily.", "The ferry runs daily (except in winter)."),
        ("The keeper broke the pump.", "The inquiry looked into the story that the keeper broke the pump."),
        ("The ferry is free.", "The ferry is free for children."),
        ("The ferry carries 240 passengers.", "The ferry carries up to 240 passengers."),
        ("Nordlicht hat die Firma Fernhub übernommen und das Büro geschlossen.", SALE),
    ],
)
def test_the_model_does_not_confirm_what_the_quote_leaves_in_doubt(statement, quote):
    assert not local_judge().confirms(statement, cite(quote))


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

    output = " ".join((stdout + stderr).split())
    assert "is not available" in output
    assert "put its tokenizer.json and model.safetensors into" in output
    assert process.returncode == 1
    assert json.loads(stdout)["verdict"] == "unverified"
