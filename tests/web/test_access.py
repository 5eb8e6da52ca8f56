"""What each key may do and see."""

import re

import pytest

from tests.helpers.live_server import FightClient, build_auth_headers
from tests.helpers.support import build_npc
from tests.helpers.web_fights import AMBUSH, BOSS_HP, DUEL

SHEET = {"name": "Cy", "preset": "mage", "side": "Ann"}


def list_fight_routes(live_server, fight_id):
    paths = live_server.client.get("/openapi.json").json()["paths"]
    return [
        (method, re.sub(r"{\w+}", "0", path.replace("{fight_id}", fight_id)))
        for path, methods in paths.items()
        if path.startswith("/api/fights/{fight_id}")
        for method in methods
    ]


def test_every_route_rejects_a_missing_invalid_or_foreign_key(live_server):
    gm, other = live_server.start_fight(DUEL), live_server.start_fight(DUEL)
    routes = list_fight_routes(live_server, gm.fight_id)
    assert len(routes) > 20
    for method, path in routes:
        statuses = [
            live_server.client.request(method, path, headers=headers).status_code
            for headers in ({}, build_auth_headers("wrong"), build_auth_headers(other.key))
        ]
        assert statuses == [401, 403, 403], path


def test_only_the_host_lists_fights_and_reaches_those_of_the_command_line(live_server):
    stored = live_server.state.store.start("barrens", "from the command line")
    host = FightClient(live_server, stored.id, live_server.issue_host_key())
    listed = live_server.client.get("/api/fights", headers=build_auth_headers(host.key)).json()
    assert "from the command line" in [fight["name"] for fight in listed]
    assert host.play_move("gm note Hello").status_code == 200
    assert live_server.client.get("/api/fights").status_code == 401
    assert (
        live_server.client.get("/api/fights", headers=build_auth_headers(live_server.start_fight(DUEL).key)).status_code
        == 403
    )


def test_a_player_moves_only_their_assigned_fighter(live_server):
    gm = live_server.start_fight(DUEL)
    ann, bo, spectator = gm.create_seat(0), gm.create_seat(1), gm.create_seat()
    for client, move in [
        (bo, "Ann attack Bo"),
        (bo, "attack Bo"),
        (spectator, "Ann attack Bo"),
        (ann, "Ann attack Bo +3"),
        (ann, "gm damage Bo 5"),
    ]:
        assert client.play_move(move).status_code == 403, move
    assert bo.send_request("GET", "/menu", actor=0).status_code == 403
    assert bo.send_request("GET", "/menu/odds", actor=0).status_code == 403
    assert ann.play_move("Ann attack Bo").json()["post"]["number"] == 1


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("DELETE", "", None),
        ("GET", "/seats", None),
        ("POST", "/seats", {"role": "gm"}),
        ("PUT", "/dice", {"reported": True}),
        ("PUT", "/seats/{own}/fighters", {"fighters": [1]}),
        ("POST", "/seats/{own}/approval", None),
        ("POST", "/pastes", {"chat": "Ann rolls 6 (1-6)"}),
    ],
)
def test_a_player_has_none_of_the_gms_powers(live_server, method, path, body):
    ann = live_server.start_fight(DUEL).create_seat(0)
    assert ann.send_request(method, path.format(own=ann.get_json("/seat")["id"]), body).status_code == 403


def test_a_gm_cannot_revoke_a_seat_at_another_table(live_server):
    ann = live_server.start_fight(DUEL).create_seat(0)
    assert (
        live_server.start_fight(DUEL).send_request("DELETE", f"/seats/{ann.get_json('/seat')['id']}").status_code == 404
    )


def test_players_report_dice_only_once_the_gm_allows_it(live_server):
    gm = live_server.start_fight(DUEL)
    ann = gm.create_seat(0)
    assert ann.play_move("Ann attack Bo [6 6 5]").status_code == 403
    gm.send_request("PUT", "/dice", {"reported": True})
    assert "6+6+5" in ann.play_move("Ann attack Bo [6 6 5]").text


