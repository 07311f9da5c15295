"""The cards and the seats as styled text. Every colour repeats something that is also in words."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from reddog_cli.console.table_view import FOR_THE_DEALER, TableView, key_of
from reddog_cli.console.words import OUTCOMES, SPOTS, result_of
from reddog_cli.show.hands import amount
from reddog_ledger import Refused
from reddog_ledger.display import CardsMeaning, format_cards, in_chips, meaning_of_cards, printable
from reddog_ledger.parsing import parse_hand_id
from reddog_schemas.answers.hands import HandLine, Seat
from reddog_schemas.base import Card
from reddog_schemas.settings import Rules

TABLE = "#f2f2f2 on #0b3d2a"
FOOTER = "#f2f2f2 on #161616"
BANNER = "bold #ffffff on #8f1d1d"
QUIET = "#a3c4b4"
GOLD = "bold #ffd75f"
GOOD = "bold #8cf5a8"
BAD = "bold #ffa39e"
KEY = "bold #161616 on #d9d9d9"
BLACK_CARD = "bold #111111 on #ffffff"
RED_CARD = "bold #c40000 on #ffffff"
CHIPS = {
    1_00: "#111111 on #ffffff",
    5_00: "#ffffff on #c40000",
    10_00: "#ffffff on #1f5fd0",
    25_00: "#111111 on #4cd074",
    100_00: "#ffffff on #000000",
}
OTHER_CHIP = "#ffffff on #6f3fa8"
HEIGHT = 6
_CARDS_WIDTH = 27
_LAST_HANDS_WIDTH = 25
# The third card is laid between the other two, as it is on the table.
_PLACES = ((0, "first"), (2, "third"), (1, "second"))
_GAP = "  "
_NUMBER_WIDTH = 5
_SHORTEST_ID = 9
_USUAL_ID = 14
# Room is kept for everyday figures, so that the columns stand still from hand to hand.
_FIGURES = {"Bankroll": 8, "Ante": 5, "Raise": 5, "Result": 9}
_MORE_CHIPS = Text("see look", GOLD)


def shortened(text: str, width: int) -> str:
    """Shorten text by cutting its middle, because long ids tend to differ at the end."""
    text = printable(text)
    if cell_len(text) <= width:
        return text
    tail = set_cell_size(text[::-1], (width - 1) // 2)[::-1].lstrip()
    return f"{set_cell_size(text, width // 2).rstrip()}…{tail}"


def fitted(text: Text, width: int) -> Text:
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def spread_out(left: Text, right: Text, width: int) -> Text:
    return Text.assemble(fitted(left, max(1, width - right.cell_len)), right)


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
        Text().join(fitted(lines[y] if y < len(lines) else Text(), room) for lines, room in columns)
        for y in range(HEIGHT)
    ]


def proof(view: TableView) -> list[Text]:
    """Draw two lines: the commitment, and then the player's cut or the revealed seed."""
    hand = view.hand
    if not (hand and hand.commitment):
        seeded = view.table.rules.cards == "seeded"
        note = "shown with n, or the first ante" if seeded else "none: the cards are physical"
        return [_labelled("Commitment", note, QUIET), Text()]
    second = _labelled("Cut", printable(hand.cut)) if hand.cut else Text()
    return [
        _labelled("Commitment", hand.commitment, QUIET),
        _labelled("Seed", hand.seed, QUIET) if hand.seed else second,
    ]


def _labelled(label: str, text: str, style: str = "") -> Text:
    return Text.assemble((f"{label:11}", QUIET), (text, style))


def _three_cards(cards: Sequence[Card], committed: int) -> list[Text]:
    drawn = []
    for index, place in _PLACES:
        if index >= len(cards):
            face, caption = _outline(), Text(place.center(7), QUIET)
        elif index >= committed:
            face, caption = _face(cards[index]), Text("typed?".center(7), GOLD)
        else:
            face, caption = _face(cards[index]), Text(place.center(7), QUIET)
        drawn.append([*face, caption])
    return [Text(" ").join(row) for row in zip(*drawn, strict=True)]


def _face(card: Card) -> list[Text]:
    index = format_cards([card])
    suit = index[-1]
    rows = "╭─────╮", f"│{index:<5}│", f"│{suit:^5}│", f"│{index:>5}│", "╰─────╯"
    return [Text(row, RED_CARD if card[1] in "dh" else BLACK_CARD) for row in rows]


def _outline() -> list[Text]:
    return [Text(row, QUIET) for row in ("╭ ─ ─ ╮", *["╎     ╎"] * 3, "╰ ─ ─ ╯")]


def _meaning(view: TableView, cards: Sequence[Card], typed: bool) -> list[Text]:
    hand = view.hand
    rules = hand.rules if hand and cards else view.table.rules
    if not view.table.open:
        return [Text("TABLE CLOSED", BAD)]
    if hand and hand.status == "void":
        return [Text("VOID", BAD), Text("Nobody wins or loses")]
    if len(cards) < 2:
        return [Text("ANTES, PLEASE", GOLD), *_pay_table(rules)]
    try:
        meaning = meaning_of_cards(rules, cards)
    except Refused:
        return [Text("THE SAME CARD AGAIN", BAD), Text("Check what you typed")]
    if outcome := meaning.outcome:
        style = {"loss": BAD, "push": GOLD}.get(outcome, GOOD)
        state = Text(OUTCOMES[outcome].upper() + "?" * typed, style)
    elif typed:
        state = Text()
    else:
        state = Text("RAISES?" if "raise" in view.actions else "THIRD CARD", GOLD)
    note = "Enter commits the cards" if typed else "Corrected" * bool(hand and hand.mended)
    return [*_odds(meaning), Text(), state, Text(note, GOLD)]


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
    return [Text(f"{cards:12}{odds:>9}".rstrip(), QUIET) for cards, odds in rows]


