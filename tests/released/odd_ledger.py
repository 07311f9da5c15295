"""How `recorded/odd-ledger.jsonl.gz` was made: everything odd that the release could write.

The tests read that file and do not run this, as a later version may refuse some of these acts.
"""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from freezegun import freeze_time

from reddog_ledger import Approver, Correction, Ledger, Refused
from tests.released.scenes import START
from tests.support import play, refused

PIN = "1111"
SECOND = Approver("supervisor", PIN)
APPROVED = {"reason": "As agreed", "approver": SECOND}
CAGE = "slip,time,player,type,amount,table\n"
HANDS = "table,hand,time,player,ante,raise,card1,card2,card3,paid\n"


def write_odd_ledger(export):
    with freeze_time(START) as clock:
        with Ledger.create("odd.db", timezone="America/Chicago", by="pit") as ledger:
            _set_up(ledger)
            _exclusion_and_debts(ledger)
            _paper(ledger)
            _disputes(ledger)
            _voids(ledger)
            _late_counts(ledger)
            _wrong_pins(ledger, clock)
            _days(ledger, clock)
            ledger.export("first.jsonl")
        Ledger.restore("first.jsonl", "restored.db")
        with Ledger.open("restored.db", by="stranger") as ledger:
            ledger.recover_pin("manager", PIN)
            _as(ledger, "manager").replace_signing_key(reason="Not in the export")
            ledger.set_pin("manager", "2222")
            ledger.change_staff("cashier", role="manager")
            ledger.change_staff("manager", role="dealer")
            assert ledger.audit().ok
            ledger.export(export)


def _as(ledger, role):
    ledger.sign_in(role, PIN)
    return ledger


def _set_up(ledger):
    for player in "ann", "bo", "cy", "di":
        ledger.add_player(player)
    # While controls are off, an approver is optional and need not be on the staff.
    ledger.adjust("ann", 1_00, reason="Goodwill")
    ledger.adjust("ann", 1_00, reason="Goodwill", approver=Approver("passer-by"))
    ledger.add_staff("manager", role="manager", pin=PIN)
    _as(ledger, "manager")
    for role in "dealer", "cashier", "supervisor", "auditor":
        ledger.add_staff(role, role=role, pin=PIN)
    ledger.open_table("T1", cards="physical", tray=5_000_00)
    ledger.open_table("T2")
    for player in "ann", "bo":
        ledger.buy_in(player, 1_000_00)


def _exclusion_and_debts(ledger):
    ledger.antes("T1", {"ann": 10_00, "bo": 10_00})
    ledger.deal("T1", ["5h", "9c"])
    ledger.exclude_player("bo", reason="Asked to be excluded")
    _as(ledger, "dealer").raise_bet("T1", "bo")
    ledger.draw("T1", "7d")
    ledger.tip("T1", "bo", 5_00)
    bought = ledger.buy_in("cy", 100_00, table="T1").position
    play(ledger, "2c 9d Kh", {"cy": 50})
    ledger.correct("T1-2", antes={"cy": 100_00, "bo": 50_00}, raises={"cy": 100_00}, **APPROVED)
    ledger.reverse(bought, **APPROVED)
    assert ledger.bankroll("cy").balance < 0
    assert _as(ledger, "cashier").adjust("di", 25_00, charge=True, **APPROVED).balance < 0
    ledger.cash_out("bo", 10_00)


def _paper(ledger):
    _as(ledger, "supervisor").ante("T1", "ann", 10_00)
    _import(ledger.import_players, "id,name\ned,\n")
    _import(
        ledger.import_cage,
        CAGE + "S1,2026-03-04 15:00,bo,buy-in,50,T1\nS2,2026-03-04 14:00,ed,cash-out,900,\n",
    )
    _import(
        ledger.import_hands,
        HANDS
        + "T1,H1,2026-03-04 15:00,bo,10,10,5h,9c,7d,\n"
        + "T1,H2,2026-03-04 14:10,ed,100,,2c,9d,Kh,\n"
        + "T1,H3,2026-03-04 14:20,ann,500,,2c,9d,5h,\n"
        + "T1,H4,2026-03-04 14:30,ann,1,,Qs,Kd,,\n"
        + "T1,H5,2026-03-04 14:40,ann,10,,5h,7c,6d,20\n",
    )
    ledger.deal("T1", ["Qs", "Kd"])


