"""A dispute, as it stands or as it stood."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from reddog_ledger.books.books import Books
from reddog_ledger.game.hand import players_in
from reddog_ledger.reports.receipts import entry
from reddog_ledger.rules import payments
from reddog_ledger.rules.dispute import Dispute, as_it_stood
from reddog_ledger.rules.words import subject_in_words
from reddog_schemas.answers.checks import Disputes, DisputeView
from reddog_schemas.answers.reports import NoticeOwed
from reddog_schemas.errors import in_a_shell, step


def dispute_view(
    books: Books,
    case: Dispute,
    checkpoint: str | None = None,
    warnings: tuple[str, ...] = (),
    among: Sequence[Dispute] = (),
) -> DisputeView:
    """`among` is every dispute, from a caller that has them already."""
    local, claim, opened = books.house.calendar.local, case.claim, case.records[0].at
    alike, last = payments.alike(books, case, among or books.disputes()), case.records[-1]
    repeats = alike[0].id if alike[0].id != case.id else None
    odd = list(payments.odd_payments(books, case, alike))
    paid = {each.remedy.position: each.amount for each in payments.payments(books, case)}
    warnings += (*_not_the_players(books, case),)
    if case.owes_notice:
        owed = f"{case.id} needs notice to the regulator"
        warnings += (in_a_shell([step("dispute notice", case.id, purpose=owed)]),)
    if repeats and len(case.records) == 1:
        warnings += (f"{claim.player} has made a claim on this before: {repeats}.",)
    warnings += (
        *(f"{words}. It is listed among the exceptions." for at, words in odd if at == last),
    )
    return DisputeView(
        dispute=case.id,
        hand=claim.hand or None,
        player=claim.player,
        amount=claim.amount,
        claim=claim.claim,
        opened=local(opened),
        age_hours=max(0, ((case.resolved_at or books.now) - opened) // timedelta(hours=1)),
        replay_ok=claim.replay_ok if claim.hand else None,
        verdict=claim.verdict if claim.hand else None,
        needs_notice=claim.needs_notice,
        notified=local(case.notified) if case.notified else None,
        ruling=case.resolution.ruling if case.resolution else None,
        remedy=case.resolution.remedy if case.resolution else None,
        events=tuple(entry(books, record) for record in case.records),
        checkpoint=checkpoint,
        warnings=warnings,
        about=subject_in_words(claim),
        entry=claim.entry,
        table=claim.table,
        repeats=repeats,
        paid=sum(paid.values()),
        odd_payments=tuple(words for _, words in odd),
    )


def dispute_list(books: Books, only_open: bool) -> Disputes:
    every = books.disputes()
    wanted = (case for case in every if not only_open or case.owes_notice or not case.resolution)
    return Disputes(disputes=tuple(dispute_view(books, case, among=every) for case in wanted))


def _not_the_players(books: Books, case: Dispute) -> Iterator[str]:
    claim, ids = case.claim, books.ids_of(case.claim.player)
    if claim.hand:
        seated = players_in(books.hand(claim.hand, until=case.records[-1].position))
        if not set(seated) & set(ids):
            yield f"The log shows no ante of {claim.player}'s in {claim.hand}."
    elif claim.entry:
        owner = getattr(books.record(claim.entry).event, "player", "")
        if owner not in ids:
            yield f"The log shows entry #{claim.entry} as {owner}'s, and not {claim.player}'s."


def notices_owed(books: Books, day: date, close: int | None) -> tuple[NoticeOwed, ...]:
    """For the disputes of this day and earlier ones, as they stood at the day's close."""
    opened = (case for case in books.disputes() if case.records[0].day <= day)
    return tuple(
        NoticeOwed(
            dispute=case.id,
            hand=subject_in_words(case.claim),
            opened=case.records[0].day,
            claimed=case.claim.amount,
            resolved=case.resolution is not None,
        )
        for case in (as_it_stood(each, close or books.position) for each in opened)
        if case.owes_notice
    )
