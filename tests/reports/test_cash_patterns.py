from datetime import date, timedelta
from pathlib import Path

import pytest

from reddog_ledger.service.reads import DISPLAY, READERS
from reddog_schemas.commands.house import ChangeSettings
from reddog_schemas.reads import ReportCash
from tests.support import dollars, play, refused

DAY, FIRST = timedelta(days=1), date(2026, 3, 4)


@pytest.fixture
def cage(clock, path, ledger):
    ledger.add_player("cy")
    for player in "bo", "cy":
        ledger.identify_player(player, document="Passport")
    return ledger


def buy_daily(clock, ledger, amounts):
    for amount in amounts:
        if amount:
            if ledger.clock().in_doubt:
                ledger.confirm_clock()
            ledger.buy_in("cy", dollars(amount))
        clock.tick(DAY)


def patterns(ledger, first=FIRST, last=FIRST + 40 * DAY):
    found = ledger.cash_report(first, last).patterns
    return [(each.kind, each.day.day, each.last_day.day) for each in found]


@pytest.mark.parametrize(
    ("amounts", "runs"),
    [
        ([8_000, 10_000, 9_000], [(4, 6)]),
        ([7_999.99, 9_000, 9_000], []),
        ([10_000.01, 9_000, 9_000], []),
        ([9_000, 0, 0, 9_000, 0, 0, 9_000], [(4, 10)]),
        ([9_000, 0, 0, 9_000, 0, 0, 0, 9_000], []),
        ([9_000] * 4 + [0] * 6 + [9_000] * 3, [(4, 7), (14, 16)]),
    ],
)
def test_structuring_is_cash_near_the_line_on_three_of_seven_days(clock, cage, amounts, runs):
    buy_daily(clock, cage, amounts)
    assert patterns(cage) == [("structuring", *run) for run in runs]


def test_structuring_is_seen_from_its_last_day_across_both_ways_and_merged_ids(clock, cage):
    buy_daily(clock, cage, [9_000])
    cage.cash_out("cy", dollars(8_500))
    clock.tick(DAY)
    cage.buy_in("bo", dollars(9_500))
    assert patterns(cage) == []
    cage.merge_players("bo", "cy", reason="One person")
    assert patterns(cage, FIRST + 2 * DAY, FIRST + 2 * DAY) == [("structuring", 4, 6)]
    assert patterns(cage, FIRST + 3 * DAY) == patterns(cage, last=FIRST + DAY) == []


@pytest.mark.parametrize(
    ("bought", "tender", "antes", "cashed", "is_minimal"),
    [
        (3_000, "cash", [], 1_500.01, True),
        (3_000, "cash", [], 1_500, False),
        (2_999, "cash", [], 2_999, False),
        (3_000, "wire", [], 3_000, True),
        (9_500, "check", [], 9_500, True),
        (3_000, "cash", [100, 49], 2_000, True),
        (3_000, "cash", [100, 50], 2_000, False),
    ],
)
def test_minimal_play_is_little_bet_and_most_cashed(
    cage, bought, tender, antes, cashed, is_minimal
):
    cage.buy_in("cy", dollars(bought), tender=tender)
    for ante in antes:
        play(cage, "5h 9c Kd", {"cy": ante, "ann": 100}, raises=["cy"])
    cage.cash_out("cy", dollars(cashed), tender="check")
    assert patterns(cage) == [("minimal_play", 4, 4)] * is_minimal


def test_a_voided_bet_is_no_play_and_a_reversed_cash_out_is_none(cage):
    cage.buy_in("cy", dollars(3_000))
    for _ in range(2):
        cage.void(play(cage, "5h 9c Kd", {"cy": 100}, raises=["cy"]).hand, reason="Misdeal")
    paid = cage.cash_out("cy", dollars(3_000), tender="check")
    assert patterns(cage) == [("minimal_play", 4, 4)]
    cage.reverse(paid.position, reason="Wrong player")
    assert patterns(cage) == []


def test_the_figures_are_the_houses_to_set(clock, cage, reddog):
    buy_daily(clock, cage, [6_000, 6_000])
    reddog("house set --structuring-from 60% --structuring-days 2 --minimal-bought 500")
    cage.buy_in("bo", dollars(500))
    cage.cash_out("bo", dollars(400))
    assert patterns(cage) == [("structuring", 4, 5), ("minimal_play", 6, 6)]
    for setting in {"structuring_days": 8}, {"minimal_bet": 101}:
        with refused("bad_setting"):
            cage.execute(ChangeSettings(**setting))


