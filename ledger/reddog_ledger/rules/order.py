"""Where a record may stand: in which stream, at which version, and after which record."""

from typing import TYPE_CHECKING

from reddog_ledger.game import play
from reddog_ledger.rules import authority, streams
from reddog_schemas.errors import Refused
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

_ANTES = "AntePlaced", "SpotAntePlaced"
_DUE_IN_A_MERGE = {
    "PlayerLinked": ("PlayerMerged", "MergeUndone"),
    "BalanceCarried": ("BalanceCarried", "HandCorrected", "HandVoided", "Reversed"),
}


def check_stream(state: "State", record: Record) -> None:
    if not streams.belongs(record.event, record.stream):
        raise Refused("wrong_stream", f"{record.event.type} has no place in {record.stream}.")


def check_version(state: "State", record: Record) -> None:
    if record.version != state.next_version(record.stream, record.position):
        raise Refused("stream_gap", "The record does not follow on in its stream.")


def check_finished(state: "State", following: Record | None) -> None:
    """A command writes all of its records or none. `following` is None at the end of the log.

    What is wrong is the last record so far, which is left without the rest of its command.
    """
    last = state.previous
    if last is None or (following and following.position != last.position + 1):
        return
    next_type = following and following.event.type
    together = following is not None and (following.at, following.by) == (last.at, last.by)
    if last.paper and not (following and together and _may_follow_paper(following)):
        raise Refused(
            "not_imported", "The record is marked as paper, and no import accounts for it."
        )
    if due := _due_in_hand(state, last):
        same_hand = following and following.stream == last.stream
        if not (following and same_hand and next_type in due and following.paper == last.paper):
            cause = f"{streams.hand_in(last.stream)} stops short of {' or '.join(due)}."
            raise Refused("hand_differs", cause)
    elif last.event.type in _DUE_IN_A_MERGE:
        if next_type not in _DUE_IN_A_MERGE[last.event.type]:
            raise Refused("wrong_merge", "The record is part of a merge, and the rest is missing.")
    elif last.event.type == "StaffAdded":
        if not state.house.controls and next_type != "ControlsTurnedOn":
            raise Refused("not_authorised", "The first manager did not turn the controls on.")
    elif authority.is_only_a_remedy(state, last):
        ruling = following.event if following and together else None
        if not (ruling and ruling.type == "DisputeResolved" and ruling.remedy == last.position):
            raise Refused("not_authorised", f"{last.by} may do that only to resolve a dispute.")


def _may_follow_paper(record: Record) -> bool:
    return bool(record.paper) or record.event.type == "SheetImported"


def _due_in_hand(state: "State", last: Record) -> tuple[str, ...]:
    """The events of which one must come next, or none if the hand may rest here."""
    type = last.event.type
    if last.event.type == "HandOpened":
        # A commitment may be shown before anyone bets.
        return () if last.event.commitment else _ANTES
    if type == "ThirdCardDrawn":
        return ("Settled",)
    if type in ("CardsDealt", "CardsRetyped") and (due := play.due_after_deal(state.hand_of(last))):
        return (due,)
    if last.paper and type in (*_ANTES, "CardsDealt", "Raised"):
        return *_ANTES, "CardsDealt", "Raised", "ThirdCardDrawn"
    return ()
