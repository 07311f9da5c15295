"""The currency transaction reports that have been filed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reddog_ledger.rules import player, streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.values.calendar import YEARS
from reddog_schemas.commands.compliance import RecordFiling
from reddog_schemas.errors import Refused
from reddog_schemas.events.house import CashReportFiled
from reddog_schemas.record import Record
from reddog_schemas.text import free_text

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


def filings(state: State, id: str) -> list[tuple[Record, CashReportFiled]]:
    """A player's filings under any of their ids, oldest first."""
    records = (each for own in state.ids_of(id) for each in state.stream(streams.filings(own)))
    in_order = sorted(records, key=lambda record: record.position)
    return [(each, each.event) for each in in_order if each.event.type == "CashReportFiled"]


def decide(state: State, command: RecordFiling) -> Iterator[Draft]:
    id = state.player(command.player).id
    filed = CashReportFiled(player=id, day=command.day, number=command.number)
    yield Draft(streams.filings(id), filed)


def check(state: State, record: Record) -> None:
    """A day that is not reportable here may be filed, as the house's other games can make it so."""
    if (filed := record.event).type != "CashReportFiled":
        return
    player.registered(state, filed.player)
    free_text(filed.number, "number", required=True)
    if filed.day > record.day or filed.day.year not in YEARS:
        cause = f"No cash can have been reported for {filed.day}."
        raise Refused("wrong_day", cause, "Give the gaming day on which the cash moved.")
    earlier = [each.number for _, each in filings(state, filed.player) if each.day == filed.day]
    if earlier[-1:] == [filed.number]:
        cause = f"{filed.number} is on record already for {filed.player} on {filed.day}."
        raise Refused("no_change", cause, "For an amended report, give its own number.")
