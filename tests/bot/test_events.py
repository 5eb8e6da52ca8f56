"""Calls, the enemy phase, waves, secrets, emotes and the recap in Discord."""

import pytest

from statplay.registry import read_starter_text
from tests.helpers.example_event import (
    EVENT_NAME,
    EVENT_STEPS,
    PLAYER_NAMES,
    SECRET_TEXT,
    assert_recap_is_complete,
    iter_step_lines,
)

AMBUSH = b"""
system = "adventurer"
order = "sides"
fighters = [
    { name = "Ann", side = "Guild", preset = "warrior", hp = 500 },
    { name = "Bob", side = "Guild", preset = "warrior", hp = 500 },
]
waves = [
    { fighters = [{ name = "Orc", side = "Horde", preset = "ogre", count = 3 }] },
    { fighters = [{ name = "Warlord", side = "Horde", preset = "boss" }] },
]
"""


@pytest.fixture
def scene(gm, ann, bob):
    """Ann and Bob are alone, two waves remain, and the GM plays the NPCs."""
    gm("fight start", file=("ambush.toml", AMBUSH))
    gm("fight options", tactics=False)
    ann("claim", fighter="Ann")
    bob("claim", fighter="Bob")
    gm("fight begin")


def get_channel_text(harness):
    return "\n".join(message.text for message in harness.list_public_messages())


def get_pings(harness):
    return set(harness.get_latest_post().pinged)


def send_line(harness, members, text):
    """Send a step's line as its GM or player would."""
    name, verb, rest = [*text.split(" ", 2), ""][:3]
    if verb == "roll":
        return members[name].press(harness.get_latest_post(), "Roll")
    if verb == "emote":
        return members[name]("emote", text=rest.removeprefix("-- "))
    return members[name]("gm" if name == "gm" else "move", move=text)


def test_the_example_event_is_played_to_its_recap(harness, gm):
    members = {"gm": gm} | {name: harness.create_member(name.lower()) for name in [*PLAYER_NAMES, "Finn"]}
    gm("fight start", fight=EVENT_NAME)
    for name in PLAYER_NAMES:
        members[name]("claim", fighter=name)
    assert "Ghoul" not in get_channel_text(harness)
    gm.press(harness.get_status_message(), "Begin")
    for step in EVENT_STEPS:
        post_count = len(harness.list_public_messages())
        for text in iter_step_lines(step, harness.load_fight):
            assert text != "gm auto"
            result = send_line(harness, members, text)
            assert result.is_private and result.text.startswith("#"), f"{text}: {result}"
        assert step.expected_text in "\n".join(message.text for message in harness.list_public_messages()[post_count:])
        if step.name == "latecomer":
            assert "You play Finn" in members["Finn"]("claim", fighter="Finn")
    private_recap = members["Ivy"]("recap")
    assert private_recap.is_private
    assert_recap_is_complete(private_recap.text)
    post_count = len(harness.list_public_messages())
    gm("recap", post=True)
    assert "\n".join(message.text for message in harness.list_public_messages()[post_count:]) == private_recap.text
    assert SECRET_TEXT not in get_channel_text(harness)


def test_a_call_pings_each_player_once_and_is_answered_by_button_or_command(harness, scene, gm, ann, bob):
    assert get_pings(harness) == set()
    gm("gm", move="call all d20 vs 12 -- Perception")
    assert get_pings(harness) == {ann.id, bob.id}
    assert "Roll" in harness.get_status_message().controls
    bob.press(harness.get_latest_post(), "Roll")
    assert get_pings(harness) == set()
    assert "waiting for Ann" in bob.press(harness.get_latest_post(), "Roll")
    assert "only the GM" in bob.press(harness.get_latest_post(), "Roll for the rest")
    ann("roll")
    assert "Results of Perception" in harness.get_latest_post().text
    assert "Roll" not in harness.get_latest_post().controls
    assert "no call is open" in ann("roll")


def test_a_button_of_an_earlier_call_is_stale(harness, scene, gm, ann):
    gm("gm", move="call all d20 vs 12")
    presses = [ann.build_press(harness.get_latest_post(), "Roll")]
    presses.append(gm.build_press(harness.get_latest_post(), "Roll for the rest"))
    gm.press(harness.get_latest_post(), "Roll for the rest")
    gm("gm", move="call all d6")
    assert all("the call has changed" in harness.send_interaction(press) for press in presses)


