"""Each event in a sentence, for receipts, stories, statements and evidence alike."""

from collections.abc import Iterable
from typing import assert_never

from reddog_ledger.game.cards import format_cards
from reddog_ledger.game.rules import net_per_unit, spread_in_words
from reddog_ledger.money import format_money as money
from reddog_schemas.base import Card
from reddog_schemas.events import Event
from reddog_schemas.events.hand import Payout
from reddog_schemas.events.table import Count
from reddog_schemas.settings import Rules


def describe(event: Event) -> str:
    match event.type:
        case "HandOpened":
            return f"Hand opened, {'seed committed' if event.commitment else 'physical cards'}"
        case "AntePlaced" if not event.amount:
            return f"{event.player} takes back the ante of {money(event.replaces)}"
        case "AntePlaced":
            instead = f" in place of {money(event.replaces)}" if event.replaces else ""
            return f"{event.player} antes {money(event.amount)}{instead}"
        case "CardsDealt":
            cut = f', cut "{event.cut}"' if event.cut else ""
            return f"Dealt {format_cards(event.cards)}, {spread_in_words(event.cards)}{cut}"
        case "Raised":
            return f"{event.player} raises {money(event.amount)}"
        case "ThirdCardDrawn":
            return f"Third card {format_cards([event.card])}"
        case "Settled":
            return f"Settled, {event.outcome}: {nets_in_words(event.seats)}"
        case "HandCorrected":
            return (
                f"Corrected to {format_cards(event.cards)}, {event.outcome}: "
                f"{nets_in_words(event.seats)}; was {nets_in_words(event.before)} ({event.reason})"
            )
        case "HandVoided":
            undone = f"{nets_in_words(event.before)} undone" if event.was_settled else "stakes back"
            return f"Voided, {undone}{', seed unrevealed' * event.unrevealed} ({event.reason})"
        case "BoughtIn":
            where = event.table or "the cage"
            return f"{event.player} buys in for {money(event.amount)} ({event.tender}) at {where}"
        case "CashedOut":
            return f"{event.player} cashes out {money(event.amount)} ({event.tender})"
        case "Tipped":
            return f"{event.player} tips {money(event.amount)} at {event.table}"
        case "Adjusted":
            verb = "paid" if event.amount > 0 else "charged"
            return f"{event.player} is {verb} {money(abs(event.amount))} ({event.reason})"
        case "Reversed":
            return f"Reversed #{event.position}: {describe(event.original)} ({event.reason})"
        case "TableOpened":
            return f"{event.table} opens, {_tray(event.tray)}: {rules_in_words(event.rules)}"
        case "RulesChanged":
            return f"{event.table} changes its rules: {rules_in_words(event.rules)}"
        case "TableClosed":
            return f"{event.table} closes, {_tray(event.tray)}"
        case "SeatsChanged":
            seats = [f"{n} {player}" for n, player in enumerate(event.seats, 1) if player]
            return f"Seats at {event.table}: {', '.join(seats) or 'all empty'}"
        case "TrayCounted":
            return f"{event.table} counted, {_tray(event.tray)}; next period is for {event.day}"
        case "TrayRecounted":
            count = f"Count #{event.position} at {event.table}"
            return f"{count} now reads {money(event.tray.amount)} ({event.reason})"
        case "SlipEntered":
            slip = f"{event.kind.capitalize()} slip {event.slip}"
            return f"{slip}: {money(event.count.amount)} at {event.table}"
        case "PlayerAdded":
            return f"Player {event.player} added"
        case "PlayerExcluded":
            until = f"through {event.until}" if event.until else "until reinstated"
            return f"{event.player} excluded {until} ({event.reason})"
        case "PlayerReinstated":
            return f"{event.player} reinstated ({event.reason})"
        case "PlayerForgotten":
            return f"The name of {event.player} erased"
        case "StaffAdded":
            return f"{event.staff} added as {event.role}"
        case "StaffChanged":
            return f"{event.staff} is now {event.role}, {'active' if event.active else 'disabled'}"
        case "PinSet":
            return f"PIN of {event.staff} {event.how}"
        case "SignInFailed":
            return f"Wrong PIN for {event.staff}"
        case "SignedIn":
            return f"{event.staff} signed in"
        case "DisputeOpened":
            return f"{event.player} claims {money(event.amount)} on {event.hand}: {event.claim}"
        case "DisputeNoted":
            return f"Note: {event.note}"
        case "RegulatorNotified":
            return f"Regulator notified at {event.at:%Y-%m-%d %H:%M} UTC"
        case "DisputeResolved":
            remedy = f", remedy #{event.remedy}" if event.remedy else ""
            return f"Ruling: {event.ruling}{remedy} ({event.reason})"
        case "LedgerOpened":
            return (
                f"Ledger opened in {event.currency}; "
                f"gaming days start at {event.day_starts:%H:%M} {event.timezone}"
            )
        case "ThresholdsChanged":
            each = (f"{name.replace('_', ' ')} {money(at)}" for name, at in event.thresholds)
            return f"House thresholds: {', '.join(each)}"
        case "ControlsTurnedOn":
            return "Staff controls turned on"
        case "SigningKeyReplaced":
            return f"Signing key replaced ({event.reason})"
        case "DayClosed":
            left = f" with {len(event.outstanding)} outstanding ({event.reason})"
            return f"Day {event.day} closed{left if event.outstanding else ''}"
        case "Irregularity":
            return event.detail
        case "SheetImported":
            return f"Sheet of {event.kind} imported: {event.added} new, {event.skipped} known"
    assert_never(event)


def nets_in_words(seats: Iterable[Payout]) -> str:
    return ", ".join(f"{seat.player} {money(seat.net, signed=True)}" for seat in seats)


def rules_in_words(rules: Rules) -> str:
    """A table's rules in one line."""
    return (
        f"{rules.cards} cards, {rules.decks} deck{'s' * (rules.decks > 1)}, "
        f"ante {money(rules.min_ante)} to {money(rules.max_ante)}, "
        f"raise {'equal to' if rules.raises == 'equal' else 'up to'} the ante, "
        f"spreads pay {'-'.join(map(str, rules.pays))}, three of a kind {rules.trips_pay}"
        f"{', no cuts' * (rules.cards == 'seeded' and not rules.cuts)}"
    )


def arithmetic(rules: Rules, cards: tuple[Card, ...], seat: Payout) -> str:
    """How a seat's result follows from its bets."""
    stake = f"({money(seat.ante)} + {money(seat.raised)})" if seat.raised else money(seat.ante)
    odds = net_per_unit(rules, cards)
    fate = f"× {odds}" if odds > 0 else "lost" if odds else "pushed"
    return f"{stake} {fate} = {money((seat.ante + seat.raised) * odds, signed=True)}"


def _tray(tray: Count | None) -> str:
    return f"tray {money(tray.amount)}" if tray else "tray not counted"
