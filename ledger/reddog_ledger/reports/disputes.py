"""A dispute, as it stands or as it stood."""

from datetime import timedelta

from reddog_ledger.books.books import Books
from reddog_ledger.game.hand import players_in
from reddog_ledger.reports.receipts import entry
from reddog_ledger.rules.dispute import Dispute
from reddog_schemas.answers.checks import DisputeView


def dispute_view(
    books: Books, case: Dispute, checkpoint: str | None = None, warnings: tuple[str, ...] = ()
) -> DisputeView:
    local, claim, opened = books.house.calendar.local, case.claim, case.records[0].at
    seated = players_in(books.hand(claim.hand, until=case.records[-1].position))
    if not set(seated) & set(books.ids_of(claim.player)):
        warnings += (f"The log shows no ante of {claim.player}'s in {claim.hand}.",)
    if claim.needs_notice and not case.notified:
        warnings += (f"{case.id} needs notice to the regulator: reddog dispute notice {case.id}",)
    return DisputeView(
        dispute=case.id,
        hand=claim.hand,
        player=claim.player,
        amount=claim.amount,
        claim=claim.claim,
        opened=local(opened),
        age_hours=max(0, ((case.resolved_at or books.now) - opened) // timedelta(hours=1)),
        replay_ok=claim.replay_ok,
        verdict=claim.verdict,
        needs_notice=claim.needs_notice,
        notified=local(case.notified) if case.notified else None,
        ruling=case.resolution.ruling if case.resolution else None,
        remedy=case.resolution.remedy if case.resolution else None,
        events=tuple(entry(books, record) for record in case.records),
        checkpoint=checkpoint,
        warnings=warnings,
    )
