import re

from tests.helpers.live_server import FightClient
from tests.helpers.secret_dungeons import BOSSES, build_dungeon
from tests.helpers.web_campaigns import create_campaign
from tests.helpers.web_fights import AMBUSH


def test_a_dungeons_later_boss_reaches_no_spectator(live_server):
    dungeon = create_campaign(live_server, "dungeon", name="Crypt", data=build_dungeon(*BOSSES["secret preset"]))
    for result in ("Party", "draw"):
        gm = dungeon.take_seat(dungeon.post_json("/fights")["fight_id"])
        spectator = gm.create_seat()
        for move in ("gm note open", f"gm end {result}"):
            gm.play_move(move).raise_for_status()
            assert not re.search(r"\b7919\b|lich", str(spectator.get_json("/joining")))
            assert spectator.send_request("GET", "/record").status_code == 403
    assert spectator.get_json("/chart")["points"] == []
    dungeon.take_seat(dungeon.post_json("/fights")["fight_id"]).play_move("gm end Party").raise_for_status()
    assert "7919" in str(spectator.get_json("/record"))


def test_a_joiner_may_use_a_house_weapon_beside_a_secret_npc(live_server):
    weapons = {"katana": {"kind": "one-handed", "base": 3, "max": 6}}
    spectator = live_server.start_fight({**AMBUSH, "tables": {**AMBUSH["tables"], "weapons": weapons}}).create_seat()
    sheet = {"name": "Cy", "preset": "fury warrior", "weapon": "katana"}
    assert spectator.send_request("POST", "/applications/check", {"sheet": sheet}).json()["problems"] == []


def test_only_the_gm_is_warned_of_a_bundled_secret(live_server):
    started = live_server.client.post("/api/fights", json={"system": "spix", "bundled": "raid"}).json()
    gm = FightClient(live_server, started["id"], started["key"])
    assert "Warlord" in started["warning"]
    assert gm.get_json()["table"]["warning"] == started["warning"]
    assert gm.create_seat().get_json()["table"]["warning"] is None
    gm.play_move("gm set Warlord max_hp 170").raise_for_status()
    assert gm.get_json()["table"]["warning"] is None
