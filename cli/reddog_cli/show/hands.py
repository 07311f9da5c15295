"""Hands: after each action, as a story, and in a list."""

from collections.abc import Iterable, Iterator

from reddog_cli.show.layout import filled_in, paragraph, table
from reddog_cli.show.receipts import debt, warnings
from reddog_ledger import format_money as money
from reddog_ledger.display import (
    bet_in_words,
    bet_key,
    format_cards,
    next_commands,
    rules_in_words,
    spread_in_words,
)
from reddog_schemas.answers.hands import HandList, HandStory, HandView, Odds, Seat, SeatStory
from reddog_schemas.answers.receipts import Entry

_OUTCOMES = {"win": "wins", "loss": "loses", "push": "push", "trips": "three of a kind"}
_RANKS = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
_SUITS = {"c": "clubs", "d": "diamonds", "h": "hearts", "s": "spades"}


def headline(hand: HandView) -> str:
    parts = [hand.hand]
    if hand.cards:
        third = f", then {format_cards(hand.cards[2:])}" * (len(hand.cards) > 2)
        parts += [format_cards(hand.cards[:2]) + third, spread_and_odds(hand)]
    if hand.status != "dealt":
        parts.append(_OUTCOMES[hand.outcome].upper() if hand.outcome else hand.status.upper())
    return "  ".join(parts)


def spread_and_odds(hand: HandView) -> str:
    pays = f", {'three of a kind ' * (not hand.spread)}pays {hand.pays} to 1" * bool(hand.pays)
    return spread_in_words(hand.cards) + pays


def result(hand: HandView, seat: Seat) -> str:
    if seat.net is None:
        return ""
    if tip := tipped(seat):
        return f"to tips {money(tip)}"
    if hand.mended and seat.net:
        return money(seat.net, signed=True)
    if not seat.net:
        return "void" if hand.status == "void" else "push"
    return f"{'pay' if seat.net > 0 else 'take'} {money(abs(seat.net))}"


def hand_view(hand: HandView) -> Iterator[str]:
    yield from paragraph(headline(hand))
    yield from _seats(hand)
    yield from _secret(hand)
    yield from warnings(hand.warnings)
    for seat in {seat.player: seat for seat in hand.seats}.values():
        if seat.balance < 0:
            yield f"{seat.player} owes {money(-seat.balance)}, and cannot ante until it is covered."
    if hand.mended:
        moves = (
            f"{'pay' if more > 0 else 'take from'} {player} {money(abs(more))}"
            for player, more in (hand.mend_pays or {}).items()
        )
        yield from paragraph(f"Mended at #{hand.position}: {', '.join(moves) or 'no chips move'}.")
        yield from (debt(*each) for each in (hand.mend_owes or {}).items())
    else:
        yield from paragraph(next_commands(hand.table, hand.rules, hand.next))


def _bettor(seat: Seat | SeatStory) -> str:
    return bet_in_words(bet_key(seat.player, seat.spot))


def _seats(hand: HandView) -> Iterable[str]:
    rows = [
        (
            _bettor(s),
            money(s.ante),
            money(s.raised) * bool(s.raised),
            result(hand, s),
            money(s.balance),
        )
        for s in hand.seats
    ]
    return table(("Player", "Ante", "Raise", "Result", "Bankroll"), rows) if rows else ["No antes."]


def _secret(hand: HandView) -> Iterator[str]:
    if hand.seed:
        yield f"Seed {hand.seed}"
    elif hand.commitment:
        yield f"Commitment {hand.commitment}"


