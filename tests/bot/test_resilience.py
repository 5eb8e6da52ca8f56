"""Restarts, redeliveries, slow actions, rejected posts, and moves from other front ends."""

import re
import threading
from datetime import UTC, datetime, timedelta

import pytest

from statplay.bot import move_actions
from statplay.bot.channel_game import ChannelGame
from statplay.bot.client import Bot
from statplay.bot.repository import MAX_LOGINS_PER_WINDOW, try_register_login
from statplay.errors import Forbidden, StorageError
from statplay.storage.seats import Seats
from tests.helpers.bot_harness import CHANNEL, DUEL, run_bot
from tests.helpers.support import run_cli

DAY = 24 * 60 * 60


def count_posts(harness, entry_number):
    return sum(item.text.count(f"· #{entry_number} ·") for item in harness.list_public_messages())


def test_a_button_a_menu_and_a_form_work_days_later_after_a_restart(harness, duel, ann):
    cid = harness.create_member("Cid")
    form = cid.press(harness.get_status_message(), "Join", "rogue")
    menu = ann("move")
    harness.stop_bot()
    harness.discord.skipped_seconds += 3 * DAY
    harness.start_bot()
    assert "Read as: Ann attack Bob" in ann.press(menu.message, "Attack")
    assert "You play Cid" in cid.submit(form)
    assert "Cid" in harness.get_status_message().text


@pytest.mark.parametrize("discord_notices", [True, False])
def test_a_redelivered_interaction_applies_once(harness, duel, gm, discord_notices):
    payload = gm.build_command("gm", move="damage Bob 7")
    harness.send_interaction(payload)
    harness.stop_bot()
    harness.start_bot()
    if discord_notices:
        harness.run_async(harness.discord.deliver(payload))
        harness.wait_until(lambda: harness.discord.counts["second response"])
        harness.wait_until_idle()
    else:
        harness.discord.exchanges.clear()
        assert "#1 Read as" in harness.send_interaction(payload)
    assert harness.load_fight()["Bob"].hp == 493
    assert count_posts(harness, 1) == 1


def test_slow_action_is_acknowledged_first_and_blocks_no_other_channel(harness, duel, gm, monkeypatch):
    release, status = threading.Event(), move_actions.show_status
    monkeypatch.setattr(move_actions, "show_status", lambda request: release.wait(30) and status(request))
    slow = harness.run_async(harness.discord.deliver(gm.build_command("status")))
    harness.wait_until(lambda: slow.response)
    elsewhere = harness.create_member("Dee", channel="601").build_command("fight start", fight="barrens")
    assert "You are the GM" in harness.send_interaction(elsewhere, should_wait=False)
    assert not slow.answered.is_set()
    harness.discord.skipped_seconds += 60
    release.set()
    harness.wait_until_idle()
    assert "Ann" in slow.messages[0].text


def test_a_move_on_the_command_line_shows_in_the_channel(harness, duel, bob, sqlite_url, monkeypatch):
    monkeypatch.setenv("STATPLAY_DATABASE", sqlite_url)
    assert run_cli("do", harness.load_fight().name, "Ann attack Bob [6 6 6]").exit_code == 0
    harness.wait_until_idle()
    assert "6+6+6" in harness.get_latest_post().text
    assert harness.get_latest_post().pinged == [bob.id]


def test_moves_made_while_the_bot_was_down_are_posted_once_it_is_back(harness, duel):
    harness.stop_bot()
    for _ in range(3):
        harness.load_fight().play("pass")
    harness.start_bot()
    harness.wait_until_idle()
    assert [count_posts(harness, entry_number) for entry_number in range(4)] == [1, 1, 1, 1]


def test_crash_between_posting_and_saving_duplicates_no_post(harness, duel, ann):
    before = ChannelGame.find(harness.store, CHANNEL)
    ann("move", move="pass")
    before.update(republish=False, shown_entry=before.row.shown_entry, pinged=before.row.pinged)
    harness.wait_until_idle()
    assert count_posts(harness, 1) == 1


