"""What each event means: its sentence, its postings, its duty and its kind of exception.

Every field of `Meaning` is required and the match is exhaustive, so the type check fails for an
event that lacks any of them.
"""

from collections.abc import Callable, Sequence
from datetime import UTC
from typing import NamedTuple, assert_never

from reddog_ledger.game.rules import format_cards, spread_in_words
from reddog_ledger.rules.duties import Duty
from reddog_ledger.rules.postings import Account, Posting, results, stake, stakes_back, transfer
from reddog_ledger.rules.words import (
    nets_in_words,
    patterns_in_words,
    rules_in_words,
    subject_in_words,
    who,
)
from reddog_ledger.values.calendar import shifts_in_words
from reddog_schemas.events import Event
from reddog_schemas.events.table import Count, InTray
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record
from reddog_schemas.settings import Controls

NO_MONEY: Sequence[Posting] = ()
ROUTINE = None


class Meaning(NamedTuple):
    sentence: Callable[[], str]
    """It is put into words only on demand, as a rebuild asks for millions of postings."""
    postings: Sequence[Posting]
    duty: Duty | None
    """None is for what is written before anyone has given a PIN."""
    exception: str | None
    """Its kind in the exceptions report."""


def describe(event: Event) -> str:
    return meaning(event).sentence()


def postings(record: Record) -> Sequence[Posting]:
    return meaning(record.event, record.stream).postings


