"""Takes docs/console.svg from the real console: `python -m tests.cli.console.picture`."""

import random
import re
import tempfile
from pathlib import Path
from unittest import mock

from reddog_cli.console.shift import Shift
from reddog_ledger import Ledger
from tests.cli.console.support import SEVEN, at_the_screen, say
from tests.support import ROOT

PICTURE = ROOT / "docs" / "console.svg"


def picture(folder):
    # The same chance every time, so that the picture changes only when the console does.
    with (
        mock.patch("reddog_ledger.service.context._seed", lambda _, nonce: nonce),
        mock.patch(
            "reddog_ledger.service.context.os", mock.Mock(urandom=random.Random(1).randbytes)
        ),
        Ledger.create(Path(folder) / "reddog.db", timezone="UTC", by="dealer-1") as ledger,
    ):
        ledger.open_table("T1")
        _play_to_a_spread(Shift(ledger, "T1"))
        return _self_contained(at_the_screen(ledger, "T1", _finish_it))


def _play_to_a_spread(shift):
    for player in SEVEN:
        say(shift, f"add {player}", f"b {player} 1,000")
    say(shift, "1 25 2 10 3 50 4 5 5 35 6 15 7 20")
    while True:
        hand = say(shift, "d").hand
        if hand.status == "dealt":
            if hand.spread >= 6 and len(shift.view.last_hands) >= 5:
                return
            say(shift, "t")
        say(shift, " ")


async def _finish_it(dealer):
    await dealer.types("r 2 5\rt\r")
    return dealer.pilot.app.export_screenshot(title="reddog console T1", simplify=True)


def _self_contained(svg):
    """Rich asks the network for a font, and names its classes afresh each time."""
    svg = re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")
    svg = re.sub(r"terminal-[0-9]+", "console", svg)
    return "".join(f"{line.rstrip()}\n" for line in svg.splitlines() if line.strip())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PICTURE.write_text(picture(scratch), encoding="utf-8")
