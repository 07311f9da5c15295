"""The upper half: the cards, what they mean, the last hands and the commitment."""

from collections.abc import Sequence

from rich.text import Text

from reddog_cli.console.drawing import styles
from reddog_cli.console.table_view import TableView
from reddog_cli.console.words import OUTCOMES
from reddog_ledger import Refused
from reddog_ledger.display import CardsMeaning, format_cards, meaning_of_cards, printable
from reddog_ledger.parsing import parse_hand_id
from reddog_schemas.answers.hands import HandLine
from reddog_schemas.base import Card
from reddog_schemas.settings import Rules

HEIGHT = 6
_CARDS_WIDTH = 27
_LAST_HANDS_WIDTH = 25
# The third card is laid between the other two, as it is on the table.
_PLACES = ((0, "first"), (2, "third"), (1, "second"))


def upper_half(view: TableView, typed: Sequence[Card], width: int) -> list[Text]:
    """Draw the cards and their meaning. `typed` are cards that Enter has not yet committed."""
    shown = view.hand.cards if view.hand else ()
    cards = (*shown, *typed)
    columns = (
        (_three_cards(cards, len(shown)), _CARDS_WIDTH),
        (_meaning(view, cards, bool(typed)), width - _CARDS_WIDTH - _LAST_HANDS_WIDTH),
        (_last_hands(view.last_hands), _LAST_HANDS_WIDTH),
    )
    return [
        Text().join(
            styles.fitted(lines[y] if y < len(lines) else Text(), room) for lines, room in columns
        )
        for y in range(HEIGHT)
    ]


def proof(view: TableView) -> list[Text]:
    """Draw two lines: the commitment, and then the player's cut or the revealed seed."""
    hand = view.hand
    if not (hand and hand.commitment):
        seeded = view.table.rules.cards == "seeded"
        note = "shown with n, or the first ante" if seeded else "none: the cards are physical"
        return [_labelled("Commitment", note, styles.QUIET), Text()]
    second = _labelled("Cut", printable(hand.cut)) if hand.cut else Text()
    return [
        _labelled("Commitment", hand.commitment, styles.QUIET),
        _labelled("Seed", hand.seed, styles.QUIET) if hand.seed else second,
    ]


def _labelled(label: str, text: str, style: str = "") -> Text:
    return Text.assemble((f"{label:11}", styles.QUIET), (text, style))


def _three_cards(cards: Sequence[Card], committed: int) -> list[Text]:
    drawn = []
    for index, place in _PLACES:
        if index >= len(cards):
            face, caption = _outline(), Text(place.center(7), styles.QUIET)
        elif index >= committed:
            face, caption = _face(cards[index]), Text("typed?".center(7), styles.GOLD)
        else:
            face, caption = _face(cards[index]), Text(place.center(7), styles.QUIET)
        drawn.append([*face, caption])
    return [Text(" ").join(row) for row in zip(*drawn, strict=True)]


def _face(card: Card) -> list[Text]:
    index = format_cards([card])
    suit = index[-1]
    rows = "╭─────╮", f"│{index:<5}│", f"│{suit:^5}│", f"│{index:>5}│", "╰─────╯"
    return [Text(row, styles.RED_CARD if card[1] in "dh" else styles.BLACK_CARD) for row in rows]


def _outline() -> list[Text]:
    return [Text(row, styles.QUIET) for row in ("╭ ─ ─ ╮", *["╎     ╎"] * 3, "╰ ─ ─ ╯")]


def _meaning(view: TableView, cards: Sequence[Card], typed: bool) -> list[Text]:
    hand = view.hand
    rules = hand.rules if hand and cards else view.table.rules
    if not view.table.open:
        return [Text("TABLE CLOSED", styles.BAD)]
    if hand and hand.status == "void":
        return [Text("VOID", styles.BAD), Text("Nobody wins or loses")]
    if len(cards) < 2:
        return [Text("ANTES, PLEASE", styles.GOLD), *_pay_table(rules)]
    try:
        meaning = meaning_of_cards(rules, cards)
    except Refused:
        return [Text("THE SAME CARD AGAIN", styles.BAD), Text("Check what you typed")]
    if outcome := meaning.outcome:
        style = {"loss": styles.BAD, "push": styles.GOLD}.get(outcome, styles.GOOD)
        state = Text(OUTCOMES[outcome].upper() + "?" * typed, style)
    elif typed:
        state = Text()
    else:
        state = Text("RAISES?" if "raise" in view.actions else "THIRD CARD", styles.GOLD)
    note = "Enter commits the cards" if typed else "Corrected" * bool(hand and hand.mended)
    return [*_odds(meaning), Text(), state, Text(note, styles.GOLD)]


def _odds(meaning: CardsMeaning) -> list[Text]:
    ranks, pays = meaning.winning_ranks, Text(f"Pays {meaning.pays} to 1", "bold")
    if not ranks:
        return [Text("CONSECUTIVE", "bold"), Text("No raise, no third card"), Text()]
    if meaning.spread is None:
        return [Text("PAIR: NO RAISE", "bold"), pays, Text(f"on a third {ranks[0]}")]
    winners = f"{ranks[0]} to {ranks[-1]}" if len(ranks) > 1 else ranks[0]
    return [Text(f"SPREAD {meaning.spread}", "bold"), pays, Text(f"on {winners}")]


def _pay_table(rules: Rules) -> list[Text]:
    if len(rules.pays) > HEIGHT - 2:
        rows = [("Spreads pay", ""), ("-".join(map(str, rules.pays)), "")]
    else:
        rows = [
            (f"Spread {spread}{'+' * (spread == len(rules.pays))}", f"{odds} to 1")
            for spread, odds in enumerate(rules.pays, 1)
        ]
    rows.append(("Three alike", f"{rules.trips_pay} to 1"))
    return [Text(f"{cards:12}{odds:>9}".rstrip(), styles.QUIET) for cards, odds in rows]


def _last_hands(lines: Sequence[HandLine]) -> list[Text]:
    numbers = [str(parse_hand_id(line.hand)[1]) for line in lines]
    digits = max(map(len, numbers), default=0)
    rows = [Text("Last hands" * bool(lines), styles.QUIET)]
    for number, line in zip(numbers, lines, strict=True):
        ending = (line.outcome or "void") + "*" * (line.mended and line.status != "void")
        cards = f" {format_cards(line.cards):11} "
        rows.append(Text.assemble((number.rjust(digits), styles.QUIET), cards, ending))
    return rows
