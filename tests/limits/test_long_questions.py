"""A text of 20 MB is refused by every interface, which then goes on working."""

import asyncio
import json
import os

import pytest

from citewiki import CitewikiError, Filters, Wiki
from support.empty_vaults import init_vault
from support.mcp_clients import call, over_stdio, refusal
from support.web_server import serving

HUGE_TEXT = "What holds the river back? " * 750_000
LIMIT_MESSAGE = "limit is 200,000"


def build_weir_vault(root):
    vault = init_vault(root)
    vault.add("weir.md", "# Weir notes\n\nThe Alder Weir holds the river.\n")
    return vault


@pytest.fixture
def weir_vault(built_once):
    return built_once(build_weir_vault)


def test_the_python_api_refuses_a_huge_text(weir_vault):
    wiki = Wiki(weir_vault.root)
    calls = [
        lambda: wiki.query(HUGE_TEXT),
        lambda: wiki.search(query=HUGE_TEXT),
        lambda: wiki.search("weir", filters=Filters(tag=HUGE_TEXT)),
        lambda: wiki.context(HUGE_TEXT),
        lambda: wiki.brief(HUGE_TEXT),
        lambda: wiki.chat().ask(HUGE_TEXT),
        lambda: wiki.check(HUGE_TEXT),
        lambda: wiki.check("The weir holds.", HUGE_TEXT),
        lambda: wiki.check_all(iter([(HUGE_TEXT, None)])),
        lambda: wiki.show(HUGE_TEXT),
        lambda: wiki.compare(HUGE_TEXT, "Alder Weir"),
        lambda: wiki.person("Ada Marsh", HUGE_TEXT),
    ]
    for oversized_call in calls:
        with pytest.raises(CitewikiError, match=LIMIT_MESSAGE):
            oversized_call()
    assert wiki.search("weir")


def test_the_command_line_refuses_a_huge_text(weir_vault):
    for command in ("query", "search", "context", "brief", "check"):
        error = weir_vault(command, HUGE_TEXT, status=2)["error"]
        assert error["code"] == "too-large" and LIMIT_MESSAGE in error["message"]
    batch = weir_vault.source("questions.jsonl", json.dumps({"query": HUGE_TEXT}))
    assert LIMIT_MESSAGE in weir_vault("query", "--batch", batch, status=2).stdout
    chat = weir_vault.plain("chat", stdin=f"{HUGE_TEXT}\nWhat holds the river?\n")
    assert LIMIT_MESSAGE in chat.stderr and "Alder Weir" in chat.stdout


def test_the_http_server_refuses_a_huge_text(weir_vault):
    with serving(weir_vault, dict(os.environ)) as server:
        for path, field in (("/api/query", "question"), ("/api/check", "statement")):
            reply = server.http.post(path, json={field: HUGE_TEXT})
            assert reply.status_code == 413 and LIMIT_MESSAGE in reply.json()["error"]["message"]
        reply = server.http.post("/ask", data={"question": HUGE_TEXT[:300_000]})
        assert reply.status_code == 413 and LIMIT_MESSAGE in reply.text
        assert server.http.get("/api/search?q=weir").json()["hits"]


def test_the_mcp_server_refuses_a_huge_text(weir_vault):
    async def session():
        async with over_stdio(weir_vault) as client:
            for tool, field in (("ask", "question"), ("search", "query"), ("brief", "topic")):
                assert len(await refusal(client, tool, **{field: HUGE_TEXT})) < 2_000
            return await call(client, "search", query="weir")

    assert "Alder Weir" in json.dumps(asyncio.run(session()))
