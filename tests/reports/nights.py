"""Seeded nights of five players, in each of which the dealer makes one slip."""

from random import Random

from tests.simulator.model import cards as deck

PLAYERS = "ann", "bo", "cy", "di", "ed"
RULES = {"pays": (5, 4, 2, 1), "trips_pay": 11}
TRAY = 50_000_00
KINDS = (
    *("raise not typed", "raise not made", "wrong odds", "winner not paid"),
    *("loser not taken", "tie paid", "push taken"),
)


def play_a_night(ledger, seed, kind, hands=100, check_every=None):
    """Gives the hand and the player of the slip, and the ledger's explanation of the count."""
    random, plays, slips = Random(seed), [], []
    while not slips:
        plays = [_deal(random) for _ in range(hands)]
        slips = [
            (number, player, extra)
            for number, (cards, antes, raisers) in enumerate(plays, 1)
            for player, ante in antes.items()
            if (extra := _overpaid(kind, cards, ante, player in raisers))
        ]
    slipped, victim, extra = random.choice(slips)
    for player in PLAYERS:
        ledger.add_player(player)
        ledger.buy_in(player, 20_000_00, tender="wire")
    ledger.open_table("T1", cards="physical", tray=(tray := TRAY))
    for number, (cards, antes, raisers) in enumerate(plays, 1):
        ledger.antes("T1", antes)
        ledger.deal("T1", cards[:2])
        if raisers:
            ledger.raise_bets("T1", dict.fromkeys(raisers))
        if cards[2:]:
            ledger.draw("T1", cards[2])
        staked = sum(ante * (1 + (player in raisers)) for player, ante in antes.items())
        tray -= staked * deck.pays(RULES, cards) + extra * (number == slipped)
        if check_every and not number % check_every:
            ledger.check_tray("T1", tray)
    ledger.close_table("T1", tray=tray)
    ledger.drop("T1", 0)
    return f"T1-{slipped}", victim, ledger.explain_variance("T1")


def _deal(random):
    cards = tuple(random.sample(deck.DECK, 3))
    cards = cards[:2] if deck.is_consecutive(cards) else cards
    antes = {player: random.choice([5_00, 10_00, 10_00, 25_00, 25_00, 50_00]) for player in PLAYERS}
    spread = len(deck.between(cards))
    return cards, antes, [each for each in PLAYERS if spread and random.random() < spread / 11]


def _overpaid(kind, cards, ante, has_raised):
    """What this slip would hand a seat beyond its due, or nothing if it cannot happen here."""
    odds, spread, stake = deck.pays(RULES, cards), len(deck.between(cards)), ante * (1 + has_raised)
    due = RULES["pays"][min(spread, 4) - 1]
    ties = odds < 0 and cards[2][0] in (cards[0][0], cards[1][0])
    return {
        "raise not typed": spread and not has_raised and ante * odds,
        "raise not made": has_raised and -ante * odds,
        "wrong odds": spread and odds > 0 and stake * ({5: 4, 4: 5, 2: 4, 1: 2}[due] - due),
        "winner not paid": odds > 0 and -stake * odds,
        "loser not taken": odds < 0 and stake,
        "tie paid": ties and stake * (due + 1),
        "push taken": not odds and -stake,
    }[kind]