def _import(method, text):
    Path("sheet.csv").write_text(text)
    method("sheet.csv")


def _disputes(ledger):
    paid = ledger.adjust("ann", 5_00, reason="Goodwill", approver=Approver("manager", PIN))
    _as(ledger, "auditor")
    for hand, remedy in (
        ("T1-1", {"correction": Correction(antes={"ann": 20_00}), "approver": SECOND}),
        ("T1-1", {"void": True, "approver": SECOND}),
        ("T1-2", {"pay": 10_00, "approver": SECOND}),
        ("T1-2", {"link": paid.position}),
    ):
        id = ledger.open_dispute(hand, "ann", 600_00, claim="Not paid").dispute
        ledger.resolve_dispute(id, "upheld", reason="Footage", **remedy)
    ledger.note_dispute("D1", "A note after the ruling")
    ledger.record_notice("D1")


def _voids(ledger):
    _as(ledger, "supervisor")
    for table in "T1", "T2":
        _abandon_a_hand(ledger, table)
        ledger.change_rules(table, max_ante=200_00)
    _as(ledger, "dealer").void(_abandon_a_hand(ledger, "T1"), **APPROVED)
    _abandon_a_hand(ledger, "T1")
    ledger.count_tray("T1", 5_000_00)
    hand = ledger.ante("T2", "ann", 5_00).hand
    Path("odd.db.dealing-key").unlink()
    ledger.void(hand, **APPROVED)
    for table in "T1", "T2":
        _abandon_a_hand(ledger, table)
        ledger.close_table(table)


def _abandon_a_hand(ledger, table):
    ledger.ante(table, "ann", 5_00)
    return ledger.ante(table, "ann", 0).hand


def _late_counts(ledger):
    filled = ledger.fill("T1", 500_00, approver=SECOND).position
    ledger.credit("T1", 100_00, approver=SECOND)
    counted = ledger.count_tray("T1", 5_400_00).position
    _as(ledger, "cashier").recount_tray("T1", 5_300_00, replaces=counted, **APPROVED)
    ledger.drop("T1", 0)
    ledger.reverse(filled, **APPROVED)


def _wrong_pins(ledger, clock):
    with refused("wrong_pin"):
        ledger.adjust("ann", 1_00, reason="Goodwill", approver=Approver("supervisor", "0000"))
    ledger.adjust("ann", 1_00, **APPROVED)
    for role in "dealer", "auditor":
        for _ in range(5):
            with suppress(Refused):
                ledger.sign_in(role, "0000")
        with refused("staff_locked"):
            _as(ledger, role)
    # Someone who signed in before the lock-out works on through it.
    for _ in range(5):
        with suppress(Refused):
            ledger.sign_in("cashier", "0000")
    ledger.buy_in("ann", 1_00)
    _as(ledger, "manager").set_pin("dealer", PIN)
    clock.tick(timedelta(minutes=20))


def _days(ledger, clock):
    _as(ledger, "auditor").close_day(reason="Closed early, with counts outstanding")
    _as(ledger, "supervisor").buy_in("ann", 1_00)
    _import(ledger.import_hands, HANDS + "T1,H6,2026-03-04 14:50,ann,10,,5h,9c,7d,\n")
    _import(ledger.import_cage, CAGE + "S3,2026-03-04 14:55,ann,buy-in,20,T1\n")
    _as(ledger, "dealer").void("T1-2", **APPROVED)
    ledger.fill("T1", 100_00, day=date(2026, 3, 4), approver=SECOND)
    clock.tick(timedelta(days=2))
    ledger.open_table("T1", tray=5_000_00, day=date(2026, 3, 7))
    ledger.ante("T1", "ann", 10_00)
    clock.tick(timedelta(days=-3))
    ledger.deal("T1", ["Qs", "Kd"])
    clock.tick(timedelta(days=3))
    _as(ledger, "auditor").close_day(reason="Not all counted")
    _as(ledger, "dealer").ante("T1", "ann", 10_00)
