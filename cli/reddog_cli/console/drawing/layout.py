"""The whole screen, top to bottom."""

from collections.abc import Sequence

from rich.text import Text

from reddog_cli.console import preview
from reddog_cli.console.drawing import cards, footer, styles
from reddog_cli.console.drawing.seats import seats
from reddog_cli.console.line_editor import LineEditor
from reddog_cli.console.replies import Reply
from reddog_cli.console.shift import Shift
from reddog_cli.console.words import limits
from reddog_ledger.display import printable

COLUMNS, ROWS = 80, 24


def draw(shift: Shift, editor: LineEditor, reply: Reply, columns: int, rows: int) -> list[Text]:
    """Draw the screen as exactly `rows` lines of `columns` cells."""
    width, height = max(columns - 2, 20), max(rows - 1 - footer.HEIGHT, 0)
    if columns < COLUMNS or rows < ROWS:
        middle = _page([f"The table needs {COLUMNS}×{ROWS}: enlarge the window."], width, height)
    elif shift.locked:
        middle = [*[Text()] * (height // 2), Text("LOCKED".center(width), styles.GOLD)]
    elif reply.page:
        middle = _page(reply.page, width, height)
    else:
        middle = _table(shift, "" if shift.question else editor.text, width)
    middle = [*middle, *[Text()] * height][:height]
    parts = (
        ([_banner(shift, width)], styles.BANNER),
        (middle, styles.TABLE),
        (footer.footer(shift, editor, reply, width), styles.FOOTER),
    )
    return [
        Text.assemble(" ", styles.fitted(line, width), " ", style=style)
        for lines, style in parts
        for line in lines
    ][-rows:]


def _banner(shift: Shift, width: int) -> Text:
    view = shift.view
    name = styles.shortened(view.hand.hand if view.hand else view.table.table, 18)
    dealer = "" if shift.locked else f"  Dealer {styles.shortened(shift.ledger.by, 14)}"
    title = "CLOCK IN DOUBT" if view.house.clock_doubt else "RED DOG"
    return styles.spread_out(
        Text(f"{title}  {name}  {limits(view.table.rules)}"), Text(dealer), width
    )


def _table(shift: Shift, line: str, width: int) -> list[Text]:
    view = shift.view
    return [
        *cards.proof(view),
        Text(),
        *cards.upper_half(view, preview.typed_cards(view, line), width),
        *seats(view, preview.named_players(view, line), width),
    ]


def _page(lines: Sequence[str], width: int, height: int) -> list[Text]:
    page = [part for line in lines for part in footer.wrapped(Text(printable(line)), width)]
    if len(page) > height:
        page[height - 1 :] = [Text("… enlarge the window to see the rest", styles.GOLD)]
    return page
