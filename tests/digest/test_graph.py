"""The graph of a wiki with two fields, which one subject joins."""

import pytest

from support import scripted

SEA, SKY = ("Anchor", "Buoy", "Ferry", "Harbour"), ("Comet", "Moon", "Orbit", "Planet")


@pytest.fixture
def fields(vault):
    for label, names in (("sea", SEA), ("sky", SKY)):
        for number in range(3):
            tide = " The Tide matters here as well." * (number == 0)
            vault.source(
                f"{label}{number}.md", f"# {label} {number}\n\nThe {' and the '.join(names)} met.{tide}\n"
            )
    vault.source("alone.md", "# shopping\n\nbuy some milk and some bread today.\n")
    scripted.ingest(vault, vault.inbox, write={"markdown": ""})
    return vault


def named(nodes):
    return {node["title"] for node in nodes}


def test_clusters_hubs_bridges_and_orphans(fields):
    graph = fields("graph")
    inside = [named(fields("graph", "--cluster", own["id"])["members"]) for own in graph["clusters"]]
    assert sorted(sorted(own & {*SEA, *SKY}) for own in inside) == [list(SEA), list(SKY)]
    assert all(
        set(own["name"].split(", ")) <= pages for own, pages in zip(graph["clusters"], inside, strict=True)
    )
    assert [own["page"]["title"] for own in graph["bridges"]] == ["Tide"]
    assert named(graph["orphans"]) == {"shopping"}
    pages = [own for own in fields("pages")["pages"] if own["type"] != "overview"]
    for hub in graph["hubs"]:
        assert hub["links_in"] == sum(hub["path"] in own["links"] for own in pages)
    assert "Bridges between clusters\n  Tide" in fields.plain("graph").stdout
    fields("rebuild")
    assert fields("graph").json == graph.json


def test_a_neighbourhood_and_filters(fields):
    around = fields("graph", "tide", "--type", "source")
    assert named(around["both_ways"]) == {"sea 0", "sky 0"}
    assert named(around["nearby"]) <= {"sea 1", "sea 2", "sky 1", "sky 2"}
    assert named(fields("graph", "--type", "concept")["members"]) == {*SEA, *SKY, "Tide"}
    assert fields("graph", "--tag", "unused")["pages"] == 0
    for wrong in (["--type", "poem"], ["--cluster", "7"], ["--cluster", "1.x"], ["Nowhere"], ["index"]):
        assert fields("graph", *wrong, status=2)["error"]["code"] == "not-found"


def test_a_user_sees_only_the_pages_and_links_of_their_sources(fields):
    fields("users", "add", "guest", "--role", "reader")
    assert "Comet" in fields("graph", "--user", "guest").stdout
    for number in range(3):
        fields("access", "close", f"sky{number}.md", "board")
    seen = fields("graph", "--user", "guest").stdout + fields("graph", "Tide", "--user", "guest").stdout
    assert "Anchor" in seen
    assert not any(name in seen for name in (*SKY, "sky"))
    assert fields("graph", "Comet", "--user", "guest", status=2)["error"]["code"] == "not-found"


def test_an_empty_wiki_has_an_empty_graph(vault):
    assert vault.plain("graph").stdout == "0 pages, 0 links.\n"
