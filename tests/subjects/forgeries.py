"""One forged log for each rule.

To add one, name it, and give the finding's code and the records: `forged(CODE, RECORD, ...)`.
`forging.py` describes the sound ledger that they are appended to.
"""

from typing import NamedTuple

from reddog_ledger.game.shuffle import commitment_to
from reddog_schemas.events import approval, cage, debts, dispute, hand, house, people, table
from reddog_schemas.events.house import FORMAT
from reddog_schemas.events.table import Count
from reddog_schemas.settings import CashPatterns, Controls, Profile, Rules, Shift, Thresholds
from tests.service.witnesses.witness import key_line
from tests.subjects.forging import (
    BETTING,
    BUY_IN,
    CLOSED,
    DAY,
    DEALT,
    NEXT,
    NOW,
    SEEDED,
    STAFF,
    T1,
    TIP,
    TODAY,
    rec,
)


class Forgery(NamedTuple):
    code: str
    records: tuple
    before_last: int
    staffed: bool
    format: int


def forged(code, *records, before_last=0, staffed=False, format=FORMAT):
    """The finding is at the last record, or this many before it. An event is a usual record."""
    whole = tuple(each if isinstance(each, dict) else rec(each) for each in records)
    return Forgery(code, whole, before_last, staffed, format)


def unauthorised(event, stream=None, **envelope):
    return forged("not_authorised", rec(event, stream, **envelope), staffed=True)


HASH, SEED, PHYSICAL, TRAY = "0" * 64, bytes(32), Rules(cards="physical"), Count(amount=100_00)
PAPER = {"paper": {"at": NOW, "number": "7"}}
SLIP = PAPER | {"ref": {"key": "paper:slip/7", "digest": HASH}}
USED_REF = {"key": "slip 1", "digest": HASH}


def buys(player="ann", amount=5_00, **at):
    return cage.BoughtIn(player=player, amount=amount, tender="cash", **at)


def cashes(player="ann", amount=5_00):
    return cage.CashedOut(player=player, amount=amount, tender="cash")


def pays(amount=5_00, reason="goodwill"):
    return cage.Adjusted(player="ann", amount=amount, reason=reason)


def reports_cash(day):
    return house.CashReportFiled(player="ann", day=day, number="31-1")


def reverses(position, original):
    return cage.Reversed(position=position, original=original, reason="wrong")


def opens(id, rules=T1, period=T1, commitment=None, **envelope):
    opened = hand.HandOpened(rules=rules, period=period, commitment=commitment)
    return rec(opened, f"hand/{id}", **envelope)


def antes(id, player="ann", amount=5_00, **envelope):
    return rec(hand.AntePlaced(player=player, amount=amount), f"hand/{id}", **envelope)


def deals(id, cards, cut=None, **envelope):
    return rec(hand.CardsDealt(cards=tuple(cards.split()), cut=cut), f"hand/{id}", **envelope)


def raises(id, player, amount):
    return rec(hand.Raised(player=player, amount=amount), f"hand/{id}")


def seat(player="ann", net=0):
    return hand.Payout(player=player, ante=5_00, raised=0, net=net)


def voids_seeded(seed):
    voided = hand.HandVoided(was_settled=False, before=(seat(),), reason="x", seed=seed.hex())
    return rec(voided, "hand/T2-1")


def opens_table(id="T9", rules=PHYSICAL, day=TODAY, tray=None):
    return table.TableOpened(table=id, rules=rules, day=day, tray=tray)


def counts(id="T1", period=T1, day=TODAY):
    return table.TrayCounted(table=id, period=period, day=day, tray=TRAY)


def fills(slip=1, period=T1, count=TRAY):
    return table.SlipEntered(kind="fill", slip=slip, table="T1", period=period, count=count)


def claims(id="D3", **changes):
    usual = {"hand": "T1-1", "player": "ann", "amount": 5_00, "claim": "x", "needs_notice": False}
    opened = dispute.DisputeOpened(replay_ok=True, verdict="x", **usual | changes)
    return rec(opened, f"dispute/{id}")


def rules_on(id, ruling, remedy=None):
    return rec(dispute.DisputeResolved(ruling=ruling, reason="x", remedy=remedy), f"dispute/{id}")


def moves(day):
    return rec(table.PeriodMoved(table="T1", period=T1, day=day, reason="x"), f"period/{T1}")


def files(month):
    return rec(house.MonthClosed(month=month, totals={"counted_win": 1}), f"month/{month}")


def closes(day, reason="x", at=NOW + 2 * DAY):
    return rec(house.DayClosed(day=day, totals={}, reason=reason), at=at, day=day)


