"""What the cards pay, and the shuffle, written again from the rule book."""

import hmac
import unicodedata
from fractions import Fraction
from functools import cache
from itertools import product
from math import perm

RANKS = "23456789TJQKA"
DECK = [rank + suit for suit in "cdhs" for rank in RANKS]


def between(cards):
    low, high = sorted(RANKS.index(card[0]) for card in cards[:2])
    return RANKS[low + 1 : high]


def is_pair(cards):
    return cards[0][0] == cards[1][0]


def is_consecutive(cards):
    return not between(cards) and not is_pair(cards)


def pays(rules, cards):
    if is_consecutive(cards):
        return 0
    if is_pair(cards):
        return rules["trips_pay"] if cards[2][0] == cards[0][0] else 0
    if cards[2][0] not in between(cards):
        return -1
    return rules["pays"][: len(between(cards))][-1]


def players_gain(rules):
    """What a player who raises well can expect to win on an ante of one."""
    return _players_gain(rules["decks"], rules["pays"], rules["trips_pay"])


@cache
def _players_gain(decks, table, trips):
    rules, suits, gain = {"pays": table, "trips_pay": trips}, 4 * decks, 0
    for two in product(RANKS, repeat=2):
        won = sum((suits - two.count(third)) * pays(rules, (*two, third)) for third in RANKS)
        stake = 2 if between(two) and won > 0 else 1
        gain += suits * (suits - is_pair(two)) * stake * won
    return Fraction(gain, perm(52 * decks, 3))


def too_many_of_one(rules, cards):
    return any(cards.count(card) > rules["decks"] for card in cards)


def shuffled(seed, cut, decks):
    cut = unicodedata.normalize("NFC", cut).encode()
    noise = b"".join(
        hmac.digest(seed, b"reddog-shuffle/1\0" + n.to_bytes(4) + cut, "sha256") for n in range(2)
    )
    words = [int.from_bytes(noise[at : at + 2]) for at in range(0, len(noise), 2)]
    shoe = DECK * decks
    for i in range(3):
        left = len(shoe) - i
        while words[0] >= 65536 // left * left:
            words.pop(0)
        j = i + words.pop(0) % left
        shoe[i], shoe[j] = shoe[j], shoe[i]
    return tuple(shoe[:3])
