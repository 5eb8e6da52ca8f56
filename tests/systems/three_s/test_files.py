import pytest

import statplay
from statplay.errors import Invalid
from statplay.parsing.fight_file import read_rules, read_setup
from statplay.registry import get_system
from statplay.rendering.dialects import render_blocks
from tests.helpers.support import play_moves
from tests.helpers.three_s import CLUB, GUST, build_ann, build_bob, build_grid_setup, start_grid_fight

SYSTEM = get_system("3s")
CLEAN = '''system = "3s"
[map]
rows = """
.X..
.cO.
"""
legend.c = { name = "crate", cover = 1 }
[[fighters]]
name = "Ann"
at = "a1"
bonuses = { melee = 1 }
weak = ["fire"]
weapons = [{ name = "bow", damage = 2, type = "linear" }]
[[fighters]]
name = "Bob"
at = "d1"
'''


@pytest.mark.parametrize(
    ("clean", "variant"),
    [
        (".X..\n.cO.", "\n   . x . .\n\n\t. C o .  \n"),
        ('"""\n.X..\n.cO.\n"""', '[".X..", ".cO."]'),
        ("\n", "\r\n"),
        ('at = "a1"', 'At = " A 1"'),
        ("melee", "Melee"),
        ('["fire"]', '"Fire"'),
        ('type = "linear"', 'Type = "LINEAR"'),
    ],
)
def test_fight_file_variants_parse_to_the_same_fight(clean, variant):
    fights = [statplay.loads(text) for text in (CLEAN, CLEAN.replace(clean, variant))]
    assert fights[0].setup.sheets == fights[1].setup.sheets
    assert play_moves(fights[0], "attack Bob").split("\n")[1:] == play_moves(fights[1], "attack Bob").split("\n")[1:]


@pytest.mark.parametrize(
    ("map_data", "problem"),
    [
        ({"rows": "...\n.."}, "row 1 has 2 cells, but the top row has 3"),
        ({"rows": "..\n.q"}, '"q" in row 1 is not'),
        ({"rows": " \n"}, "rows is empty"),
        ({"rows": "." * 27}, "at most 26 × 26, not 27 × 1"),
        ({"rows": 3}, "rows must be text"),
        ({"legend": {"X": {}}}, '"X" always means wall'),
        ({"legend": {"ab": {}}}, "one narrow letter"),
        ({"legend": {"]": {}}}, "one narrow letter"),
        ({"legend": {"c": {"cover": -1}}}, "legend.c.cover must be at least 0"),
    ],
)
def test_invalid_map_is_rejected_with_the_location(map_data, problem):
    with pytest.raises(Invalid, match=problem):
        read_setup({"system": "3s", "map": map_data, "fighters": [build_ann("a1"), build_bob("b1")]})


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"at": "i1"}, "i1 is off the map, which ends at h8"),
        ({"at": "11"}, 'must be a cell such as "c3"'),
        ({"count": 2}, "needs a list of 2 cells"),
        ({"count": 3, "at": ["a1", "a2"]}, "at lists 2 cells, but count is 3"),
        ({"weapons": [CLUB, {"name": "Club"}]}, 'two weapons called "Club"'),
        ({"spells": [{**GUST, "element": "ayr"}]}, 'Did you mean "air"'),
        ({"spells": [{**GUST, "upgrades": 1}]}, "only radius and explosion spells take upgrades"),
        ({"spells": [{**GUST, "push": 4}], "npc": False}, "push is at most 3"),
        ({"bonuses": {"luck": 1}}, "bonuses.luck"),
    ],
)
def test_invalid_sheet_is_rejected_with_its_name(fields, problem):
    with pytest.raises(Invalid, match=f"Ann.*{problem}"):
        build_grid_setup(None, {**build_ann("a1"), **fields}, build_bob("h8"))


def test_a_group_may_start_near_one_cell():
    fight = start_grid_fight("....", build_ann("a1", count=3, near=True), build_bob("b1"))
    assert [fight[f"Ann {number}"].at for number in (1, 2, 3)] == ["a1", "c1", "d1"]
    with pytest.raises(Invalid, match="Ann 4: the map has no room"):
        build_grid_setup("....", build_ann("a1", count=4, near=True), build_bob("b1"))


def test_placing_puts_sides_at_opposite_ends_of_the_main_room():
    base_setup = read_rules({"system": "3s", "map": {"rows": ".X....\n.X...."}})
    entries = [{"Side": "A", "Count": 2}, {"side": "B"}, {"side": "a"}, {"side": "B", "at": "d2"}]
    assert [entry["at"] for entry in SYSTEM.placed(base_setup, entries[:3])] == [["c1", "c2"], "f2", "d2"]
    assert SYSTEM.placed(base_setup, entries)[3] == entries[3]


def test_painted_map_round_trips_with_its_legend():
    base_setup = read_rules({"system": "3s"})
    palette = base_setup.map.get_palette(base_setup.tables)
    assert {terrain.kind for terrain in palette} == {"floor", "wall", "pit", "cover", "door"}
    rows = ["".join(terrain.symbol for terrain in palette), "." * len(palette)]
    data = {
        "map": base_setup.map.build_from_rows(rows, base_setup.tables),
        "fighters": [build_ann("a1"), build_bob("b1")],
    }
    setup = read_setup({"system": "3s", **data})
    top = SYSTEM.narrator(setup, setup.build_battle(), gm=False).board().rows[0]
    assert [(cell.kind, cell.meaning) for cell in top] == [(t.kind, t.meaning) for t in palette]


def test_a_post_draws_the_map_inside_code_tags():
    orcs = {"name": "Orc", "npc": True, "count": 2, "at": ["d1", "d2"]}
    fight = start_grid_fight(".X.. .dc.", build_ann("a1", security=2), orcs)
    post = fight.play("unlock b1")
    assert "[code]2 . X . 2\n1 A / c 1\n  a b c d[/code]" in post.render("bbcode")
    assert "```\n2 . X . 2\n1 A / c 1\n  a b c d\n```" in post.render("markdown")
    assert "A Ann (a1), 1 Orc 1 (d1), 2 Orc 2 (d2)" in str(post)
    assert "X wall, / open door, c crate (cover 1, pierceable)" in str(post)


def test_fighter_symbols_are_unique():
    fight = start_grid_fight(None, build_ann("a1", count=40, near=True), build_bob("h8"))
    rows = [row.split()[1:] for row in render_blocks(fight.build_summary(), "text").splitlines()[43:51]]
    symbols = [symbol for row in rows for symbol in row if symbol != "."]
    assert len(set(symbols)) == len(symbols) == 41
    assert not {"X", "O"} & set(symbols)
