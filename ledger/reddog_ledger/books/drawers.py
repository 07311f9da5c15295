"""What a drawer should hold, against what was counted in it."""

from collections import Counter

from reddog_ledger.projections import entries
from reddog_ledger.rules.counts import difference
from reddog_ledger.rules.state import State
from reddog_ledger.store.database import Database
from reddog_schemas.answers.cage import DrawerLine
from reddog_schemas.events.drawer import DrawerEvent

_CHIPS_GAINED = {"buy-in": -1, "cash-out": 1, "fill": -1, "credit": 1}


def drawer_line(db: Database, state: State, opened: int, until: int | None = None) -> DrawerLine:
    """The drawer that was opened at this position, as it stood at the position `until`."""
    counts: dict[int, DrawerEvent] = {}
    gained, first = Counter[str](), state.record(opened)
    for row in entries.of_drawer(db, opened):
        if until and row.position > until:
            break
        if way := _CHIPS_GAINED.get(row.kind):
            gained["chips"] += way * row.amount
            if row.tender:
                gained["cash" if row.tender == "cash" else "other"] -= way * row.amount
        elif isinstance(count := state.record(row.position).event, DrawerEvent):
            counts[count.position if count.type == "DrawerRecounted" else row.position] = count
    opener = counts.pop(opened)
    closed, closer = counts.popitem() if counts else (None, None)
    cash, chips = opener.cash + gained["cash"], opener.chips + gained["chips"]
    closing_cash, closing_chips = (closer.cash, closer.chips) if closer else (None, None)
    return DrawerLine(
        drawer=opener.drawer,
        day=first.day,
        opened=opened,
        closed=closed,
        opening_cash=opener.cash,
        expected_cash=cash,
        closing_cash=closing_cash,
        cash_over_short=difference(closing_cash, cash),
        opening_chips=opener.chips,
        expected_chips=chips,
        closing_chips=closing_chips,
        chips_over_short=difference(closing_chips, chips),
        other_tender=gained["other"],
    )