def imported(kind="cage", added=1):
    return house.SheetImported(kind=kind, added=added, skipped=0, irregularities=0)


def accepts(position):
    return house.FindingAccepted(position=position, digest=HASH, findings={"x": "x"}, reason="x")


def changes(staff, role, active=True):
    return people.StaffChanged(staff=staff, role=role, active=active)


SEEDED_HAND = opens("T2-1", SEEDED, SEEDED, commitment_to(SEED)), antes("T2-1")
THIRD_CARD = rec(hand.ThirdCardDrawn(card="Kd"), "hand/T5-1")
OVERPAID = hand.Settled(
    cards=("5h", "9c", "Kd"), outcome="loss", seats=(seat("di", 10_00), seat("bo", -5_00))
)
NOBODY_CORRECTED_IN = hand.HandCorrected(
    cards=("5h", "9c", "Kd"),
    outcome="loss",
    seats=(seat(net=-5_00), seat("zed", -5_00)),
    before=(seat(net=-5_00),),
    reason="x",
)
OPENING = house.LedgerOpened(
    format=1,
    origin="x",
    timezone="UTC",
    day_starts=NOW.time(),
    currency="USD",
    public_key="x",
    thresholds=Thresholds(),
)
NEW_KEY = house.SigningKeyReplaced(public_key="x", reason="lost")

