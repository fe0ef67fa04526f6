"""The tools for drafts, through an MCP client."""

import json

import pytest

from support import scripted
from support.mcp_clients import call, over_stdio, refusal

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def test_an_agent_reads_and_writes_with_masks_and_without_local_sources(written_wiki):
    written_wiki.add("secret.md", "# Memo\n\nZorvane will be sold for 900 crowns.\n", "--local-only")
    written_wiki.submit_to_rules(
        written_wiki.draft("Zorvane") + "\nZorvane will be sold for 900 crowns. [@secret:1]\n"
    )
    written_wiki.add("code.md", "# Contact\n\nZorvane is booked at desk@example.org by mail.\n", "--mask")
    async with over_stdio(written_wiki) as client:
        assert "no source" in await refusal(client, "text", source="secret.md")
        contact = await call(client, "text", source="code.md")
        sentence = contact["sentences"][0]["text"]
        assert "desk@" not in sentence
        draft = (await call(client, "read_page", page="Zorvane", draft=True))["markdown"]
        assert "crowns" not in draft

        closed = written_wiki.with_keys("\nZorvane will be sold. [@secret:1]\n")
        refused = await call(client, "write", markdown=draft + closed, judge="rules")
        assert "no source has the key" in refused["problems"][0]["reason"]

        draft += f"\n{sentence} [@{contact['key']}:1]\n"
        assert (await call(client, "write", markdown=draft, as_model=True))["pending"] == "agent"
        batch = (await call(client, "take_tasks"))["batch"]
        assert "desk@" not in json.dumps(batch)
        replies = {task["id"]: scripted.reply(task) for task in batch["tasks"]}
        assert (await call(client, "answer_tasks", replies=replies))["batch"]["done"]
    assert "desk@example.org by mail" in written_wiki.draft("Zorvane")
    assert "900 crowns" in written_wiki.draft("Zorvane")


async def test_a_long_source_comes_in_parts(wiki):
    wiki.add("long.md", "# Long\n\n" + "\n\n".join(f"Berth {number} is free today." for number in range(600)))
    parts = []
    async with over_stdio(wiki) as client:
        while not parts or parts[-1]["next_offset"]:
            offset = parts[-1]["next_offset"] if parts else 0
            parts.append(await call(client, "text", source="long.md", offset=offset))
    assert len(parts) > 1
    numbers = []
    for part in parts:
        numbers += [sentence["n"] for sentence in part["sentences"]]
    assert numbers == list(range(1, 601))
