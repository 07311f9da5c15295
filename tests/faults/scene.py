"""A small ledger with every kind of event in it, and a command of each kind to try on it."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from reddog_ledger import Approver, Ledger, Refused, count_of
from reddog_ledger.values import clock
from reddog_schemas.commands.approval import AcknowledgeAlert, CallSupervisor
from reddog_schemas.commands.cage import Adjust
from reddog_schemas.commands.house import ChangeSettings
from tests.service.witnesses.witness import key_line
from tests.support import balances, deal_a_spread, dollars, play

OPENING = datetime(2026, 3, 4, 21, tzinfo=UTC)
PINS = {"REDDOG_STAFF": "mia", "REDDOG_PIN": "1111", "REDDOG_APPROVER_PIN": "2222"}
SLIPS = "slip,time,player,type,amount,table\n{},2026-03-04 15:00,bo,buy-in,5,T1\n"
HANDS = "table,hand,time,player,ante,raise,card1,card2,card3\nT1,{},2026-03-04 15:00,bo,500,,{}\n"
READS = (
    *("bankroll", "bankroll ann --as-of '2026-03-04 16:00'", "table list", "staff list"),
    *("hand show T1-1", "hand list", "hand list --player ann --around '2026-03-04 15:00'"),
    *("player list --find bo", "player show bo", "drawer list"),
    *(
        "replay T2-1",
        "variance explain T1",
        "dispute show D1",
        "dispute list",
        "public-key",
        "audit",
    ),
    *("report daily 2026-03-04", "report daily 2026-03-05", "report cash 2026-03-04"),
    *("report exceptions 2026-03-05", "report statement ann", "report fairness 2026-03-04"),
    *("export -o out.jsonl", "export -o out.journal --format hledger", "backup out.backup"),
)
WRITES = (
    *("buy-in ann 5 --table T1 --ref first", "cash-out ann 5", "tip T1 ann 1", "player add cy"),
    *("ante T1 ann 5", "deal T1 5h 9c", "raise T1 ann", "draw T1 7d"),
    *("pay ann --collect", "table check T1 5", "variance note T1 x"),
    *("table fill T1 5 --approver sue", "table count T1 5 --approver sue"),
    *("table drop T1 5 --approver sue", "table close T1", "table open T1"),
    "correct T1-1 --ante ann=5 --as-paid --reason x --approver sue",
    *("void T1-1 --owed all --reason x --approver sue", "adjust ann 5 --reason x --approver sue"),
    *("reverse 4 --reason x --approver sue", "dispute open T1-1 ann 5 --claim x"),
    *("import cage slips.csv", "import hands hands.csv", "checkpoint"),
    *("evidence T1-1 -o out.json", "day close --reason x", "rebuild"),
)


def set_the_scene(folder):
    """Gives the ledger's path. Beside it are two sheets that have not been imported.

    It ends on 5 March 2026 with one drawer open. Whoever writes in it at today's date must first
    confirm the clock.
    """
    path = folder / "reddog.db"
    with (
        patch("reddog_ledger.service.sign_in._COST", 2),
        clock.pretend(OPENING),
        Ledger.create(path, timezone="America/Chicago", by="pit") as ledger,
    ):
        _first_day(ledger)
        with clock.pretend(OPENING + timedelta(days=1)):
            _second_day(ledger, folder)
            _guest_and_drawer(ledger)
            _debts(ledger)
            _wrong_clock(ledger)
    _write_sheets(folder, 2, "5d,9s,7h")
    return path


def _first_day(ledger):
    ledger.add_player("ann", name="Ann")
    ledger.add_player("bo")
    ledger.buy_in("ann", 4_000_00, ref="slip 1")
    ledger.open_table("T1", cards="physical", tray=count_of([(100_00, 50)]))
    ledger.open_table("T2")
    ledger.buy_in("bo", 300_00, table="T1")
    ledger.seat_players("T1", ["ann", None, "bo"])
    play(ledger, "5h 9c 7d", {"ann": 25, "bo": 10}, ["ann"])
    deal_a_spread(ledger)
    ledger.draw("T2")
    ledger.change_rules("T2", decks=2)
    ledger.ante("T2", "bo", 5_00)
    ledger.void(ledger.latest_hand("T2").hand, reason="left")
    ledger.open_hand("T2")
    ledger.close_table("T2", tray=100_00)
    ledger.reverse(ledger.tip("T1", "ann", 1_00).position, reason="meant for T2")
    ledger.fill("T1", 1_000_00)
    count = ledger.count_tray("T1", 5_500_00, day=OPENING.date() + timedelta(days=1))
    ledger.recount_tray("T1", 5_535_00, replaces=count.position, reason="miscounted")
    ledger.drop("T1", 300_00)
    ledger.cash_out("ann", 50_00)
    for day in (OPENING.date(), count.period_day + timedelta(days=1)):
        ledger.recount_tray("T1", 5_535_00, replaces=count.position, day=day, reason="wrong day")


def _second_day(ledger, folder):
    sue = Approver("sue", "2222")
    ledger.add_staff("mia", role="manager", pin="1111")
    with suppress(Refused):
        ledger.sign_in("mia", "0000")
    ledger.sign_in("mia", "1111")
    ledger.add_staff("sue", role="dealer", pin="0000")
    ledger.change_staff("sue", role="supervisor")
    ledger.set_pin("sue", "2222")
    ledger.close_day(reason="T2 was not counted")
    ledger.correct("T1-1", antes={"bo": 20_00}, reason="misread", as_paid=True, approver=sue)
    ledger.open_dispute("T1-1", "bo", 600_00, claim="underpaid")
    ledger.note_dispute("D1", "tape seen")
    ledger.record_notice("D1")
    ledger.resolve_dispute("D1", "goodwill", reason="regular", pay=5_00, approver=sue)
    ledger.reopen_dispute("D1", reason="more tape")
    ledger.resolve_dispute("D1", "denied", reason="as dealt")
    ledger.exclude_player("bo", reason="asked to be")
    ledger.reinstate_player("bo", reason="asked to be")
    ledger.forget_player("ann")
    ledger.add_terminal("pit-1", table="T1")
    ledger.revoke_terminal("pit-1")
    _approvals(ledger)
    ledger.change_thresholds(variance=1_00)
    ledger.change_controls(large=30_000_00)
    ledger.execute(ChangeSettings(structuring_days=2))
    ledger.record_filing("ann", OPENING.date(), number="31-1")
    ledger.change_profile(name="The Kennel")
    Path(ledger.info().key_files[1]).unlink()
    ledger.replace_signing_key(reason="lost")
    ledger.add_witness("http://127.0.0.1:1", key=key_line("w1"))
    ledger.remove_witness("http://127.0.0.1:1")
    _write_sheets(folder, 1, "5h,9c,7d")
    ledger.import_cage(folder / "slips.csv")
    ledger.import_hands(folder / "hands.csv", accept=["live"])


def _guest_and_drawer(ledger):
    sue = Approver("sue", "2222")
    opened = ledger.open_drawer("W1", cash=900_00, chips=1_000_00, approver=sue)
    ledger.recount_drawer(
        "W1", cash=1_000_00, chips=1_000_00, replaces=opened.position, reason="x", approver=sue
    )
    ledger.buy_in("bo", 20_00, drawer="W1")
    ledger.close_drawer("W1", cash=1_020_00, chips=980_00, approver=sue)
    ledger.open_drawer("W1", cash=1_020_00, chips=980_00, approver=sue)
    ledger.cash_out("ann", 1_100_00, accept=["exceeds"])
    ledger.buy_in("ann", 1_100_00)
    guest = ledger.guest("T1", 40_00).player
    ledger.transfer(guest, "bo", 5_00)
    ledger.chips_in("bo", 10_00)
    ledger.abandon_entry("T1", 11_000_00)
    ledger.antes("T1", {"bo": 5_00, "bo/dealer": 5_00})
    ledger.deal("T1", ["5h", "9c"])
    ledger.raise_bet("T1", "bo")
    ledger.raise_bet("T1", "bo", 0)
    ledger.retype("T1", ["5h", "Tc"], reason="misread")
    ledger.draw("T1", "7d")
    ledger.rename_player("bo", name="Bo")
    ledger.identify_player("bo", document="passport 1")
    brought = ledger.chips_in(guest, 5_00)
    merged = ledger.merge_players(guest, "bo", reason="one person", approver=sue)
    ledger.reverse(brought.position, reason="never brought", approver=sue)
    ledger.reverse(merged.position, reason="two people", approver=sue)


def _debts(ledger):
    sue = Approver("sue", "2222")
    ledger.pay("bo", 1_00)
    ledger.tip("T1", "ann", dollars(balances(ledger)["ann"] + 2), accept=["chips"])
    ledger.mispaid("T1-1", "ann", 1_00, reason="paid twice", approver=sue)
    ledger.buy_in("ann", 1_000_00, table="T1")
    ledger.pay_tips("T1", 1_00)
    ledger.move_float("W1", "in", cash=500_00, reason="low", approver=sue)
    ledger.check_tray("T1", 5_500_00)
    ledger.note_variance("T1", "tape seen")


def _approvals(ledger):
    goodwill = Adjust(player="bo", amount=1_00, reason="a long wait")
    asked = [ledger.ask_approval(goodwill, accept=["repeat"]).approval for _ in range(2)]
    ledger.sign_in("sue", "2222")
    ledger.grant_approval(asked[0])
    ledger.decline_approval(asked[1], reason="paid once")
    ledger.execute(CallSupervisor(table="T1", about="player_excluded", player="bo"))
    ledger.execute(AcknowledgeAlert(alert=ledger.floor().alerts[0].key))
    ledger.sign_in("mia", "1111")


def _wrong_clock(ledger):
    # While the clock is in doubt, little but a change of one's own PIN can be written.
    with clock.pretend(clock.now() - timedelta(minutes=10)):
        ledger.set_pin("mia", "1111")
    ledger.tip("T1", "ann", 1_00)
    with clock.pretend(clock.now() - timedelta(minutes=10)):
        ledger.confirm_clock()


def _write_sheets(folder, number, cards):
    (folder / "slips.csv").write_text(SLIPS.format(number))
    (folder / "hands.csv").write_text(HANDS.format(number, cards))