FUNDS = {
    "cashing out 8,900 that was never there": forged(
        "insufficient_bankroll", cashes(amount=9_000_00)
    ),
    "an excluded player buys in": forged("player_excluded", buys("xi")),
    "an unknown player buys in": forged("unknown_player", buys("zed")),
    "an unknown player is paid": forged("unknown_player", cashes("zed")),
    "a second spelling of a player": forged("bad_id", buys("ANN")),
    "a buy-in of nothing": forged("bad_amount", buys(amount=0)),
    "an adjustment of nothing": forged("bad_amount", pays(0)),
    "a buy-in at a closed table": forged("table_closed", buys(table="T3", period=CLOSED)),
    "a buy-in put to another period": forged("wrong_period", buys(table="T1", period=SEEDED)),
    "a tip beyond the bankroll": forged(
        "insufficient_bankroll", cage.Tipped(player="bo", amount=1_00, table="T1")
    ),
    "a debtor bets": forged("player_owes", pays(-200_00), opens("T1-2"), antes("T1-2")),
    "a second reversal": forged(
        "already_reversed", reverses(TIP, cage.Tipped(player="ann", amount=1_00, table="T1"))
    ),
    "a reversal of another amount": forged("wrong_reversal", reverses(BUY_IN, buys())),
}
HANDS = {
    "an excluded player antes": forged("player_excluded", antes("T4-1", "xi")),
    "an ante beyond the bankroll": forged("insufficient_bankroll", antes("T4-1", "bo")),
    "a raise beyond the bankroll": forged("insufficient_bankroll", raises("T5-1", "bo", 5_00)),
    "an ante below the minimum": forged("hand_differs", opens("T1-2"), antes("T1-2", amount=1_00)),
    "an ante in no chips": forged("hand_differs", opens("T1-2"), antes("T1-2", amount=5_01)),
    "an ante after the deal": forged("hand_differs", antes("T5-1", "di")),
    "a raise above the ante": forged("hand_differs", raises("T5-1", "di", 10_00)),
    "one card twice from one deck": forged("hand_differs", deals("T4-1", "5h 5h")),
    "a losing hand is paid": forged("hand_differs", THIRD_CARD, rec(OVERPAID, "hand/T5-1")),
    "a third card and no settlement": forged("hand_differs", THIRD_CARD),
    "a correction seats a stranger": forged(
        "unknown_player", rec(NOBODY_CORRECTED_IN, "hand/T1-1")
    ),
    "a hand skips a number": forged("stream_gap", opens("T1-3"), antes("T1-3"), before_last=1),
    "a hand names other rules": forged(
        "wrong_rules", opens("T1-2", rules=BETTING), antes("T1-2"), before_last=1
    ),
    "two hands open at one table": forged(
        "live_stake", opens("T4-2", BETTING, BETTING), antes("T4-2"), before_last=1
    ),
    "a seeded hand commits to nothing": forged(
        "bad_commitment", opens("T2-1", SEEDED, SEEDED), antes("T2-1"), before_last=1
    ),
    "another seed is revealed": forged("bad_commitment", *SEEDED_HAND, voids_seeded(b"x" * 32)),
    "a hand is voided twice": forged(
        "hand_differs", *SEEDED_HAND, voids_seeded(SEED), voids_seeded(SEED)
    ),
    "cards that the seed does not give": forged(
        "hand_differs", *SEEDED_HAND, deals("T2-1", "2c 9d", ""), voids_seeded(SEED)
    ),
    "a cut with a control character": forged(
        "control_character", *SEEDED_HAND, deals("T2-1", "2c 9d", "\x1b[2J")
    ),
}
TABLES = {
    "an open table is opened": forged("table_open", opens_table("T1")),
    "a minimum above the maximum": forged("bad_setting", opens_table(rules=Rules(max_ante=1_00))),
    "a minimum in no chips": forged("bad_setting", opens_table(rules=Rules(min_ante=5_01))),
    "stacks that do not add up": forged(
        "bad_count", opens_table(tray=Count(amount=1, stacks=((5_00, 1),)))
    ),
    "a chip that the table lacks": forged(
        "bad_count", fills(count=Count(amount=3_00, stacks=((3_00, 1),)))
    ),
    "rules changed to the same": forged(
        "no_change", table.RulesChanged(table="T1", rules=PHYSICAL)
    ),
    "rules changed under a stake": forged(
        "live_stake", table.RulesChanged(table="T4", rules=Rules())
    ),
    "rules changed by a close": forged(
        "wrong_rules", table.TableClosed(table="T1", rules=Rules(), period=T1)
    ),
    "one player in two seats": forged(
        "bad_seats", table.SeatsChanged(table="T1", seats=("ann", "ann"))
    ),
    "a count under a stake": forged("live_stake", counts("T4", BETTING)),
    "a period on a closed day": forged("day_closed", counts(day=TODAY - DAY)),
    "a period next week": forged("wrong_day", counts(day=TODAY + 7 * DAY)),
    "a recount of what is no count": forged(
        "not_a_count", table.TrayRecounted(table="T1", position=BUY_IN, tray=TRAY, reason="x")
    ),
    "a fill in another table's period": forged("not_a_count", fills(period=SEEDED)),
    "a slip out of its series": forged("stream_gap", fills(slip=2)),
}
PEOPLE = {
    "a player is added twice": forged("already_exists", people.PlayerAdded(player="Ann")),
    "an exclusion is cut short": forged(
        "exclusion_too_short", people.PlayerExcluded(player="xi", reason="x", until=TODAY)
    ),
    "reinstating one who may play": forged(
        "no_change", people.PlayerReinstated(player="ann", reason="x")
    ),
    "a dealer promotes themself": unauthorised(changes("dee", "manager"), by="dee"),
    "a cashier deals": forged("not_authorised", deals("T4-1", "5h 9c", by="cal"), staffed=True),
    "nobody signed in": unauthorised(buys(), by="cal", verified=None),
    "a stranger signs": unauthorised(buys(), by="zed", verified=True),
    "disabled staff sign": unauthorised(buys(), by="old"),
    "nobody approved": unauthorised(pays(), by="cal"),
    "a dealer approves": unauthorised(pays(), by="cal", approver="dee"),
    "a supervisor approves themself": unauthorised(pays(), by="sue", approver="sue"),
    "an auditor pays with no dispute": unauthorised(pays(), by="aud", approver="sue"),
    "a PIN is changed by another": unauthorised(
        people.PinSet(staff="mia", how="changed"), by="dee"
    ),
    "a lock-out is ended by another": unauthorised(people.SignedIn(staff="mia"), by="dee"),
    "a PIN before there were any": forged("not_authorised", rec(buys(), verified=True)),
    "a dealer's PIN is recovered": forged(
        "not_permitted", people.PinSet(staff="dee", how="recovered"), staffed=True
    ),
    "the first manager leaves controls off": forged(
        "not_authorised", people.StaffAdded(staff="mia", role="manager")
    ),
    "the first of the staff is a dealer": forged(
        "last_manager", people.StaffAdded(staff="dee", role="dealer")
    ),
    "staff are added twice": forged(
        "already_exists",
        rec(people.StaffAdded(staff="dee", role="manager"), by="mia"),
        staffed=True,
    ),
    "staff are changed to the same": forged(
        "no_change", rec(changes("dee", "dealer"), by="mia"), staffed=True
    ),
    "the last manager steps down": forged(
        "last_manager", rec(changes("mia", "dealer"), by="mia"), staffed=True
    ),
}
DISPUTES = {
    "a dispute skips a number": forged("stream_gap", claims("D9")),
    "a dispute over no hand": forged("unknown_hand", claims(hand="T1-9")),
    "an empty claim": forged("empty_text", claims(claim=" ")),
    "a large claim needs no notice": forged("wrong_notice", claims(amount=900_00)),
    "an empty note": forged("empty_text", rec(dispute.DisputeNoted(note=""), "dispute/D2")),
    "a notice from the future": forged(
        "in_the_future", rec(dispute.RegulatorNotified(at=NOW + DAY), "dispute/D2")
    ),
    "a notice from before the hand": forged(
        "wrong_day", rec(dispute.RegulatorNotified(at=NOW - DAY), "dispute/D2")
    ),
    "a dispute over nothing": forged("bad_usage", claims(hand="")),
    "a dispute over a tip": forged("no_receipt", claims(hand="", entry=TIP)),
    "a dispute over tomorrow's play": forged(
        "in_the_future", claims(hand="", table="T1", around=NOW + DAY)
    ),
    "an open dispute is reopened": forged(
        "no_change", rec(dispute.DisputeReopened(reason="x"), "dispute/D2")
    ),
    "a second ruling": forged("already_resolved", rules_on("D1", "denied")),
    "upheld with no remedy": forged("wrong_remedy", rules_on("D2", "upheld")),
    "a buy-in as the remedy": forged("wrong_remedy", rules_on("D2", "upheld", BUY_IN)),
}


