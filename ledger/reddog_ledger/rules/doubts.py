"""Doubts: writes that may be true, and are more likely a slip.

A doubt refuses its record unless the record says that it was accepted. `_raised_by` lists them all.
"""

from collections.abc import Iterator, Sequence

from reddog_ledger.game.odds import house_edge
from reddog_ledger.rules import approval, cash, payments, streams
from reddog_ledger.rules.state import State
from reddog_schemas.errors import Refused
from reddog_schemas.events import Event
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Doubt, DoubtKind, Record

_DOUBTFUL = {
    *("BoughtIn", "CashedOut", "Adjusted", "ChipsMoved", "ChipsTransferred", "Tipped"),
    *("SlipEntered", "DayClosed", "MonthClosed", "DisputeResolved"),
    *("PlayerAdded", "PlayerRenamed", "TableOpened", "RulesChanged", "ApprovalAsked"),
}


class Doubted(Refused):
    def __init__(self, doubts: Sequence[Doubt]) -> None:
        self.doubts = doubts
        kinds, details = sorted({each.kind for each in doubts}), [each.detail for each in doubts]
        flags = " ".join(f"--accept {kind}" for kind in kinds)
        super().__init__(
            "doubt_not_accepted",
            "There are doubts about this." if details[1:] else details[0],
            f"Nothing was written. If it is right as it stands, repeat it with {flags}.",
            details if details[1:] else (),
            accept=kinds,
        )


def check(state: State, record: Record) -> None:
    event = record.event
    if event.type == "SheetDoubted":
        # A sheet's doubts are in its layout, so each is a record, which says if it was accepted.
        if state.house.strict and not event.accepted:
            raise Doubted([Doubt(kind=event.kind, detail=event.detail)])
    elif event.type in _DOUBTFUL and state.house.format >= 3 and not record.paper:
        accepted = {each.kind for each in record.accepted or ()}
        raised = (Doubt(kind=kind, detail=detail) for kind, detail in _raised_by(state, record))
        if waiting := [each for each in raised if each.kind not in accepted]:
            raise Doubted(waiting)


def _raised_by(state: State, record: Record) -> Iterator[tuple[DoubtKind, str]]:
    event, house = record.event, state.house
    if cash.is_large(house, record) and not (house.controls or record.approver):
        yield (
            "large",
            f"{money(cash.amount_of(event))} is a large amount, above {money(house.large)}.",
        )
    for place, amount, holds in _leaving(state, event):
        if holds is not None and amount > holds:
            yield "exceeds", f"{money(amount)} is more than {place} should hold."
    match event.type:
        case "DayClosed" if event.ends:
            ends = f"{house.calendar.local(event.ends):%Y-%m-%d %H:%M}"
            then = "what is entered before then would count on the next day"
            yield "early", f"{event.day} is not over until {ends}, and {then}."
        case "MonthClosed" if periods := event.totals.get("uncounted_periods"):
            left_out = f"periods that lack a count: {periods:,}"
            yield "uncounted", f"The revenue of {event.month} would leave out {left_out}."
        case "DisputeResolved" if event.remedy:
            yield from (("repeat", f"{words}.") for words in _odd_payments(state, record))
        case "ApprovalAsked":
            for other in approval.waiting(state, record.at):
                _, asked = approval.request(state, other.position)
                if event.effect.digest == asked.effect.digest or event.command == asked.command:
                    yield "repeat", f"The same request is waiting already, as #{other.position}."
        case "PlayerAdded" | "PlayerRenamed" if event.namesake:
            yield "namesake", f"{event.player} has the name of {event.namesake}, who is excluded."
        case "TableOpened" | "RulesChanged" if (edge := house_edge(event.rules)) < 0:
            if event.type == "TableOpened" or edge != house_edge(state.table(event.table).rules):
                yield "odds", f"The odds favour the players: the house's edge is {float(edge):.1%}."


def _leaving(state: State, event: Event) -> Iterator[tuple[str, int, int | None]]:
    """Each tray or side of a drawer that pays: in words, what it pays, and what it should hold."""
    amount, kind = cash.amount_of(event), getattr(event, "kind", None)
    if (drawer := getattr(event, "drawer", None)) and (held := state.drawer_holds(drawer.opened)):
        if event.type == "CashedOut" and event.tender == "cash":
            yield f"the cash that drawer {drawer.id}", amount, held[0]
        elif event.type == "BoughtIn" or kind == "fill":
            yield f"the chips that drawer {drawer.id}", amount, held[1]
    if (event.type == "BoughtIn" or event.type == "SlipEntered") and event.period:
        if kind in (None, "credit"):
            yield f"the tray at {event.table}", amount, state.tray_holds(event.period)
    elif event.type == "Adjusted" and (tray := event.from_tray):
        yield f"the tray at {tray.table}", event.amount, state.tray_holds(tray.period)


def _odd_payments(state: State, ruling: Record) -> Iterator[str]:
    before = state.dispute(ruling.stream.removeprefix(streams.DISPUTES))
    case = before._replace(records=(*before.records, ruling))
    odd = payments.odd_payments(state, case, payments.alike(state, case, state.disputes()))
    return (words for record, words in odd if record is ruling)