def test_a_report_is_due_in_15_days_and_stays_listed_until_it_is_filed(clock, cage, reddog):
    def due():
        rows = reddog.json("report cash")["due"]
        return [(row["player"], row["day"], row["due"], row["overdue"]) for row in rows]

    cage.buy_in("cy", dollars(11_000))
    clock.tick(15 * DAY)
    assert due() == [("cy", "2026-03-04", "2026-03-19", False)]
    clock.tick(DAY)
    cage.confirm_clock()
    cage.merge_players("cy", "bo", reason="One person")
    assert due() == [("bo", "2026-03-04", "2026-03-19", True)]
    assert reddog.json("cash filed cy 2026-03-04 --number 31-1")["warnings"] == []
    assert due() == []
    assert cage.audit().ok


def test_a_filing_is_marked_when_its_days_cash_changes(cage):
    cage.buy_in("cy", dollars(11_000))
    cage.record_filing("cy", FIRST, number="31-1")
    cage.buy_in("cy", dollars(500))
    cage.record_filing("cy", FIRST, number="31-2")
    filed = [(each.number, each.cash_changed_since) for each in cage.cash_report().filed]
    assert filed == [("31-1", True), ("31-2", False)]


def test_a_filing_for_a_day_that_is_not_reportable_is_warned_of(cage):
    assert "no reportable cash" in cage.record_filing("ann", FIRST, number="31-1").warnings[0]


def test_no_finding_reaches_what_a_player_is_given(clock, cage, reddog):
    buy_daily(clock, cage, [9_000, 9_000, 9_000])
    bought = cage.buy_in("cy", dollars(11_000))
    cage.record_filing("cy", FIRST + 3 * DAY, number="BSA-31-1")
    hand = play(cage, "5h 9c Kd", {"cy": 5}).hand
    cashed = cage.cash_out("cy", dollars(9_000))
    cage.open_dispute(hand, "cy", dollars(5), claim="Underpaid")
    secrets = "structuring", "minimal_play", "reportable", "bsa-31-1", "cashreport", "cash report"
    assert all(word in reddog("report cash --json").lower() for word in secrets[:4])
    reddog(f"""
        evidence {hand} -o evidence.json
        evidence {hand} -o evidence.html
        report statement cy -o statement.html
        dispute resolve D1 denied --reason "The tape agrees"
        dispute letter D1 -o letter.html
    """)
    files = "evidence.json", "evidence.html", "statement.html", "letter.html"
    seen = [Path(file).read_text("utf-8") for file in files]
    for line in (
        *("report statement cy", "bankroll cy", f"hand show {hand}", f"replay {hand}"),
        *("dispute show D1", "table list", f"receipt {bought.position}"),
        f"receipt {cashed.position}",
    ):
        seen += reddog(line), reddog(f"{line} --json")
    seen.append(cage.recent_entries("T1").model_dump_json())
    # Evidence holds the ledger's first record, which states the legal line and names nobody.
    said = " ".join(seen).lower().replace("cash_reportable", "")
    assert [word for word in secrets if word in said] == []


def test_neither_a_tables_display_nor_its_dealer_may_read_the_findings():
    assert {DISPLAY, "dealer"}.isdisjoint(READERS[ReportCash].roles)


@pytest.mark.parametrize("slip", [False, True])
def test_chips_that_are_passed_on_and_cashed_apart_are_a_split(cage, slip):
    cage.buy_in("bo", dollars(18_000), tender="wire")
    passed = cage.transfer("bo", "cy", dollars(9_000))
    if slip:
        cage.reverse(passed.position, reason="Typed in error")
        cage.buy_in("cy", dollars(9_000), tender="wire")
    for player in "bo", "cy":
        cage.cash_out(player, dollars(9_000))
    found = [each for each in cage.cash_report().patterns if each.kind == "split"]
    assert [each.player for each in found] == ([] if slip else ["bo", "cy"])
    assert all("together 18,000.00 out: bo 9,000.00, cy 9,000.00" in each.summary for each in found)


def test_the_report_says_who_is_reportable_and_unidentified(cage):
    cage.buy_in("ann", dollars(8_000))
    cage.buy_in("cy", dollars(9_000))
    cage.change_thresholds(cash_reportable=dollars(5_000))
    report = cage.cash_report()
    assert [(each.player, each.identified) for each in report.due] == [("ann", False), ("cy", True)]
    assert "Reportable, and nobody has seen their document: ann." in report.notes
