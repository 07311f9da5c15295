"""Phrases that receipts, stories, statements and evidence share."""

from collections.abc import Iterable

from reddog_ledger.game.hand import OnASpot, bet_in_words, bet_of
from reddog_ledger.game.rules import net_per_unit
from reddog_ledger.state.postings import tip_from
from reddog_schemas.base import Card
from reddog_schemas.events.dispute import DisputeOpened
from reddog_schemas.events.hand import Payout
from reddog_schemas.events.house import DayClosed
from reddog_schemas.events.table import Count, InTray
from reddog_schemas.money import format_money as money
from reddog_schemas.settings import CashPatterns, Rules


def who(placed: OnASpot) -> str:
    return bet_in_words(bet_of(placed))


def nets_in_words(seats: Iterable[Payout]) -> str:
    return ", ".join(f"{who(seat)} {money(seat.net, signed=True)}" for seat in seats)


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
    worked = f"{stake} {fate} = {money((seat.ante + seat.raised) * odds, signed=True)}"
    return worked + (f"; {money(tip)} to the tips" if (tip := tip_from(seat)) else "")


def outstanding_in_words(closed: DayClosed) -> tuple[str, ...]:
    more = [f"and {closed.more_outstanding:,} more"] if closed.more_outstanding else []
    return (*closed.outstanding, *more)


def patterns_in_words(patterns: CashPatterns) -> str:
    """What the cash report looks for, as one sentence."""
    return (
        f"structuring is {patterns.structuring_from}% of the line on {patterns.structuring_days} "
        f"days of {patterns.structuring_within}; minimal play is "
        f"{money(patterns.minimal_bought)} bought, with under {patterns.minimal_bet}% "
        f"bet and over {patterns.minimal_cashed}% cashed out"
    )


def subject_in_words(claim: DisputeOpened) -> str:
    return claim.hand or (f"entry #{claim.entry}" if claim.entry else f"table {claim.table}")


def tray_in_words(tray: Count | None) -> str:
    return f"tray {money(tray.amount)}" if tray else "tray not counted"


def owed_in_words(player: str, amount: int) -> str:
    """A debt, which above zero is the house's: `ann is owed 25.00`."""
    return f"{player} {'is owed' if amount > 0 else 'owes'} {money(abs(amount))}"


def paid_in_words(tray: InTray | None, as_paid: bool | None = None) -> str:
    if as_paid:
        return ", as it was paid"
    return f", through the tray at {tray.table}" if tray else ""


def over_short_in_words(over: int | None) -> str:
    """A count against what was expected: `25.00 short`, or `right`."""
    if not over:
        return "" if over is None else "right"
    return f"{money(abs(over))} {'over' if over > 0 else 'short'}"
