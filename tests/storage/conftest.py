import pytest

from statplay.storage.store import Store


@pytest.fixture
def sqlite_store(sqlite_url):
    """For tests that do not depend on the backend. `store` runs on both."""
    store = Store(sqlite_url)
    yield store
    store.close()