def test_a_second_press_does_not_bring_in_a_second_wave(harness, scene, gm, ann):
    assert "only the GM" in ann.press(harness.get_latest_post(), "Next wave")
    for press in [gm.build_press(harness.get_latest_post(), "Next wave") for _ in range(2)]:
        harness.send_interaction(press)
    assert "Orc 3" in get_channel_text(harness)
    assert "Warlord" not in get_channel_text(harness) + ann("status").text + ann("recap").text
    assert "Warlord" not in ann.complete("sheet", "fighter")


def test_defenders_are_pinged_once_per_attack_and_answer_in_any_order(harness, scene, gm, ann, bob):
    gm("gm", move="wave")
    gm("gm", move="skip")
    gm("move", move="Orc 1 attack Ann phy")
    assert get_pings(harness) == {ann.id}
    ann_menu = ann("move").message
    gm("move", move="Orc 2 attack Bob phy")
    assert get_pings(harness) == {bob.id}
    gm("move", move="Orc 3 attack Bob phy")
    assert get_pings(harness) == {bob.id}
    bob("emote", text="braces")
    assert get_pings(harness) == set()
    assert 'against "Orc 3"' in bob.press(harness.get_latest_post(), "Move", "Defend", "Orc 3 on Bob", "skl")
    assert "Ann defend skl" in ann.press(ann_menu, "Defend", "skl")
    assert harness.load_fight().status()["waiting_for"] == ["Bob"]


@pytest.mark.parametrize("move", ["secret The butler did it.", "roll hidden 1d10000 -- The butler"])
@pytest.mark.parametrize("command", ["gm", "move"])
def test_a_secret_and_its_undo_never_reach_the_channel(harness, scene, gm, ann, command, move):
    channel_text, post = get_channel_text(harness), harness.get_latest_post()
    result = gm(command, move=f"gm {move}")
    assert result.is_private and "The butler" in result
    assert "butler" not in ann("status").text + ann("recap").text
    assert gm("undo").is_private
    assert get_channel_text(harness) == channel_text
    assert "Move" in post.controls


def test_gm_commands_are_completed(scene, gm, ann):
    assert {"call", "effect", "wave", "secret", "away", "round"} <= {
        choice for prefix in "cewsar" for choice in gm.complete("gm", "move", prefix)
    }
    assert {"call Guild", "call all", "call Ann"} <= set(gm.complete("gm", "move", "call "))
    assert "effect Ann stunned" in gm.complete("gm", "move", "effect Ann st")
    assert ann.complete("gm", "move", "w") == []


def test_emote_and_recap_permissions(harness, scene, gm, ann):
    assert "not yours" in ann("emote", text="bows", fighter="Bob")
    assert "/gm note" in gm("emote", text="bows")
    ann("emote", text="bows")
    assert "Ann bows" in harness.get_latest_post().text
    assert "only the GM" in ann("recap", post=True)
    assert "only the GM" in ann("recap", secrets=True)
    assert "cannot be posted" in gm("recap", post=True, secrets=True)


def test_a_lobby_needs_a_fighter(gm):
    gm("fight start", fight="spix")
    assert "needs a fighter" in gm("fight begin")


def test_players_who_join_a_lobby_with_only_waves_share_a_side(harness, gm, ann, bob):
    gm(
        "fight start",
        file=("waves.toml", b'system = "spix"\nwaves = [{ fighters = [{ name = "Ogre", preset = "ogre" }] }]'),
    )
    ann("join", preset="mage")
    bob("join", preset="warrior")
    gm("fight begin")
    assert len(harness.load_fight().setup.sides) == 1
    gm("gm", move="wave")
    assert "Ogre" in harness.get_latest_post().text


def test_an_attached_system_file_opens_an_empty_lobby(harness, gm, ann):
    definition = read_starter_text("opposed").replace("Opposed rolls", "Our rules")
    gm("fight start", file=("ours.toml", definition.encode()))
    assert "Our rules" in harness.get_status_message().text
    ann("join", preset="duelist")
    gm("gm", move="add Rex berserker Foes")
    gm("fight begin")
    assert harness.load_fight().setup.system.title == "Our rules"


def test_an_invalid_system_file_is_rejected_by_name(gm):
    assert "ours.toml" in gm("fight start", file=("ours.toml", b'hp = "1 +"'))