def _last_hands(lines: Sequence[HandLine]) -> list[Text]:
    numbers = [str(parse_hand_id(line.hand)[1]) for line in lines]
    digits = max(map(len, numbers), default=0)
    rows = [Text("Last hands" * bool(lines), QUIET)]
    for number, line in zip(numbers, lines, strict=True):
        ending = (line.outcome or "void") + "*" * (line.mended and line.status != "void")
        cards = f" {format_cards(line.cards):11} "
        rows.append(Text.assemble((number.rjust(digits), QUIET), cards, ending))
    return rows


class _Row(NamedTuple):
    label: str
    """What the dealer types for it: `3`, `3/2` or `3/d`."""
    key: str = ""
    bet: Seat | None = None


def seats(view: TableView, named: Collection[str], width: int, height: int) -> list[Text]:
    """Draw the seats, and mark the bets in `named`, which the line being typed is about."""
    rows = _rows(view, height - 1)
    figures = [_figures(view, each) for each in rows]
    chips = [_chips(view, each.bet) for each in rows]
    widths = {
        head: max(least, *(row[head].cell_len for row in figures))
        for head, least in _FIGURES.items()
    }
    room = width - _NUMBER_WIDTH - sum(widths.values()) - len(_GAP) * len(widths)
    for head in ("Bankroll", "Raise"):
        if room < _SHORTEST_ID:
            room += widths.pop(head) + len(_GAP)
    longest_id = max(_USUAL_ID, *(cell_len(player or "") for player in view.seating))
    wanted = max(len("Chips to pay"), *(stacks.cell_len for stacks in chips))
    if room - len(_GAP) - wanted < _SHORTEST_ID:
        wanted = _MORE_CHIPS.cell_len
    ids = max(_SHORTEST_ID, min(longest_id, room - len(_GAP) - wanted))
    chip_room = room - len(_GAP) - ids

    def row(number: Text, player: Text, cells: dict[str, Text], stacks: Text) -> Text:
        line = Text.assemble(fitted(number, _NUMBER_WIDTH), fitted(player, ids))
        for head, column in widths.items():
            line += Text.assemble(_GAP, " " * (column - cells[head].cell_len), cells[head])
        fitting = (each for each in (stacks, _MORE_CHIPS) if each.cell_len <= chip_room)
        return Text.assemble(line, _GAP, next(fitting, "")) if stacks else line

    title = Text("Chips to pay" * (chip_room >= len("Chips to pay")))
    lines = [row(Text(" #"), Text("Player"), {head: Text(head) for head in widths}, title)]
    lines[0].stylize(QUIET)
    for each, cells, stacks in zip(rows, figures, chips, strict=True):
        number = Text(f"{'▶' if each.key in named else ' '}{each.label}", GOLD)
        if each.bet and each.bet.spot:
            name = Text(SPOTS[each.bet.spot], QUIET)
        else:
            name = Text(shortened(each.key, ids), "bold") or Text("·", QUIET)
        lines.append(row(number, name, cells, stacks))
    return lines


def _rows(view: TableView, room: int) -> list[_Row]:
    """A row for each seat, and under it one for each further bet.

    Short of room, the empty seats go first. Then the bets for the dealer share one row, and last
    the players with no bet go.
    """
    rows = []
    for seat, player in enumerate(view.seating, 1):
        bets = view.bets_of(player) if player else []
        rows.append(_Row(str(seat), player or "", next((b for b in bets if not b.spot), None)))
        rows += [_Row(f"{seat}/{bet.spot[0]}", key_of(bet), bet) for bet in bets if bet.spot]
    room = max(room, len(view.seating))
    if len(rows) > room:
        rows = [row for row in rows if row.key]
    gifts = [row.bet for row in rows if row.bet and row.bet.spot == FOR_THE_DEALER]
    if len(rows) > room and len(gifts) > 1:
        rows = [row for row in rows if row.bet not in gifts]
        rows.append(_Row(f"{len(gifts)}×d", FOR_THE_DEALER + "/", _together(gifts)))
    return rows if len(rows) <= room else [row for row in rows if row.bet]


def _together(bets: list[Seat]) -> Seat:
    figures = ("ante", "raised") if bets[0].net is None else ("ante", "raised", "net")
    totals = {name: sum(getattr(bet, name) for bet in bets) for name in figures}
    return bets[0].model_copy(update=totals)


def _figures(view: TableView, row: _Row) -> dict[str, Text]:
    cells, bet = {head: Text() for head in _FIGURES}, row.bet
    if (balance := view.balances.get(row.key)) is not None:
        owes = Text(f"owes {amount(-balance)}", BAD)
        cells["Bankroll"] = owes if balance < 0 else Text(amount(balance))
    if view.hand and bet:
        style = "bold" if view.live else QUIET
        cells["Ante"] = Text(amount(bet.ante), style)
        cells["Raise"] = Text(amount(bet.raised) * bool(bet.raised), style)
        style = "" if not bet.net else GOOD if bet.net > 0 else BAD
        cells["Result"] = Text(result_of(view.hand, bet), style)
    return cells


def _chips(view: TableView, bet: Seat | None) -> Text:
    """A corrected hand shows none, as part of its win has been paid. The reply says what moves."""
    if not (view.hand and bet and bet.net and bet.net > 0) or view.hand.mended:
        return Text()
    return Text(" ").join(
        Text.assemble(f"{number:,}×", (amount(chip), CHIPS.get(chip, OTHER_CHIP)))
        for chip, number in in_chips(view.hand.rules, bet.net)
    )
