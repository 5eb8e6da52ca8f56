from datetime import UTC, datetime, timedelta

import pytest

from statplay.campaign.roster_service import RosterService
from statplay.storage.store import Store
from tests.helpers.rosters import ADVENTURERS


class FakeClock:
    def __init__(self):
        self.now = datetime(2030, 5, 1, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def store(sqlite_url, clock):
    store = Store(sqlite_url, clock)
    yield store
    store.close()


@pytest.fixture
def any_store(database_url, clock):
    """On SQLite, and again on PostgreSQL."""
    store = Store(database_url, clock)
    yield store
    store.close()


@pytest.fixture
def guild(store):
    rosters = RosterService(store)
    rosters.import_text(ADVENTURERS, "guild.csv", system="adventurer")
    return rosters
