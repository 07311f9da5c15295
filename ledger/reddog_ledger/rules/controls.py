"""The house's controls: second persons, drawers and identification.

They bind every record from format 3 on. In format 2 they bound only a house that chose them.
"""

from typing import TYPE_CHECKING

from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.game.hand import hands_with
from reddog_ledger.rules import authority, cash, drawer, streams
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.hand import AntePlaced, SpotAntePlaced
from reddog_schemas.record import Record
from reddog_schemas.text import id_key

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


def check(state: "State", record: Record) -> None:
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
        if _is_a_count(event, state.house.format):
            raise authority.approval_required("A count")
        if cash.is_large(state.house, record) and (
            state.house.format >= 3 or event.type != "ChipsMoved"
        ):
            raise authority.approval_required("A large amount")


def _is_a_count(event: Event, format: int) -> bool:
    if event.type == "TableOpened" or event.type == "TableClosed":
        return event.tray is not None or format < 3
    return event.type in (
        "TrayCounted",
        "TrayRecounted",
        "SlipEntered",
        "DrawerOpened",
        "DrawerClosed",
    )


def _check_cage_entry(state: "State", record: Record) -> None:
    if drawer.is_missing_from(record.event) and (state.house.format < 3 or state.drawers()):
        open_now = [each.id for each in state.drawers() if each.is_open]
        to_open = step("drawer open", "ID", "--cash", "AMOUNT", "--chips", "AMOUNT")
        raise Refused(
            "drawer_required",
            f"That goes through an open drawer. Open now: {', '.join(open_now) or 'none'}.",
            "Name it with --drawer or REDDOG_DRAWER." if open_now else "",
            steps=[] if open_now else [to_open],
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
