import gc
import os
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import freezegun
import pydantic.v1  # noqa: F401  FastAPI loads it, and that fails while time is frozen.
import pytest
from freezegun import freeze_time
from hypothesis import HealthCheck, settings

from reddog_ledger import Ledger
from reddog_ledger.projections.books import Books
from reddog_ledger.service import visit
from reddog_ledger.serving import Service
from tests.postgres.server import programs, running_server
from tests.server.engine import served
from tests.support import (
    AS_THE_MANAGER,
    MANAGER,
    ROOT,
    SUPERVISOR,
    Attended,
    Shell,
    dollars,
    require,
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Each freeze searches every loaded module for clocks, and these need no frozen one.
freezegun.configure(
    extend_ignore_list=[
        *("_pytest.timing", "beancount", "cryptography", "hypothesis", "jinja2", "openpyxl"),
        *("opentelemetry", "playwright", "pygments", "requests", "schemathesis", "urllib3", "xlwt"),
    ]
)

# Hundreds of tests start reddog as a program, and each would otherwise compile it again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

ON_BOTH_ENGINES = ("behaviour", "reports", "simulator", "store")
NOT_SERVED = {"imports", "test_clock.py", "test_costs.py", "test_long_logs.py"}
"""The other behaviour tests also run through `reddog serve`. These reach into the process."""


def _engines(test, folder, uses):
    """To keep the suite quick, only the store's tests leave SQLite unless all are asked to."""
    if folder != "store" and "REDDOG_TEST_EVERYTHING" not in os.environ:
        return ["sqlite"]
    if folder != "behaviour":
        return ["sqlite", "postgres"]
    # A server starts only on a ledger that has staff.
    can_be_served = "_house" in uses and NOT_SERVED.isdisjoint(test.path.parts)
    return ["sqlite", "postgres", *["served"] * can_be_served]


def pytest_generate_tests(metafunc):
    """In these folders, a test that uses `location` and not `path` runs once on each engine."""
    folder = metafunc.definition.path.relative_to(ROOT / "tests").parts[0]
    uses = metafunc.fixturenames
    if folder in ON_BOTH_ENGINES and "location" in uses and "path" not in uses:
        metafunc.parametrize("engine", _engines(metafunc.definition, folder, uses), indirect=True)


def pytest_collection_finish():
    """The collector need not walk the imported libraries again during each test."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DB", "STAFF", "PIN", "NEW_PIN", "APPROVER_PIN", "DRAWER", "TOKEN"):
        monkeypatch.delenv(f"REDDOG_{name}", raising=False)
    monkeypatch.setattr("reddog_ledger.service.sign_in._COST", 2)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LANG", "C.UTF-8")
    for name in ("LC_ALL", "LC_CTYPE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("REDDOG_KEY_DIR", str(tmp_path / "keys"))


@pytest.fixture
def clock(monkeypatch):
    """Frozen at 15:00 on Wednesday 4 March 2026 in Chicago. Ask for it before the ledger."""
    # A server's clock cannot be frozen, so it is not asked.
    monkeypatch.setattr(Books, "server_time", None)
    with freeze_time(datetime(2026, 3, 4, 21, tzinfo=UTC)) as frozen:
        yield frozen


@pytest.fixture
def path(tmp_path):
    """For tests that reach into the SQLite file."""
    return tmp_path / "reddog.db"


@pytest.fixture(scope="session")
def server():
    require(programs(), "a PostgreSQL server")
    with pytest.MonkeyPatch.context() as patch:
        # Nothing that libpq would read may aim a test at another server.
        for name in [name for name in os.environ if name.startswith("PG")]:
            patch.delenv(name)
        with running_server() as running:
            yield running


@pytest.fixture
def engine(request):
    return getattr(request, "param", "sqlite")


@pytest.fixture
def location(engine, tmp_path, request):
    """Where the ledger is, for tests that hold on any engine."""
    if engine == "postgres":
        return request.getfixturevalue("server").empty_database()
    return str(tmp_path / "reddog.db")


@pytest.fixture(scope="session")
def listener():
    """A reddog server in this process."""
    from tests.server.running import InAThread

    with closing(InAThread()) as running:
        yield running


@pytest.fixture
def empty(location):
    with Ledger.create(location, timezone="America/Chicago", by="pit") as ledger:
        yield ledger


@pytest.fixture
def unstaffed(empty):
    """ann and bo hold 1,000 each. T1 is physical, with a tray of 5,000, and T2 is seeded."""
    for player in ("ann", "bo"):
        empty.add_player(player)
        empty.buy_in(player, dollars(1_000))
    empty.open_table("T1", cards="physical", tray=dollars(5_000))
    empty.open_table("T2")
    return empty


@pytest.fixture
def _house(unstaffed, location, engine, request, monkeypatch):
    """The same with staff. It gives a way to open it as its manager, on the test's engine."""
    unstaffed.add_staff("manager", role="manager", pin="manager-pin")
    unstaffed.sign_in("manager", "manager-pin")
    for role in ("dealer", "cashier", "supervisor", "auditor"):
        unstaffed.add_staff(role, role=role, pin=f"{role}-pin")
    token = unstaffed.add_terminal("back-office").token
    for name, value in AS_THE_MANAGER.items():
        monkeypatch.setenv(name, value)
    with ExitStack() as stack:
        if engine != "served":
            yield lambda kind: stack.enter_context(kind.open(location, **MANAGER))
            return
        listener = request.getfixturevalue("listener")
        # Some tests move the clock on by months.
        monkeypatch.setattr(visit, "LIFETIME", timedelta(days=36_500))
        monkeypatch.setenv("REDDOG_TOKEN", token)
        stack.enter_context(listener.serve(Service(location)))
        yield lambda kind: stack.enter_context(served(kind, listener.url, location))


@pytest.fixture
def ledger(_house):
    """A house with staff, as its manager works it with the supervisor standing by.

    Each role has one member, named after it, with the PIN `<role>-pin`.
    """
    return _house(Attended)


@pytest.fixture
def staffed(_house):
    """The same house, where nobody approves anything unless the test says so."""
    return _house(Ledger)


@pytest.fixture
def supervisor():
    return SUPERVISOR


@pytest.fixture
def reddog(location, engine, request, monkeypatch):
    """A shell aimed at the test's ledger. Ask for one too, or run `init`.

    With `ledger` or `staffed` it is the manager's, and with `ledger` the supervisor stands by.
    """
    is_served = engine == "served"
    monkeypatch.setenv(
        "REDDOG_DB", request.getfixturevalue("listener").url if is_served else location
    )
    return Shell(attended="ledger" in request.fixturenames, beside=location if is_served else None)
