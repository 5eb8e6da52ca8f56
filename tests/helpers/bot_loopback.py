"""Points discord.py at the fake server, and rejects every connection that is not to loopback."""

import socket
from contextlib import contextmanager
from unittest.mock import patch

from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

LOOPBACK = ("127.0.0.1", "::1", "localhost")


def wrap_with_loopback_guard(call, get_host):
    def call_guarded(*arguments, **options):
        if (host := get_host(*arguments)) not in LOOPBACK:
            raise AssertionError(f"a test tried to reach {host}")
        return call(*arguments, **options)

    return call_guarded


@contextmanager
def allow_only_loopback():
    connect = wrap_with_loopback_guard(socket.socket.connect, lambda _, address: address[0])
    getaddrinfo = wrap_with_loopback_guard(socket.getaddrinfo, lambda host, *_: host)
    with patch.object(socket.socket, "connect", connect), patch("socket.getaddrinfo", getaddrinfo):
        yield


@contextmanager
def patch_discord_urls(url):
    """The server names itself as READY's `resume_gateway_url`, and in each attachment's URL."""
    with (
        patch.object(Route, "BASE", f"{url}/api/v10"),
        patch.object(DiscordWebSocket, "DEFAULT_GATEWAY", URL(url).with_scheme("ws") / "gateway"),
    ):
        yield