def meaning(event: Event, stream: str = "") -> Meaning:
    """The stream tells at which table a hand's money was won."""
    match event.type:
        # A hand
        case "HandOpened":
            cards = "seed committed" if event.commitment else "physical cards"
            return Meaning(lambda: f"Hand opened, {cards}", NO_MONEY, Duty.DEAL, ROUTINE)
        case "AntePlaced" | "SpotAntePlaced":
            return Meaning(
                lambda: _ante(who(event), event.amount, event.replaces),
                [stake(event.player, event.amount - event.replaces)],
                Duty.DEAL,
                ROUTINE,
            )
        case "CardsDealt":
            cut = f', cut "{event.cut}"' if event.cut else ""
            return Meaning(
                lambda: f"Dealt {format_cards(event.cards)}, {spread_in_words(event.cards)}{cut}",
                NO_MONEY,
                Duty.DEAL,
                ROUTINE,
            )
        case "Raised":
            return Meaning(
                lambda: f"{who(event)} raises {money(event.amount)}",
                [stake(event.player, event.amount)],
                Duty.DEAL,
                ROUTINE,
            )
        case "RaiseWithdrawn":
            return Meaning(
                lambda: f"{who(event)} takes back the raise of {money(event.amount)}",
                [stake(event.player, -event.amount)],
                Duty.DEAL,
                "raise withdrawn",
            )
        case "CardsRetyped":
            true = f"{format_cards(event.cards)}, {spread_in_words(event.cards)}"
            words = f"Retyped as {true}; was {format_cards(event.before)} ({event.reason})"
            return _moves_nothing(words, Duty.DEAL, "cards retyped")
        case "ThirdCardDrawn":
            return Meaning(
                lambda: f"Third card {format_cards([event.card])}", NO_MONEY, Duty.DEAL, ROUTINE
            )
        case "Settled":
            return Meaning(
                lambda: f"Settled, {event.outcome}: {nets_in_words(event.seats)}",
                stakes_back(event.seats) + results(stream, event.seats, 1),
                Duty.DEAL,
                ROUTINE,
            )
        case "HandCorrected":
            return Meaning(
                lambda: (
                    f"Corrected to {format_cards(event.cards)}, {event.outcome}: "
                    f"{nets_in_words(event.seats)}; was {nets_in_words(event.before)} "
                    f"({event.reason}){_paid(event.from_tray)}"
                ),
                results(stream, event.before, -1) + results(stream, event.seats, 1),
                Duty.CORRECT_HAND,
                "correction",
            )
        case "HandVoided":
            seats = event.before
            undone = f"{nets_in_words(seats)} undone" if event.was_settled else "stakes back"
            unrevealed = ", seed unrevealed" if event.unrevealed else ""
            return Meaning(
                lambda: f"Voided, {undone}{unrevealed} ({event.reason}){_paid(event.from_tray)}",
                results(stream, seats, -1) if event.was_settled else stakes_back(seats),
                # A hand that everyone has left is voided in the course of closing or counting.
                Duty.CORRECT_HAND if seats else Duty.RUN_TABLE,
                "void",
            )

        # The cage
        case "BoughtIn":
            source: Account = ("drop", event.table) if event.table else ("cage", event.tender)
            return Meaning(
                lambda: (
                    f"{event.player} buys in for {money(event.amount)} ({event.tender}) "
                    f"at {event.table or 'the cage'}"
                ),
                [("buy-in", source, ("bankroll", event.player), event.amount)],
                Duty.TABLE_BUY_IN if event.table else Duty.CAGE,
                ROUTINE,
            )
        case "CashedOut":
            return Meaning(
                lambda: f"{event.player} cashes out {money(event.amount)} ({event.tender})",
                [("cash-out", ("bankroll", event.player), ("cage", event.tender), event.amount)],
                Duty.CAGE,
                ROUTINE,
            )
        case "Tipped":
            return Meaning(
                lambda: f"{event.player} tips {money(event.amount)} at {event.table}",
                [("tip", ("bankroll", event.player), ("tips", event.table), event.amount)],
                Duty.DEAL,
                ROUTINE,
            )
        case "ChipsTransferred":
            return Meaning(
                lambda: f"{event.player} passes {money(event.amount)} in chips to {event.to}",
                [transfer(event.player, event.to, event.amount)],
                Duty.LOOSE_CHIPS,
                ROUTINE,
            )
        case "ChipsMoved":
            chips, brought = f"{money(event.amount)} in chips", event.way == "in"
            way = f"brings {chips} from" if brought else f"carries {chips} off to"
            games: Account = "other games", "house"
            return Meaning(
                lambda: f"{event.player} {way} other games",
                [
                    (
                        "chips",
                        games,
                        ("bankroll", event.player),
                        event.amount * (1 if brought else -1),
                    )
                ],
                Duty.LOOSE_CHIPS,
                ROUTINE,
            )
        case "CashEntryAbandoned":
            offer = f"{event.player or 'A guest'} offered {money(event.amount)} at {event.table}"
            words = f"{offer}, and the entry was abandoned when a supervisor was needed"
            return _moves_nothing(words, Duty.TABLE_BUY_IN, "entry abandoned")
        case "DrawerOpened" | "DrawerClosed":
            does = "opens" if event.type == "DrawerOpened" else "closes"
            words = f"Drawer {event.drawer} {does} with {_held(event.cash, event.chips)}"
            return _moves_nothing(words, Duty.RUN_DRAWER, ROUTINE)
        case "DrawerRecounted":
            count = f"Count #{event.position} of drawer {event.drawer}"
            words = f"{count} now reads {_held(event.cash, event.chips)} ({event.reason})"
            return _moves_nothing(words, Duty.CORRECT_ENTRY, "recount")
        case "Adjusted":
            verb, house = "paid" if event.amount > 0 else "charged", "house"
            why = f"({event.reason}){_paid(event.from_tray)}"
            return Meaning(
                lambda: f"{event.player} is {verb} {money(abs(event.amount))} {why}",
                [("adjustment", ("adjustments", house), ("bankroll", event.player), event.amount)],
                Duty.ADJUST,
                "adjustment",
            )
        case "Reversed":
            original = meaning(event.original)
            return Meaning(
                lambda: f"Reversed #{event.position}: {original.sentence()} ({event.reason})",
                [(kind, a, b, -amount) for kind, a, b, amount in original.postings],
                Duty.CORRECT_ENTRY,
                "reversal",
            )

        # A table and its tray
        case "TableOpened":
            return Meaning(
                lambda: f"{event.table} opens, {_tray(event.tray)}: {rules_in_words(event.rules)}",
                NO_MONEY,
                Duty.RUN_TABLE,
                ROUTINE,
            )
        case "RulesChanged":
            words = f"{event.table} changes its rules: {rules_in_words(event.rules)}"
            return _moves_nothing(words, Duty.CHANGE_RULES, "rules changed")
        case "TableClosed":
            words = f"{event.table} closes, {_tray(event.tray)}"
            return _moves_nothing(words, Duty.RUN_TABLE, ROUTINE)
        case "SeatsChanged":
            taken = [f"{n} {player}" for n, player in enumerate(event.seats, 1) if player]
            words = f"Seats at {event.table}: {', '.join(taken) or 'all empty'}"
            return _moves_nothing(words, Duty.DEAL, ROUTINE)
        case "TrayCounted":
            words = f"{event.table} counted, {_tray(event.tray)}; next period is for {event.day}"
            return _moves_nothing(words, Duty.RUN_TABLE, ROUTINE)
        case "TrayRecounted":
            count = f"Count #{event.position} at {event.table}"
            words = f"{count} now reads {money(event.tray.amount)} ({event.reason})"
            return _moves_nothing(words, Duty.CORRECT_ENTRY, "recount")
        case "PeriodMoved":
            words = f"Period #{event.period} at {event.table} moves to {event.day} ({event.reason})"
            return _moves_nothing(words, Duty.CORRECT_ENTRY, "count moved")
        case "SlipEntered":
            slip = f"{event.kind.capitalize()} slip {event.slip}"
            words = f"{slip}: {money(event.count.amount)} at {event.table}"
            duty = Duty.COUNT_DROP if event.kind == "drop" else Duty.MOVE_CHIPS
            return _moves_nothing(words, duty, ROUTINE)

        # Players and staff
        case "PlayerAdded":
            return _moves_nothing(f"Player {event.player} added", Duty.ADD_PLAYER, ROUTINE)
        case "PlayerExcluded":
            until = f"through {event.until}" if event.until else "until reinstated"
            words = f"{event.player} excluded {until} ({event.reason})"
            return _moves_nothing(words, Duty.EXCLUDE, "player excluded")
        case "PlayerReinstated":
            words = f"{event.player} reinstated ({event.reason})"
            return _moves_nothing(words, Duty.MANAGE, "player reinstated")
        case "PlayerForgotten":
            words = f"The name of {event.player} erased"
            return _moves_nothing(words, Duty.MANAGE, "player forgotten")
        case "PlayerRenamed":
            words = f"The name of {event.player} changed"
            return _moves_nothing(words, Duty.REGISTER, "player renamed")
        case "PlayerIdentified":
            return _moves_nothing(f"A document of {event.player} seen", Duty.REGISTER, ROUTINE)
        case "PlayerLinked":
            now = "now leads" if event.linked else "no longer leads"
            return _moves_nothing(f"{event.other} {now} to {event.player}", Duty.MERGE, ROUTINE)
        case "PlayerMerged":
            merged = f"{event.player} merged into {event.into}, with {money(event.amount)}"
            moved = [transfer(event.player, event.into, event.amount)]
            return Meaning(lambda: f"{merged} ({event.reason})", moved, Duty.MERGE, "merge")
        case "BalanceCarried":
            return Meaning(
                lambda: f"{money(event.amount)} carried from {event.player} to {event.into}",
                [transfer(event.player, event.into, event.amount)],
                None,
                ROUTINE,
            )
        case "MergeUndone":
            merged = f"Reversed #{event.position}: {event.player} is apart from {event.into} again"
            moved = [transfer(event.into, event.player, event.amount)]
            return Meaning(lambda: f"{merged} ({event.reason})", moved, Duty.MERGE, "reversal")
        case "StaffAdded":
            words = f"{event.staff} added as {event.role}"
            return _moves_nothing(words, Duty.MANAGE, "staff added")
        case "StaffChanged":
            words = f"{event.staff} is now {event.role}, {'active' if event.active else 'disabled'}"
            return _moves_nothing(words, Duty.MANAGE, "staff changed")
        case "PinSet":
            duties = {"changed": Duty.OWN_PIN, "reset": Duty.MANAGE, "recovered": None}
            return _moves_nothing(f"PIN of {event.staff} {event.how}", duties[event.how], "pin set")
        case "SignInFailed":
            return _moves_nothing(f"Wrong PIN for {event.staff}", None, "sign in failed")
        case "SignedIn":
            return _moves_nothing(f"{event.staff} signed in", Duty.OWN_PIN, ROUTINE)

        # Terminals and approvals
        case "TerminalAdded":
            words = f"{'Display' if event.display else 'Terminal'} {event.terminal} added"
            words += f" for {event.table}" if event.table else ""
            return _moves_nothing(words, Duty.MANAGE, "terminal added")
        case "TerminalRevoked":
            words = f"Terminal {event.terminal} revoked"
            return _moves_nothing(words, Duty.REVOKE_TERMINAL, "terminal revoked")
        case "ApprovalAsked":
            words = f"Approval asked for: {'; '.join(event.effect.summaries)}"
            return _moves_nothing(words, Duty.ASK_APPROVAL, ROUTINE)
        case "ApprovalGranted":
            return _moves_nothing(f"Request #{event.approval} approved", Duty.APPROVE, ROUTINE)
        case "ApprovalDeclined":
            words = f"Request #{event.approval} declined or taken back"
            return _moves_nothing(words, Duty.ASK_APPROVAL, "approval declined")
        # Reporting cash
        case "CashPatternsChanged":
            words = f"Cash patterns: {patterns_in_words(event.patterns)}"
            return _moves_nothing(words, Duty.MANAGE, "cash patterns changed")
        case "CashReportFiled":
            words = f"Cash report {event.number} filed for {event.player} on {event.day}"
            return _moves_nothing(words, Duty.RECORD_FILING, ROUTINE)

        # Disputes
        case "DisputeOpened":
            about = subject_in_words(event)
            words = f"{event.player} claims {money(event.amount)} on {about}: {event.claim}"
            return _moves_nothing(words, Duty.DISPUTE, ROUTINE)
        case "DisputeNoted":
            return _moves_nothing(f"Note: {event.note}", Duty.DISPUTE, ROUTINE)
        case "RegulatorNotified":
            words = f"Regulator notified at {event.at:%Y-%m-%d %H:%M} UTC"
            return _moves_nothing(words, Duty.DISPUTE, ROUTINE)
        case "DisputeReopened":
            words = f"Dispute reopened ({event.reason})"
            return _moves_nothing(words, Duty.DISPUTE, "dispute reopened")
        case "DisputeResolved":
            remedy = f", remedy #{event.remedy}" if event.remedy else ""
            words = f"Ruling: {event.ruling}{remedy} ({event.reason})"
            return _moves_nothing(words, Duty.DISPUTE, ROUTINE)

        # The house
        case "LedgerOpened":
            starts = f"gaming days start at {event.day_starts:%H:%M} {event.timezone}"
            return _moves_nothing(f"Ledger opened in {event.currency}; {starts}", None, ROUTINE)
        case "FormatRaised":
            return _moves_nothing(f"Ledger raised to format {event.format}", None, ROUTINE)
        case "ThresholdsChanged":
            each = (f"{name.replace('_', ' ')} {money(at)}" for name, at in event.thresholds)
            words = f"House thresholds: {', '.join(each)}"
            return _moves_nothing(words, Duty.MANAGE, "thresholds changed")
        case "ControlsChanged":
            return _moves_nothing(_controls(event.controls), Duty.MANAGE, "controls changed")
        case "ProfileChanged":
            name, licence = event.profile.name or "not named", event.profile.licence or "not given"
            shifts = shifts_in_words(event.profile.shifts) or "not named"
            words = f"House {name}; licence {licence}; shifts {shifts}"
            return _moves_nothing(words, Duty.MANAGE, "profile changed")
        case "ControlsTurnedOn":
            return _moves_nothing("Staff controls turned on", Duty.MANAGE, ROUTINE)
        case "SigningKeyReplaced":
            words = f"Signing key replaced ({event.reason})"
            return _moves_nothing(words, Duty.MANAGE, "signing key replaced")
        case "WitnessAdded":
            words = f"Witness {event.key.partition('+')[0]} added at {event.url}"
            return _moves_nothing(words, Duty.MANAGE, "witness added")
        case "WitnessRemoved":
            return _moves_nothing(f"Witness at {event.url} removed", Duty.MANAGE, "witness removed")
        case "FindingAccepted":
            where = f"#{event.position}" + (" on a restore" if event.on_restore else "")
            words = f"Accepted {where} ({event.reason}): {' '.join(event.findings.values())}"
            needs = None if event.on_restore else Duty.ACCEPT_FINDING
            return _moves_nothing(words.rstrip("."), needs, "finding accepted")
        case "MonthClosed":
            revenue = money(event.totals.get("counted_win", 0))
            words = f"Month {event.month} closed, with revenue of {revenue}"
            return _moves_nothing(words, Duty.CLOSE_DAY, ROUTINE)
        case "DayClosed":
            items = len(event.outstanding) + (event.more_outstanding or 0)
            left = f" with {items} outstanding ({event.reason})"
            words = f"Day {event.day} closed{left if event.outstanding else ''}"
            return _moves_nothing(words, Duty.CLOSE_DAY, ROUTINE)
        case "Irregularity":
            return _moves_nothing(event.detail, Duty.IMPORT, event.kind)
        case "SheetDoubted":
            words = f"{event.detail}{f' Accepted as {event.kind}.' if event.accepted else ''}"
            return _moves_nothing(words, Duty.IMPORT, "sheet doubt")
        case "SheetImported":
            words = f"Sheet of {event.kind} imported: {event.added} new, {event.skipped} known"
            return _moves_nothing(words, Duty.IMPORT, "sheet imported")

        # The clock
        case "ClockDoubted":
            against = "the database server's" if event.server else "the last trusted record"
            then = (event.server or event.trusted).astimezone(UTC)
            how = "at odds with" if event.server else event.cause + " of" * (event.cause == "ahead")
            words = f"The clock is in doubt, {how} {against} ({then:%Y-%m-%d %H:%M} UTC)"
            return _moves_nothing(words, None, "clock")
        case "ClockAgreed":
            return _moves_nothing("The clock agrees with the log again", None, ROUTINE)
        case "ClockConfirmed":
            return _moves_nothing("The time is confirmed", Duty.CONFIRM_CLOCK, "time confirmed")
    assert_never(event)


def _moves_nothing(sentence: str, duty: Duty | None, exception: str | None) -> Meaning:
    return Meaning(lambda: sentence, NO_MONEY, duty, exception)


def _ante(player: str, amount: int, replaces: int) -> str:
    if not amount:
        return f"{player} takes back the ante of {money(replaces)}"
    instead = f" in place of {money(replaces)}" if replaces else ""
    return f"{player} antes {money(amount)}{instead}"


def _controls(controls: Controls) -> str:
    large = f"an amount above {money(controls.large)} is large"
    if controls.strict is None:
        return f"Players must be {controls.min_age} or older; {large}"
    return f"Strict controls {'on' if controls.strict else 'off'}; {large}"


def _paid(tray: InTray | None) -> str:
    return f", through the tray at {tray.table}" if tray else ""


def _held(cash: int, chips: int) -> str:
    return f"{money(cash)} in cash and {money(chips)} in chips"


def _tray(tray: Count | None) -> str:
    return f"tray {money(tray.amount)}" if tray else "tray not counted"
