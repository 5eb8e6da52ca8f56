"""The fake server must reject what Discord would; the other tests depend on that."""

import discord
import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route

from tests.helpers.bot_loopback import wrap_with_loopback_guard


def build_row(*items):
    return {"type": 1, "components": list(items)}


def build_button(name, label="Go"):
    return {"type": 2, "style": 1, "custom_id": str(name), "label": label}


def build_menu(options):
    choices = [{"label": str(item), "value": str(item)} for item in range(options)]
    return {"type": 3, "custom_id": "menu", "options": choices}


def post_message(harness, body):
    route = Route("POST", "/channels/{channel_id}/messages", channel_id=1)
    return harness.run_async(harness.bot.http.request(route, json={"content": "Hello", **body}))


def test_message_over_a_limit_is_rejected(harness):
    invalid_bodies = [
        {"content": "x" * 2_001},
        {"content": ""},
        {"embeds": [{"description": "x" * 4_000}] * 2},
        {"components": [build_row(build_button(item)) for item in range(6)]},
        {"components": [build_row(*map(build_button, range(6)))]},
        {"components": [build_row(build_button(1), build_button(1))]},
        {"components": [build_row(build_button("x" * 101))]},
        {"components": [build_row(build_button(1, "x" * 81))]},
        {"components": [build_row(build_menu(26))]},
        {"components": [build_row(build_menu(2), build_button(1))]},
    ]
    for body in invalid_bodies:
        with pytest.raises(discord.HTTPException, match="50035"):
            post_message(harness, body)
        assert harness.discord.violations.pop()
    assert post_message(harness, {"content": "x" * 2_000, "components": [build_row(build_menu(25))]})["id"]


def test_a_mention_pings_unless_it_is_disallowed(harness):
    post_message(harness, {"content": "@everyone <@7>"})
    post_message(harness, {"content": "@everyone <@7> <@8>", "allowed_mentions": {"parse": [], "users": [8]}})
    assert [item.pinged for item in harness.list_public_messages("1")] == [["7", "everyone"], ["8"]]


def test_expired_interaction_is_rejected_and_not_handled(harness, gm):
    harness.run_async(harness.discord.deliver(gm.build_command("fight start", fight="barrens")))
    harness.discord.skipped_seconds += 4
    harness.wait_until(lambda: harness.discord.violations)
    harness.wait_until_idle()
    assert "3 seconds" in harness.discord.violations.pop()
    assert harness.list_public_messages() == []


def test_library_uses_only_the_fake_server_addresses(harness):
    addresses = [Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY, harness.bot.ws.gateway]
    assert all("//127.0.0.1:" in str(address) for address in addresses)


def test_guard_allows_only_loopback():
    passed = []
    guarded = wrap_with_loopback_guard(passed.append, lambda host: host)
    guarded("127.0.0.1")
    with pytest.raises(AssertionError):
        guarded("elsewhere.invalid")
    assert passed == ["127.0.0.1"]
