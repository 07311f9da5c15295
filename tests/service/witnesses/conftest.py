import pytest

from tests.service.witnesses.witness import running


@pytest.fixture
def witness(ledger):
    """It has been added to the ledger, and trusts the ledger's key."""
    with running() as witness:
        witness.trust(ledger.info().public_key)
        ledger.add_witness(witness.url, key=witness.key)
        yield witness