def witness_added(number):
    return rec(
        house.WitnessAdded(url=f"http://127.0.0.1:1/{number}", key=key_line(f"w{number}")), "house"
    )


HOUSE = {
    "a second opening": forged("already_exists", OPENING),
    "the format is lowered": forged("no_change", house.FormatRaised(format=1)),
    "the same thresholds": forged("no_change", house.ThresholdsChanged(thresholds=Thresholds())),
    "more days of structuring than its window has": forged(
        "bad_setting", house.CashPatternsChanged(patterns=CashPatterns(structuring_days=8))
    ),
    "a filing for tomorrow": forged("wrong_day", reports_cash(TODAY + DAY)),
    "a filing twice": forged("no_change", reports_cash(TODAY), reports_cash(TODAY)),
    "the same controls": forged("no_change", house.ControlsChanged(controls=Controls())),
    "controls with no manager": forged("out_of_turn", house.ControlsTurnedOn()),
    "a signing key comes back": forged("key_in_place", NEW_KEY, NEW_KEY),
    "a witness is added twice": forged("already_exists", witness_added(1), witness_added(1)),
    "a seventeenth witness": forged("too_many_witnesses", *map(witness_added, range(17))),
    "a witness that never was is removed": forged(
        "unknown_witness", rec(house.WitnessRemoved(url="http://127.0.0.1:1"), "house")
    ),
    "a finding is accepted in advance": forged("unknown_record", accepts(999)),
    "a manager accepts a finding alone": unauthorised(accepts(1), by="mia"),
    "a record on a closed day": forged("closed_day_changed", rec(buys(), day=TODAY - DAY)),
    "a record on another day": forged("wrong_day", rec(buys(), day=TODAY + DAY)),
    "a day is closed twice": forged("day_closed", closes(TODAY - DAY)),
    "tomorrow is closed": forged("in_the_future", closes(TODAY + DAY, at=NOW)),
    "a day is closed out of order": forged("wrong_day", closes(TODAY + DAY)),
    "today is closed under open tables": forged("day_not_over", closes(TODAY, at=NOW)),
    "open hands go unexplained": forged("items_outstanding", closes(TODAY, reason=None)),
}
RECORDS = {
    "a ref is used twice": forged("ref_reused", rec(buys(), ref=USED_REF)),
    "a ref is used twice, in JSON's escapes": forged(
        "ref_reused", rec(buys(), ref=USED_REF, respell=lambda s: s.replace("slip", r"\u0073lip"))
    ),
    "a ref hides from the index by an escape": forged(
        "index_mismatch",
        rec(buys(), ref=USED_REF | {"key": "b"}, respell=lambda s: s.replace("ref", r"r\u0065f")),
    ),
    "a ref hides from the index behind another": forged(
        "index_mismatch",
        rec(buys(), ref=USED_REF | {"key": "b"}, respell=lambda s: '{"ref":null,' + s[1:]),
    ),
    "an empty ref": forged("empty_text", rec(buys(), ref=USED_REF | {"key": " "})),
    "an empty reason": forged("empty_text", pays(reason=" ")),
    "a buy-in in another's stream": forged("wrong_stream", rec(buys(), "bankroll/bo")),
    "a stream skips a version": forged("stream_gap", rec(buys(), version=9)),
}
BETTER_ODDS = table.RulesChanged(table="T1", rules=Rules(cards="physical", pays=(6, 4, 2, 1)))
PLAYED_BEFORE = {"paper": {"at": NOW - DAY / 24, "number": "7"}}
IMPORTS = {
    "an overdraft under the key `paper`": forged("not_imported", rec(cashes("bo"), **PAPER)),
    "an irregularity that is not from paper": forged(
        "not_imported", house.Irregularity(kind="limits", player="ann", detail="Too high.")
    ),
    "a whole slip outside any import": forged("not_imported", rec(cashes("bo"), **SLIP)),
    "a sheet's ref on a live entry": forged("not_imported", rec(buys(), ref=SLIP["ref"])),
    "an adjustment on paper": forged(
        "not_imported", rec(pays(), **PAPER), imported(added=0), before_last=1
    ),
    "a slip from tomorrow": forged(
        "in_the_future",
        rec(buys(), **SLIP | {"paper": {"at": NOW + DAY, "number": "7"}}),
        imported(),
        before_last=1,
    ),
    "an import miscounts its slips": forged("not_imported", rec(buys(), **SLIP), imported(added=2)),
    "an import hides an overdraft": forged(
        "unlisted_irregularity", rec(cashes("bo"), **SLIP), imported()
    ),
    "an import hides an excluded player": forged(
        "unlisted_irregularity", rec(buys("xi"), **SLIP), imported()
    ),
    "a paper hand is paid by odds that came after it": forged(
        "wrong_rules", BETTER_ODDS, opens("T1-2", rules=NEXT, **PLAYED_BEFORE)
    ),
    "a paper hand of format 2 names the rules of its own time": forged(
        "wrong_rules", BETTER_ODDS, opens("T1-2", **PLAYED_BEFORE), format=2
    ),
    "a paper hand at a seeded table": forged(
        "wrong_cards", opens("T2-1", SEEDED, SEEDED, HASH, **PAPER)
    ),
}
EARLIER = {"at": NOW - DAY / 24}
DOUBT = rec(house.ClockDoubted(cause="behind", trusted=NOW, trusted_day=TODAY), "clock", **EARLIER)
VOID_OF_T4 = hand.HandVoided(was_settled=False, before=(seat(),), reason="x")
CLOCK = {
    "the clock goes back in silence": forged("wrong_doubt", rec(buys(), **EARLIER)),
    "a doubt where there is none": forged("wrong_doubt", DOUBT | {"at": NOW}),
    "a clock that is not in doubt is confirmed": forged("no_change", house.ClockConfirmed()),
}
DRAWER = rec(cage.DrawerOpened(drawer="W1", cash=0, chips=0), "drawer/w1")
W1 = table.InDrawer(id="W1", opened=NEXT)
LINK = people.PlayerLinked(player="ann", other="xi", linked=True)
EXCLUSION = people.PlayerExcluded(player="xi", reason="asked to be")
TRUE_LINK = LINK.model_copy(update={"exclusion": EXCLUSION})
MERGE = people.PlayerMerged(player="xi", into="ann", amount=100_00, reason="x")


