from datetime import date

import pytest

from tests.support import dollars, play


@pytest.fixture
def cage(clock, ledger):
    ledger.add_player("cy")
    ledger.identify_player("cy", document="Passport 1")
    return ledger


def lines(ledger, day=date(2026, 3, 4)):
    rows = ledger.cash_report(day).players
    return [(row.cash_in / 100, row.cash_out / 100, row.reportable) for row in rows]


def test_ten_thousand_is_not_reportable_and_a_cent_more_is(cage):
    assert cage.buy_in("cy", dollars(10_000)).warnings == ()
    assert lines(cage) == [(10_000, 0, False)]
    assert "Reportable: cy's cash in" in cage.buy_in("cy", 1).warnings[0]
    assert lines(cage) == [(10_000.01, 0, True)]
    assert cage.buy_in("cy", 1).warnings == ()


def test_cash_in_and_cash_out_are_totalled_apart(cage):
    cage.buy_in("cy", dollars(6_000))
    cage.cash_out("cy", dollars(6_000))
    assert lines(cage) == [(6_000, 6_000, False)]


def test_tables_and_the_cage_are_totalled_together(cage):
    cage.buy_in("cy", dollars(5_000), table="T1")
    cage.buy_in("cy", dollars(6_000))
    assert lines(cage) == [(11_000, 0, True)]


def test_midnight_does_not_split_a_total(clock, cage):
    for time in ("2026-03-04T23:50-06:00", "2026-03-05T00:10-06:00"):
        clock.move_to(time)
        cage.buy_in("cy", dollars(6_000))
    assert lines(cage) == [(12_000, 0, True)]


def test_only_cash_that_stands_counts_and_it_is_listed_from_3000(cage):
    cage.buy_in("cy", dollars(20_000), tender="wire")
    cage.reverse(cage.buy_in("cy", dollars(20_000)).position, reason="Miskeyed")
    cage.buy_in("cy", dollars(2_999.99))
    assert lines(cage) == []
    cage.buy_in("cy", 1)
    assert lines(cage) == [(3_000, 0, False)]
    cage.change_thresholds(cash_reportable=dollars(2_000))
    assert lines(cage) == [(3_000, 0, True)]


def test_an_early_close_does_not_split_a_total(cage):
    cage.buy_in("cy", dollars(6_000))
    cage.close_table("T1")
    cage.close_table("T2")
    cage.close_day(reason="Not counted", accept=["early"])
    assert cage.buy_in("cy", dollars(5_000)).warnings
    [row] = cage.cash_report(date(2026, 3, 4)).players
    assert (row.cash_in, row.amended_in, row.reportable) == (11_000_00, 5_000_00, True)
    assert lines(cage, date(2026, 3, 5)) == []


def test_a_change_to_a_closed_days_cash_is_pointed_out_on_the_day_it_is_made(clock, cage):
    bought = cage.buy_in("cy", dollars(11_000))
    clock.tick(86_400)
    cage.close_day(reason="Not counted")
    cage.reverse(bought.position, reason="Wrong player")
    assert "Check: reddog report cash 2026-03-04" in " ".join(cage.cash_report().notes)


def test_a_statement_runs_a_balance_and_tells_nothing_of_flags_or_other_seats(cage):
    cage.buy_in("cy", dollars(11_000))
    play(cage, "5h 9c 7d", {"cy": 25, "ann": 10}, raises=["cy"])
    statement = cage.statement("CY")
    assert [(m.amount / 100, m.balance / 100) for m in statement.movements] == [
        (11_000, 11_000),
        (-25, 10_975),
        (-25, 10_950),
        (150, 11_100),
    ]
    said = statement.model_dump_json().lower()
    assert "reportable" not in said
    assert "ann" not in said


def test_a_report_stays_due_long_after_its_day_for_cash_that_a_merge_or_an_early_close_joins(
    clock, ledger
):
    for player in "cy", "di", "ed":
        ledger.add_player(player)
        ledger.identify_player(player, document="Passport")
        ledger.buy_in(player, dollars(6_000))
    for table in "T1", "T2":
        ledger.close_table(table)
    ledger.close_day(date(2026, 3, 4), reason="Early", accept=["early"])
    ledger.buy_in("ed", dollars(6_000))
    for _ in range(10):
        clock.tick(86_400)
        ledger.buy_in("ann", dollars(1))
    ledger.merge_players("cy", "di", reason="One person")
    assert [(each.player, each.day.day) for each in ledger.cash_report().due] == [
        ("di", 4),
        ("ed", 4),
    ]
