"""The whole screen, top to bottom."""

from collections.abc import Sequence
from itertools import accumulate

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
_USUAL_FOOTER = 5


def draw(shift: Shift, editor: LineEditor, reply: Reply, columns: int, rows: int) -> list[Text]:
    """Draw the screen as exactly `rows` lines of `columns` cells."""
    width = _width(columns)
    bottom = footer.footer(shift, editor, reply, width)
    height = max(rows - 1 - len(bottom), 0)
    if columns < COLUMNS or rows < ROWS:
        middle = _wrapped([f"The table needs {COLUMNS}×{ROWS}: enlarge the window."], width)
    elif shift.locked:
        middle = [*[Text()] * (height // 2), Text("LOCKED".center(width), styles.GOLD)]
    elif reply.page:
        rest = rest_of_page(reply.page, columns, rows)
        middle = _wrapped(reply.page[: len(reply.page) - len(rest)], width)
        middle += [Text("Press Space for more.", styles.GOLD)] * bool(rest)
    else:
        middle = _table(shift, "" if shift.question else editor.text, width, height)
    middle = [*middle, *[Text()] * height][:height]
    parts = (
        ([_banner(shift, width)], styles.BANNER),
        (middle, styles.TABLE),
        (bottom, styles.FOOTER),
    )
    return [
        Text.assemble(" ", styles.fitted(line, width), " ", style=style)
        for lines, style in parts
        for line in lines
    ][-rows:]


def rest_of_page(page: tuple[str, ...], columns: int, rows: int) -> tuple[str, ...]:
    """The lines of a page that do not fit on its first screen."""
    room = rows - 1 - _USUAL_FOOTER - 1
    heights = accumulate(len(_wrapped([line], _width(columns))) for line in page)
    return page[max(1, sum(height <= room for height in heights)) :]


def _width(columns: int) -> int:
    return max(columns - 2, 20)


def _banner(shift: Shift, width: int) -> Text:
    view = shift.view
    name = styles.shortened(view.hand.hand if view.hand else view.table.table, 18)
    dealer = "" if shift.locked else f"  Dealer {styles.shortened(shift.ledger.by, 14)}"
    title = "CLOCK IN DOUBT" if view.house.clock_doubt else "RED DOG"
    stakes = limits(view.rules)
    if view.rules != view.table.rules:
        stakes += f", next {limits(view.table.rules).removeprefix('ante ')}"
    return styles.spread_out(Text(f"{title}  {name}  {stakes}"), Text(dealer), width)


def _table(shift: Shift, line: str, width: int, height: int) -> list[Text]:
    """Short of room, the gaps go first and then the top lines, so that the seats always show."""
    view = shift.view
    top = cards.proof(view)
    if view.house.clock_doubt:
        top += footer.wrapped(Text(printable(view.house.clock_doubt), styles.BAD), width)
    upper = cards.upper_half(view, preview.typed_cards(view, line), width)
    room = height - sum(map(bool, top)) - len(upper)
    lower = seats(view, preview.named_bets(view, line), width, room)
    spare = height - len(top) - len(upper) - len(lower)
    top = top if spare >= 0 else list(filter(None, top))
    gaps = [Text()] * (spare > 0), [Text()] * (spare > 1)
    return [*top, *gaps[0], *upper, *gaps[1], *lower][-max(height, 1) :]


def _wrapped(lines: Sequence[str], width: int) -> list[Text]:
    return [part for line in lines for part in footer.wrapped(Text(printable(line)), width)]
