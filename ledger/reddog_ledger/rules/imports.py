"""Records from paper. They have already happened, so funds, limits and exclusions cannot refuse
them; in return they must come in an import, which lists what was irregular."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING

from reddog_ledger.rules.house import House
from reddog_ledger.rules.meaning import postings
from reddog_ledger.rules.postings import gains
from reddog_ledger.rules.refs import PAPER_REFS
from reddog_schemas.errors import Refused
from reddog_schemas.events.cage import BoughtIn, CashedOut
from reddog_schemas.events.hand import AntePlaced, Raised, SpotAntePlaced
from reddog_schemas.events.house import SheetImported
from reddog_schemas.money import format_money
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

_KIND_OF_ENTRY = {"BoughtIn": "cage", "CashedOut": "cage", "Settled": "hands"}
_PLAY = ("HandOpened", "AntePlaced", "SpotAntePlaced", "CardsDealt", "Raised", "ThirdCardDrawn")
_MAY_BE_PAPER = (*_KIND_OF_ENTRY, *_PLAY, "Irregularity", "SheetDoubted")
_CLOCK_MAY_STEP_BACK = timedelta(hours=1)
"""A sheet's times are held to the clock as it is read, which is a while before it is written."""


@dataclass
class PaperRun:
    """The records of one import so far. It grows in place, as an import can have a million."""

    entries: Counter[str] = field(default_factory=Counter)
    moved: Counter[str] = field(default_factory=Counter)
    played: set[str] = field(default_factory=set)
    irregularities: Counter[tuple[str, str]] = field(default_factory=Counter)
    doubts: set[str] = field(default_factory=set)
    largest: int = 0


def evolve(run: PaperRun | None, record: Record) -> PaperRun:
    run, event = run or PaperRun(), record.event
    if isinstance(event, BoughtIn | AntePlaced | SpotAntePlaced):
        run.played.add(event.player)
    elif event.type == "Irregularity":
        run.irregularities[event.kind, event.player] += 1
    elif event.type == "SheetDoubted":
        run.doubts.add(event.kind)
    if isinstance(event, BoughtIn | CashedOut | AntePlaced | SpotAntePlaced | Raised):
        run.largest = max(run.largest, event.amount)
    if event.type in _KIND_OF_ENTRY:
        run.entries[_KIND_OF_ENTRY[event.type]] += 1
        for (book, player), gain in gains(postings(record)).items():
            if book in ("bankroll", "stakes"):
                run.moved[player] += gain
    return run


def check_mark(state: "State", record: Record) -> None:
    """Only what a sheet can hold is marked `paper`, and each slip and hand has the sheet's ref."""
    type, paper = record.event.type, record.paper
    has_paper_ref = bool(record.ref and record.ref.key.startswith(PAPER_REFS))
    if not (paper or has_paper_ref or type == "Irregularity"):
        return
    if not paper or type not in _MAY_BE_PAPER or has_paper_ref != (type in _KIND_OF_ENTRY):
        raise Refused("not_imported", "The record is not marked as an import marks its records.")
    if paper.at > record.at + _CLOCK_MAY_STEP_BACK:
        raise Refused(
            "in_the_future", "The record's time on paper had not come when it was entered."
        )


def check(state: "State", record: Record) -> None:
    if (done := record.event).type == "SheetImported":
        run = state.paper_run or PaperRun()
        _check_totals(run, done)
        if state.house.strict and is_large(state.house, run.largest) and "large" not in run.doubts:
            cause = f"The import lists nothing as large for {format_money(run.largest)}."
            raise Refused("unlisted_irregularity", cause)
        owing = (id for id, moved in run.moved.items() if moved < 0 and state.balance(id) < 0)
        barred = (id for id in run.played if state.player(id).excluded_on(record.day))
        for kind, players in ("overdraft", owing), ("excluded", barred):
            if unlisted := sorted(id for id in players if not run.irregularities[kind, id]):
                cause = f"The import lists nothing as {kind} for {', '.join(unlisted[:10])}."
                raise Refused("unlisted_irregularity", cause)


def is_large(house: House, amount: int) -> bool:
    return amount > house.large


def _check_totals(run: PaperRun, done: SheetImported) -> None:
    entries = Counter() if done.kind == "players" else Counter({done.kind: done.added})
    if (run.entries, run.irregularities.total()) != (entries, done.irregularities):
        raise Refused(
            "not_imported", "The record's totals are not those of the paper records before it."
        )
