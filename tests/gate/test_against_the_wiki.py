"""`check` with no evidence given, and no language model."""

import pytest

from citewiki import Wiki
from support.empty_vaults import init_vault


@pytest.fixture
def vault(built_once):
    return built_once(build_trial_and_rule)


def build_trial_and_rule(root):
    vault = init_vault(root, "--no-git")
    vault.add(
        "trial.md",
        "# Trial\n\nThe flywheel failed because a bearing had corroded. The flywheel weighs 80 kg.\n\n"
        "The inquiry dismissed the story that the keeper sabotaged the flywheel.\n",
    )
    vault.add("rule.md", "# Rule\n\nThe harbour rule dates from 2019.\n")
    return vault


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("The harbour rule dates from 2019.", "supported"),
        ("The harbour rule dates from 2017.", "refuted"),
        ("The flywheel weighs 90 kg.", "refuted"),
        ("The anchor weighs 90 kg.", "unverified"),
        ("The flywheel failed in 2019.", "unverified"),
        ("The flywheel failed near the harbour in 2019.", "unverified"),
        ("The keeper sabotaged the flywheel.", "unverified"),
        ("Cats prefer warm windowsills.", "unverified"),
    ],
)
def test_only_a_quote_on_the_same_matter_decides(vault, statement, expected):
    result = Wiki(vault.root).check(statement)

    assert (result.verdict, result.supported) == (expected, expected == "supported")


def test_the_quote_is_shown(vault):
    assert "“The harbour rule dates" in vault.plain("check", "The harbour rule dates from 2019.").stdout
