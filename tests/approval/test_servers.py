"""The reader's forms with no script, the API, and MCP."""

import html
import re

import anyio

from support.mcp_clients import call, over_stdio, refusal
from support.web_client import web_client

REFIT = "# Refit\n\nZorvane got a new \\<script>engine\\</script> in the spring. Zorvane now burns gas.\n"


def upload(carl):
    return carl.post("/api/ingest", files={"files": ("refit.md", REFIT)}).json()["proposals"][0]


def test_a_reviewer_rejects_and_then_approves_with_plain_forms(reviewed):
    carl = web_client(reviewed, reviewed.tokens["carl"])
    rita = web_client(reviewed, reviewed.tokens["rita"])
    upload(carl)
    (address,) = re.findall(r'href="(/review/\w+)"', rita.get("/review").text)
    shown = rita.get(address).text
    assert "<script>engine" not in shown and "<script>engine" in html.unescape(shown)
    assert f"{address}/approve" in shown and f"{address}/approve" not in carl.get(address).text
    assert "It is rejected" in rita.post(f"{address}/reject", data={"reason": "Too early."}).text
    assert "Too early." in carl.get("/review?show=rejected").text

    approve_url = f"/review/{upload(carl)}/approve"
    assert "you had not seen this diff" in rita.post(approve_url).text
    assert "It is approved" in rita.post(approve_url).text
    assert "burns gas" in carl.get("/wiki/entities/Zorvane").text


def test_the_api_holds_a_decision_and_no_author_approves_it(reviewed):
    carl = web_client(reviewed, reviewed.tokens["carl"])
    rita = web_client(reviewed, reviewed.tokens["rita"])
    response = carl.post(
        "/api/ingest", files={"files": ("count.md", "# Count\n\nZorvane carries sixty cars.\n")}
    )
    (proposal,) = response.json()["proposals"]
    assert carl.post(f"/api/proposals/{proposal}/approve").status_code == 403
    assert rita.get(f"/api/proposals/{proposal}").json()["authors"] == ["carl"]
    assert rita.post(f"/api/proposals/{proposal}/approve").json()["pending"] is None

    (conflict,) = rita.get("/api/conflicts").json()["conflicts"]
    dismissal = rita.post(f"/api/conflicts/{conflict['id']}/dismiss", json={})
    assert dismissal.status_code == 202
    assert rita.post(f"/api/proposals/{dismissal.json()['proposals'][0]}/approve").status_code == 403
    assert "waits for a reviewer" in rita.post(f"/disagreements/{conflict['id']}/dismiss").text
    assert len(rita.get("/api/proposals").json()["proposals"]) == 1


def test_each_writing_tool_waits(reviewed):
    async def write():
        async with over_stdio(reviewed) as agent:
            added = await call(agent, "ingest", text=REFIT, name="refit.md")
            saved = await call(agent, "save_answer", question="What does Zorvane carry?")
            noted = await refusal(agent, "remember", text="Zorvane was late twice this week.")
            return {*added["ingested"]["proposals"], saved["proposal"], *re.findall(r"proposal (\w+)", noted)}

    before = reviewed.files_except_log()
    assert anyio.run(write) == set(reviewed.waiting())
    assert reviewed.files_except_log() == before
