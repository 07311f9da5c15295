"""A house to import into, a few small sheets, and what must come of importing one."""

from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import get_args

import pytest

from reddog_ledger import BadInput, Refused
from reddog_schemas.record import DoubtKind
from tests.sheets.saving import records


def at(hour, minute=0):
    return datetime.fromisoformat(DAY) + timedelta(hours=hour, minutes=minute)


def dated(*moments, headings=("date", "time")):
    """Buy-ins of 10, 20, 30... by p1, each with its date and its time in two cells."""
    return [["slip", *headings, "player", "type", "amount"]] + [
        [n, *m, "p1", "buy-in", 10 * n] for n, m in enumerate(moments, 1)
    ]


def on_day(slips):
    return {1000 * n: DAY for n in range(1, slips + 1)}


DAY, DATE, CAGE = "2026-03-14", date(2026, 3, 14), "slip,time,player,type,amount"
HEAD, HANDS = (
    CAGE.split(","),
    [*("table", "hand", "time", "player", "ante", "raise"), "card1", "card2", "card3"],
)
TWO = [HEAD, [1, at(20), "p1", "buy-in", 25], [2, at(21), "p2", "buy-in", 40]]
BOTH = {"p1": 2500, "p2": 4000}
SAVED_AS_0 = (r"</f><v ?/>|</f><v></v>", "</f><v>0</v>")

SEATS = [
    HANDS,
    ["T1", 1, at(20), "p1", 10, 10, "5h", "9c", "7d"],
    ["T1", 2, at(21), "p2", 20, 0, "2h", "9c", "Kd"],
]
PLAYERS = [["id", "name"], ["p3", "Ada Sample"], ["p4", "Bo Example"]]
SHEETS = {"players": PLAYERS, "cage": TWO, "hands": SEATS}


def changed(rows, number, **cells):
    """The sheet with other cells in one row, which is numbered as a spreadsheet does it."""
    row = list((dict(zip(rows[0], rows[number - 1], strict=True)) | cells).values())
    return [*rows[: number - 1], row, *rows[number:]]


def beside(rows, heading, *cells):
    """The sheet with one more column."""
    return [[*row, cell] for row, cell in zip(rows, (heading, *cells), strict=True)]


def written(content):
    file = Path(f"sheet{content[0]}")
    file.write_bytes(content[1])
    return file


def expect(house, sheet, content, *, refused=None, doubted=None, options=None, **right):
    """Import a file. It is `refused`, or `doubted` until that is accepted, or else taken as it is.

    `right` may give `balances` in cents, the gaming `days` of slips by their amounts, the `names`
    of new players, and each player's `cash` in.
    """
    head = house.info().head
    run = partial(getattr(house, f"import_{sheet}"), written(content), **options or {})
    if refused or doubted:
        with pytest.raises((BadInput, Refused), match=refused or doubted) as refusal:
            run()
        assert house.info().head == head
        assert (refusal.value.code == "doubt_not_accepted") == bool(doubted)
    if refused:
        return None
    done = run(accept=get_args(DoubtKind) if doubted else ())
    assert done.added
    assert {name: _FOUND[name](house) for name in right} == right
    return done


def _cash(house):
    cash = [r.event for r in records(house, "BoughtIn") if r.event.tender == "cash"]
    return {e.player: sum(each.amount for each in cash if each.player == e.player) for e in cash}


_FOUND = {
    "balances": lambda house: {
        b.player: b.balance for b in house.bankrolls().bankrolls if b.balance
    },
    "names": lambda house: {b.player: b.name for b in house.bankrolls().bankrolls if b.name},
    "days": lambda house: {r.event.amount: str(r.day) for r in records(house, "BoughtIn")},
    "cash": _cash,
}