def recounts(position, opened):
    again = {"cash": 1, "chips": 1, "reason": "x"}
    recounted = cage.DrawerRecounted(drawer="W1", opened=opened, position=position, **again)
    return rec(recounted, "drawer/w1")


def links(player, other, linked=True):
    return people.PlayerLinked(player=player, other=other, linked=linked)


def retypes(id, cards):
    retyped = hand.CardsRetyped(cards=tuple(cards.split()), before=("5h", "9c"), reason="x")
    return rec(retyped, f"hand/{id}")


FLOOR = {
    "a drawer is opened twice": forged("drawer_open", DRAWER, DRAWER),
    "a buy-in goes through an earlier opening": forged(
        "drawer_closed", DRAWER, buys(drawer=W1.model_copy(update={"opened": 1}))
    ),
    "a table's buy-in goes through a drawer": forged(
        "wrong_drawer", DRAWER, buys(table="T1", period=T1, drawer=W1)
    ),
    "a drawer's recount names no count": forged("not_a_count", DRAWER, recounts(BUY_IN, NEXT)),
    "a drawer's recount names another opening": forged("wrong_period", DRAWER, recounts(NEXT, 1)),
    "chips are handed to their owner": forged(
        "no_change", cage.ChipsTransferred(player="ann", to="ann", amount=1)
    ),
    "chips are handed over that were never there": forged(
        "insufficient_bankroll", cage.ChipsTransferred(player="bo", to="ann", amount=1)
    ),
    "a link with no merge": forged("wrong_merge", TRUE_LINK),
    "a merge drops an exclusion": forged("wrong_merge", LINK, MERGE, before_last=1),
    "a merge makes chips": forged(
        "wrong_merge", TRUE_LINK, MERGE.model_copy(update={"amount": 200_00})
    ),
    "an id is merged twice": forged("already_merged", TRUE_LINK, MERGE, links("bo", "xi")),
    "an id is merged into itself": forged("no_change", links("xi", "xi")),
    "an id is merged in the middle of its hand": forged("live_stake", links("xi", "ann")),
    "a merge that never was is undone": forged(
        "wrong_merge",
        links("ann", "xi", False),
        people.MergeUndone(player="xi", into="ann", amount=0, position=BUY_IN, reason="x"),
    ),
    "a balance is carried that nothing paid": forged(
        "wrong_merge",
        TRUE_LINK,
        MERGE,
        people.BalanceCarried(player="xi", into="ann", amount=50_00),
        cage.Tipped(player="ann", amount=1_00, table="T1"),
    )._replace(before_last=1),
    "seeded cards are retyped": forged("hand_differs", *SEEDED_HAND, retypes("T2-1", "5h Tc")),
    "cards are retyped before the deal": forged("hand_differs", retypes("T4-1", "5h Tc")),
    "cards are retyped as they were": forged("hand_differs", retypes("T5-1", "5h 9c")),
}
TERMINAL = people.TerminalAdded(terminal="pit-1", token_hash=HASH, table="T1")
ADDED, REVOKED = (
    rec(TERMINAL, "terminal/pit-1"),
    rec(people.TerminalRevoked(terminal="pit-1"), "terminal/pit-1"),
)
ASKED_AT = NEXT + len(STAFF) + 2
"""The staffed ledger also turns the controls on, and disables one member."""
ASKED = rec(
    approval.ApprovalAsked(
        command='{"type":"adjust","player":"ann","amount":500,"reason":"goodwill"}',
        effect=approval.Effect(summaries=(), gains=(), digest=HASH),
    ),
    "approvals",
    by="cal",
)


