"""The strict controls. They refuse what a house may otherwise do, so the house chooses them."""

from typing import TYPE_CHECKING

from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.game.hand import hands_with
from reddog_ledger.rules import authority, cash, drawer, streams
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.hand import AntePlaced, SpotAntePlaced
from reddog_schemas.record import Record
from reddog_schemas.text import id_key

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

_COUNTS = ("TableOpened", "TableClosed", "TrayCounted", "TrayRecounted", "SlipEntered")
_DRAWER_COUNTS = ("DrawerOpened", "DrawerClosed")


def check(state: "State", record: Record) -> None:
    """A missing approver is refused last, so that none is called to what cannot succeed."""
    if not state.house.strict or record.paper:
        return
    event = record.event
    match event.type:
        case "AntePlaced" | "SpotAntePlaced":
            _check_one_table(state, record, event)
        case "HandCorrected" | "HandVoided" if event.before and record.approver:
            _check_impartial(state, record.stream, record.approver)
        case "BoughtIn" | "CashedOut" | "SlipEntered":
            _check_cage_entry(state, record)
    if state.house.controls and not record.approver:
        if event.type in _COUNTS or event.type in _DRAWER_COUNTS:
            raise authority.approval_required("Under strict controls, a count")
        if event.type != "ChipsMoved" and cash.is_large(state.house, record):
            raise authority.approval_required("Under strict controls, a large amount")


def _check_cage_entry(state: "State", record: Record) -> None:
    if drawer.is_missing_from(record.event):
        raise Refused(
            "drawer_required",
            "Under strict controls, that goes through an open drawer.",
            "Name it with --drawer or REDDOG_DRAWER.",
            steps=[step("drawer list", purpose="See")],
        )
    if cash.needs_identity(state, record):
        player = getattr(record.event, "player", "")
        # A guest is added by the same command, and so would not be there to identify.
        is_guest = state.record(state.position).event.type == "PlayerAdded" and not state.is_stored
        raise Refused(
            "identity_required",
            "That cash would make the player reportable, and nobody has seen their document.",
            "Add them as a player first." if is_guest else "",
            steps=[step("player identify", "ID" if is_guest else player, "--document", "TEXT")],
        )


def _check_one_table(state: "State", record: Record, ante: AntePlaced | SpotAntePlaced) -> None:
    if not ante.amount:
        return
    for other in hands_with(ante.player, state.open_hands()):
        if streams.hand(other.id) != record.stream:
            raise Refused(
                "stake_elsewhere",
                f"{ante.player} has a stake in play at {other.table}.",
                "That hand must end, or the ante be taken back, before they bet here.",
                figures={"player": ante.player, "hand": other.id},
            )


def _check_impartial(state: "State", stream: str, approver: str) -> None:
    played = (each for each in state.stream(stream) if each.event.type not in CORRECTIONS)
    if any(id_key(each.by) == id_key(approver) for each in played):
        raise Refused(
            "approver_dealt",
            f"{approver} dealt {streams.hand_in(stream)}, and so cannot approve a change to it.",
            "Call another supervisor or manager.",
        )
