"""What an owner reads first, and whether the page's own figures add up."""

from datetime import date, timedelta

from openpyxl import load_workbook

from reddog_ledger import write_report
from reddog_ledger.reports.sections import notable_facts, sections
from tests.support import dollars, play

FIRST, SECOND = date(2026, 3, 4), date(2026, 3, 5)


def section(report, name):
    [found] = (each for each in sections(report) if each.name == name)
    names = [column.name for column in found.columns]
    return [
        {
            name: column.text(value)
            for name, column, value in zip(names, found.columns, line, strict=True)
        }
        for line in found.lines
    ]


def test_a_table_with_no_period_that_day_leaves_the_totals_counted(clock, ledger):
    ledger.close_table("T2")
    clock.tick(timedelta(hours=15, minutes=5))
    play(ledger, "5h 9c Kd", {"ann": 10})
    ledger.close_table("T1", tray=dollars(5_010))
    ledger.open_table("T3", cards="physical", tray=dollars(1_000))
    ledger.close_table("T3", tray=dollars(900))
    ledger.drop("T3", dollars(100))
    late, _, total = section(ledger.daily_report(SECOND), "tables")
    assert (late["table"], late["win"], late["drop"]) == ("T1", "10.00", "")
    assert (total["win"], total["drop"], total["counted_win"]) == ("10.00", "100.00", "0.00")


def test_the_cage_and_its_drawers_reconcile_when_a_night_runs_past_the_days_start(clock, ledger):
    ledger.open_drawer("W1", cash=dollars(1_000), chips=dollars(5_000))
    ledger.buy_in("ann", dollars(300))
    ledger.move_float("W1", "in", cash=dollars(500), reason="Top-up")
    clock.tick(timedelta(hours=16))
    ledger.cash_out("bo", dollars(70))
    ledger.close_drawer("W1", cash=dollars(1_730), chips=dollars(4_770))

    def lines(day):
        report = ledger.daily_report(day)
        assert sum(each.cage_net for each in report.cash_by_drawer) == report.cage[0].net
        return [
            (
                each.drawer,
                *(n // 100 for n in (each.cage_net, each.other_days, each.vault, each.change)),
            )
            for each in report.cash_by_drawer
        ]

    assert lines(FIRST) == [("W1", 300, -70, 500, 730), ("No drawer", 2_000, 0, 0, 0)]
    assert lines(SECOND) == [("W1", -70, 300, 500, 730)]


def test_a_new_houses_set_up_is_no_exception_and_what_follows_it_is(clock, empty):
    empty.add_staff("m1", role="manager", pin="m1-pin")
    empty.sign_in("m1", "m1-pin")
    empty.add_staff("d1", role="dealer", pin="d1-pin")
    empty.add_terminal("office")
    empty.add_player("ann")
    empty.buy_in("ann", dollars(100))
    assert empty.exceptions_report().notes == ("No exceptions.",)
    assert empty.daily_report().notes == ()
    empty.add_staff("d2", role="dealer", pin="d2-pin")
    assert [each.kind for each in empty.exceptions_report().exceptions] == ["staff added"]


def test_money_that_moved_before_the_first_manager_is_still_said_to_be_unverified(ledger):
    assert "Staff controls off until" in " ".join(ledger.daily_report().notes)


def test_the_page_leads_with_what_an_owner_asks_and_no_sheet_is_empty(ledger):
    ledger.close_table("T2")
    hand = play(ledger, "5h 9c 7d", {"ann": 10}).hand
    ledger.mispaid(hand, "ann", dollars(5), short=True, reason="Paid short")
    ledger.close_table("T1", tray=dollars(4_000))
    report = ledger.daily_report()
    assert notable_facts(report)[:4] == [
        ("Win", "-20.00"),
        ("Drop", "not counted"),
        ("Open variances", "1"),
        ("Owed to players", "5.00"),
    ]
    write_report(report, "day.xlsx")
    book = load_workbook("day.xlsx")
    assert book.sheetnames[:4] == ["Summary", "Variances", "Owed", "Tables"]
    assert all(sheet.max_row > 1 for sheet in book)


def test_an_accepted_doubt_does_not_count_its_money_twice(ledger):
    ledger.cash_out("ann", dollars(1_050), accept=["chips"])
    [ann] = ledger.exceptions_report().by_player
    assert ann.amount == dollars(50)
