"""Dealers who put hands right, honestly or not, played straight into the tallies."""

import random

from reddog_ledger.game.play import payouts
from reddog_ledger.game.rules import DECK, net_per_unit, outcome_of, spread_of
from reddog_ledger.game.tallies import Step, trials_of_corrections
from reddog_schemas.events.hand import CardsRetyped, HandCorrected, RaiseWithdrawn, Settled
from tests.game.fairness.simulated import HONEST, RULES, fair_deal, floor, wins

ANTES = {"ann": 10_00, "bo": 25_00}


def _result(cards, raises=None):
    seats = payouts(ANTES, raises or {}, net_per_unit(RULES, cards))
    return {"cards": tuple(cards), "outcome": outcome_of(cards), "seats": seats}


def _corrected(before, after):
    return Settled(**before), HandCorrected(**after, before=before["seats"], reason="")


def _retyped(wrong, true):
    retyped = CardsRetyped(before=tuple(wrong[:2]), cards=tuple(true[:2]), reason="")
    return retyped, Settled(**_result(true))


def _deal(chance, wanted=lambda cards: spread_of(cards) > 0):
    while not wanted(cards := fair_deal(chance)):
        pass
    return cards


def _miskeyed(chance, cards, index):
    wrong = chance.choice([card for card in DECK if card not in cards])
    return [*cards[:index], wrong, *cards[index + 1 :]]


def _good(cards):
    return spread_of(cards) >= 7


# Each of these gives the events of one hand.
def miskeys_the_third_card(chance):
    cards = _deal(chance)
    return _corrected(_result(_miskeyed(chance, cards, 2)), _result(cards))


def misses_a_raise(chance, wanted=_good):
    """Players raise on good spreads, so most of these honest corrections pay them."""
    cards = _deal(chance, wanted)
    return _corrected(_result(cards), _result(cards, {"ann": ANTES["ann"]}))


def miskeys_the_deal(chance):
    while True:
        cards = fair_deal(chance)
        # Consecutive cards settle at once, and so are never retyped.
        if spread_of(wrong := _miskeyed(chance, cards, chance.randrange(2))):
            return _retyped(wrong, cards)


def keys_a_raise_in_error(chance, wanted=lambda cards: spread_of(cards) > 0):
    withdrawn = RaiseWithdrawn(player="ann", amount=ANTES["ann"])
    return withdrawn, Settled(**_result(_deal(chance, wanted)))


def turns_losers_into_winners(chance):
    cards = _deal(chance, lambda cards: spread_of(cards) > 0 and not wins(cards))
    while not wins(better := _miskeyed(chance, cards, 2)):
        pass
    return _corrected(_result(cards), _result(better))


def adds_raises_to_winners(chance):
    return misses_a_raise(chance, lambda cards: spread_of(cards) > 0 and wins(cards))


def retypes_poor_spreads(chance):
    return _retyped(_deal(chance, lambda cards: 0 < spread_of(cards) < 7), _deal(chance, _good))


def withdraws_losing_raises(chance):
    return keys_a_raise_in_error(chance, lambda cards: _good(cards) and not wins(cards))


MISTAKES = miskeys_the_third_card, misses_a_raise, miskeys_the_deal, keys_a_raise_in_error
CHEATS = (
    turns_losers_into_winners,
    adds_raises_to_winners,
    retypes_poor_spreads,
    withdraws_losing_raises,
)


def corrected_floor(seed, mistakes, cheat=None, times=0):
    """Three dealers each make this many honest mistakes, and dee also cheats this many times."""
    chance, seen = random.Random(seed), floor(seed, 100, HONEST, cut=True)
    plan = [(dealer, chance.choice(MISTAKES)) for dealer in ("dee", "eli", "fay") * mistakes]
    for dealer, hand in plan + [("dee", cheat)] * times:
        boss = chance.choice(["sue", "tom"])
        steps = [
            Step(event, dealer, boss if event.type == "HandCorrected" else None)
            for event in hand(chance)
        ]
        seen.corrected(trials_of_corrections(RULES, steps))
    return seen
