"""Each command's JSON keys and exit statuses."""

import json
import re

import pytest

from support.cli_driver import Driver
from support.empty_vaults import init_vault
from support.sample_sources import FERRY, FUEL, path_of

PAGES = {"created": list, "updated": list, "removed": list}
CITATION = {"source": str, "origin": str, "location": str, "quote": str}
CONTRACT = [
    (["init"], {"vault": str}),
    (["search", "passengers"], {"hits": [{"source": str, "origin": str, "location": str, "text": str}]}),
    (
        ["query", "How many passengers does Zorvane carry?"],
        {
            "answered": bool | None,
            "statements": [{"kind": str, "text": str, "citations": [CITATION]}],
            "page": object,
        },
    ),
    (
        ["check", "Zorvane is red.", "--evidence", "Zorvane is red.", "--judge", "rules"],
        {"supported": bool, "reason": object, "judge": str},
    ),
    (
        ["pages"],
        {
            "pages": [
                {"title": str, "type": str, "path": str, "aliases": list, "origins": list, "links": list}
            ]
        },
    ),
    (["show", "Zorvane"], {"markdown": str}),
    (["claims"], {"claims": [{"id": str, "source": str, "origin": str, "quote": str, "subjects": [str]}]}),
    (["lint"], {"findings": list}),
    (["rebuild"], {"pages": PAGES}),
    (["verify"], {"ok": bool, "problems": list}),
    (["status"], {"sources": int}),
    (["config"], {"settings": dict}),
    (["tasks", "next"], {"task": type(None)}),
    (["tasks", "cancel"], {"accepted": bool, "problems": list}),
    (
        ["ingest"],
        {
            "sources": [{"id": str, "origin": str, "state": str, "text_path": str, "error": type(None)}],
            "pages": PAGES,
            "usage": {"calls": int, "prompt_tokens": int, "completion_tokens": int},
        },
    ),
]
COMMANDS = [arguments for arguments, _ in CONTRACT]


def assert_shape(value, shape):
    if isinstance(shape, dict):
        for key, value_shape in shape.items():
            assert_shape(value[key], value_shape)
    elif isinstance(shape, list):
        assert value
        for item in value:
            assert_shape(item, shape[0])
    else:
        assert isinstance(value, shape)


def build_ferry_vault(root):
    vault = init_vault(root)
    vault.write("raw/ferry.md", FERRY)
    vault("ingest")
    return vault


@pytest.fixture
def ferry_vault(built_once):
    return built_once(build_ferry_vault)


def test_every_command_prints_its_keys_with_json_and_plain_text_without(ferry_vault):
    for arguments, shape in CONTRACT:
        assert_shape(ferry_vault(*arguments).json, shape)
        output = ferry_vault.plain(*arguments).stdout
        assert output.strip()
        assert not output.startswith("{"), arguments


def test_every_command_runs_on_an_empty_vault(vault):
    for arguments in COMMANDS:
        vault(*arguments, status=2 if arguments[0] == "show" else 0)
    assert vault("query", "What is Zorvane?")["answered"] is None


def test_outside_a_vault_a_command_says_how_to_get_one(tmp_path):
    empty_folder = Driver(tmp_path / "nowhere")
    for arguments in COMMANDS:
        if arguments[0] in ("init", "config", "check"):
            continue
        assert "citewiki init" in empty_folder(*arguments, status=2)["error"]["message"]
    assert list(empty_folder.root.iterdir()) == []


def test_a_newer_format_is_refused_untouched(ferry_vault):
    ferry_vault.write("ledger/format.json", '{"format": 999}')
    before = ferry_vault.files(".")
    for arguments in (*COMMANDS, ["config", "git", "false"]):
        assert ferry_vault(*arguments, status=None).json.get("error", {}).get("code") == "newer-format", (
            arguments
        )
    assert ferry_vault.files(".") == before


def test_the_vault_is_found_from_below_or_by_name(ferry_vault):
    subfolder = Driver(ferry_vault.root / "raw")
    other_folder = Driver(ferry_vault.inbox)
    expected = ferry_vault("pages").json
    assert subfolder("pages").json == expected
    assert other_folder("pages", "--vault", ferry_vault.root).json == expected
    assert other_folder("--vault", ferry_vault.root, "pages").json == expected
    assert ferry_vault("pages", "--vault", "no-such-folder", status=2)["error"]["code"] == "no-vault"