def test_a_secret_npcs_numbers_reach_a_player_by_no_route(live_server):
    gm = live_server.start_fight(AMBUSH)
    ann = gm.create_seat(0)
    gm.play_move("Ann attack Boss [1 1 2]")
    gm.play_move("Boss attack Ann")
    assert str(BOSS_HP) in gm.send_request("GET").text
    assert gm.get_json("/menu/odds", actor=0) and gm.get_json("/chart")["points"]
    query = {"actor": 0, "before": 9, "dialect": "markdown"}
    responses = [
        live_server.client.get(path, params=query, headers=build_auth_headers(ann.key)).text
        for method, path in list_fight_routes(live_server, gm.fight_id)
        if method == "get" and not path.endswith("/events")
    ]
    responses.append(ann.send_request("POST", "/applications/check", {"sheet": {**SHEET, "preset": "lurker"}}).text)
    with ann.watch_events() as next_event:
        update = next_event()
    assert not re.search(rf"\b{BOSS_HP}\b", " ".join([*responses, str(update)]))
    boss = update["table"]["fighters"][1]
    assert (boss["hp"], boss["numbers"], boss["health"]) == (None, {}, "unhurt")
    assert "Defense" not in str(update["posts"][1])
    assert ann.get_json("/menu/odds", actor=0) == {}
    chart = ann.get_json("/chart")
    assert (chart["points"], [row["name"] for row in chart["luck"]]) == ([], ["Ann"])
    assert ann.send_request("GET", "/record").status_code == 403


def test_a_player_gets_the_odds_against_a_secret_npcs_minion(live_server):
    minion = build_npc("Imp", preset="warrior", side="Boss")
    gm = live_server.start_fight({**AMBUSH, "fighters": [*AMBUSH["fighters"], minion]})
    player_odds, gm_odds = (gm.create_seat(0).get_json("/menu/odds", actor=0), gm.get_json("/menu/odds", actor=0))
    assert "Ann attack Boss" in gm_odds
    assert player_odds == {"Ann attack Imp": gm_odds["Ann attack Imp"]}


def test_a_player_gets_no_odds_of_defending_against_a_secret_npc(live_server):
    fighters = [build_npc("Boss", hp=30, phy=4, secret=True), {"name": "Ann", "preset": "mage"}]
    gm = live_server.start_fight({"system": "adventurer", "order": "listed", "fighters": fighters})
    gm.play_move("Boss attack Ann phy [9]").raise_for_status()
    assert "Ann defend" in str(gm.get_json("/menu/odds", actor=1))
    assert gm.create_seat(1).get_json("/menu/odds", actor=1) == {}


def test_an_npc_made_secret_later_is_secret_in_the_replay_too(live_server):
    gm = live_server.start_fight(
        {**AMBUSH, "fighters": [DUEL["fighters"][0], {**AMBUSH["fighters"][1], "secret": False}]}
    )
    gm.play_move("gm set Boss secret true")
    assert gm.create_seat().get_json("/replay/0")["table"]["fighters"][1]["hp"] is None


def test_an_applicant_moves_once_the_gm_has_approved(live_server):
    gm = live_server.start_fight({**DUEL, "order": "sides"})
    applied = gm.create_seat().send_request("POST", "/applications", {"name": "Sam", "sheet": SHEET}).json()
    sam = FightClient(live_server, gm.fight_id, applied["key"])
    assert len(sam.get_json()["table"]["fighters"]) == 2
    approval = f"/seats/{applied['seat']['id']}/approval"
    assert [gm.send_request("POST", approval).status_code for _ in "12"] == [204, 422]
    assert [row["name"] for row in sam.get_json()["table"]["fighters"]] == ["Ann", "Bo", "Cy"]
    while 2 not in gm.get_json()["table"]["waiting"]:
        gm.play_move("gm skip").raise_for_status()
    assert sam.play_move("Cy pass").json()["post"]["by"] == "Sam"


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"npc": True}, "only the GM may state npc"),
        ({"count": 3}, "only the GM may state count"),
        ({"might": 9}, "might"),
        ({"name": "Ann"}, "Ann"),
    ],
)
def test_an_invalid_application_is_rejected_on_submission(live_server, change, problem):
    spectator, offer = live_server.start_fight(DUEL).create_seat(), {"sheet": SHEET | change}
    assert problem in spectator.send_request("POST", "/applications/check", offer).json()["problems"][0]
    assert spectator.send_request("POST", "/applications", offer).status_code == 422