def answers(event, by="sue", **envelope):
    return rec(event, f"approval/{ASKED_AT}", by=by, **envelope)


def adds_terminal(**changes):
    added = TERMINAL.model_copy(update=changes)
    return rec(added, f"terminal/{added.terminal}")


GRANTED = approval.ApprovalGranted(approval=ASKED_AT, first=ASKED_AT + 1)
DECLINED = approval.ApprovalDeclined(approval=ASKED_AT)
SERVER = {
    "a terminal is added twice": forged(
        "already_exists", ADDED, adds_terminal(token_hash="1" * 64)
    ),
    "two terminals share a token": forged("already_exists", ADDED, adds_terminal(terminal="pit-2")),
    "a display of no table": forged("bad_usage", adds_terminal(table=None, display=True)),
    "a terminal is revoked twice": forged("no_change", ADDED, REVOKED, REVOKED),
    "a revoked terminal writes": forged("bad_token", ADDED, REVOKED, rec(buys(), terminal="pit-1")),
    "a terminal writes for another table": forged(
        "wrong_terminal", ADDED, rec(buys(table="T4"), terminal="pit-1")
    ),
    "a request is approved for another amount": forged(
        "approval_stale",
        ASKED,
        rec(pays(9_00), by="cal", approver="sue"),
        answers(GRANTED),
        staffed=True,
    ),
    "a request is answered twice": forged(
        "approval_ended", ASKED, answers(DECLINED), answers(GRANTED), staffed=True
    ),
    "a request is approved too late": forged(
        "approval_ended", ASKED, answers(GRANTED, at=NOW + DAY / 24), staffed=True
    ),
    "a dealer declines another's request": forged(
        "not_permitted", ASKED, answers(DECLINED, by="dee"), staffed=True
    ),
}
FROM_T1 = {"from_tray": table.InTray(table="T1", period=T1)}
DAY_SHIFT = Shift(name="day", starts=NOW.time())
MONTHS = {
    "two shifts start together": forged(
        "bad_setting", house.ProfileChanged(profile=Profile(shifts=(DAY_SHIFT, DAY_SHIFT)))
    ),
    "a month is closed before its days": forged("days_open", files("2026-03")),
    "a month from before the ledger is closed": forged("wrong_day", files("2026-01")),
    "a month is closed twice": forged("month_closed", files("2026-02"), files("2026-02")),
    "a month is filed with false figures": forged("wrong_filing", files("2026-02")),
    "a period is moved to a closed day": forged("day_closed", moves(TODAY - DAY)),
    "a period is moved to next week": forged("wrong_day", moves(TODAY + 7 * DAY)),
    "a tray pays in a period that has ended": forged(
        "wrong_period", counts(), pays().model_copy(update=FROM_T1)
    ),
    "a tray pays for a hand that is open": forged(
        "tray_untouched",
        rec(
            hand.HandVoided(
                was_settled=False,
                before=(hand.Payout(player="ann", ante=5_00, raised=0, net=0),),
                reason="x",
                **FROM_T1,
            ),
            "hand/T4-1",
        ),
    ),
}
OF_ANN = "debts/ann"
VOID_OF_T1 = hand.HandVoided(was_settled=True, before=(seat(net=-5_00),), reason="x")
IN_W1 = table.InDrawer(id="W1", opened=NEXT)
W1_CLOSES = rec(cage.DrawerClosed(drawer="W1", opened=NEXT, cash=0, chips=0), "drawer/w1")