@pytest.mark.parametrize(
    "arguments",
    [
        ["frobnicate"],
        ["search"],
        ["search", "x", "--limit", "0"],
        ["show"],
        ["show", ""],
        ["show", "\udcff"],
        ["show", "x" * 5000],
        ["show", "../../outside"],
        ["claims", "--source", "nothing"],
        ["claims", "--source", "\udcff"],
        ["claims", "--page", "nothing"],
        ["ingest", "--model", "nonsense"],
        ["init", "other", "--preset", "nonsense"],
        ["init", "citewiki.toml"],
        ["tasks", "skip", "nothing"],
        ["tasks", "submit", "nothing", "no-such-file"],
    ],
    ids=lambda arguments: ascii(" ".join(arguments))[:40],
)
def test_what_cannot_run_is_status_2_with_a_code_and_a_message(vault, arguments):
    assert_shape(vault(*arguments, status=2).json, {"error": {"code": str, "message": str}})
    result = vault.plain(*arguments, status=2)
    assert (result.stdout, "Error" in result.stderr, "Traceback" in result.stderr) == ("", True, False)


def test_a_page_is_named_by_title_alias_or_path_and_a_source_by_id_origin_or_path(vault):
    text = "---\naliases: [Boat Book]\n---\n" + FERRY
    (source,) = vault.add("ferry.md", text)["sources"]
    path = path_of(vault, "Zorvane")
    for name in ("zorvane", path, path.removesuffix(".md"), path.replace("/", "\\"), vault.root / path):
        assert vault.page(name) == vault.read(path)
    assert vault.page("Boat Book") == vault.page("Ferry notes") == vault.read("wiki/sources/ferry.md")
    for name in (source["id"], source["origin"], source["text_path"], "../vault-inbox/ferry.md"):
        assert vault("claims", "--source", name).json == vault("claims").json
    assert "Zorvane" in vault("show", "Zorvain", status=2)["error"]["message"]


def test_an_ambiguous_name_is_an_error_that_lists_the_choices(vault):
    vault.add("a/ferry.md", FERRY)
    vault.add("b/ferry.md", FERRY + "\nIt sank.\n")
    assert vault("show", "Ferry notes", status=2)["error"]["code"] == "ambiguous"
    assert "b/ferry.md" in vault("claims", "--source", "ferry.md", status=2)["error"]["message"]


def test_lists_can_be_narrowed(ferry_vault):
    (fuel,) = ferry_vault.add("fuel.md", FUEL)["sources"]
    sources = ferry_vault("pages", "--type", "source")["pages"]
    assert {page["origins"][0] for page in sources} == {"raw/ferry.md", fuel["origin"]}
    assert not {"wiki/index.md", "wiki/log.md"} & {page["path"] for page in ferry_vault("pages")["pages"]}
    claims = ferry_vault("claims", "--page", "Zorvane", "--source", fuel["id"])["claims"]
    assert {(claim["source"], "Zorvane" in claim["subjects"]) for claim in claims} == {(fuel["id"], True)}
    assert len(ferry_vault("search", "Zorvane", "--limit", "1")["hits"]) == 1
    assert len(ferry_vault("search", "Zorvane", "--by", "source")["hits"]) == 2


def test_a_batch_gives_a_line_for_each_line_in_order(ferry_vault):
    batch = ferry_vault.source("batch.jsonl", '\ufeff{"query": "oak"}\r\n\r\n{"query": "town"}\r\n')
    lines = ferry_vault("search", "--batch", batch).stdout.splitlines()
    assert [json.loads(line)["hits"][0]["sentence"][-4:] for line in lines] == ["oak.", "own."]
    broken = ferry_vault.source("broken.jsonl", '{"query": "oak"}\nnot json\n')
    assert "line 2" in ferry_vault("search", "--batch", broken, status=2)["error"]["message"]


def test_the_log_only_grows_by_an_entry_for_each_source_query_and_lint(vault):
    vault.source("ferry.md", FERRY)
    vault.source("fuel.md", FUEL)
    log = vault.read("wiki/log.md")
    for arguments in (["ingest", vault.inbox], ["query", "What is Zorvane?"], ["lint"], ["rebuild"]):
        vault(*arguments)
        assert vault.read("wiki/log.md").startswith(log)
        log = vault.read("wiki/log.md")
    entries = re.findall(r"(?m)^## \[\d{4}-\d\d-\d\d\] (\w+) \| (.+)", log)
    assert [kind for kind, _ in entries] == ["ingest", "ingest", "query", "lint"]
    assert [title for _, title in entries[:3]] == ["Ferry notes", "Fuel report", "What is Zorvane?"]
