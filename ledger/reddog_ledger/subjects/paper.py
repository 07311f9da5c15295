"""Records from paper.

They have already happened, so funds, limits and exclusions cannot refuse them. In return they must
come in an import, which lists what was irregular.
"""

from collections import Counter
from datetime import timedelta
from typing import Any, TypeVar

from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.folded import KIND_OF_ENTRY, PaperRun
from reddog_ledger.state.guards import is_large_on_paper
from reddog_ledger.state.refs import PAPER_REFS
from reddog_ledger.state.rule import Doubted, NoMoney, Rule, Rulebook
from reddog_ledger.state.state import State
from reddog_schemas.errors import Refused
from reddog_schemas.events.house import Irregularity, SheetDoubted, SheetImported
from reddog_schemas.money import format_money
from reddog_schemas.record import Doubt, Record

E = TypeVar("E", bound=Irregularity | SheetDoubted | SheetImported)


_PLAY = ("HandOpened", "AntePlaced", "SpotAntePlaced", "CardsDealt", "Raised", "ThirdCardDrawn")
_MAY_BE_PAPER = (*KIND_OF_ENTRY, *_PLAY, "Irregularity", "SheetDoubted")
_CLOCK_MAY_STEP_BACK = timedelta(hours=1)
"""A sheet's times are held to the clock as it is read, which is a while before it is written."""


class _ImportRule(NoMoney[E]):
    duty = Duty.IMPORT

    def stream(self, event: E) -> str:
        return streams.IMPORTS


class IrregularityRule(_ImportRule[Irregularity]):
    def exception_of(self, event: Irregularity) -> str:
        return event.kind

    def sentence(self, event: Irregularity) -> str:
        return event.detail

    def check(self, state: State, record: Record, event: Irregularity) -> None:
        if not record.paper:
            raise _not_marked()


class SheetDoubtedRule(_ImportRule[SheetDoubted]):
    exception = "sheet doubt"

    def sentence(self, event: SheetDoubted) -> str:
        return event.detail + (f" Accepted as {event.kind}." if event.accepted else "")

    def check(self, state: State, record: Record, event: SheetDoubted) -> None:
        """A sheet's doubts are in its layout, so each is a record that says if it is accepted."""
        if state.house.strict and not event.accepted:
            raise Doubted([Doubt(kind=event.kind, detail=event.detail)])


class SheetImportedRule(_ImportRule[SheetImported]):
    exception = "sheet imported"

    def sentence(self, event: SheetImported) -> str:
        return f"Sheet of {event.kind} imported: {event.added} new, {event.skipped} known"

    def check(self, state: State, record: Record, event: SheetImported) -> None:
        run = state.paper_run or PaperRun()
        entries = Counter() if event.kind == "players" else Counter({event.kind: event.added})
        if (run.entries, run.irregularities.total()) != (entries, event.irregularities):
            cause = "The record's totals are not those of the paper records before it."
            raise Refused("not_imported", cause)
        if (
            state.house.strict
            and is_large_on_paper(state.house, run.largest)
            and "large" not in run.doubts
        ):
            cause = f"The import lists nothing as large for {format_money(run.largest)}."
            raise Refused("unlisted_irregularity", cause)
        owing = (id for id, moved in run.moved.items() if moved < 0 and state.balance(id) < 0)
        barred = (id for id in run.played if state.player(id).excluded_on(record.day))
        for kind, players in ("overdraft", owing), ("excluded", barred):
            if unlisted := sorted(id for id in players if not run.irregularities[kind, id]):
                cause = f"The import lists nothing as {kind} for {', '.join(unlisted[:10])}."
                raise Refused("unlisted_irregularity", cause)


def check_mark(state: State, record: Record, rule: Rule[Any]) -> None:
    """Only what a sheet can hold is marked `paper`, and each slip and hand has the sheet's ref."""
    type, paper = record.event.type, record.paper
    has_paper_ref = bool(record.ref and record.ref.key.startswith(PAPER_REFS))
    if not (paper or has_paper_ref):
        return
    if not paper or type not in _MAY_BE_PAPER or has_paper_ref != (type in KIND_OF_ENTRY):
        raise _not_marked()
    if paper.at > record.at + _CLOCK_MAY_STEP_BACK:
        cause = "The record's time on paper had not come when it was entered."
        raise Refused("in_the_future", cause)


def check_accounted_for(following: Record | None) -> None:
    """After a record from paper, the same command must go on, or end its import."""
    if not (following and (following.paper or following.event.type == "SheetImported")):
        cause = "The record is marked as paper, and no import accounts for it."
        raise Refused("not_imported", cause)


def _not_marked() -> Refused:
    return Refused("not_imported", "The record is not marked as an import marks its records.")


RULES: Rulebook = {
    Irregularity: IrregularityRule(),
    SheetDoubted: SheetDoubtedRule(),
    SheetImported: SheetImportedRule(),
}
