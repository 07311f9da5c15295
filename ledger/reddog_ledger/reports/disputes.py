"""A dispute, and what surrounds it: the staff on duty, other hands, and the bankroll."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import islice, takewhile
from typing import NamedTuple

from reddog_ledger.game.hand import hand_id, parse_hand_id, players_in
from reddog_ledger.projections import entries
from reddog_ledger.projections.books import Books
from reddog_ledger.reports.hands import AROUND, find_hands
from reddog_ledger.reports.receipts import entry
from reddog_ledger.state import streams
from reddog_ledger.state.debts import debts_of, overlap
from reddog_ledger.state.folded import Dispute, as_it_stood
from reddog_ledger.state.words import subject_in_words
from reddog_ledger.store import side_tables
from reddog_ledger.subjects import dispute
from reddog_ledger.subjects.dispute import Payment
from reddog_ledger.subjects.staff import table_in
from reddog_schemas.answers.checks import Disputes, DisputeView
from reddog_schemas.answers.reports import NoticeOwed
from reddog_schemas.errors import caution, step
from reddog_schemas.events.debts import Mispaid, Owed
from reddog_schemas.reads import ListDisputes, ListHands, ShowDispute
from reddog_schemas.record import Record
from reddog_schemas.text import split_bet

NEIGHBOURS = 3
"""The hands that are shown on each side of a disputed one."""
NEAREST = 12
"""The hands that are shown when the dispute names none."""
_MOST_RECORDS = 10_000
"""The records on each side that are searched for staff."""


def dispute_view(books: Books, case: Dispute, until: int | None = None) -> DisputeView:
    local, claim, opened = books.house.calendar.local, case.claim, case.records[0].at
    alike, last = dispute.claims_alike(books, case), case.records[-1]
    repeats = alike[0].id if alike[0].id != case.id else None
    odd = list(dispute.odd_payments(books, case, alike))
    paid = {each.remedy.position: each.amount for each in dispute.payments(books, case, until)}
    cautions = [caution("not_the_players", cause) for cause in _not_the_players(books, case)]
    if case.owes_notice:
        notice = step("dispute notice", case.id, purpose="Once it is given")
        cautions += [caution("notice_owed", f"{case.id} needs notice to the regulator.", notice)]
    if repeats and len(case.records) == 1:
        cause = f"{claim.player} has made a claim on this before: {repeats}."
        cautions += [caution("claimed_before", cause)]
    for words in (words for ruling, words in odd if ruling == last):
        cautions += [caution("odd_payment", f"{words}. It is listed among the exceptions.")]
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
        cautions=tuple(cautions),
        about=subject_in_words(claim),
        entry=claim.entry,
        table=claim.table,
        repeats=repeats,
        paid=sum(paid.values()),
        owed=still_owed(books, case, until),
        odd_payments=tuple(words for _, words in odd),
    )


def left_owed(books: Books, case: Dispute, payment: Payment, until: int | None = None) -> int:
    """The part of a remedy that was not handed over at once."""
    remedy, ids = payment.remedy, dispute.claimant_ids(books, case, until)
    made = [*books.just_before("Owed", "BalanceCarried", until=remedy.position - 1), remedy.event]
    return sum(e.amount for e in made if isinstance(e, Owed | Mispaid) and e.player in ids)


def still_owed(books: Books, case: Dispute, until: int | None = None) -> int:
    """A payment is not made against one debt, so this is as much as the player is owed in all."""
    remedies = {each.remedy.position: each for each in dispute.payments(books, case)}
    left = sum(left_owed(books, case, each, until) for each in remedies.values())
    player = books.player(case.claim.player, until).id
    return left and overlap(left, debts_of(books, player, until).owed)


def dispute_list(books: Books, read: ListDisputes) -> Disputes:
    wanted = books.pending_disputes() if read.only_open else books.disputes()
    return Disputes(disputes=tuple(dispute_view(books, case) for case in wanted))


def _not_the_players(books: Books, case: Dispute) -> Iterator[str]:
    claim, ids = case.claim, dispute.claimant_ids(books, case)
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
    return tuple(
        NoticeOwed(
            dispute=case.id,
            hand=subject_in_words(case.claim),
            opened=case.records[0].day,
            claimed=case.claim.amount,
            resolved=case.resolution is not None,
        )
        for case in books.pending_disputes(close)
        if case.owes_notice and case.records[0].day <= day
    )


class OnDuty(NamedTuple):
    staff: str
    name: str | None
    role: str | None
    first: datetime
    last: datetime
    part: str


class Neighbour(NamedTuple):
    hand: str
    at: datetime
    dealer: str
    cards: tuple[str, ...]
    result: str
    players: int
    staked: int
    """What the claimant staked in this hand."""
    net: int | None
    """What the claimant won or lost in it."""


def disputed_records(books: Books, case: Dispute) -> list[Record]:
    if case.claim.hand:
        return books.hand_records(case.claim.hand)
    if case.claim.entry:
        return [books.record(case.claim.entry), *books.stream(streams.reversal(case.claim.entry))]
    return []


def moment_of(books: Books, case: Dispute) -> datetime:
    """When the disputed thing happened, as nearly as is known."""
    records = disputed_records(books, case)
    return records[0].happened if records else case.claim.around or case.records[0].at


def neighbouring_hands(books: Books, case: Dispute) -> list[str]:
    """For a hand, those beside it. For a table, its hands then. For an entry, the player's."""
    claim = case.claim
    if claim.hand:
        table, number = parse_hand_id(claim.hand)
        near = range(max(1, number - NEIGHBOURS), number + NEIGHBOURS + 1)
        return [id for id in (hand_id(table, n) for n in near) if books.last(streams.hand(id))]
    player, moment = None if claim.table else claim.player, moment_of(books, case)
    found = find_hands(
        books, ListHands(table=claim.table, player=player, around=moment, limit=NEAREST)
    )
    return [line.hand for line in found.hands]


