"""The digest and the graph in a browser."""

import os
from itertools import combinations

import pytest
from playwright.sync_api import expect

from support import scripted
from support.web_server import serving

BOXES = """labels => labels.map(label => label.getBoundingClientRect()).filter(box => box.width)
    .map(box => [box.left, box.top, box.right, box.bottom])"""


def test_the_digest_is_steered_without_javascript(new_tab, team):
    server, tokens = team
    headers = {"Authorization": f"Bearer {tokens['contributor']}"}
    tab = new_tab(base_url=server.url, java_script_enabled=False, extra_http_headers=headers)

    def digest(role="contributor"):
        return server.http.get("/api/digest", headers={"Authorization": f"Bearer {tokens[role]}"}).json()

    before, others = digest(), digest("reader")
    tab.goto("/")
    expect(tab.locator(".change")).to_have_count(len(before["items"]))
    tab.get_by_role("button", name="Mark read").first.click()
    assert before["items"][0]["id"] not in [own["id"] for own in digest()["items"]]
    tab.get_by_label("The subject’s name").fill("flywheel")
    tab.keyboard.press("Enter")
    expect(tab.locator(".change").first).to_contain_text("You follow Flywheel.")
    tab.get_by_role("button", name="Unfollow").first.click()
    tab.get_by_title("Mute Flywheel", exact=True).first.click()
    assert [own["title"] for own in digest()["muted"]] == ["Flywheel"]
    assert server.http.post("/api/digest/read", json={"ids": []}, headers=headers).status_code == 422
    assert server.http.post("/api/digest/read", json={}, headers=headers).status_code == 204
    tab.reload()
    expect(tab.locator(".lede")).to_contain_text("You are up to date.")
    assert digest("reader") == others


def test_an_item_opens_its_passage(tab, site):
    tab.goto("/changes?page=Flywheel")
    tab.locator(".change", has_text="An inference that joins").locator("h2 a").click()
    expect(tab.locator(":target")).to_contain_text("so it gives little margin")
    assert site.http.get("/api/changes?since=soon").json()["error"]["code"] == "bad-date"


@pytest.mark.parametrize("width", [390, 1280])
def test_the_graph_leads_from_clusters_to_a_page_and_no_labels_overlap(vault, new_tab, width):
    for field in ("Mmwwmm", "Widemouthed Mammoth", "Ill"):
        names = [f"{field} {word}{letter}" for word in ("Wom", "Marmot") for letter in "abcdef"]
        vault.source(f"{field}.md", f"# {'港湾の記録' * 9} {field}\n\nThe {' and the '.join(names)} met.\n")
    scripted.ingest(vault, vault.inbox, write={"markdown": ""})
    with serving(vault, os.environ) as server:
        tab = new_tab(base_url=server.url, viewport={"width": width, "height": 900})
        tab.goto("/graph")
        for step in ("cluster=1", "page=", "/wiki/"):
            boxes = tab.locator(".map text").evaluate_all(BOXES)
            assert boxes
            assert all(box[0] >= 0 and box[2] <= width for box in boxes)
            for one, other in combinations(boxes, 2):
                across = min(one[2], other[2]) - max(one[0], other[0])
                down = min(one[3], other[3]) - max(one[1], other[1])
                assert across <= 0 or down < (one[3] - one[1]) / 3
            tab.locator(".map:visible a circle").nth(1).click()
            tab.wait_for_url(lambda url, step=step: step in url)
