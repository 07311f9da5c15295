"""The seven seats. On a narrow screen ids and chips are shortened, but a figure is never cut."""

from collections.abc import Collection

from rich.cells import cell_len
from rich.text import Text

from reddog_cli.console.drawing import styles
from reddog_cli.console.table_view import TableView
from reddog_cli.console.words import amount, result_of
from reddog_ledger.display import in_chips

_GAP = "  "
_NUMBER_WIDTH = 4
_SHORTEST_ID = 9
_USUAL_ID = 12
# Room is kept for everyday figures, so that the columns stand still from hand to hand.
_FIGURES = {"Bankroll": 8, "Ante": 5, "Raise": 5, "Result": 9}
_MORE_CHIPS = Text("see look", styles.GOLD)


def seats(view: TableView, named: Collection[str], width: int) -> list[Text]:
    """Draw the seats, and mark the players in `named`, whom the line being typed is about."""
    figures = [_figures(view, player) for player in view.seating]
    chips = [_chips(view, player) for player in view.seating]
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
    for index, player in enumerate(view.seating):
        number = Text(f"{'▶' if player in named else ' '}{index + 1}", styles.GOLD)
        name = Text(styles.shortened(player, ids), "bold") if player else Text("·", styles.QUIET)
        lines.append(row(number, name, figures[index], chips[index]))
    return lines


def _figures(view: TableView, player: str | None) -> dict[str, Text]:
    cells = {head: Text() for head in _FIGURES}
    if player is None:
        return cells
    bankroll, bet = view.bankrolls[player], view.bet_of(player)
    owes = Text(f"owes {amount(-bankroll.balance)}", styles.BAD)
    cells["Bankroll"] = owes if bankroll.balance < 0 else Text(amount(bankroll.balance))
    if view.hand and bet:
        style = "bold" if view.live else styles.QUIET
        cells["Ante"] = Text(amount(bet.ante), style)
        cells["Raise"] = Text(amount(bet.raised) * bool(bet.raised), style)
        style = "" if not bet.net else styles.GOOD if bet.net > 0 else styles.BAD
        cells["Result"] = Text(result_of(view.hand, bet), style)
    if bankroll.excluded and not cells["Result"]:
        cells["Result"] = Text("excluded", styles.BAD)
    return cells


def _chips(view: TableView, player: str | None) -> Text:
    bet = view.bet_of(player) if player else None
    if not (view.hand and bet and bet.net and bet.net > 0):
        return Text()
    return Text(" ").join(
        Text.assemble(f"{number:,}×", (amount(chip), styles.CHIPS.get(chip, styles.OTHER_CHIP)))
        for chip, number in in_chips(view.hand.rules, bet.net)
    )