def story(hand: HandStory) -> Iterator[str]:
    yield from paragraph(headline(hand))
    first = hand.events[0]
    paper = f"hand {first.paper_number}, entered {first.entered:%Y-%m-%d %H:%M} by {first.by}"
    facts = {
        "Gaming day": str(hand.day),
        "From paper": paper * first.imported,
        "Rules": rules_in_words(hand.rules),
        "Commitment": hand.commitment,
        "Seed": hand.seed or (hand.commitment and "not revealed"),
        "Cut": hand.cut,
        "Disputes": ", ".join(hand.disputes),
        "Hand before": hand.previous,
        "Hand after": hand.following,
    }
    yield from filled_in(facts)
    yield ""
    yield from timeline(hand.events)
    if hand.bankrolls:
        yield ""
        rows = [
            (_bettor(s), money(s.before), money(s.after), s.at_first or s.arithmetic or "")
            for s in hand.bankrolls
        ]
        payout = "Payout at the table" if any(s.at_first for s in hand.bankrolls) else "Payout"
        yield from table(("Player", "Before", "After", payout), rows)
    if changed := [seat for seat in hand.bankrolls if seat.at_first]:
        yield from ("", "As it stands now:")
        for seat in changed:
            now = f"{_bettor(seat)}: {seat.arithmetic or 'no bet'}"
            more = f"{money(abs(seat.difference))} {'more' if seat.difference > 0 else 'less'}"
            yield from paragraph(f"{now}, which is {more}." if seat.difference else f"{now}.", "  ")
    yield f"Next: reddog replay {hand.hand}"


def timeline(entries: Iterable[Entry]) -> Iterator[str]:
    rows, last = [], None
    for entry in entries:
        when = f"{entry.at:%H:%M:%S}"
        if entry.at.date() != last:
            rows.append(("", "", "", f"{entry.at:%A %Y-%m-%d (%Z)}"))
        last = entry.at.date()
        remarks = [
            f"approved by {entry.approver}" * bool(entry.approver),
            f"prior-day item on {entry.day}" * bool(entry.prior_day),
            "from paper" * (entry.imported and entry.type == "HandOpened"),
        ]
        summary = "; ".join(filter(None, [entry.summary, *remarks]))
        rows.append((str(entry.position), when, entry.by, summary))
    return table(("#", "Time", "By", "What happened"), rows, prose=3)


def hand_list(found: HandList) -> Iterator[str]:
    if not found.hands:
        near = f" within half an hour of {found.around:%Y-%m-%d %H:%M}" if found.around else ""
        yield f"No hands match{near}."
        return
    rows = [
        (
            line.hand,
            f"{line.at:%m-%d %H:%M}",
            format_cards(line.cards),
            (line.outcome or line.status) + "*" * line.mended,
            money(line.win),
            f"{', '.join(line.players)} ({line.dealer})",
        )
        for line in found.hands
    ]
    yield from table(
        ("Hand", "Time", "Cards", "Result", "House", "Players (dealer)"), rows, prose=5
    )
    yield from ["* mended"] * any(line.mended for line in found.hands)
    yield from ["More hands match: narrow the search, or raise --limit."] * found.more


def odds(answer: Odds) -> Iterator[str]:
    yield from paragraph(rules_in_words(answer.rules).capitalize())
    yield ""
    rows = [
        (
            row.cards,
            f"{row.chance:.3f}%",
            f"{row.pays} to 1" * bool(row.pays),
            f"{row.win_chance:.3f}%",
            f"{row.expected:+.3f}%",
            row.best_play,
        )
        for row in answer.showings
    ]
    yield from table(("First two", "Chance", "Pays", "Wins", "Expected", "Best play"), rows)
    yield ""
    yield from paragraph(
        f"House edge: {answer.house_edge_percent:.3f}% of each ante (exactly {answer.house_edge}), "
        f"or {answer.per_unit_wagered_percent:.3f}% of all that is wagered."
    )


def amount(cents: int, *, signed: bool = False) -> str:
    """Format an amount as a dealer says it, with cents only where there are some."""
    return money(cents, signed=signed).removesuffix(".00")


def tipped(bet: Seat) -> int:
    """What a bet for the dealer that has won puts in the tip box: its stake and its winnings."""
    won = bet.net if bet.spot == "dealer" and bet.net else 0
    return bet.ante + bet.raised + won if won > 0 else 0


def card_name(card: str) -> str:
    return f"{_RANKS.get(card[0], card[0])} of {_SUITS[card[1]]}"
