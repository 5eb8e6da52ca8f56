"""Fights that differ only in secret values give players and spectators the same answers."""

import re
from collections import defaultdict

import pytest
import tomlkit

import statplay
from statplay.parsing.fight_file import read_setup
from statplay.referee.completion import list_completions
from statplay.referee.principal import Principal
from statplay.registry import list_system_ids
from statplay.storage.store import Store
from tests.helpers.bot_harness import run_bot
from tests.helpers.fight_pairs import PAIRS, REJECTED_MOVES, build_fight, build_wave_fight, redact_volatile
from tests.helpers.live_server import build_auth_headers, run_server_thread
from tests.helpers.support import run_cli
from tests.helpers.web_campaigns import create_campaign

FIGHT_PATH = "/api/fights/{fight_id}"
PLAYER, SPECTATOR = Principal("Robin", fighters=frozenset({0})), Principal("Sam")
APPLICATIONS = [
    {"name": "Cy", "preset": "lurker"},
    {"name": "Cy", "preset": "lurk"},
    {"name": "Cy", "weapon": "xyzzy"},
    {"name": "Boss"},
]

every_system = pytest.mark.parametrize("system_id", PAIRS)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    database = f"sqlite:///{tmp_path_factory.mktemp('site') / 'fights.db'}"
    with run_server_thread(database=database, requests_per_second=100_000) as server:
        yield server


def list_gm_moves(system_id):
    return [*PAIRS[system_id].moves, "gm effect Boss aura", "gm damage Boss 3", "gm set Boss hp 890", "gm undo"]


def assert_same_responses(collect_responses):
    """`collect_answers(variant)` yields (question, answer) for one fight of a pair."""
    first, second = (
        [(question, redact_volatile(response)) for question, response in collect_responses(variant)]
        for variant in (0, 1)
    )
    assert first
    for first_response, second_response in zip(first, second, strict=True):
        assert first_response == second_response


def capture_error(function, *arguments):
    with pytest.raises(statplay.StatplayError) as caught:
        function(*arguments)
    return repr(caught.value)


def test_every_bundled_system_has_a_pair():
    assert {"spix", "pool", "searchers", "adventurer", "3s"} == PAIRS.keys() <= set(list_system_ids())


@every_system
def test_gm_can_distinguish_the_fights(system_id):
    fights = [statplay.Fight.start(read_setup(build_fight(system_id, n))) for n in (0, 1)]
    assert fights[0].status() != fights[1].status()


@every_system
def test_python_api(system_id):
    def collect_responses(variant):
        fight = statplay.Fight.start(read_setup(build_fight(system_id, variant)))
        for move in list_gm_moves(system_id):
            fight.play(move)
            yield "status", [fight.status(gm=False), fight.build_summary(gm=False)]
            yield "brief", fight.build_summary(gm=False, brief=True)
            yield "posts", [(post.data(), str(post)) for post in fight.posts()]
            for principal in (PLAYER, SPECTATOR):
                yield "export", capture_error(statplay.export, fight, principal)
                yield "completions", list_completions(fight.fight_state, "Boss ", principal)
                for rejected in REJECTED_MOVES:
                    yield rejected, capture_error(fight.play, rejected, principal)

    assert_same_responses(collect_responses)


@every_system
def test_command_line(system_id, tmp_path, monkeypatch):
    def collect_responses(variant):
        monkeypatch.setenv("STATPLAY_HOME", str(tmp_path / str(variant)))
        path = tmp_path / "lair.toml"
        path.write_text(tomlkit.dumps(build_fight(system_id, variant)), encoding="utf-8")
        yield "check", run_cli("check", path, "--format", "markdown")
        yield "start", run_cli("start", path)
        for move in list_gm_moves(system_id):
            played = run_cli("do", "lair", move)
            assert played.exit_code == 0, played.stderr
            yield move, played
        for output_format in ("text", "json", "markdown", "wow"):
            yield "show", run_cli("show", "lair", "--players", "--format", output_format)
            yield "log", run_cli("log", "lair", "--format", output_format)
        yield "odds", run_cli("odds", "lair", "--format", "markdown")

    assert_same_responses(collect_responses)


