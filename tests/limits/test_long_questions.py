"""A text of 20 MB is refused by every interface, which then goes on working."""

import asyncio
import json
import os

import pytest

from citewiki import CitewikiError, Filters, Wiki
from support.mcp_clients import call, over_stdio, refusal
from support.web_server import serving

HUGE = "What holds the river back? " * 750_000
LIMIT = "limit is 200,000"


@pytest.fixture
def stocked(vault):
    vault.add("weir.md", "# Weir notes\n\nThe Alder Weir holds the river.\n")
    return vault


def test_python(stocked):
    wiki = Wiki(stocked.root)
    calls = [
        lambda: wiki.query(HUGE),
        lambda: wiki.search(query=HUGE),
        lambda: wiki.search("weir", filters=Filters(tag=HUGE)),
        lambda: wiki.context(HUGE),
        lambda: wiki.brief(HUGE),
        lambda: wiki.chat().ask(HUGE),
        lambda: wiki.check(HUGE),
        lambda: wiki.check("The weir holds.", HUGE),
        lambda: wiki.check_all(iter([(HUGE, None)])),
        lambda: wiki.show(HUGE),
        lambda: wiki.compare(HUGE, "Alder Weir"),
        lambda: wiki.person("Ada Marsh", HUGE),
    ]
    for refused in calls:
        with pytest.raises(CitewikiError, match=LIMIT):
            refused()
    assert wiki.search("weir")


def test_command_line(stocked):
    for command in ("query", "search", "context", "brief", "check"):
        error = stocked(command, HUGE, status=2)["error"]
        assert error["code"] == "too-large" and LIMIT in error["message"]
    batch = stocked.source("questions.jsonl", json.dumps({"query": HUGE}))
    assert LIMIT in stocked("query", "--batch", batch, status=2).stdout
    chat = stocked.plain("chat", stdin=f"{HUGE}\nWhat holds the river?\n")
    assert LIMIT in chat.stderr and "Alder Weir" in chat.stdout


def test_http(stocked):
    with serving(stocked, dict(os.environ)) as server:
        for path, field in (("/api/query", "question"), ("/api/check", "statement")):
            reply = server.http.post(path, json={field: HUGE})
            assert reply.status_code == 413 and LIMIT in reply.json()["error"]["message"]
        reply = server.http.post("/ask", data={"question": HUGE[:300_000]})
        assert reply.status_code == 413 and LIMIT in reply.text
        assert server.http.get("/api/search?q=weir").json()["hits"]


def test_mcp(stocked):
    async def session():
        async with over_stdio(stocked) as client:
            for tool, field in (("ask", "question"), ("search", "query"), ("brief", "topic")):
                assert len(await refusal(client, tool, **{field: HUGE})) < 2_000
            return await call(client, "search", query="weir")

    assert "Alder Weir" in json.dumps(asyncio.run(session()))
