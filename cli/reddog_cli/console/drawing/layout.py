"""The whole screen, top to bottom."""

from collections.abc import Sequence

from rich.text import Text

from reddog_cli.console import foresight
from reddog_cli.console.drawing import cards, ink, rail
from reddog_cli.console.drawing.seats import seats
from reddog_cli.console.entry import Entry
from reddog_cli.console.replies import Reply
from reddog_cli.console.shift import Shift
from reddog_cli.console.words import limits
from reddog_ledger.text import printable

COLUMNS, ROWS = 80, 24


def draw(shift: Shift, entry: Entry, reply: Reply, columns: int, rows: int) -> list[Text]:
    """Exactly `rows` lines of `columns` cells."""
    width, height = max(columns - 2, 20), max(rows - 1 - rail.HEIGHT, 0)
    if columns < COLUMNS or rows < ROWS:
        middle = _page([f"The table needs {COLUMNS}×{ROWS}: enlarge the window."], width, height)
    elif shift.locked:
        middle = [*[Text()] * (height // 2), Text("LOCKED".center(width), ink.GOLD)]
    elif reply.page:
        middle = _page(reply.page, width, height)
    else:
        middle = _table(shift, "" if shift.question else entry.text, width)
    middle = [*middle, *[Text()] * height][:height]
    parts = (
        ([_banner(shift, width)], ink.BANNER),
        (middle, ink.FELT),
        (rail.rail(shift, entry, reply, width), ink.RAIL),
    )
    return [
        Text.assemble(" ", ink.fitted(line, width), " ", style=style)
        for lines, style in parts
        for line in lines
    ][-rows:]


def _banner(shift: Shift, width: int) -> Text:
    felt = shift.felt
    name = ink.shortened(felt.hand.hand if felt.hand else felt.table.table, 18)
    dealer = "" if shift.locked else f"  Dealer {ink.shortened(shift.ledger.by, 14)}"
    return ink.spread_out(Text(f"RED DOG  {name}  {limits(felt.table.rules)}"), Text(dealer), width)


def _table(shift: Shift, line: str, width: int) -> list[Text]:
    felt = shift.felt
    return [
        *cards.proof(felt),
        Text(),
        *cards.upper_half(felt, foresight.typed_cards(felt, line), width),
        *seats(felt, foresight.named_players(felt, line), width),
    ]


def _page(lines: Sequence[str], width: int, height: int) -> list[Text]:
    page = [part for line in lines for part in rail.wrapped(Text(printable(line)), width)]
    if len(page) > height:
        page[height - 1 :] = [Text("… enlarge the window to see the rest", ink.GOLD)]
    return page
