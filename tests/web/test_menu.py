import pytest

from statplay.engine.legality import list_legal_moves
from statplay.parsing.fight_file import load_setup
from statplay.parsing.moves import format_move
from statplay.referee.fight import Fight
from statplay.referee.principal import GM
from statplay.registry import iter_systems
from statplay.web.menu import MenuBuilder
from tests.helpers.support import start_fight

BUNDLED = {f"{s.id} {name}": path for s in iter_systems() for name, path in s.find_bundled_fights().items()}


def collect_reachable_moves(builder, picks=()):
    """Every line that pressing buttons leads to, with at most one optional fighter added."""
    menu = builder.build_menu(0, picks)
    lines = {menu.move} - {None}
    for index, row in enumerate(menu.rows):
        if index >= len(picks) and not (
            index > 1
            and row.optional
            and row.choices[0].fighter is not None
            and menu.rows[1].choices[0].fighter is not None
        ):
            before = [option.picked for option in menu.rows[:index]]
            lines = lines.union(*(collect_reachable_moves(builder, [*before, c.pick]) for c in row.choices))
    return lines


@pytest.mark.parametrize("name", [name for name in BUNDLED if not name.endswith("raid")])
def test_the_buttons_reach_exactly_the_legal_moves(name):
    fight = Fight.start(load_setup(BUNDLED[name]), seed=1)
    for _ in range(3):
        battle, actor = fight.fight_state.battle, fight.fight_state.get_pending_fighters()[0]
        legal = {format_move(battle, move) for move in list_legal_moves(battle, actor)}
        assert collect_reachable_moves(MenuBuilder(fight.fight_state, actor.index, GM)) == legal
        if battle.is_lull():
            fight.play("gm wave")
        else:
            fight.play("gm auto" if battle.is_initiative_phase else f'gm auto "{actor.name}"')
        if fight.over:
            break


def test_a_chain_is_built_a_target_at_a_time():
    allies = [{"name": name, "preset": "shaman", "side": "Us"} for name in ("Al", "Bo", "Cy")]
    fight = start_fight("spix", *allies, {"name": "Foe", "preset": "mage"}, class_healing=True)
    builder = MenuBuilder(fight.fight_state, 0, GM)
    assert [row.label for row in builder.build_menu(0, ["heal", "f1"]).rows][:3] == ["move", "target", "second"]
    assert builder.build_menu(0, ["heal", "f1", "f2", "f0"]).move == "Al heal Bo Cy Al"


def test_a_spell_with_only_one_target_is_a_complete_move():
    fight = Fight.start(load_setup("fire-and-steel"), seed=1)
    while "Kaida" not in [option.name for option in fight.fight_state.get_pending_fighters()]:
        fight.play("gm skip")
    spells = MenuBuilder(fight.fight_state, 0, GM).build_menu(0, ["cast"]).rows[1].choices
    assert spells[0].move == 'Kaida cast "flame burst" Rowan'


def test_a_pick_that_is_no_longer_on_offer_counts_as_none():
    fight = start_fight("spix", *({"name": name, "preset": "warrior"} for name in ("Al", "Bo", "Cy", "Di")))
    fight.play("gm remove Bo")
    menu = MenuBuilder(fight.fight_state, 0, GM).build_menu(0, ["attack", "f1"])
    assert (menu.move, [option.label for option in menu.rows[1].choices]) == (None, ["Cy", "Di"])
