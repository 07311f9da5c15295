"""What the cards mean and pay, and which bets a table takes. A card is written like `Th`."""

from collections.abc import Iterable, Sequence

from reddog_schemas.base import Card, Outcome, Spot
from reddog_schemas.errors import BadInput, Refused
from reddog_schemas.money import format_money
from reddog_schemas.settings import WIDEST_SPREAD, Rules

RANKS = "23456789TJQKA"
SUITS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)
RANK = {card: RANKS.index(card[0]) + 2 for card in DECK}
CONSECUTIVE = 0
PAIR = -1


def format_cards(cards: Iterable[Card]) -> str:
    """Cards as people read them: `10♥ Q♠`."""
    return " ".join(card[0].replace("T", "10") + SUITS[card[1]] for card in cards)


def spread_of(cards: Sequence[Card]) -> int:
    """The ranks strictly between the first two cards, or CONSECUTIVE, or PAIR."""
    return abs(RANK[cards[0]] - RANK[cards[1]]) - 1


def spread_in_words(cards: Sequence[Card]) -> str:
    """What the first two cards make: `a pair`, `consecutive` or `a spread of 3`."""
    spread = spread_of(cards)
    return {PAIR: "a pair", CONSECUTIVE: "consecutive"}.get(spread, f"a spread of {spread}")


def odds_for(rules: Rules, spread: int) -> int:
    """What a win pays, to 1. Consecutive cards cannot win."""
    if spread == CONSECUTIVE:
        return 0
    return rules.trips_pay if spread == PAIR else rules.pays[min(spread, len(rules.pays)) - 1]


def outcome_of(cards: Sequence[Card]) -> Outcome:
    if spread_of(cards) == CONSECUTIVE:
        return "push"
    first, second, third = RANK[cards[0]], RANK[cards[1]], RANK[cards[2]]
    if first == second:
        return "trips" if third == first else "push"
    return "win" if first < third < second or second < third < first else "loss"


def net_per_unit(rules: Rules, cards: Sequence[Card]) -> int:
    """What each unit staked wins or loses on a finished hand."""
    outcome = outcome_of(cards)
    if outcome == "push":
        return 0
    return -1 if outcome == "loss" else odds_for(rules, spread_of(cards))


def in_chips(rules: Rules, amount: int) -> list[tuple[int, int]]:
    """(denomination, number) stacks that make up an amount, the largest first."""
    stacks = []
    for chip in sorted(rules.chips, reverse=True):
        number, amount = divmod(amount, chip)
        if number:
            stacks.append((chip, number))
    return stacks


def check_rules(rules: Rules) -> None:
    if rules.min_ante > rules.max_ante:
        raise BadInput(
            "bad_setting",
            f"The minimum ante, {format_money(rules.min_ante)}, is above the maximum, "
            f"{format_money(rules.max_ante)}.",
            "Change --min or --max.",
        )
    smallest = min(rules.chips)
    for amount in (*rules.chips, rules.min_ante, rules.max_ante):
        if amount % smallest:
            raise BadInput(
                "bad_setting",
                f"{format_money(amount)} is not a multiple of the smallest chip, "
                f"{format_money(smallest)}.",
                "Change it, or add a smaller chip with --chips.",
            )


def check_ante(rules: Rules, amount: int, spot: Spot | None = None) -> None:
    """A bet for the dealer may be as small as one chip."""
    least = min(rules.chips) if spot == "dealer" else rules.min_ante
    if not least <= amount <= rules.max_ante:
        raise Refused(
            "outside_limits",
            f"An ante of {format_money(amount)} is outside the table's limits.",
            f"Bet {format_money(least)} to {format_money(rules.max_ante)}.",
        )
    _check_chips(rules, amount)


def check_raise(rules: Rules, ante: int, amount: int) -> None:
    if amount == ante:
        return
    if rules.raises == "equal" or not 0 < amount < ante:
        size = "equal to" if rules.raises == "equal" else "above 0 and at most"
        raise Refused(
            "wrong_raise",
            f"A raise of {format_money(amount)} is not allowed here.",
            f"It must be {size} the ante, {format_money(ante)}.",
        )
    _check_chips(rules, amount)


def _check_chips(rules: Rules, amount: int) -> None:
    if amount % (smallest := min(rules.chips)):
        raise Refused(
            "not_in_chips",
            f"{format_money(amount)} cannot be made from this table's chips.",
            f"Bet a multiple of {format_money(smallest)}.",
        )


def check_shoe(rules: Rules, cards: Sequence[Card]) -> None:
    for card in cards:
        if cards.count(card) > rules.decks:
            raise Refused(
                "duplicate_card",
                f"{format_cards([card])} cannot come {cards.count(card)} times from "
                f"{rules.decks} deck{'s' * (rules.decks > 1)}.",
                "Check the cards and type them again.",
            )


def pay_table(rules: Rules) -> list[int]:
    return [odds_for(rules, spread) for spread in (PAIR, *range(1, WIDEST_SPREAD + 1))]