def owes(amount=5_00, winnings=None, **more):
    return rec(debts.Owed(player="ann", amount=amount, winnings=winnings or {}, **more), OF_ANN)


def mispays(id="T1-1", player="ann", period=T1):
    slip = debts.Mispaid(player=player, amount=5_00, hand=id, period=period, reason="x")
    return rec(slip, f"debts/{player}")


def settles_up(winnings=None):
    return rec(debts.DebtPaid(player="ann", amount=5_00, winnings=winnings or {}), OF_ANN)


def shows_chips(**more):
    return rec(debts.ChipsUnexplained(player="ann", amount=5_00, **more), OF_ANN)


def voids_t1(**how):
    return rec(VOID_OF_T1.model_copy(update=how), "hand/T1-1")


SEEN = rec(approval.AlertAcknowledged(alert="call-1"), "alert/call-1")
IN_A_BROWSER = {
    "an alert is acknowledged twice": forged("no_change", SEEN, SEEN),
    "a page posts through another's drawer": forged(
        "wrong_drawer", DRAWER, rec(buys(drawer=IN_W1), by="cage", terminal="(browser)")
    ),
    "a page posts one entry twice": forged(
        "doubt_not_accepted", *[rec(buys(), terminal="(browser)")] * 2
    ),
}
DEBTS = {
    "a debt has no cause": forged("wrong_debt", owes()),
    "goodwill is put to a table's win": forged("wrong_debt", owes(winnings={"T1": 5_00})),
    "an adjustment is owed twice over": forged(
        "wrong_debt", owes(10_00), pays().model_copy(update={"owed": 5_00})
    ),
    "a void leaves more owed than it gives": forged(
        "wrong_debt", owes(6_00, {"T1": 6_00}, hand="T1-1", period=T1), voids_t1()
    ),
    "a void after the count does not say where the chips are": forged(
        "chips_unclear", counts(), voids_t1()
    ),
    "the chips move now and were right all along": forged(
        "bad_usage", voids_t1(as_paid=True, **FROM_T1)
    ),
    "an open hand is mispaid": forged("not_settled", mispays("T4-1", period=BETTING)),
    "a bystander is mispaid": forged("not_in_hand", mispays(player="bo")),
    "a mispayment is put to another period": forged("wrong_period", mispays(period=BETTING)),
    "what is not owed is paid": forged("not_owed", settles_up()),
    "winnings are paid as goodwill": forged("wrong_debt", mispays(), settles_up()),
    "a regular's chips pass as a guest's": forged("wrong_debt", shows_chips(guest=True)),
    "chips that were never unexplained are explained": forged(
        "wrong_debt",
        rec(debts.ChipsExplained(player="ann", amount=5_00), OF_ANN),
        mispays(),
        before_last=1,
    ),
    "the vault sends nothing": forged(
        "no_change",
        DRAWER,
        rec(cage.DrawerMoved(drawer=IN_W1, way="in", cash=0, chips=0, reason="x"), "drawer/w1"),
    ),
    "a closed drawer's sale is reversed with no word of the money": forged(
        "chips_unclear",
        DRAWER,
        buys(drawer=IN_W1),
        W1_CLOSES,
        reverses(NEXT + 1, buys(drawer=IN_W1)),
    ),
    "money that passed no drawer is handed back through one": forged(
        "wrong_drawer",
        DRAWER,
        reverses(BUY_IN, buys(amount=110_00)).model_copy(update={"drawer": IN_W1}),
    ),
    "a slip on paper goes through a drawer that was closed": forged(
        "drawer_closed",
        DRAWER,
        rec(buys(drawer=IN_W1), **SLIP | {"paper": {"at": NOW - DAY / 24, "number": "7"}}),
    ),
    "a reversal leaves a balance on a merged id": forged(
        "wrong_merge",
        people.PlayerMerged(player="ann", into="bo", amount=100_00, reason="x"),
        reverses(BUY_IN, buys(amount=110_00)),
    ),
}
CONTROLS = {
    "a write under a doubt of the clock": forged("clock_in_doubt", DOUBT, rec(buys(), **EARLIER)),
    "a count with no approver": forged("approval_required", rec(counts(), by="dee"), staffed=True),
    "a large amount with no approver": forged(
        "approval_required",
        rec(people.PlayerIdentified(player="ann"), by="cal"),
        rec(buys(amount=30_000_00, table="T1", period=T1), by="dee"),
        staffed=True,
    ),
    "a bet at a second table": forged("stake_elsewhere", opens("T1-2"), antes("T1-2")),
    "the dealer of a hand approves its void": forged(
        "approver_dealt", rec(VOID_OF_T4, "hand/T4-1", by="sue", approver="pit")
    ),
    "the cage passes its drawer by": forged("drawer_required", DRAWER, buys()),
    "nobody asks for a document": forged(
        "identity_required", buys(amount=11_000_00, table="T1", period=T1)
    ),
    "an import hides a large amount": forged(
        "unlisted_irregularity", rec(buys(amount=30_000_00), **SLIP), imported()
    ),
    "an import passes over a doubt": forged(
        "doubt_not_accepted",
        rec(house.SheetDoubted(kind="large", row=2, detail="x", accepted=False), **PAPER),
    ),
}
"""In format 2, these bound only a house that had chosen strict controls."""
ONLY_WHILE_STRICT = {
    "a cage that never had a drawer": forged("drawer_required", buys()),
    "a table opens uncounted with no approver": forged(
        "approval_required", rec(opens_table(), by="dee"), staffed=True
    ),
}
SINCE_FORMAT_3 = {
    "a large amount of chips comes in with no approver": forged(
        "approval_required",
        rec(cage.ChipsMoved(player="ann", way="in", amount=30_000_00), by="dee"),
        staffed=True,
    ),
    "a large transfer with no approver": forged(
        "approval_required",
        rec(pays(30_000_00), by="cal", approver="sue"),
        rec(cage.ChipsTransferred(player="ann", to="bo", amount=30_000_00), by="dee"),
        staffed=True,
    ),
}


