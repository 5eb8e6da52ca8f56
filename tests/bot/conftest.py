import logging

import pytest

from statplay.storage.store import Store
from tests.helpers.bot_harness import DUEL, run_bot
from tests.helpers.bot_loopback import allow_only_loopback


@pytest.fixture(autouse=True)
def _only_loopback():
    with allow_only_loopback():
        yield


@pytest.fixture
def harness(sqlite_url, caplog):
    """A running bot, which must log no error and break none of Discord's limits."""
    store = Store(sqlite_url)
    with run_bot(store, web_url="https://table.example") as harness:
        yield harness
    store.close()
    assert [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR] == []


@pytest.fixture
def gm(harness):
    return harness.create_member("Gwen")


@pytest.fixture
def ann(harness):
    return harness.create_member("ann")


@pytest.fixture
def bob(harness):
    return harness.create_member("bob")


@pytest.fixture
def duel(gm, ann, bob):
    """Ann is to move against Bob, and neither will fall soon."""
    gm("fight start", file=("duel.toml", DUEL))
    ann("claim", fighter="Ann")
    bob("claim", fighter="Bob")
    gm("fight begin")