def parse_access_key(result):
    assert result.is_private
    return re.search(r"<https://table\.example/table/\w+#key=(.+)>", result.message.content)[1]


def test_a_link_to_the_web_table_has_its_holders_rights_and_ends_with_them(harness, duel, gm, ann, bob):
    seats = Seats(harness.store)
    ann_key, gm_key = parse_access_key(ann("table")), parse_access_key(gm("table"))
    assert seats.get_by_key(parse_access_key(harness.create_member("Dee")("table"))).role == "spectator"
    fight, principal = seats.open(ann_key)
    assert (principal.is_gm, principal.fighters) == (False, {0})
    fight.play("pass -- waves from the web", principal)
    harness.wait_until_idle()
    assert "waves from the web" in harness.get_latest_post().text
    assert seats.get_by_key(gm_key).is_gm
    gm("fight assign", fighter="Ann", player=bob)
    gm("fight handover", to=bob)
    for access_key in (ann_key, gm_key):
        with pytest.raises(Forbidden):
            seats.get_by_key(access_key)


def test_rejected_post_is_retried(harness, duel, ann, caplog):
    harness.discord.queued_errors += [(403, 50013)] * 2
    ann("move", move="pass")
    assert count_posts(harness, 1) == 1
    assert [item.args[1] for item in caplog.records if "cannot post" in item.msg] == [0.1, 0.2]


def test_a_deleted_status_is_posted_again(harness, duel, ann):
    del harness.discord.messages[harness.get_status_message().id]
    ann("move", move="pass")
    assert "Next: Bob" in harness.get_status_message().text


def test_deleted_channel_drops_the_game_but_not_the_record(harness, duel):
    fight = harness.load_fight()
    harness.discord.queued_errors.append((404, 10003))
    fight.play("pass")
    harness.wait_until_idle()
    assert ChannelGame.find(harness.store, CHANNEL) is None
    assert harness.store.open(fight.name).head.number == 1


def test_a_fight_that_the_host_deletes_frees_its_channel(harness, duel, ann):
    harness.store.delete(harness.load_fight().name)
    assert "no fight in this channel" in ann.press(harness.get_latest_post(), "Attack")


def test_storage_error_is_logged_without_revealing_the_path(harness, gm, monkeypatch, caplog):
    def raise_storage_error(_):
        raise StorageError("cannot use the database /srv/private.db")

    monkeypatch.setattr(move_actions, "show_status", raise_storage_error)
    result = gm("status")
    assert "in the log" in result
    assert "private.db" not in result
    assert "private.db" in caplog.text
    caplog.clear()


def test_fight_runs_on_every_database_backend(store):
    with run_bot(store) as harness:
        gm = harness.create_member("Gwen")
        gm("fight start", file=("duel.toml", DUEL))
        gm("fight begin")
        gm.press(harness.get_latest_post(), "Attack")
        assert "Ann attacks Bob" in harness.get_latest_post().text


def test_a_crash_loop_stays_under_discords_thousand_logins_a_day(store):
    start_time = now = datetime(2030, 1, 1, tzinfo=UTC)
    store.clock = lambda: now
    assert [try_register_login(store) for _ in range(MAX_LOGINS_PER_WINDOW)] == [0] * MAX_LOGINS_PER_WINDOW
    logins = MAX_LOGINS_PER_WINDOW
    while now < start_time + timedelta(hours=1):
        delay = try_register_login(store)
        logins += not delay
        now += timedelta(seconds=delay or 1)
    assert MAX_LOGINS_PER_WINDOW < logins < 1_000 / 24


def test_a_wrong_token_is_explained(harness):
    with pytest.raises(Forbidden, match="Discord refused the token"):
        harness.run_async(Bot(harness.store).serve("wrong"))
