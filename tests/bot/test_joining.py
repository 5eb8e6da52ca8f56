import pytest

from tests.helpers.bot_harness import CHANNEL, DUEL, send_sheet

LAIR = b'system = "spix"\n[[fighters]]\nname = "Ogre"\npreset = "ogre"\n'
WARRIOR = 'class = "warrior"\nspec = "fury"\nmight = 2\nsufferance = 1\n'


def test_players_joining_a_lobby_of_npcs_share_a_side(harness, gm, ann, bob):
    gm("fight start", file=("lair.toml", LAIR))
    assert "has not begun" in ann("move", move="pass")
    ann("join", preset="mage", name="Vol")
    send_sheet(harness, bob, WARRIOR, name="Thrüm")
    gm("gm", move="add Rex wolf Ogre")
    assert "only the GM" in ann.press(harness.get_status_message(), "Begin")
    gm.press(harness.get_status_message(), "Begin")
    sides = {name: fighter["side"] for name, fighter in harness.load_fight().status()["fighters"].items()}
    assert sides == {"Ogre": "Ogre", "Rex": "Ogre", "Vol": "Players", "Thrüm": "Players"}
    assert "Vol (ann) and Thrüm (bob)" in harness.get_status_message().text


@pytest.mark.parametrize("has_started", [False, True])
def test_player_sheet_must_follow_the_build_rules(harness, gm, ann, has_started):
    gm("fight start", file=("duel.toml", DUEL))
    if has_started:
        gm("fight begin")
    reasons_by_sheet = {
        WARRIOR + "HP = 900": "only the GM may state hp",
        WARRIOR + "npc = true": "only the GM may state npc",
        WARRIOR + "count = 9": "only the GM may state count",
        WARRIOR + 'tactics = "best"': "too slow",
        'preset = "boss"': 'no preset "boss" for players',
        WARRIOR + "agility = 3": "points",
        'class = "pet"\nowner = "Bob"': "companion",
        "class = warrior": "the sheet:1",
    }
    for sheet, reason in reasons_by_sheet.items():
        assert reason in send_sheet(harness, ann, sheet, name="Cid"), sheet
    assert "already names Bob" in send_sheet(harness, ann, WARRIOR, name="bob")
    assert "Cid" not in harness.get_status_message().text


def test_the_preset_behind_a_secret_npc_is_not_on_offer(harness, gm, ann):
    hidden = b'npc = true\nsecret = true\n[tables.presets.lich]\nclass = "mage"\nmight = 3\n'
    gm("fight start", file=("lair.toml", LAIR.replace(b'"ogre"', b'"lich"') + hidden))
    assert "mage" in ann.complete("join", "preset")
    assert "lich" not in ann.complete("join", "preset")
    assert "for players" in ann("join", preset="lich")


def test_player_joins_a_running_fight_once_and_moves(harness, duel, gm, ann, bob):
    cid = harness.create_member("Cid")
    cid("join", preset="rogue", side="Ann")
    assert "Cid joins the fight, for Ann" in harness.get_latest_post().text
    assert "you play Cid already" in cid("join", preset="rogue", name="Cid II")
    ann("move", move="pass")
    bob("move", move="pass")
    assert harness.get_latest_post().pinged == [cid.id]
    assert "Read as: Cid attack Bob" in cid.press(harness.get_latest_post(), "Attack", "As it is")
    gm("fight options", latecomers=False)
    assert "no latecomers" in harness.create_member("Dee")("join", preset="rogue")


def test_undone_join_gives_no_control_of_the_reused_index(harness, duel, gm):
    cid = harness.create_member("Cid")
    cid("join", preset="rogue")
    gm("undo")
    gm("gm", move="add Dee rogue")
    assert "Dee is not yours" in cid("move", move="Dee pass")


