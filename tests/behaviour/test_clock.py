"""A wrong clock never misstates a day in silence."""

import io
from contextlib import contextmanager, nullcontext
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from freezegun import freeze_time

from reddog_ledger import Ledger
from reddog_ledger.values import clock as ledger_clock
from tests.scenes import books_of, in_format_2
from tests.support import dollars, refused

TRUE_DAY = date(2026, 3, 4)
LONG_AGO, NEXT_YEAR = datetime(2001, 1, 1, 12, tzinfo=UTC), datetime(2027, 3, 4, 21, tzinfo=UTC)


def doubts(answer):
    return [warning for warning in answer.warnings if "clock" in warning]


@contextmanager
def before_the_upgrade(location):
    """Format 2 let a house write while the clock was in doubt. ann and bo have bought 1,000."""
    with in_format_2(), Ledger.create(location, timezone="America/Chicago", by="pit") as ledger:
        for player in "ann", "bo":
            ledger.add_player(player)
            ledger.buy_in(player, dollars(1_000))
        yield ledger


def listed(ledger, day=TRUE_DAY):
    return [line for line in ledger.exceptions_report(day).exceptions if line.kind == "clock"]


@pytest.mark.parametrize(
    ("jump", "in_doubt"),
    [
        (timedelta(minutes=-5), False),
        (timedelta(minutes=-5, seconds=-1), True),
        (timedelta(days=3), False),
        (timedelta(days=3, seconds=1), True),
    ],
)
def test_five_minutes_behind_or_three_days_ahead_is_the_most_that_is_trusted(
    clock, ledger, jump, in_doubt
):
    clock.tick(jump)
    assert (ledger.clock().in_doubt, bool(ledger.info().clock_doubt)) == (in_doubt, in_doubt)
    with refused("clock_in_doubt") if in_doubt else nullcontext():
        ledger.buy_in("ann", 100)
    assert ledger.audit().ok


@pytest.mark.parametrize("wrong", [LONG_AGO, NEXT_YEAR])
def test_a_wrong_clock_among_right_ones_is_once_among_the_exceptions(clock, ledger, wrong):
    for _ in range(2):
        with ledger_clock.pretend(wrong):
            ledger.set_pin("manager", "manager-pin")
        ledger.buy_in("bo", 100)
    assert len(listed(ledger)) == 1


@pytest.mark.parametrize("wrong", [LONG_AGO, NEXT_YEAR])
def test_the_true_days_cash_report_and_close_point_out_what_was_misdated(clock, location, wrong):
    with before_the_upgrade(location) as old:
        old.buy_in("ann", dollars(5_000))
        with ledger_clock.pretend(wrong):
            second = old.buy_in("ann", dollars(6_000))
    with Ledger.open(location) as ledger:
        for _ in "before another write", "and after one":
            report = ledger.cash_report()
            assert [(row.position, row.cash_in) for row in report.misdated] == [
                (second.position, dollars(6_000))
            ]
            assert "ann has 12,000.00 in and 0.00 out, which is reportable" in " ".join(
                report.notes
            )
            ledger.buy_in("bo", 100)
        clock.tick(timedelta(days=1))
        closed = ledger.close_day()
        assert (closed.day, len(doubts(closed))) == (TRUE_DAY, 1)
        assert any("clock" in note for note in ledger.daily_report(TRUE_DAY).notes)
        assert ledger.audit().ok


def test_misdated_cash_is_added_to_one_day_of_one_person(clock, path):
    with before_the_upgrade(path) as old:
        for _ in range(2):
            old.buy_in("ann", dollars(4_000))
            clock.tick(timedelta(days=1))
        with ledger_clock.pretend(LONG_AGO):
            old.buy_in("bo", dollars(3_000))
    with Ledger.open(path) as ledger:
        ledger.merge_players("bo", "ann", reason="One person")
        notes = ledger.cash_report(TRUE_DAY, TRUE_DAY + timedelta(days=2)).notes
    assert "With it, ann has 9,000.00 in and 0.00 out." in " ".join(notes)


