from contextlib import closing

import pytest

from reddog_ledger.store.engines import open_database


@pytest.fixture
def db(ledger, location):
    """A second connection to the ledger."""
    with closing(open_database(location)) as db:
        yield db
