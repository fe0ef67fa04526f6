"""`check` with a language model as the judge. The scripted one supports everything."""

from support import scripted

EVIDENCE = "The mill opened on 3 May 1994."


def test_the_judge_settles_what_the_rules_cannot(vault):
    result = vault(
        "check", "The mill began work in 1994.", "--evidence", EVIDENCE, "--model", scripted.model()
    )

    assert (result["verdict"], result["supported"]) == ("supported", True)
    assert result["judge"] != "rules"


def test_no_judge_overrules_a_refusal(vault):
    result = vault(
        "check", "The mill opened in 1995.", "--evidence", EVIDENCE, "--model", scripted.model(), status=1
    )

    assert (result["verdict"], result["judge"]) == ("refuted", "rules")