def test_after_a_week_shut_a_manager_ends_the_doubt_and_a_close_does_not(clock, ledger):
    clock.tick(timedelta(days=7))
    with refused("clock_in_doubt"):
        ledger.close_day(reason="Shut")
    ledger.confirm_clock()
    assert ledger.close_day(reason="Shut").day == TRUE_DAY
    with refused("no_change"):
        ledger.confirm_clock()
    assert ledger.audit().ok


def test_in_an_older_log_a_close_or_a_manager_ended_the_doubt(clock, location):
    with before_the_upgrade(location) as old:
        clock.tick(timedelta(days=7))
        old.buy_in("ann", 100)
        assert old.clock().in_doubt
        assert doubts(old.close_day())
        assert not old.clock().in_doubt
        clock.tick(timedelta(days=7))
        old.buy_in("ann", dollars(5_000))
    with Ledger.open(location) as ledger:
        assert ledger.clock().in_doubt
        ledger.confirm_clock()
        assert not ledger.clock().in_doubt
        assert ledger.cash_report(TRUE_DAY + timedelta(days=7)).misdated == ()
        assert ledger.audit().ok


def test_nothing_is_written_until_a_manager_confirms(clock, staffed):
    staffed.exclude_player("bo", reason="Asked", until=TRUE_DAY + timedelta(days=30))
    size = staffed.info().records
    with ledger_clock.pretend(NEXT_YEAR), refused("clock_in_doubt", "house clock --confirm"):
        staffed.buy_in("bo", 100)
    assert staffed.info().records == size
    clock.tick(timedelta(days=4))
    with refused("wrong_pin"):
        staffed.sign_in("supervisor", "a guess")
    staffed.sign_in("supervisor", "supervisor-pin")
    for attempt, code in (
        (staffed.confirm_clock, "not_permitted"),
        (lambda: staffed.add_player("cy"), "clock_in_doubt"),
    ):
        with refused(code):
            attempt()
    staffed.sign_in("manager", "manager-pin")
    staffed.confirm_clock()
    assert not staffed.add_player("cy").warnings
    assert staffed.audit().ok


def test_on_a_server_a_terminal_is_held_to_the_servers_clock(server):
    with Ledger.create(server.empty_database(), timezone="UTC", by="pit") as ledger:
        ledger.add_player("ann")
        with (
            freeze_time(datetime.now(UTC) + timedelta(minutes=10)),
            refused("clock_in_doubt", "server"),
        ):
            ledger.buy_in("ann", 100)
        ledger.buy_in("ann", 100)
        with freeze_time(datetime.now(UTC) + timedelta(minutes=10)):
            ledger.confirm_clock()
            ledger.buy_in("ann", 100)
        assert (ledger.bankroll("ann").balance, ledger.audit().ok) == (200, True)


def test_a_days_cash_does_not_depend_on_the_readers_time_zone_data(clock, ledger, monkeypatch):
    clock.move_to(datetime(2026, 3, 5, 11, 30, tzinfo=UTC))  # 05:30, still the 4th's gaming day
    ledger.identify_player("ann", document="passport 1")
    ledger.buy_in("ann", dollars(11_000))
    monkeypatch.setattr("reddog_ledger.state.house.ZoneInfo", lambda _: ZoneInfo("Etc/GMT+5"))
    books_of(ledger).forget()
    assert ledger.info().today == TRUE_DAY + timedelta(days=1)
    assert [line.cash_in for line in ledger.cash_report(TRUE_DAY).players] == [dollars(12_000)]
    assert ledger.audit().ok


def test_the_shell_and_the_console_say_so(clock, ledger, path, reddog, monkeypatch):
    ledger.ante("T1", "bo", dollars(5))
    clock.tick(timedelta(days=5))
    assert "--confirm" in reddog("house clock")
    assert reddog.refusal("ante T1 ann 5") == (3, "clock_in_doubt")
    monkeypatch.setattr("sys.stdin", io.StringIO("d 5h 9c\n"))
    ran = reddog.attempt("console T1")
    assert (ran.status, (ran.out + ran.err).count("The clock is in doubt")) == (3, 2)
    assert reddog.json("house clock --confirm")["type"] == "ClockConfirmed"
    assert reddog.json("house clock")["in_doubt"] is False
