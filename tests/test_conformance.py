import re

import pytest

import statplay
from statplay.errors import Invalid, StatplayError
from tests.helpers.conformance import load_cases, select_expected_keys


@pytest.mark.parametrize("case", load_cases("expect"))
def test_the_moves_lead_to_the_expected_state(case):
    fight = statplay.loads(case["fight"])
    list(fight.play_lines(case.get("moves", "")))
    assert select_expected_keys(fight.status(), case["expect"]) == case["expect"]


@pytest.mark.parametrize("case", load_cases("refused_at"))
def test_the_expected_line_is_rejected(case):
    fight = statplay.loads(case["fight"])
    with pytest.raises(StatplayError, match=f"^moves:{case['refused_at']}: "):
        list(fight.play_lines(case["moves"]))


@pytest.mark.parametrize("case", load_cases("invalid"))
def test_the_fight_file_is_rejected(case):
    with pytest.raises(Invalid, match=re.compile(re.escape(case["invalid"]), re.I)):
        statplay.loads(case["fight"])
