"""Floors played straight into the seen, with no ledger, for the fairness tests and benchmark."""

import random
from datetime import UTC, datetime

from reddog_ledger import Rules
from reddog_ledger.game.rules import DECK, net_per_unit, spread_of
from reddog_ledger.game.tallies import Tallies
from reddog_ledger.game.verdicts import judge
from reddog_schemas.events.hand import Payout

NOON = datetime(2026, 3, 4, 12, tzinfo=UTC)
RULES = Rules()


def wins(cards, rules=RULES):
    return net_per_unit(rules, cards) > 0


# A player gives an ante and a raise, in dollars, from the cards and the last hand's result.
def by_the_book(cards, last):
    return 10, 10 * (spread_of(cards) >= 7)


def always_raises(cards, last):
    return 100, 100


def superstitious(cards, last):
    """Presses after a win, and raises on red."""
    ante = 100 if last > 0 else 5
    return ante, ante * (cards[0][1] in "dh")


def chases_losses(cards, last):
    return (80, 80) if last < 0 else (5, 0)


def knows_the_third_card(cards, last):
    return 10, 10 * wins(cards)


def only_ducks_losing_raises(cards, last):
    return 10, 10 * (spread_of(cards) >= 7 and wins(cards))


HONEST = by_the_book, always_raises, superstitious, chases_losses


def fair_deal(chance, shoe=DECK):
    cards = chance.sample(shoe, 3)
    return cards[:2] if spread_of(cards) == 0 else cards


def floor(seed, hands, players, *, rules=RULES, deal=fair_deal, cut=False, voids=None):
    """`voids` sees the cards, and gives those that are known of a hand which it voids."""
    chance, seen, last = random.Random(seed), Tallies(), 0
    for _ in range(hands):
        cards = deal(chance)
        if voids and (known := voids(chance, cards)):
            seen.voided(["dee"], rules, known)
            continue
        net, seats = net_per_unit(rules, cards), []
        for player in players:
            ante, raised = (100 * bet for bet in player(cards, last))
            raised *= spread_of(cards) > 0
            seats.append(
                Payout(player=player.__name__, ante=ante, raised=raised, net=net * (ante + raised))
            )
        seen.settled("T1", rules, cards, seats, cut=cut, at=NOON)
        last = net
    return seen


def honest_floor(seed, hands):
    """In turn: the usual table, six decks, and one where three of a kind pays 200 to 1."""
    rules = (RULES, Rules(decks=6), Rules(trips_pay=200))[seed % 3]
    return floor(
        seed,
        hands,
        HONEST,
        rules=rules,
        deal=lambda chance: fair_deal(chance, DECK * rules.decks),
        cut=True,
        voids=lambda chance, cards: chance.random() < 0.05 and cards,
    )


def flagged(seen):
    """Each flag, as its section and its subject."""
    return {
        (kind, test.table if kind == "tables" else test.subject)
        for kind, tests in judge(seen)._asdict().items()
        for test in tests
        if test.verdict == "flagged"
    }
