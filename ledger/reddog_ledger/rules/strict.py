"""The strict controls. They refuse what a house may otherwise do, so the house chooses them."""

from typing import TYPE_CHECKING

from reddog_ledger.errors import Refused
from reddog_ledger.rules import authority, streams
from reddog_ledger.text import id_key
from reddog_schemas.events.hand import AntePlaced
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

_COUNTS = ("TableOpened", "TableClosed", "TrayCounted", "TrayRecounted", "SlipEntered")
_CORRECTIONS = ("HandCorrected", "HandVoided")


def check(state: "State", record: Record) -> None:
    if not state.house.strict or record.paper:
        return
    event = record.event
    if event.type == "AntePlaced":
        _check_one_table(state, record, event)
    elif event.type == "HandCorrected" or event.type == "HandVoided":
        if event.before and record.approver:
            _check_impartial(state, record.stream, record.approver)
    elif event.type in _COUNTS and state.house.controls and not record.approver:
        raise authority.approval_required("Under strict controls, a count")


def _check_one_table(state: "State", record: Record, ante: AntePlaced) -> None:
    if not ante.amount:
        return
    for table in state.tables():
        other = state.open_hand(table.id) if table.is_open else None
        if other and streams.hand(other.id) != record.stream and ante.player in other.antes:
            raise Refused(
                "stake_elsewhere",
                f"{ante.player} has a stake in play at {table.id}.",
                "That hand must end, or the ante be taken back, before they bet here.",
                figures={"player": ante.player, "hand": other.id},
            )


def _check_impartial(state: "State", stream: str, approver: str) -> None:
    played = (each for each in state.stream(stream) if each.event.type not in _CORRECTIONS)
    if any(id_key(each.by) == id_key(approver) for each in played):
        raise Refused(
            "approver_dealt",
            f"{approver} dealt {streams.hand_in(stream)}, and so cannot approve a change to it.",
            "Call another supervisor or manager.",
        )