def neighbour(books: Books, case: Dispute, id: str) -> Neighbour:
    hand, first = books.hand(id), books.hand_records(id)[0]
    ids = dispute.claimant_ids(books, case)
    bets = [bet for bet in hand.antes if split_bet(bet)[0] in ids]
    nets = [seat.net for seat in hand.payouts if seat.player in ids]
    result = hand.outcome if hand.status == "settled" and hand.outcome else hand.status
    return Neighbour(
        hand=hand.id,
        at=first.happened,
        dealer=first.by,
        cards=hand.cards,
        result=result + ", corrected" * (hand.mended and hand.status != "void"),
        players=len({split_bet(bet)[0] for bet in hand.antes}),
        staked=sum(hand.antes[bet] + hand.raises.get(bet, 0) for bet in bets),
        net=sum(nets) if nets else None,
    )


def entries_that_day(books: Books, case: Dispute) -> list[Record]:
    """The claimant's buy-ins and cash-outs, and their reversals, on the day of what is disputed."""
    day = books.house.calendar.day_of(moment_of(books, case))
    ids = dispute.claimant_ids(books, case)
    rows = entries.of_days(books.db, day, day, ("buy-in", "cash-out"))
    return [books.record(row.position) for row in rows if row.player in ids]


def staff_on_duty(books: Books, case: Dispute) -> list[OnDuty]:
    """The log has no rota, so these are whoever acted within half an hour, and in the dispute."""
    disputed, moment = disputed_records(books, case), moment_of(books, case)
    table = case.claim.table or (table_in(disputed[0]) if disputed else None)
    acts = [(r, "the disputed record") for r in disputed]
    acts += [
        (r, f"table {table}" if table and table_in(r) == table else "elsewhere in the house")
        for r in _records_around(books, case, moment)
    ]
    acts += [(r, "this dispute") for r in case.records]
    by_staff = defaultdict[str, list[tuple[Record, str]]](list)
    for record, part in acts:
        for staff in filter(None, (record.by, record.approver)):
            by_staff[staff].append((record, part))
    return [_on_duty(books, staff, own) for staff, own in by_staff.items()]


def _on_duty(books: Books, staff: str, acts: list[tuple[Record, str]]) -> OnDuty:
    times, until = [record.at for record, _ in acts], acts[0][0].position
    earlier = books.log.latest_first(streams.staff(staff), until)
    return OnDuty(
        staff=staff,
        name=side_tables.name_of(books.db, "staff", staff),
        role=next(filter(None, (getattr(r.event, "role", None) for r in earlier)), None),
        first=min(times),
        last=max(times),
        part="; ".join(dict.fromkeys(part for _, part in acts)),
    )


def _records_around(books: Books, case: Dispute, moment: datetime) -> Iterator[Record]:
    """The dispute's records are left out, and so is a wrong PIN, which shows nobody to be there."""
    middle = bisect_left(range(1, books.position + 1), moment, key=lambda at: books.record(at).at)
    for side in range(middle, 0, -1), range(middle + 1, books.position + 1):
        records = map(books.record, islice(side, _MOST_RECORDS))
        for record in takewhile(lambda each: abs(each.at - moment) <= AROUND, records):
            if record.stream != streams.dispute(case.id) and record.event.type != "SignInFailed":
                yield record


def dispute_receipt(books: Books, record: Record) -> DisputeView:
    case = books.dispute(record.stream.removeprefix(streams.DISPUTES))
    return dispute_view(books, as_it_stood(case, record.position), until=record.position)


def show_dispute(books: Books, read: ShowDispute) -> DisputeView:
    return dispute_view(books, books.dispute(read.dispute))
