"""The colours, and text cut to fit."""

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from reddog_ledger.display import printable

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