def test_a_fighter_has_one_player_whom_the_gm_can_change(harness, gm, ann, bob):
    gm("fight start", fight="barrens")
    ann.press(harness.get_status_message(), "Join", "Mira")
    assert "ann plays Mira" in bob("claim", fighter="mira")
    assert "ann plays Tiger" in bob("claim", fighter="tiger")
    assert "you play for Alliance" in ann("claim", fighter="Thrum")
    assert bob.complete("claim", "fighter") == ["Bastu", "Vol", "Thrum"]
    gm("fight assign", fighter="Mira", player=bob)
    assert "bob plays Mira" in ann("claim", fighter="Mira")


def test_a_player_cannot_take_an_npc(gm, ann):
    gm("fight start", file=("lair.toml", LAIR))
    assert "the GM's to give" in ann("claim", fighter="Ogre")


def test_leaving_removes_only_sheets_that_the_player_added(harness, gm, ann, bob):
    gm("fight start", file=("duel.toml", DUEL))
    ann("claim", fighter="Ann")
    bob("join", preset="mage", name="Vol")
    ann("leave")
    bob("leave")
    gm("fight begin")
    assert list(harness.load_fight().status()["fighters"]) == ["Ann", "Bob"]
    assert "Players" not in harness.get_status_message().text


def test_nothing_that_a_member_sends_names_a_file_on_the_host(gm, tmp_path):
    private = tmp_path / "private.toml"
    private.write_bytes(DUEL)
    assert "no bundled fight" in gm("fight start", fight=str(private))
    naming = f"house_rules = '{private}'\n".encode() + DUEL
    assert "cannot name a file" in gm("fight start", file=("duel.toml", naming))


def test_a_bad_attachment_is_refused_with_its_cause(harness, gm):
    assert "larger than the limit" in gm("fight start", file=("big.toml", b"#" * 1_000_001))
    assert not harness.discord.counts["download"]
    assert "map.png:1: is not UTF-8" in gm("fight start", file=("map.png", b"\x89PNG"))
    assert 'Did you mean "warrior"' in gm("fight start", file=("a.toml", DUEL.replace(b"ior", b"ir")))
    assert "either a fight" in gm("fight start")
    assert harness.list_public_messages() == []


def test_a_file_from_notepad_is_read_like_a_clean_one(harness, gm):
    saved = b"\xef\xbb\xbf" + LAIR.replace(b"fighters", b"Fighters").replace(b"\n", b"\r\n")
    gm("fight start", file=("lair.txt", saved))
    assert "Ogre" in harness.get_status_message().text


def test_a_channel_has_one_fight_and_its_thread_another(harness, duel, gm, ann):
    assert "has a fight already" in ann("fight start", fight="barrens")
    in_thread = harness.create_member("Dee", channel="601", in_thread=True)
    in_thread("fight start", fight="barrens")
    assert "Bastu" in harness.get_status_message("601").text
    assert "Bastu" not in harness.get_status_message(CHANNEL).text


def test_an_earlier_fights_button_does_nothing_to_the_next(harness, duel, gm, ann):
    old = ann.build_press(harness.get_latest_post(), "Attack")
    gm("gm", move="end")
    gm("fight start", file=("duel.toml", DUEL))
    ann("claim", fighter="Ann")
    gm("fight begin")
    assert "an earlier fight" in harness.send_interaction(old)
    assert harness.load_fight().head.number == 0


def test_moderator_can_replace_the_gm_or_drop_the_fight(harness, duel, gm, ann):
    assert "only the GM" in ann("fight handover", to=ann)
    moderator = harness.create_member("Mod", is_moderator=True)
    moderator("fight handover", to=ann)
    assert harness.get_latest_post().text == "Mod has made ann the GM."
    assert "only the GM" in gm("gm", move="note hello")
    assert "Read as" in ann("gm", move="note hello")
    name = harness.load_fight().name
    assert name in moderator("fight drop")
    assert "no fight in this channel" in ann("status")
    assert harness.store.open(name).head.number == 1


def test_no_fight_starts_where_the_bot_could_not_post_it(harness):
    result = harness.create_member("Gwen", bot_permissions=0)("fight start", fight="barrens")
    assert "View Channel, Send Messages and Attach Files" in result
