"""The upper half: the cards, what they mean, the last hands and the commitment."""

from collections.abc import Sequence

from rich.text import Text

from reddog_cli.console.drawing import ink
from reddog_cli.console.felt import Felt
from reddog_cli.console.words import OUTCOMES
from reddog_ledger import Refused
from reddog_ledger.game import rules as rulebook
from reddog_ledger.game.cards import RANK, RANKS, SUITS, format_cards
from reddog_ledger.game.hand import parse_hand_id
from reddog_ledger.text import printable
from reddog_schemas.answers.hands import HandLine
from reddog_schemas.base import Card
from reddog_schemas.settings import Rules

HEIGHT = 7
_CARDS_WIDTH = 27
_LAST_HANDS_WIDTH = 25
# The third card is laid between the other two, as it is on the table.
_PLACES = ((0, "first"), (2, "third"), (1, "second"))


def upper_half(felt: Felt, typed: Sequence[Card], width: int) -> list[Text]:
    """`typed` are cards that Enter has not yet committed."""
    shown = felt.hand.cards if felt.hand else ()
    cards = (*shown, *typed)
    columns = (
        (_three_cards(cards, len(shown)), _CARDS_WIDTH),
        (_meaning(felt, cards, bool(typed)), width - _CARDS_WIDTH - _LAST_HANDS_WIDTH),
        (_last_hands(felt.last_hands), _LAST_HANDS_WIDTH),
    )
    return [
        Text().join(
            ink.fitted(lines[y] if y < len(lines) else Text(), room) for lines, room in columns
        )
        for y in range(HEIGHT)
    ]


def proof(felt: Felt) -> list[Text]:
    """Two lines: what the house has promised, and then the player's cut or the revealed seed."""
    hand = felt.hand
    if not (hand and hand.commitment):
        seeded = felt.table.rules.cards == "seeded"
        note = "shown with the first ante" if seeded else "none: the cards are physical"
        return [_labelled("Commitment", note, ink.QUIET), Text()]
    second = _labelled("Cut", printable(hand.cut)) if hand.cut else Text()
    return [
        _labelled("Commitment", hand.commitment, ink.QUIET),
        _labelled("Seed", hand.seed, ink.QUIET) if hand.seed else second,
    ]


def _labelled(label: str, text: str, style: str = "") -> Text:
    return Text.assemble((f"{label:11}", ink.QUIET), (text, style))


def _three_cards(cards: Sequence[Card], committed: int) -> list[Text]:
    drawn = []
    for index, place in _PLACES:
        if index >= len(cards):
            face, caption = _outline(), Text(place.center(7), ink.QUIET)
        elif index >= committed:
            face, caption = _face(cards[index]), Text("typed?".center(7), ink.GOLD)
        else:
            face, caption = _face(cards[index]), Text(place.center(7), ink.QUIET)
        drawn.append([*face, caption])
    return [Text(" ").join(row) for row in zip(*drawn, strict=True)]


def _face(card: Card) -> list[Text]:
    index, suit = format_cards([card]), SUITS[card[1]]
    rows = "╭─────╮", f"│{index:<5}│", f"│{suit:^5}│", f"│{index:>5}│", "╰─────╯"
    return [Text(row, ink.RED_CARD if card[1] in "dh" else ink.BLACK_CARD) for row in rows]


def _outline() -> list[Text]:
    return [Text(row, ink.QUIET) for row in ("╭ ─ ─ ╮", *["╎     ╎"] * 3, "╰ ─ ─ ╯")]


def _meaning(felt: Felt, cards: Sequence[Card], typed: bool) -> list[Text]:
    hand = felt.hand
    rules = hand.rules if hand and cards else felt.table.rules
    if not felt.table.open:
        return [Text("TABLE CLOSED", ink.BAD)]
    if hand and hand.status == "void":
        return [Text("VOID", ink.BAD), Text("Nobody wins or loses")]
    if len(cards) < 2:
        return [Text("ANTES, PLEASE", ink.GOLD), *_pay_table(rules)]
    try:
        rulebook.check_shoe(rules, cards)
    except Refused:
        return [Text("THE SAME CARD AGAIN", ink.BAD), Text("Check what you typed")]
    spread = rulebook.spread_of(cards)
    if len(cards) == 3 or spread == rulebook.CONSECUTIVE:
        outcome = rulebook.outcome_of(cards)
        style = {"loss": ink.BAD, "push": ink.GOLD}.get(outcome, ink.GOOD)
        state = Text(OUTCOMES[outcome].upper() + "?" * typed, style)
    elif typed:
        state = Text()
    else:
        state = Text("RAISES?" if "raise" in felt.actions else "THIRD CARD", ink.GOLD)
    note = "Enter commits the cards" if typed else "Corrected" * bool(hand and hand.mended)
    return [*_odds(rules, cards), Text(), state, Text(note, ink.GOLD)]


def _odds(rules: Rules, cards: Sequence[Card]) -> list[Text]:
    spread = rulebook.spread_of(cards)
    pays = Text(f"Pays {rulebook.odds_for(rules, spread)} to 1", "bold")
    if spread == rulebook.CONSECUTIVE:
        return [Text("CONSECUTIVE", "bold"), Text("No raise, no third card"), Text()]
    if spread == rulebook.PAIR:
        return [Text("PAIR: NO RAISE", "bold"), pays, Text(f"on a third {_rank(RANK[cards[0]])}")]
    low = min(RANK[card] for card in cards[:2]) + 1
    winners = _rank(low) + f" to {_rank(low + spread - 1)}" * (spread > 1)
    return [Text(f"SPREAD {spread}", "bold"), pays, Text(f"on {winners}")]


def _rank(value: int) -> str:
    return RANKS[value - 2].replace("T", "10")


def _pay_table(rules: Rules) -> list[Text]:
    if len(rules.pays) > HEIGHT - 3:
        rows = [("Spreads pay", ""), ("-".join(map(str, rules.pays)), "")]
    else:
        rows = [
            (f"Spread {spread}{'+' * (spread == len(rules.pays))}", f"{odds} to 1")
            for spread, odds in enumerate(rules.pays, 1)
        ]
    rows.append(("Three alike", f"{rules.trips_pay} to 1"))
    return [Text(f"{cards:12}{odds:>9}".rstrip(), ink.QUIET) for cards, odds in rows]


def _last_hands(lines: Sequence[HandLine]) -> list[Text]:
    numbers = [str(parse_hand_id(line.hand)[1]) for line in lines]
    digits = max(map(len, numbers), default=0)
    rows = [Text("Last hands" * bool(lines), ink.QUIET)]
    for number, line in zip(numbers, lines, strict=True):
        ending = (line.outcome or "void") + "*" * (line.mended and line.status != "void")
        cards = f" {format_cards(line.cards):11} "
        rows.append(Text.assemble((number.rjust(digits), ink.QUIET), cards, ending))
    return rows
