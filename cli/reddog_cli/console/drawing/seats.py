"""The seven seats. On a narrow screen ids and chips are shortened, but a figure is never cut."""

from collections.abc import Collection
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from reddog_cli.console.drawing import styles
from reddog_cli.console.table_view import FOR_THE_DEALER, TableView, key_of
from reddog_cli.console.words import SPOTS, amount, result_of
from reddog_ledger.display import in_chips
from reddog_schemas.answers.hands import Seat

_GAP = "  "
_NUMBER_WIDTH = 5
_SHORTEST_ID = 9
_USUAL_ID = 14
# Room is kept for everyday figures, so that the columns stand still from hand to hand.
_FIGURES = {"Bankroll": 8, "Ante": 5, "Raise": 5, "Result": 9}
_MORE_CHIPS = Text("see look", styles.GOLD)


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
        line = Text.assemble(styles.fitted(number, _NUMBER_WIDTH), styles.fitted(player, ids))
        for head, column in widths.items():
            line += Text.assemble(_GAP, " " * (column - cells[head].cell_len), cells[head])
        fitting = (each for each in (stacks, _MORE_CHIPS) if each.cell_len <= chip_room)
        return Text.assemble(line, _GAP, next(fitting, "")) if stacks else line

    title = Text("Chips to pay" * (chip_room >= len("Chips to pay")))
    lines = [row(Text(" #"), Text("Player"), {head: Text(head) for head in widths}, title)]
    lines[0].stylize(styles.QUIET)
    for each, cells, stacks in zip(rows, figures, chips, strict=True):
        number = Text(f"{'▶' if each.key in named else ' '}{each.label}", styles.GOLD)
        if each.bet and each.bet.spot:
            name = Text(SPOTS[each.bet.spot], styles.QUIET)
        else:
            name = Text(styles.shortened(each.key, ids), "bold") or Text("·", styles.QUIET)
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
        owes = Text(f"owes {amount(-balance)}", styles.BAD)
        cells["Bankroll"] = owes if balance < 0 else Text(amount(balance))
    if view.hand and bet:
        style = "bold" if view.live else styles.QUIET
        cells["Ante"] = Text(amount(bet.ante), style)
        cells["Raise"] = Text(amount(bet.raised) * bool(bet.raised), style)
        style = "" if not bet.net else styles.GOOD if bet.net > 0 else styles.BAD
        cells["Result"] = Text(result_of(view.hand, bet), style)
    return cells


def _chips(view: TableView, bet: Seat | None) -> Text:
    """A corrected hand shows none, as part of its win has been paid. The reply says what moves."""
    if not (view.hand and bet and bet.net and bet.net > 0) or view.hand.mended:
        return Text()
    return Text(" ").join(
        Text.assemble(f"{number:,}×", (amount(chip), styles.CHIPS.get(chip, styles.OTHER_CHIP)))
        for chip, number in in_chips(view.hand.rules, bet.net)
    )