def read_every_route(server, caller, last_entry):
    """Every GET route of a fight, found in the OpenAPI schema, so that none can be forgotten."""
    for template, methods in server.client.get("/openapi.json").json()["paths"].items():
        if "get" not in methods or not template.startswith(FIGHT_PATH):
            continue
        if template.endswith("/events"):
            with caller.watch_events() as next_event:
                yield template, [next_event("seat"), next_event()]
            continue
        parameters = {item["name"] for item in methods["get"]["parameters"]}
        numbers = range(last_entry + 1) if "number" in parameters else [0]
        actors = (0, 1) if "actor" in parameters else (0,)
        for number, actor in ((number, actor) for number in numbers for actor in actors):
            path = template.format(fight_id=caller.fight_id, number=number, dialect="markdown")
            query = {"actor": actor, "before": 99, "dialect": "markdown", "typed": "Boss "}
            response = server.client.get(path, params=query, headers=build_auth_headers(caller.key))
            assert response.status_code in (200, 403), f"{template} needs other parameters"
            yield template, (response.status_code, response.text)


def send_rejected_requests(caller):
    for move in REJECTED_MOVES:
        response = caller.play_move(move)
        assert response.is_client_error, move
        yield move, (response.status_code, response.text)
    for sheet in APPLICATIONS:
        yield sheet, caller.send_request("POST", "/applications/check", {"sheet": sheet}).text
    yield ("paste", caller.send_request("POST", "/applications/paste", {"text": 'preset = "lurker"'}).text)


@every_system
def test_web_api(server, system_id):
    def collect_responses(variant):
        gm = server.start_fight(build_fight(system_id, variant))
        callers = [gm.create_seat(0), gm.create_seat()]
        for move in list_gm_moves(system_id):
            last_entry = gm.play_move(move).raise_for_status().json()["post"]["number"]
        for caller in callers:
            yield from read_every_route(server, caller, last_entry)
            yield from send_rejected_requests(caller)

    assert_same_responses(collect_responses)


@every_system
def test_web_api_with_an_unplayed_secret_preset(server, system_id):
    def collect_responses(variant):
        gm = server.start_fight(build_fight(system_id, variant, is_boss_present=False))
        spectator = gm.create_seat()
        yield from send_rejected_requests(spectator)
        for move in ("gm note open", "gm end"):
            gm.play_move(move).raise_for_status()
            for path in ("", "/joining", "/record"):
                yield path, spectator.send_request("GET", path).text

    assert_same_responses(collect_responses)


def list_secret_notes(variant):
    note = ("the butler did it", "a trap is under the rug, and the key is in the well")[variant]
    return [f"gm secret {note}", f"gm amend gm secret {note}!", "gm undo", f"gm secret -- {note}"]


@every_system
def test_python_api_with_waves_and_secret_notes(system_id):
    def collect_responses(variant):
        fight = statplay.Fight.start(read_setup(build_wave_fight(system_id, variant)), seed=1)
        for move in [*list_secret_notes(variant), "gm damage Boss 999", "gm end"]:
            fight.play(move)
            yield "status", [fight.status(gm=False), fight.build_summary(gm=False)]
            yield "posts", [(post.data(), str(post)) for post in fight.posts()]
            yield "export", statplay.export(fight, PLAYER)
            yield "completions", list_completions(fight.fight_state, "Ann ", PLAYER)
            for rejected in ("gm wave", "Ann attack Lurker 1", "Stalker 1 pass"):
                yield rejected, capture_error(fight.play, rejected, PLAYER)

    assert_same_responses(collect_responses)


@pytest.mark.parametrize("system_id", ["spix", "3s"])
def test_command_line_with_waves_and_secret_notes(system_id, tmp_path, monkeypatch):
    def collect_responses(variant):
        monkeypatch.setenv("STATPLAY_HOME", str(tmp_path / str(variant)))
        path = tmp_path / "lair.toml"
        path.write_text(tomlkit.dumps(build_wave_fight(system_id, variant)), encoding="utf-8")
        yield "start", run_cli("start", path)
        for move in list_secret_notes(variant):
            played = run_cli("do", "lair", move, "--format", "markdown")
            assert played.exit_code == 0, played.stderr
            yield "do", played
        for output_format in ("markdown", "bbcode", "wow", "html"):
            for command in ("show", "log", "recap", "odds", "advise", "tune"):
                yield command, run_cli(command, "lair", "--format", output_format)
            for command in ("check", "odds", "tune"):
                yield command, run_cli(command, path, "--format", output_format)
        for output_format in ("text", "json"):
            yield "show", run_cli("show", "lair", "--players", "--format", output_format)
            yield "log", run_cli("log", "lair", "--format", output_format)
            yield "recap", run_cli("recap", "lair", "--format", output_format)

    assert_same_responses(collect_responses)


