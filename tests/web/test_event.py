import pytest

from tests.helpers.support import build_npc
from tests.helpers.web_fights import AMBUSH, BOSS_HP, DUEL

SCENE = {**DUEL, "fighters": DUEL["fighters"][:1]}


def test_a_player_cannot_distinguish_fights_by_their_remaining_waves(live_server):
    def load_player_view(wave_count):
        waves = [{"fighters": [build_npc(f"Orc {index}", side="Horde", hp=5)]} for index in range(wave_count)]
        gm = live_server.start_fight({**SCENE, "waves": waves})
        assert gm.get_json()["table"]["waves_left"] == wave_count
        player = gm.create_seat(0)
        assert player.send_request("GET", "/event-choices").status_code == 403
        return player.get_json()["table"], player.get_json("/recap")

    assert load_player_view(1) == load_player_view(2)


@pytest.mark.parametrize(("dialect", "max_length"), [("markdown", 2000), ("bbcode", 10_000), ("wow", 255)])
def test_the_gms_recap_is_public_and_split_at_the_dialects_limit(live_server, dialect, max_length):
    gm = live_server.start_fight(AMBUSH)
    gm.play_move("gm secret a mimic").raise_for_status()
    for index in range(12):
        gm.play_move(f"Ann emote -- sings verse {index}{' la' * 300}").raise_for_status()
    parts = gm.get_json(f"/recap/{dialect}")
    assert len(parts) > 1
    assert max(map(len, parts)) <= max_length
    assert not any("mimic" in part or str(BOSS_HP) in part for part in parts)


def test_an_attacker_who_is_offered_a_reroll_is_not_a_defender(live_server):
    druid = {"name": "Cat", "class": "druid", "spec": "feral", "phy": 5}
    gm = live_server.start_fight(
        {"system": "adventurer", "order": "listed", "fighters": [druid, {**druid, "name": "Bo"}]}
    )
    gm.play_move("Cat attack Bo [1]").raise_for_status()
    table = gm.get_json()["table"]
    assert (table["waiting"], table["defenders"]) == ([0], [])
