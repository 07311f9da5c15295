"""A dispute, as it stands or as it stood."""

from datetime import date, timedelta

from reddog_ledger.books.books import Books
from reddog_ledger.game.hand import players_in
from reddog_ledger.reports.receipts import entry
from reddog_ledger.rules.dispute import Dispute, as_it_stood
from reddog_schemas.answers.checks import DisputeView
from reddog_schemas.answers.reports import NoticeOwed


def dispute_view(
    books: Books, case: Dispute, checkpoint: str | None = None, warnings: tuple[str, ...] = ()
) -> DisputeView:
    local, claim, opened = books.house.calendar.local, case.claim, case.records[0].at
    seated = players_in(books.hand(claim.hand, until=case.records[-1].position))
    if not set(seated) & set(books.ids_of(claim.player)):
        warnings += (f"The log shows no ante of {claim.player}'s in {claim.hand}.",)
    if case.owes_notice:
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


def notices_owed(books: Books, day: date, close: int | None) -> tuple[NoticeOwed, ...]:
    """For the disputes of this day and earlier ones, as they stood at the day's close."""
    opened = (case for case in books.disputes() if case.records[0].day <= day)
    return tuple(
        NoticeOwed(
            dispute=case.id,
            hand=case.claim.hand,
            opened=case.records[0].day,
            claimed=case.claim.amount,
            resolved=case.resolution is not None,
        )
        for case in (as_it_stood(each, close or books.position) for each in opened)
        if case.owes_notice
    )
