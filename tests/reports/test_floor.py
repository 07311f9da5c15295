from datetime import timedelta

from reddog_schemas.commands.house import ChangeSettings
from tests.support import deal_a_spread, dollars, play


def row(ledger, table="T1"):
    return next(each for each in ledger.floor().tables if each.table == table)


def alerts(ledger, kind):
    return [alert.text for alert in ledger.floor().alerts if alert.kind == kind]


def test_a_tray_counted_as_the_floor_expects_is_neither_over_nor_short(ledger):
    ledger.buy_in("ann", dollars(300), table="T1")
    ledger.fill("T1", dollars(1_000))
    ledger.credit("T1", dollars(200))
    ledger.reverse(ledger.fill("T1", dollars(7)).position, reason="Slip")
    play(ledger, "5h 9c Kd", {"ann": 25, "bo": 10})
    ledger.tip("T1", "ann", dollars(5))
    ledger.adjust("bo", dollars(15), reason="Short paid", from_tray="T1")
    table = row(ledger)
    assert (table.tray, table.win, table.hands) == (dollars(5_520), dollars(35), 1)
    assert (table.dealer, table.hand.outcome) == ("manager", "loss")
    ledger.close_table("T1", tray=table.tray)
    assert ledger.drop("T1", dollars(300)).over_short == 0
    assert (row(ledger).tray, row(ledger).hand, row(ledger).win) == (None, None, dollars(35))


def test_a_count_starts_the_tray_afresh_and_an_uncounted_tray_has_no_figure(path, ledger):
    play(ledger, "5h 9c Kd", {"ann": 25})
    ledger.count_tray("T1", dollars(4_000))
    assert (row(ledger).tray, row(ledger, "T2").tray) == (dollars(4_000), None)
    assert ledger.floor().alerts == ()


def test_a_tray_is_low_under_a_quarter_of_its_opener_until_it_is_filled(path, ledger):
    ledger.credit("T1", dollars(3_750))
    assert alerts(ledger, "tray") == []
    ledger.credit("T1", dollars(1))
    why = "under a quarter of the 5,000.00 that it opened with"
    low = [f"T1's tray is down to 1,249.00, {why}. It needs a fill of 3,800.00."]
    assert alerts(ledger, "tray") == low
    ledger.count_tray("T1", dollars(1_249))
    assert alerts(ledger, "tray") == low
    ledger.fill("T1", row(ledger).tray_needs)
    assert alerts(ledger, "tray") == []


def test_a_full_tray_is_low_only_once_an_ante_could_break_it(path, ledger):
    ledger.change_rules("T1", max_ante=dollars(1_000))
    assert not row(ledger).tray_is_low
    ledger.ante("T1", "ann", dollars(500))
    assert "could win 5,500.00. It needs a fill of 500.00" in alerts(ledger, "tray")[0]


def test_a_player_is_near_the_cash_line_from_four_fifths_of_it_until_the_day_ends(
    clock, path, ledger
):
    ledger.buy_in("ann", dollars(6_999))
    ledger.buy_in("ann", dollars(5_000), tender="wire")
    assert alerts(ledger, "cash") == []
    ledger.buy_in("ann", dollars(1))
    assert alerts(ledger, "cash") == [
        "ann's cash in today is 8,000.00, near the line of 10,000.00."
        " Nobody has seen their document."
    ]
    ledger.identify_player("ann", document="Passport 1")
    ledger.cash_out("ann", dollars(10_001))
    assert alerts(ledger, "cash") == [
        "ann's cash out today is 10,001.00, above the line of 10,000.00.",
        "ann's cash in today is 8,000.00, near the line of 10,000.00.",
    ]
    clock.tick(timedelta(days=1))
    assert alerts(ledger, "cash") == []


def test_the_house_sets_what_is_near_the_cash_line(clock, path, ledger):
    ledger.buy_in("ann", dollars(4_000))
    assert alerts(ledger, "cash") == []
    ledger.execute(ChangeSettings(structuring_from=50))
    assert len(alerts(ledger, "cash")) == 1


def test_a_dispute_and_a_clock_in_doubt_are_alerts_while_they_last(clock, path, ledger):
    play(ledger, "5h 9c Kd", {"ann": 25})
    ledger.open_dispute("T1-1", player="ann", amount=dollars(50), claim="It was a 7")
    assert alerts(ledger, "dispute") == ["D1 is open: ann claims 50.00 on T1-1."]
    ledger.resolve_dispute("D1", ruling="denied", reason="The tape shows a king")
    clock.tick(timedelta(hours=-1))
    assert [alert.kind for alert in ledger.floor().alerts] == ["clock"]
    clock.tick(timedelta(hours=1))
    assert ledger.floor().alerts == ()


def test_a_display_has_bets_by_seat_and_no_id_or_live_seed(path, ledger):
    ledger.add_player("zelda", name="Zelda Quill")
    ledger.buy_in("zelda", dollars(777))
    ledger.seat_players("T2", [None, None, "zelda"])
    ledger.antes("T2", {"zelda": dollars(10), "zelda/dealer": dollars(5), "ann": dollars(25)})
    [hand] = ledger.table_display("T2").hands
    assert [(bet.seat, bet.spot, bet.ante) for bet in hand.bets] == [
        (3, None, dollars(10)),
        (3, "dealer", dollars(5)),
        (None, None, dollars(25)),
    ]
    if ledger.deal("T2", cut="lucky").status == "dealt":
        ledger.draw("T2")
    deal_a_spread(ledger)
    shown = ledger.table_display("T2")
    assert [bool(each.seed) for each in shown.hands[:2]] == [False, True]
    assert "zelda" not in shown.model_dump_json().lower()


def test_a_display_starts_afresh_when_its_table_opens_again(path, ledger):
    play(ledger, "5h 9c Kd", {"ann": 25})
    ledger.close_table("T1")
    ledger.open_table("T1")
    assert ledger.table_display("T1").hands == ()