def under_strict_controls(forgery):
    """The same records in a log of format 2, once the house has chosen them."""
    chosen = house.ControlsChanged(controls=Controls(strict=True))
    choice = rec(chosen, by="mia" if forgery.staffed else "pit")
    return forgery._replace(records=(choice, *forgery.records), format=2)


IN_A_STRICT_HOUSE = {
    f"under format 2's strict controls, {name}": under_strict_controls(forgery)
    for name, forgery in (CONTROLS | ONLY_WHILE_STRICT).items()
}
SHUT = [
    rec(VOID_OF_T4, "hand/T4-1"),
    rec(VOID_OF_T4.model_copy(update={"before": (seat("di"), seat("bo"))}), "hand/T5-1"),
    table.TableClosed(table="T2", rules=Rules(), period=SEEDED),
    *(
        table.TableClosed(table=id, rules=PHYSICAL, period=period)
        for id, period in (("T1", T1), ("T4", BETTING), ("T5", DEALT))
    ),
]
EARLY_CLOSE = house.DayClosed(day=TODAY, totals={}, reason="x", ends=NOW + DAY * 15 / 24)
PART_OF_A_MONTH = house.MonthClosed(month="2026-02", totals={"uncounted_periods": 1})
DOUBTS = {
    kind: forged("doubt_not_accepted", *records)
    for kind, records in {
        "large": [pays(30_000_00)],
        "chips": [shows_chips()],
        "early": [*SHUT, EARLY_CLOSE],
        "uncounted": [rec(PART_OF_A_MONTH, "month/2026-02")],
        "repeat": [pays(6_00), rules_on("D2", "goodwill", NEXT)],
        "namesake": [people.PlayerAdded(player="cy", namesake="xi")],
        "odds": [opens_table(rules=Rules(trips_pay=110))],
    }.items()
}
"""The last record of each raises the doubt."""
FORGERIES = (
    SERVER
    | FLOOR
    | CLOCK
    | CONTROLS
    | IN_A_STRICT_HOUSE
    | SINCE_FORMAT_3
    | {f"nobody accepted the doubt {kind}": each for kind, each in DOUBTS.items()}
    | FUNDS
    | HANDS
    | TABLES
    | PEOPLE
    | DISPUTES
    | HOUSE
    | RECORDS
    | IMPORTS
    | MONTHS
    | DEBTS
    | IN_A_BROWSER
)
