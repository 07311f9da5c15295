"""The seven seats. A figure is shown whole or not at all: ids and chips give way first."""

from collections.abc import Collection

from rich.cells import cell_len
from rich.text import Text

from reddog_cli.console.drawing import ink
from reddog_cli.console.felt import Felt
from reddog_cli.console.words import amount, result_of
from reddog_ledger.game.rules import in_chips

_GAP = "  "
_NUMBER_WIDTH = 4
_SHORTEST_ID = 9
_USUAL_ID = 12
# Room is kept for everyday figures, so that the columns stand still from hand to hand.
_FIGURES = {"Bankroll": 8, "Ante": 5, "Raise": 5, "Result": 9}
_MORE_CHIPS = Text("see look", ink.GOLD)


def seats(felt: Felt, named: Collection[str], width: int) -> list[Text]:
    """`named` are the players whom the line being typed is about."""
    figures = [_figures(felt, player) for player in felt.seating]
    chips = [_chips(felt, player) for player in felt.seating]
    widths = {
        head: max(least, *(row[head].cell_len for row in figures))
        for head, least in _FIGURES.items()
    }
    room = width - _NUMBER_WIDTH - sum(widths.values()) - len(_GAP) * len(widths)
    for head in ("Bankroll", "Raise"):
        if room < _SHORTEST_ID:
            room += widths.pop(head) + len(_GAP)
    longest_id = max(_USUAL_ID, *(cell_len(player or "") for player in felt.seating))
    wanted = max(len("Chips to pay"), *(stacks.cell_len for stacks in chips))
    if room - len(_GAP) - wanted < _SHORTEST_ID:
        wanted = _MORE_CHIPS.cell_len
    ids = max(_SHORTEST_ID, min(longest_id, room - len(_GAP) - wanted))
    chip_room = room - len(_GAP) - ids

    def row(number: Text, player: Text, cells: dict[str, Text], stacks: Text) -> Text:
        line = Text.assemble(ink.fitted(number, _NUMBER_WIDTH), ink.fitted(player, ids))
        for head, column in widths.items():
            line += Text.assemble(_GAP, " " * (column - cells[head].cell_len), cells[head])
        fitting = (each for each in (stacks, _MORE_CHIPS) if each.cell_len <= chip_room)
        return Text.assemble(line, _GAP, next(fitting, "")) if stacks else line

    title = Text("Chips to pay" * (chip_room >= len("Chips to pay")))
    lines = [row(Text(" #"), Text("Player"), {head: Text(head) for head in widths}, title)]
    lines[0].stylize(ink.QUIET)
    for index, player in enumerate(felt.seating):
        number = Text(f"{'▶' if player in named else ' '}{index + 1}", ink.GOLD)
        name = Text(ink.shortened(player, ids), "bold") if player else Text("·", ink.QUIET)
        lines.append(row(number, name, figures[index], chips[index]))
    return lines


def _figures(felt: Felt, player: str | None) -> dict[str, Text]:
    cells = {head: Text() for head in _FIGURES}
    if player is None:
        return cells
    bankroll, bet = felt.bankrolls[player], felt.bet_of(player)
    owes = Text(f"owes {amount(-bankroll.balance)}", ink.BAD)
    cells["Bankroll"] = owes if bankroll.balance < 0 else Text(amount(bankroll.balance))
    if felt.hand and bet:
        style = "bold" if felt.live else ink.QUIET
        cells["Ante"] = Text(amount(bet.ante), style)
        cells["Raise"] = Text(amount(bet.raised) * bool(bet.raised), style)
        style = "" if not bet.net else ink.GOOD if bet.net > 0 else ink.BAD
        cells["Result"] = Text(result_of(felt.hand, bet), style)
    if bankroll.excluded and not cells["Result"]:
        cells["Result"] = Text("excluded", ink.BAD)
    return cells


def _chips(felt: Felt, player: str | None) -> Text:
    bet = felt.bet_of(player) if player else None
    if not (felt.hand and bet and bet.net and bet.net > 0):
        return Text()
    return Text(" ").join(
        Text.assemble(f"{number:,}×", (amount(chip), ink.CHIPS.get(chip, ink.OTHER_CHIP)))
        for chip, number in in_chips(felt.hand.rules, bet.net)
    )
