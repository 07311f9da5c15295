"""What a claim can be about: a hand, a buy-in or cash-out, or a table with no hand known."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.game.hand import table_of
from reddog_ledger.rules import streams
from reddog_ledger.rules.spelling import check_spelling
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events.dispute import DisputeOpened
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


def check_one_subject(claim: DisputeOpened) -> None:
    named = [each for each in (claim.hand or None, claim.entry, claim.table) if each is not None]
    if len(named) != 1 or (claim.around and claim.table is None):
        raise BadInput(
            "bad_usage",
            "A dispute is about one hand, one buy-in or cash-out, or one table.",
            "Only a table takes a time.",
        )


def check_subject(state: State, claim: DisputeOpened, now: datetime) -> None:
    check_one_subject(claim)
    if claim.hand:
        check_spelling(claim.hand, state.hand(claim.hand).id, "hand")
    elif claim.table is not None:
        check_spelling(claim.table, state.table(claim.table).id, "table")
        if claim.around and claim.around > now:
            raise Refused("in_the_future", "That time has not come yet.", "Check --around.")
    elif claim.entry and state.record(claim.entry).event.type not in ("BoughtIn", "CashedOut"):
        raise Refused(
            "no_receipt",
            f"Record {claim.entry} is neither a buy-in nor a cash-out.",
            steps=[step("report statement", claim.player, purpose="Their numbers are in")],
        )


def earliest(state: State, claim: DisputeOpened) -> tuple[datetime, str]:
    """The time before which there was nothing to dispute, and what happened then."""
    if claim.hand:
        return state.hand_records(claim.hand)[0].happened, f"{claim.hand} was played"
    if claim.entry:
        return state.record(claim.entry).happened, f"entry #{claim.entry} was made"
    opened = state.stream(streams.table(claim.table or ""))[0]
    return opened.happened, f"{claim.table} was first opened"


def check_remedy(state: State, claim: DisputeOpened, record: Record) -> None:
    event = record.event
    if event.type == "Adjusted" and state.player(event.player) == state.player(claim.player):
        return
    if event.type == "Reversed" and event.position == claim.entry:
        return
    hand = streams.hand_in(record.stream) if event.type in CORRECTIONS else None
    if hand and (hand == claim.hand or table_of(hand) == claim.table):
        return
    if claim.hand:
        does, see = f"corrects {claim.hand}", step("hand show", claim.hand, purpose="See")
    else:
        does = f"reverses #{claim.entry}" if claim.entry else f"corrects a hand at {claim.table}"
        see = step("report exceptions", purpose="See")
    cause = f"Record {record.position} neither {does} nor adjusts {claim.player}'s bankroll."
    raise Refused("wrong_remedy", cause, steps=[see])
