import re

import pytest

from statplay.errors import Invalid
from statplay.parsing.fight_file import load_setup
from statplay.registry import get_system
from tests.helpers.support import read_lone_sheet, run_cli
from tests.helpers.three_s import FILLED_IN, build_ann, build_bob, build_grid_setup

SYSTEM = get_system("3s")
THRUM = {
    "name": "Thrüm Oakhand",
    "sex": "Male",
    "race": "Dwarf",
    "description": "Short, and wide.",
    "personality": "Gruff.",
    "biography": "Born under the mountain.\nHis motto: never again.",
    "important_person": "Brynn",
    "class": "Smith",
    "bonuses": {"crafting": 1, "melee": 2},
    "class_notes": "sees in the dark",
    "melee": 3,
    "ranged": 0,
    "adr_attack": "Hammer swing",
    "endurance": 2,
    "crafting": 1,
    "dr": 1,
    "level": 1,
}


def parse_lines(lines):
    return read_lone_sheet(SYSTEM, f"Name: Ann\nMelee: 1\n{lines}").sheets[0]


@pytest.mark.parametrize(
    "transform",
    [
        str,
        lambda text: text.replace("\n", "\r\n").replace("\r\n\r\n", "\r\n"),
        lambda text: re.sub(r"(?m)^(Endurance|Name|LVL):", r"[B][color=#f00]\1[/color]:[/B]", text),
        lambda text: re.sub(r"(?m)^(Melee Combat|DR):", lambda m: f"  **{m[1].upper()}** :", text),
        lambda text: text.replace("Endurance: 2", "[*]endurance - +2").replace("Heal:", "Heal: -"),
        lambda text: text.replace("Crafting: 1", "Crafting:\t1 (+1 class)"),
        lambda text: text.replace("DR: 1", "DR:\n1").replace("Security:", "Security: N/A"),
        lambda text: f"My new character!\n[code]{text}[/code]",
    ],
)
def test_sheet_variants_parse_to_the_same_fields(transform):
    assert SYSTEM.read_sheet(transform(FILLED_IN)) == THRUM


def test_check_reads_a_sheet_and_prints_it_with_an_occult_line(tmp_path):
    (tmp_path / "sheet.txt").write_text(FILLED_IN, encoding="utf-8-sig")
    out = run_cli("check", tmp_path / "sheet.txt").stdout
    assert "no problems" in out
    assert "6 of 6" in out
    assert "\nOccult: 0\n" in out


def test_gear_and_health_are_read():
    sheet = parse_lines(
        "HP: 7/12\nAge: 31\nWeak: Fire and positive energy\n"
        "Weapons: Bat (Base Damage of 2), Old bow (1 dmg, ranged, range 5, piercing)\n"
        "Spells:\n- Gust: air, linear, push 2\n- Mend (Positive Energy, touch)"
    )
    assert (sheet.start_hp, sheet.hp, sheet.notes) == (7, 12, "Age: 31")
    assert sheet.weak == ("fire", "positive")
    assert [item.to_minimal_dict() for item in sheet.weapons + sheet.spells] == [
        {"name": "Bat", "damage": 2},
        {"name": "Old bow", "damage": 1, "type": "linear", "range": 5, "piercing": True},
        {"name": "Gust", "element": "air", "type": "linear", "push": 2},
        {"name": "Mend", "element": "positive"},
    ]


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ("Heal: lots", 'Heal: must be a whole number, not "lots"'),
        ("Heal: 2+1", "Heal: must be a whole number"),
        ("Heal: -1", "Heal: must be a whole number"),
        ("Endurence: 2", "Did you mean Endurance"),
        ("Stamina 2", "Did you mean Stamina"),
        ("Name: Bob", "Name is stated twice"),
        ("Weapon: sword", '"sword" needs its damage'),
        ("Weapon: sword (2 damage, flaming)", 'did not expect "flaming"'),
        ("Spell: zap (plasma)", 'no element "plasma"'),
        ("Occult: 6", "Ann: spends 7 points, but has 6"),
        ("more\n" * 500, "at most 500 lines"),
    ],
)
def test_invalid_sheet_error_names_the_line(lines, problem):
    with pytest.raises(Invalid, match=re.escape(problem)):
        parse_lines(lines)


def test_other_text_is_not_parsed_as_a_sheet():
    assert SYSTEM.read_sheet('name = "Ann"\nmelee = 2\n[[') is None


@pytest.mark.parametrize("fight", SYSTEM.find_bundled_fights().values(), ids=list(SYSTEM.find_bundled_fights()))
def test_formatted_sheet_round_trips(fight):
    setup = load_setup(fight)
    for sheet in setup.sheets:
        reparsed = read_lone_sheet(SYSTEM, SYSTEM.write_sheet(setup, sheet)).sheets[0]
        assert reparsed.model_dump(exclude={"at", "side"}) == sheet.model_dump(exclude={"at", "side"})


def test_a_players_text_adds_neither_tags_nor_lines():
    raw_sheet = build_ann("a1", biography="[img]x[/img]\nOccult: 9", race="elf\nHeal: 9")
    setup = build_grid_setup(None, {**raw_sheet, "name": "[b]Ann"}, build_bob("h8"))
    text = SYSTEM.write_sheet(setup, setup.sheets[0])
    assert "[" not in re.sub(r"(?m)^\[i\]\[b\]~.*~\[/b\]\[/i\]$", "", text)
    reparsed = SYSTEM.read_sheet(text)
    assert (reparsed["occult"], reparsed["heal"]) == (0, 0)
