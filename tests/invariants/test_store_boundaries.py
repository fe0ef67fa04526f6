"""SQL stays in the store, a restricted view denies by default, and decisions keep their stored form."""

import ast
import inspect
import json
import re
from pathlib import Path

import pytest

import citewiki
from citewiki.core.records import decisions
from citewiki.core.records.ids import derive_id
from citewiki.store.codec import decode, encode
from citewiki.store.view import FullView, RestrictedView, View

PACKAGE = Path(citewiki.__file__).parent
SQL = re.compile(
    r"\bSELECT\b.*\bFROM\b|\b(INSERT|REPLACE) INTO\b|\bDELETE FROM\b|\bUPDATE \w+ SET\b|\bPRAGMA \w"
    r"|\bCREATE (VIRTUAL )?TABLE\b|\bindex\.(db|rows|column|replace_values)\b|\.visible_rows\b"
    r"|\bimport sqlite3\b|\bfrom sqlite3\b"
)


def public_names(view_class):
    return {name for name in dir(view_class) if not name.startswith("_")}


def test_no_sql_stands_outside_the_store_and_search():
    offenders = []
    for file in sorted(PACKAGE.rglob("*.py")):
        path = file.relative_to(PACKAGE)
        if path.parts[0] not in ("store", "search"):
            offenders += [f"{path}: {match[0]}" for match in SQL.finditer(file.read_text("utf-8"))]

    assert offenders == []


def test_both_views_have_exactly_the_methods_of_the_interface():
    assert public_names(FullView) == public_names(View) == public_names(RestrictedView)


def test_the_restricted_view_inherits_and_forwards_nothing_from_the_full_one():
    assert not issubclass(RestrictedView, FullView)
    assert not hasattr(RestrictedView, "__getattr__")
    assert not inspect.isabstract(RestrictedView)


@pytest.mark.parametrize("module", ["interface", "subjects", "source_relations"])
def test_what_both_views_share_never_reads_the_index(module):
    tree = ast.parse((PACKAGE / "store" / "view" / f"{module}.py").read_text("utf-8"))

    lines = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr == "index" and isinstance(node.ctx, ast.Load):
            lines.append(node.lineno)

    assert lines == []


STORED_FORMS = [
    (decisions.Merge(key="a", other_key="b", title_key="t"), "merge", ["a", "b"], "t"),
    (decisions.Split(key="a", other_key="b"), "split", ["a", "b"], ""),
    (decisions.Alias(key="a", other_key="b", name="B"), "alias", ["a", "b"], "B"),
    (decisions.Rename(key="a", other_key="b", name="B"), "rename", ["a", "b"], "B"),
    (decisions.PageRename(page="p", former_title="Old"), "rename", ["p"], "Old"),
    (
        decisions.Sense(
            key="a",
            other_key="b",
            name="B",
            from_keys=("z", "a"),
            sources=("s",),
            spellings=("A",),
            claims=(decisions.ClaimText("s", "At 9:30."),),
        ),
        "sense",
        ["a", "b", "key:z", "key:a", "source:s", "spelling:A", "words:s:At 9:30."],
        "B",
    ),
    (decisions.Retraction(source="s", sentences=("q", "r"), text="No."), "retract", ["s", "q", "r"], "No."),
    (decisions.Supersession(source="s"), "supersede", ["s"], ""),
    (decisions.Supersession(source="s", successor="t"), "supersede", ["s", "t"], ""),
    (decisions.Distrust(source="s", label="gossip"), "distrust", ["s"], "gossip"),
    (decisions.PageCorrection(page="p", diff_id="d", correction_json="{}"), "correct", ["p", "d"], "{}"),
    (decisions.ClosedSource(source="s", group="crew"), "closed", ["s"], "crew"),
    (decisions.Dismissal(finding="f", rule_code="gap"), "dismissed-finding", ["f"], "gap"),
]
STORED_FORMS_WITH_OTHER_IDS = [
    (decisions.Removal(origin="o", lookup_keys=("k",)), derive_id("removed", "o"), "removed", ["k"], "o"),
    (decisions.Erasure(origin_key="k", file_keys=("f",)), "k", "erase", ["k", "f"], ""),
    (
        decisions.Counterpart(page="p", path="a"),
        derive_id("counterpart", "p", "a"),
        "counterpart",
        ["p"],
        "a",
    ),
    (
        decisions.PageReview(page="p", quotes_hash="h", reply_json="{}"),
        derive_id("review", "p"),
        "review",
        ["p", "h"],
        "{}",
    ),
]


def assert_stored_as(decision, decision_id, kind, about, value):
    expected = {"id": decision_id, "kind": kind, "about": about}
    if value:
        expected["value"] = value
    assert json.loads(encode(decision)) == expected
    assert decode(decisions.Decision, encode(decision)) == decision


def test_each_kind_of_decision_keeps_its_stored_form_and_its_id():
    for decision, kind, about, value in STORED_FORMS:
        assert_stored_as(decision, derive_id(kind, *about), kind, about, value)
    for stored_form in STORED_FORMS_WITH_OTHER_IDS:
        assert_stored_as(*stored_form)


def test_a_decision_of_a_later_release_is_kept_as_it_is():
    record = b'{"id":"abc","kind":"pin","about":["p"],"value":"top","by":"ada"}'

    assert encode(decode(decisions.Decision, record)) == record


def test_a_decision_that_does_not_fit_its_kind_is_reported_as_a_damaged_file(vault):
    path = "ledger/decisions/aa/aaaaaaaaaa.json"
    (vault.root / path).parent.mkdir(parents=True)
    vault.write(path, '{"id": "aaaaaaaaaa", "kind": "merge", "about": ["one key"]}')

    result = vault("rebuild", status=None)

    assert "aaaaaaaaaa.json cannot be read" in result.stdout + result.stderr
