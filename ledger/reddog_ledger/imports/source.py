"""The slip or hand that records come from."""

from datetime import date
from typing import Literal, NamedTuple

from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_schemas.events import Event
from reddog_schemas.events.house import Irregularity
from reddog_schemas.record import Paper, Ref


class Source(NamedTuple):
    name: str
    day: date
    paper: Paper
    hand: str | None = None

    def draft(self, stream: str, event: Event, ref: Ref | None = None) -> Draft:
        return Draft(stream, event, self.paper, ref)

    def irregular(
        self, kind: Literal["overdraft", "limits", "excluded", "mispaid"], player: str, what: str
    ) -> Draft:
        detail = f"{self.name} of {self.day}: {what}"
        found = Irregularity(kind=kind, player=player, detail=detail, hand=self.hand)
        return self.draft(streams.IMPORTS, found)
