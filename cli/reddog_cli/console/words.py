"""The table in sentences, which read well aloud: no columns, and no signs for suits."""

import re
from collections.abc import Iterable, Iterator, Mapping

from reddog_cli.console.table_view import FOR_THE_DEALER, TableView
from reddog_cli.show.hands import amount, card_name, result, spread_and_odds, tipped
from reddog_ledger.display import bet_in_words, in_chips, owed_in_words
from reddog_schemas.answers.hands import HandStory, HandView, Seat
from reddog_schemas.answers.receipts import Entry
from reddog_schemas.base import Card
from reddog_schemas.settings import Rules

OUTCOMES = {
    "win": "players win",
    "loss": "house wins",
    "push": "push",
    "trips": "three of a kind",
}
SPOTS = {"2": "second spot", FOR_THE_DEALER: "for the dealer"}


def bets_in_words(bets: Mapping[str, int]) -> str:
    return ", ".join(f"{bet_in_words(key)} {amount(bet)}" for key, bet in bets.items())


def debts_in_words(owed: Mapping[str, int]) -> str:
    return " ".join(f"{owed_in_words(*each).removesuffix('.00')}." for each in owed.items())


def result_of(hand: HandView, bet: Seat) -> str:
    if tip := tipped(bet):
        return f"tips {amount(tip)}"
    return result(hand, bet).removesuffix(".00")


def hand_state(hand: HandView) -> str:
    """A sentence for a hand that has just settled, and nothing for any other."""
    if hand.status != "settled":
        return ""
    net, tips = sum(bet.net or 0 for bet in hand.seats), sum(map(tipped, hand.seats))
    total = f"{'pay' if net > 0 else 'take'} {amount(abs(net))} in all"
    to_the_box = f" {amount(tips)} goes in the tip box." * bool(tips)
    return f"{hand.hand} settled: {total if net else 'the stakes go back'}.{to_the_box}"


def limits(rules: Rules) -> str:
    return f"ante {amount(rules.min_ante)} to {amount(rules.max_ante)}"


def legal_keys(view: TableView) -> list[tuple[str, str]]:
    """The keys that are legal next, each with what it does."""
    rules, keys = view.table.rules, []
    typed = " CARD" * (rules.cards == "physical")
    if not view.table.open:
        return [("open COUNT", "open the table")]
    if "ante" in view.actions:
        if not any(view.seating):
            return [("s PLAYER", "seat"), ("add PLAYER", "new player"), ("g AMOUNT", "guest")]
        last = next((line.players for line in view.last_hands if line.players), ())
        if any(view.seat_of(player) and not view.has_stake(player) for player in last):
            keys.append(("Space", "same antes"))
        keys.append(("SEAT AMOUNT", "ante"))
    if "deal" in view.actions:
        keys.append((f"d{typed * 2}", "deal"))
        if rules.cuts and not typed:
            keys.append(("c TEXT", "cut and deal"))
    if "raise" in view.actions:
        keys.append(("r SEAT SEAT", "raise"))
    if "draw" in view.actions:
        keys.append((f"t{typed}", "third card"))
    return keys


def next_keys(view: TableView) -> str:
    keys = [key for key, _ in legal_keys(view)]
    return f"Next: {', or '.join(keys)}" if keys else ""


def hand_in_words(view: TableView, hand: HandView) -> Iterator[str]:
    """The cards and, once the hand is settled, what each seat is paid."""
    yield from _cards(hand)
    if hand.status == "settled":
        for bet in sorted(hand.seats, key=lambda bet: view.seat_of(bet.player) or 0):
            bankroll = f"bankroll {amount(bet.balance)}"
            yield _seat(view, bet.player, _spot(bet), _result(hand, bet), bankroll)
    if hand.seed:
        yield f"Seed {hand.seed}"


def table_in_words(view: TableView, dealer: str) -> Iterator[str]:
    table, hand = view.table, view.hand
    state = f"{table.rules.cards} cards, {limits(view.rules)}" if table.open else "closed"
    if view.rules != table.rules:
        state += f", and from the next hand {limits(table.rules)}"
    yield f"Table {table.table}, {state}. Dealer {dealer}."
    if hand:
        yield " ".join([f"Hand {hand.hand}, {hand.status}.", *_cards(hand)])
        if view.live and hand.commitment:
            yield f"Commitment {hand.commitment}"
    for player in filter(None, view.seating):
        bets = [_bet(hand, bet) for bet in view.bets_of(player)] if hand else []
        yield _seat(view, player, f"bankroll {amount(view.balances[player])}", "; ".join(bets))


def story_in_words(hand: HandStory) -> Iterator[str]:
    """An earlier hand. It names players and not seats, because people change seats."""
    first, corrected = hand.events[0], ", corrected" * (hand.mended and hand.status != "void")
    yield f"Hand {hand.hand}, {hand.status}{corrected}. Opened {first.at:%a %H:%M} by {first.by}."
    yield from _cards(hand)
    for bet in hand.seats:
        yield f"{bet.player}: {_bet(hand, bet)}."
    if hand.seed:
        yield f"Seed {hand.seed}"


def entry_in_brief(entry: Entry, table: str) -> str:
    """The entry's sentence, without what goes without saying at this table."""
    sentence = entry.summary.replace(f" at {table}", "").replace(" (cash)", "")
    if entry.type in ("TableOpened", "RulesChanged", "Reversed"):
        sentence = sentence.partition(": ")[0]
    return re.sub(r"(?<=[0-9])\.00\b| in chips|;.*| (from|to) other games", "", sentence)


def _spot(bet: Seat) -> str:
    return SPOTS[bet.spot] if bet.spot else ""


def _bet(hand: HandView, bet: Seat) -> str:
    raised = f"raise {amount(bet.raised)}" * bool(bet.raised)
    facts = [_spot(bet), f"ante {amount(bet.ante)}", raised, _result(hand, bet)]
    return ", ".join(filter(None, facts))


def _cards(hand: HandView) -> Iterator[str]:
    if not hand.cards or hand.status == "void":
        return
    yield f"{_spoken(hand.cards[:2])}: {spread_and_odds(hand)}."
    if hand.outcome and hand.cards[2:]:
        yield f"Third card {_spoken(hand.cards[2:])}: {OUTCOMES[hand.outcome]}."


def _spoken(cards: Iterable[Card]) -> str:
    return " and ".join(map(card_name, cards))


def _result(hand: HandView, bet: Seat) -> str:
    stacks = in_chips(hand.rules, 0 if hand.mended else max(bet.net or 0, 0))
    chips = ", ".join(f"{number:,} of {amount(chip)}" for chip, number in stacks)
    return result_of(hand, bet) + f" ({chips})" * bool(chips)


def _seat(view: TableView, player: str, *facts: str) -> str:
    seat = view.seat_of(player)
    return f"{f'Seat {seat}, ' * bool(seat)}{player}: {', '.join(filter(None, facts))}."
