from datetime import date

import pytest

from reddog_ledger import count_of
from tests.support import dollars, play, refused

WEDNESDAY, THURSDAY = date(2026, 3, 4), date(2026, 3, 5)


def table_on(ledger, day=None):
    return ledger.daily_report(day).tables[0]


def test_what_was_not_counted_is_not_zero(ledger):
    closed = ledger.close_table("T1")
    assert closed.not_counted == ("closer", "drop")
    row = table_on(ledger)
    assert (row.closer, row.drop, row.counted_win, row.over_short, row.hold) == (None,) * 5
    ledger.count_tray("T1", dollars(5_000))
    assert ledger.drop("T1", 0).over_short == 0


def test_a_count_at_0550_a_drop_next_morning_and_a_later_correction_reconcile(clock, ledger):
    ledger.buy_in("bo", dollars(300), table="T1")
    play(ledger, "5h 9c Kd", {"ann": 20})
    clock.move_to("2026-03-05T05:50-06:00")
    ledger.count_tray("T1", dollars(5_000 - 300 + 30), day=THURSDAY)
    play(ledger, "5h 9c Kd", {"ann": 7})
    clock.move_to("2026-03-05T06:50-06:00")
    ledger.correct("T1-1", antes={"ann": dollars(30)}, reason="Miskeyed", as_paid=True)
    clock.move_to("2026-03-05T09:00-06:00")
    assert ledger.drop("T1", dollars(200)).period_day == WEDNESDAY
    ledger.drop("T1", dollars(100), day=WEDNESDAY)
    ledger.close_table("T1", tray=dollars(4_737))
    ledger.drop("T1", 0)
    first, second = table_on(ledger, WEDNESDAY), table_on(ledger, THURSDAY)
    assert (first.win, first.period_win, first.counted_win, first.over_short) == (
        37_00,
        30_00,
        30_00,
        0,
    )
    assert (second.win, second.period_win, second.counted_win, second.over_short) == (
        0,
        7_00,
        7_00,
        0,
    )


def test_a_second_box_adds_to_the_drop_just_entered(clock, ledger):
    clock.move_to("2026-03-05T06:00-06:00")
    ledger.count_tray("T1", dollars(5_000))
    ledger.drop("T1", dollars(200))
    ledger.drop("T1", dollars(100))
    assert (table_on(ledger, WEDNESDAY).drop, table_on(ledger, THURSDAY).drop) == (300_00, None)


def test_a_drop_that_follows_more_play_is_the_running_periods(clock, ledger):
    clock.move_to("2026-03-05T06:00-06:00")
    ledger.count_tray("T1", dollars(5_000))
    ledger.drop("T1", dollars(200))
    play(ledger, "5h 9c Kd", {"ann": 7})
    assert ledger.drop("T1", 0).period_day == THURSDAY


def test_a_days_boxes_counted_next_morning_go_to_its_shifts_in_order(clock, ledger):
    tray = dollars(5_000)
    for shift, sold in enumerate((100_00, 200_00, 300_00), 1):
        ledger.buy_in("ann", sold, table="T1")
        clock.tick(5 * 3_600)
        tray -= sold
        ledger.count_tray("T1", tray + 50_00 * (shift == 1))
    drops = [ledger.drop("T1", box) for box in (100_00, 200_00, 300_00)]
    assert [drop.over_short for drop in drops] == [50_00, -50_00, 0]
    assert ledger.fill("T1", 50_00, period=drops[0].period).over_short == 0
    assert ledger.credit("T1", 50_00, period=drops[1].period).over_short == 0
    with refused("not_a_count"):
        ledger.drop("T2", 0, period=drops[0].period)


def test_slips_are_numbered_without_a_gap_and_a_reversed_one_stays_listed(ledger):
    wrong = ledger.fill("T1", dollars(900))
    with refused("bad_amount"):
        ledger.fill("T2", 0)
    ledger.reverse(wrong.position, reason="Miscounted")
    ledger.fill("T2", count_of([(100_00, 9), (25_00, 4)]))
    ledger.credit("T1", dollars(200))
    report = ledger.daily_report()
    assert [(s.kind, s.slip, s.amount, s.reversed) for s in report.slips] == [
        ("credit", 1, 200_00, False),
        ("fill", 1, 900_00, True),
        ("fill", 2, 1_000_00, False),
    ]
    assert [row.fills for row in report.tables] == [0, 1_000_00]


def test_a_reversed_drop_is_not_counted_again(ledger):
    ledger.reverse(ledger.drop("T1", dollars(50)).position, reason="Wrong table")
    assert table_on(ledger).drop is None


def test_a_count_by_denomination_uses_the_tables_chips(ledger):
    with refused("bad_count", "no chip of 40.00"):
        ledger.count_tray("T1", count_of([(40_00, 100)]))


def test_a_wrong_count_is_replaced_on_both_sides_of_it(clock, ledger):
    wrong = ledger.count_tray("T1", dollars(500), day=THURSDAY)
    again = ledger.recount_tray("T1", dollars(50), replaces=wrong.position, reason="Slip")
    ledger.recount_tray("T1", dollars(5_000), replaces=again.position, reason="Slip again")
    assert (table_on(ledger, WEDNESDAY).closer, table_on(ledger, THURSDAY).opener) == (
        5_000_00,
    ) * 2
    with refused("not_a_count"):
        ledger.recount_tray("T2", dollars(5), replaces=wrong.position, reason="Wrong table")


def test_each_opener_is_held_against_the_closer_before_it(clock, ledger):
    ledger.close_table("T1", tray=dollars(5_000))
    clock.tick(86_400)
    opened = ledger.open_table("t1", tray=dollars(4_800))
    assert (opened.table, opened.rules.cards) == ("T1", "physical")
    assert "-200.00" in opened.warnings[0]
    assert table_on(ledger).opener_variance == -200_00
    assert [(e.kind, e.amount) for e in ledger.exceptions_report().exceptions] == [
        ("variance", -200_00)
    ]


@pytest.mark.parametrize(
    "action",
    [
        lambda ledger: ledger.close_table("T1"),
        lambda ledger: ledger.change_rules("T1", decks=2),
        lambda ledger: ledger.count_tray("T1", 5_000_00),
    ],
)
def test_nothing_changes_at_a_table_over_a_live_stake_and_an_empty_hand_is_voided(ledger, action):
    ledger.ante("T1", "ann", dollars(5))
    with refused("live_stake"):
        action(ledger)
    ledger.ante("T1", "ann", 0)
    action(ledger)
    assert (ledger.hand("T1-1").status, ledger.audit().ok) == ("void", True)


def test_hand_numbers_never_restart_and_seats_empty_when_a_table_closes(ledger):
    ledger.seat_players("T1", [None, "ANN"])
    assert ledger.table("T1").seats[:3] == (None, "ann", None)
    play(ledger, "5h 6c", {"ann": 5})
    ledger.close_table("T1")
    with refused("table_closed"):
        ledger.ante("T1", "ann", dollars(5))
    ledger.open_table("T1")
    assert (ledger.ante("T1", "ann", dollars(5)).hand, any(ledger.table("T1").seats)) == (
        "T1-2",
        False,
    )
