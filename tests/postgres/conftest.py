import pytest

from tests.postgres.proxy import Proxy
from tests.postgres.server import PASSWORD, sql


@pytest.fixture
def engine():
    return "postgres"


def _as_role(server, role):
    sql(server.url(), f"ALTER ROLE {role} PASSWORD '{PASSWORD}'")
    return server.url("reddog", role)


@pytest.fixture
def server_role(empty, server):
    """The ledger's URL for the role that `reddog serve` uses."""
    return _as_role(server, "reddog_terminal")


@pytest.fixture
def auditor(empty, server):
    return _as_role(server, "reddog_auditor")


@pytest.fixture
def proxy(server):
    with Proxy(server) as running:
        yield running
