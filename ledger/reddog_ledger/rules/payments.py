"""Claims that were made before, and payments that exceed or repeat."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reddog_ledger.rules.dispute import Dispute
from reddog_ledger.rules.meaning import postings
from reddog_ledger.rules.postings import gains
from reddog_ledger.rules.state import State
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record


class Payment(NamedTuple):
    ruling: Record
    remedy: Record
    amount: int
    """What the remedy gave the claimant or, below zero, took back."""


def alike(state: State, case: Dispute, among: Sequence[Dispute]) -> list[Dispute]:
    """This claim and the same player's others on its hand or entry, oldest first."""
    claim = case.claim
    if claim.table:
        return [case]
    same = (c for c in among if (c.claim.hand, c.claim.entry) == (claim.hand, claim.entry))
    return [c for c in same if state.player(c.claim.player).id == state.player(claim.player).id]


def payments(state: State, case: Dispute) -> Iterator[Payment]:
    ids = state.ids_of(state.player(case.claim.player).id)
    for ruling in case.records:
        if ruling.event.type == "DisputeResolved" and ruling.event.remedy:
            remedy = state.record(ruling.event.remedy)
            moved = gains(postings(remedy))
            amount = sum(moved["bankroll", id] + moved["stakes", id] for id in ids)
            yield Payment(ruling, remedy, amount)


def odd_payments(
    state: State, case: Dispute, claims: Sequence[Dispute]
) -> Iterator[tuple[Record, str]]:
    """Each of the dispute's rulings that pays too much or again, in words. `claims` are alike."""
    for paid in payments(state, case):
        pays, until = f"{case.id} pays {money(paid.amount)}", paid.ruling.position
        # A correction or a void pays what the rules say, whatever was claimed.
        if paid.remedy.event.type == "Adjusted" and paid.amount > case.claim.amount:
            yield paid.ruling, f"{pays}, which is above the claim of {money(case.claim.amount)}"
        earlier = _paid_before(state, claims, until)
        if paid.amount > 0 and earlier and paid.remedy.position not in earlier:
            yield paid.ruling, f"{pays}, a second payment after {' and '.join(earlier.values())}"


def _paid_before(state: State, claims: Sequence[Dispute], until: int) -> dict[int, str]:
    """By position, since several rulings may link to one payment."""
    found: dict[int, str] = {}
    for case in claims:
        for ruling, remedy, amount in payments(state, case):
            if amount > 0 and ruling.position < until:
                words = f"{money(amount)} under {case.id} (#{remedy.position})"
                found.setdefault(remedy.position, words)
    return found