@pytest.mark.parametrize("system_id", ["spix", "3s"])
def test_web_api_with_waves_and_secret_notes(server, system_id):
    def collect_responses(variant):
        gm = server.start_fight(build_wave_fight(system_id, variant))
        player = gm.create_seat(0)
        for moves in (list_secret_notes(variant), ["gm end"]):
            for move in moves:
                last_entry = gm.play_move(move).raise_for_status().json()["post"]["number"]
            yield from read_every_route(server, player, last_entry)

    assert_same_responses(collect_responses)


def test_discord_bot_with_waves_and_secret_notes(sqlite_url):
    def collect_responses(variant):
        channel = str(700 + variant)
        gm, player = (harness.create_member(name, channel=channel) for name in ("Gwen", "Robin"))
        gm("fight start", file=("lair.toml", tomlkit.dumps(build_wave_fight("spix", variant)).encode()))
        yield "join", player("join", preset="warrior")
        yield "lobby", [player("status"), player("odds"), player.complete("join", "preset")]
        gm("fight begin")
        for move in list_secret_notes(variant):
            gm("move", move=move)
        yield "fight", [player("status"), player("odds"), player.complete("join", "preset")]
        yield "channel", [re.sub(r"<@\d+>", "", item.text) for item in harness.list_public_messages(channel)]
        gm("move", move="gm wave")
        assert ("Lurker 2", "Stalker 3")[variant] in player("status")

    store = Store(sqlite_url)
    with run_bot(store) as harness:
        assert_same_responses(collect_responses)
    store.close()


def create_campaign_item(server, kind, system_id, variant):
    """A roster, dungeon or tournament whose house rules hold the secret preset. Returns its GM."""
    fight = build_fight(system_id, variant)
    house_rules = {name: fight[name] for name in ("system", "tables")}
    heroes = [{"name": name, **PAIRS[system_id].hero} for name in ("Ann", "Bo")]
    boss = {"name": "Boss", "preset": "lurker"}
    if kind == "roster":
        gm = create_campaign(server, kind, name="Guild", house=house_rules)
        for sheet in (heroes[0], boss):
            gm.post_json("/characters", {"sheet": sheet})
        return gm
    if kind == "dungeon":
        plan = {"party": heroes, "encounters": [{"fighters": [boss]}]}
    else:
        plan = {"fighters": heroes, "tournament": {"seeding": "listed"}}
    return create_campaign(server, kind, name="Guild", data=house_rules | plan)


@pytest.mark.parametrize(
    ("kind", "system_id"), [*(("roster", item) for item in PAIRS), ("dungeon", "adventurer"), ("tournament", "pool")]
)
def test_every_other_web_route(server, kind, system_id):
    def collect_responses(variant):
        gm = create_campaign_item(server, kind, system_id, variant)
        ids = [item["id"] for item in gm.get_json().get("characters", [])] or ["0" * 32]
        values = defaultdict(int, item_id=gm.id, kind=kind, system_id=system_id)
        query = {"dialect": "markdown", "form": "toml"}
        for grantee in gm.issue_missing_links().values():
            for template, methods in server.client.get("/openapi.json").json()["paths"].items():
                if "get" in methods and not template.startswith(FIGHT_PATH):
                    for path in dict.fromkeys(template.format_map(values | {"character_id": item}) for item in ids):
                        response = server.client.get(path, params=query, headers=build_auth_headers(grantee.key))
                        assert not response.is_server_error, path
                        yield template, response.text

    assert_same_responses(collect_responses)


@every_system
def test_discord_bot(system_id, sqlite_url):
    def collect_responses(variant):
        channel = str(600 + variant)
        gm, player, spectator = (harness.create_member(name, channel=channel) for name in ("Gwen", "Robin", "Sam"))
        content = tomlkit.dumps(build_fight(system_id, variant)).encode()
        gm("fight start", file=("lair.toml", content))
        player("claim", fighter="Ann")
        gm("fight begin")
        gm("fight options", tactics=False)
        for move in PAIRS[system_id].moves:
            assert "Read as" in gm("move", move=move)
        for member in (player, spectator):
            for name in ("status", "odds", "join"):
                yield name, member(name)
            yield "sheet", member("sheet", fighter="Boss")
            yield "presets", member.complete("join", "preset")
            yield "preset", member("join", preset="lurk")
            yield "completions", member.complete("move", "move", "Boss ")
            yield "move", member("move", move="Boss attack Ann xyzzy")
        yield ("channel", [re.sub(r"<@\d+>", "", item.text) for item in harness.list_public_messages(channel)])

    store = Store(sqlite_url)
    with run_bot(store) as harness:
        assert_same_responses(collect_responses)
    store.close()
