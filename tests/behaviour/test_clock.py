"""A wrong clock never misstates a day in silence."""

import io
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from freezegun import freeze_time

from reddog_ledger import Ledger
from reddog_ledger import clock as ledger_clock
from tests.support import dollars, refused

TRUE_DAY = date(2026, 3, 4)
LONG_AGO, NEXT_YEAR = datetime(2001, 1, 1, 12, tzinfo=UTC), datetime(2027, 3, 4, 21, tzinfo=UTC)


def doubts(answer):
    return [warning for warning in answer.warnings if "clock" in warning]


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
    assert bool(doubts(ledger.buy_in("ann", 100))) == in_doubt
    assert ledger.audit().ok


@pytest.mark.parametrize("wrong", [LONG_AGO, NEXT_YEAR])
def test_a_doubt_is_on_each_receipt_and_once_among_the_exceptions(clock, ledger, wrong):
    with ledger_clock.pretend(wrong):
        answers = [ledger.buy_in("ann", 100, ref="a"), ledger.ante("T1", "ann", dollars(5))]
        answers += [ledger.fill("T1", dollars(100)), ledger.add_player("cy")]
    assert all(map(doubts, answers))
    assert not doubts(ledger.buy_in("bo", 100))
    assert ledger.buy_in("ann", 100, ref="a") == answers[0]
    assert len(listed(ledger)) == 1


@pytest.mark.parametrize("wrong", [LONG_AGO, NEXT_YEAR])
def test_the_true_days_cash_report_and_close_point_out_what_was_misdated(clock, ledger, wrong):
    ledger.buy_in("ann", dollars(5_000))
    with ledger_clock.pretend(wrong):
        second = ledger.buy_in("ann", dollars(6_000))
    for _ in "before another write", "and after one":
        report = ledger.cash_report()
        assert [(row.position, row.cash_in) for row in report.misdated] == [
            (second.position, dollars(6_000))
        ]
        assert "ann has 12,000.00 in and 0.00 out, which is reportable" in " ".join(report.notes)
        ledger.buy_in("bo", 100)
    clock.tick(timedelta(days=1))
    closed = ledger.close_day(reason="Not counted")
    assert (closed.day, len(doubts(closed))) == (TRUE_DAY, 1)
    assert any("clock" in note for note in ledger.daily_report(TRUE_DAY).notes)
    assert ledger.audit().ok


def test_misdated_cash_is_added_to_one_day_of_one_person(clock, path, ledger):
    for _ in range(2):
        ledger.buy_in("ann", dollars(4_000))
        clock.tick(timedelta(days=1))
    with ledger_clock.pretend(LONG_AGO):
        ledger.buy_in("bo", dollars(3_000))
    ledger.merge_players("bo", "ann", reason="One person")
    notes = ledger.cash_report(TRUE_DAY, TRUE_DAY + timedelta(days=2)).notes
    assert "With it, ann has 9,000.00 in and 0.00 out." in " ".join(notes)


def test_after_a_week_shut_a_close_or_a_manager_ends_the_doubt(clock, ledger):
    clock.tick(timedelta(days=7))
    assert doubts(ledger.buy_in("ann", 100))
    assert doubts(ledger.close_day(reason="Shut"))
    assert not doubts(ledger.buy_in("ann", 100))
    clock.tick(timedelta(days=7))
    assert doubts(ledger.buy_in("ann", dollars(5_000)))
    assert not doubts(ledger.confirm_clock())
    assert not doubts(ledger.buy_in("ann", 100))
    assert ledger.cash_report(TRUE_DAY + timedelta(days=7)).misdated == ()
    with refused("no_change"):
        ledger.confirm_clock()
    assert ledger.audit().ok


def test_under_strict_controls_nothing_is_written_until_a_manager_confirms(clock, staffed):
    staffed.change_controls(strict=True)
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
        for _ in range(2):
            with freeze_time(datetime.now(UTC) + timedelta(minutes=10)):
                assert "server" in doubts(ledger.buy_in("ann", 100))[0]
            assert not doubts(ledger.buy_in("ann", 100))
        assert len(listed(ledger, None)) == 1
        with freeze_time(datetime.now(UTC) + timedelta(minutes=10)):
            ledger.confirm_clock()
            assert not doubts(ledger.buy_in("ann", 100))
        assert ledger.audit().ok


def test_a_days_cash_does_not_depend_on_the_readers_time_zone_data(clock, ledger, monkeypatch):
    clock.move_to(datetime(2026, 3, 5, 11, 30, tzinfo=UTC))  # 05:30, still the 4th's gaming day
    ledger.buy_in("ann", dollars(11_000))
    monkeypatch.setattr("reddog_ledger.rules.house.ZoneInfo", lambda _: ZoneInfo("Etc/GMT+5"))
    ledger._books.forget()
    assert ledger.info().today == TRUE_DAY + timedelta(days=1)
    assert [line.cash_in for line in ledger.cash_report(TRUE_DAY).players] == [dollars(12_000)]
    assert ledger.audit().ok


def test_the_shell_and_the_console_say_so(clock, ledger, path, reddog, monkeypatch):
    clock.tick(timedelta(days=5))
    assert "--confirm" in reddog("house clock")
    assert "The clock is in doubt" in reddog("ante T1 ann 5")
    monkeypatch.setattr("sys.stdin", io.StringIO("d 5h 9c\n"))
    assert reddog("console T1").count("The clock is in doubt") == 2
    assert reddog.json("house clock --confirm")["type"] == "ClockConfirmed"
    assert reddog.json("house clock")["in_doubt"] is False
