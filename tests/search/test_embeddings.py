"""Search by meaning with a provider's embeddings, and the index of the vectors."""

import sqlite3
from contextlib import closing

import pytest

from citewiki import Filters, Wiki
from support.embedding_server import EmbeddingServer

FERRY = "# Ferry\n\nThe boat burns diesel. Tickets cost four euros.\n"
QUESTION = "vessel fuel"


@pytest.fixture
def server(monkeypatch):
    with EmbeddingServer() as server:
        server.choose(monkeypatch)
        yield server


def found(vault, query=QUESTION):
    return [hit["sentence"] for hit in vault("search", query)["hits"]]


def stored(vault, sql):
    (file,) = vault.root.glob(".citewiki/vectors-*.sqlite")
    with closing(sqlite3.connect(file)) as db:
        return {value for (value,) in db.execute(sql)}


def test_each_provider_has_its_own_vectors_and_a_search_sends_only_its_query(vault, server, monkeypatch):
    result = vault.add("ferry.md", FERRY)
    assert result["dollars"] > 0
    assert not result["warnings"]
    server.texts.clear()
    assert found(vault) == ["The boat burns diesel."]
    assert found(vault, "glacier photography") == []
    assert server.texts == [QUESTION, "glacier photography"]

    for variable in ("OLLAMA_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AZURE_OPENAI_ENDPOINT"):
        monkeypatch.setenv(variable, server.url)
    for variable in ("GOOGLE_API_KEY", "AZURE_OPENAI_API_KEY"):
        monkeypatch.setenv(variable, "a-made-up-key")
    paths = {
        "ollama:nomic-embed-text": "/v1/embeddings",
        "azure:embedder": "/openai/v1/embeddings",
        "google:gemini-embedding-001": "/v1beta/models/gemini-embedding-001:batchEmbedContents",
    }
    for model, path in paths.items():
        monkeypatch.setenv("CITEWIKI_EMBEDDINGS", model)
        assert "`citewiki ingest` embeds them" in vault("search", QUESTION)["warnings"][0]
        assert not vault("ingest")["warnings"]
        assert found(vault) == ["The boat burns diesel."]
        assert server.paths[-1] == path


def test_a_failure_or_the_cap_fails_no_ingest_and_the_next_one_goes_on(vault, server, monkeypatch):
    monkeypatch.delenv("CITEWIKI_EMBEDDINGS")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/unused")
    assert vault("config", "embeddings", "anthropic:any", status=2)["error"]["code"] == "bad-setting"
    vault("config", "embeddings", "openai:text-embedding-3-small")
    vault("config", "embeddings-url", f"{server.url}/v1")
    assert "cost cap" in vault.add("ferry.md", FERRY, "--max-cost", "0")["warnings"][0]
    assert not server.texts
    server.on_call = lambda texts: 401
    assert "wants a key" in vault("ingest")["warnings"][0]
    statuses = iter([429])
    server.on_call = lambda texts: next(statuses, None)
    assert not vault("ingest")["warnings"]

    server.on_call = lambda texts: 500
    result = vault("search", "diesel")
    assert result["hits"]
    assert "Search by meaning is off" in result["warnings"][0]

    server.on_call = lambda texts: None
    server.dimensions = 512
    assert "another length" in vault("search", "diesel")["warnings"][0]
    vault("ingest")
    assert found(vault) == ["The boat burns diesel."]
    assert set(server.paths) == {"/v1/embeddings"}


def test_privacy_settings_apply_to_sentences_and_questions(vault, server, monkeypatch):
    # Such a model counts as remote, also at a local address.
    monkeypatch.setenv("CITEWIKI_EMBEDDINGS", "openai:embedder-cloud")
    vault.add("diary.md", "# Diary\n\nThe lantern is cracked.\n", "--local-only")
    vault.add("letter.md", "# Letter\n\nWrite to odile@example.org about the boat.\n", "--mask")
    assert not vault("search", "Who is odile@example.org?")["warnings"]
    assert found(vault, "cracked") == ["The lantern is cracked."]
    sent = " ".join(server.texts)
    assert sent.count("[EMAIL_") == 2
    assert "odile" not in sent
    assert "lantern" not in sent

    server.texts.clear()
    vault.write("citewiki.toml", 'providers = ["localhost"]\n' + vault.read("citewiki.toml"))
    assert "does not let" in vault.add("ferry.md", FERRY)["warnings"][0]
    assert "does not let" in vault("search", QUESTION)["warnings"][0]
    assert not server.texts


def test_notes_refresh_and_agent_mode_embed_what_they_add(vault, server):
    wiki = Wiki(vault.root)
    wiki.remember("The crane needs grease.")
    assert "The crane needs grease." in server.texts
    vault.add("ferry.md", FERRY, "--model", "agent", status=3)
    wiki.take_tasks(finish=True)
    assert "The boat burns diesel." in server.texts
    vault.source("ferry.md", FERRY.replace("four", "five"))
    wiki.refresh()
    assert "Tickets cost five euros." in server.texts
    assert server.texts.count("The crane needs grease.") == 1


def test_the_index_gives_full_hits_within_a_view_and_forgets_what_is_erased(vault, server, monkeypatch):
    monkeypatch.setattr("citewiki.search.vector_cells.FEWEST_VECTORS", 10)
    monkeypatch.setattr("citewiki.search.nearest._MOST_PASSAGES_TO_SCAN", 0)
    monkeypatch.setattr("citewiki.search.nearest._FEWEST_COMPARISONS", 1)
    monkeypatch.setattr("citewiki.search.nearest._COMPARISONS_PER_CELL", 0)
    monkeypatch.setattr("citewiki.search.nearest._CELLS_AT_ONCE", 1)
    owner = Wiki(vault.root)
    owner.add_user("ana")
    secrets = "".join(f"## {number}\n\nThe boat has diesel, {number}.\n\n" for number in range(55))
    vault.add("secret.md", f"# Secret\n\n{secrets}", "--access", "hr")
    centroids = stored(vault, "SELECT centroid FROM cells")
    secret_vectors = stored(vault, "SELECT vector FROM sentence_vectors")
    assert len(centroids) > 1
    ferries = "".join(
        f"## Ferry {name}\n\nThat boat from {name} burns diesel.\n\n" for name in ("Arle", "Brod")
    )
    vault.add("ferries.md", f"# Ferries\n\n{ferries}")
    expected = {"That boat from Arle burns diesel.", "That boat from Brod burns diesel."}

    assert "The boat has diesel" in owner.search(QUESTION)[0].sentence
    assert {hit.sentence for hit in Wiki(vault.root, user="ana").search(QUESTION)} == expected
    assert {
        hit.sentence for hit in owner.search(QUESTION, filters=Filters(sources=("ferries.md",)))
    } == expected

    owner.erase("secret.md")
    remains = b"".join(file.read_bytes() for file in vault.root.glob(".citewiki/vectors-*"))
    assert not any(vector in remains for vector in centroids | secret_vectors)
    assert set(found(vault)) == expected


def test_a_source_that_is_erased_while_it_is_embedded_leaves_no_vector(vault, server):
    def erase(texts):
        if "The boat burns diesel." in texts:
            Wiki(vault.root).erase("ferry.md")

    server.on_call = erase
    assert not Wiki(vault.root).ingest(vault.source("ferry.md", FERRY)).warnings
    assert not stored(vault, "SELECT vector FROM sentence_vectors")
