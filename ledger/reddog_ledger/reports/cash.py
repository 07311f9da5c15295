"""The cash report: totals, the patterns that one day's totals hide, and the filings due."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import groupby

from reddog_ledger.projections import accounts, cash, entries, hands, notable
from reddog_ledger.projections.books import Books
from reddog_ledger.reports.cash_days import (
    CashDay,
    cash_days,
    day_finder,
    is_reportable,
    maybe_unfiled,
    sums,
)
from reddog_ledger.reports.heading import days_asked, doubted_stretches, heading
from reddog_ledger.state import streams
from reddog_ledger.state.currency import was_identified
from reddog_ledger.subjects.player import filings_for
from reddog_ledger.values.calendar import ONE_DAY
from reddog_schemas.answers.errors import in_a_shell
from reddog_schemas.answers.reports import (
    CashLine,
    CashPattern,
    CashReport,
    MisdatedCash,
    ReportDue,
    ReportFiled,
)
from reddog_schemas.errors import step
from reddog_schemas.money import format_money
from reddog_schemas.money import format_money as money
from reddog_schemas.reads import ReportCash
from reddog_schemas.settings import CashPatterns, Thresholds
from reddog_schemas.text import split_bet

TIME_TO_FILE = timedelta(days=15)


def cash_report(books: Books, read: ReportCash) -> CashReport:
    # Cash goes by the time of each transaction, so an early close does not move the day on.
    by_the_clock = books.house.calendar.day_of(books.now)
    first, last = days_asked(books, read.day or (None if read.last else by_the_clock), read.last)
    close = notable.closes(books.db).get(last)
    limits, sought = books.house.thresholds_at(close), books.house.patterns_at(close)
    # A pattern can begin before these days.
    recent = cash_days(books, first - timedelta(days=sought.structuring_within - 1), last)
    days = [each for each in recent if each.day >= first]
    lines = [line for each in days if (line := _line(books, each))]
    notes = ["Confidential: never show this to a player."]
    for day in _amended_days(books, first, last):
        check = in_a_shell([step("report cash", day, purpose="Check")])
        notes.append(f"Cash was entered late for {day}. {check}")
    misdated = list(_misdated(books, first, last))
    notes += _misdated_notes(books, misdated, days, limits)
    if unknown := sorted(
        {line.player for line in lines if line.reportable and not line.identified}
    ):
        notes.append(f"Reportable, and nobody has seen their document: {', '.join(unknown)}.")
    if not (lines or misdated):
        notes.append(f"Nobody moved {format_money(limits.cash_listed)} in cash in a day.")
    return CashReport(
        **heading(books, "Cash report", first, last, *notes),
        listed_from=limits.cash_listed,
        reportable_above=limits.cash_reportable,
        players=tuple(lines),
        misdated=tuple(
            MisdatedCash(
                position=row.position,
                player=row.player,
                dated=date.fromisoformat(row.dated),
                cash_in=row.cash_in,
                cash_out=row.cash_out,
            )
            for row in misdated
        ),
        patterns=patterns_found(books, recent, first, sought),
        due=tuple(reports_due(books, maybe_unfiled(books, last))),
        filed=tuple(_reports_filed(books, days)),
    )


def _line(books: Books, each: CashDay) -> CashLine | None:
    late = [row for row in each.rows if each.close and row.position > each.close]
    (cash_in, cash_out), (late_in, late_out) = sums(each.rows), sums(late)
    # Someone listed at the close stays listed, so that the amendment can be seen.
    most = max(cash_in, cash_out, cash_in - late_in, cash_out - late_out)
    if not (most and (most >= each.limits.cash_listed or is_reportable(each.limits, most))):
        return None
    return CashLine(
        player=each.player,
        name=books.name_of(each.player),
        day=each.day,
        cash_in=cash_in,
        cash_out=cash_out,
        reportable=each.reportable,
        identified=was_identified(books, each.player),
        amended_in=late_in,
        amended_out=late_out,
    )


def _misdated(books: Books, first: date, last: date) -> Iterator[cash.Cash]:
    """What a clock in doubt put on other days, and may really belong to these."""
    for stretch in doubted_stretches(books):
        true = stretch.true_days(books)
        if true and true[0] <= last and first <= true[1]:
            end = stretch.end.position if stretch.end else books.position
            for row in cash.entered(books.db, stretch.first.position, end):
                is_elsewhere = not first <= date.fromisoformat(row.dated) <= last
                if is_elsewhere and not books.record(row.position).paper:
                    yield row


def _misdated_notes(
    books: Books, misdated: list[cash.Cash], days: list[CashDay], limits: Thresholds
) -> Iterator[str]:
    """The true day of misdated cash is not known, so it is added to the player's largest."""
    for player in sorted({books.player(row.player).id for row in misdated}):
        strays = [row for row in misdated if row.player in books.ids_of(player)]
        totals = (sums([*each.rows, *strays]) for each in days if each.player == player)
        cash_in, cash_out = max(totals, key=max, default=sums(strays))
        verdict = ", which is reportable" if is_reportable(limits, max(cash_in, cash_out)) else ""
        yield (
            f"The clock was in doubt, and cash of {player}'s was misdated. With it, {player} has "
            f"{format_money(cash_in)} in and {format_money(cash_out)} out{verdict}."
        )


def _amended_days(books: Books, first: date, last: date) -> list[date]:
    """The closed days before these whose cash was changed during them."""
    if not (late := accounts.prior_day_positions(books.db, first, last)):
        return []
    wanted = set(late)
    rows = (row for row in cash.entered(books.db, late[0], late[-1]) if row.position in wanted)
    return sorted(day for day in set(map(day_finder(books), rows)) if day < first)


def reports_due(books: Books, days: Iterable[CashDay]) -> Iterator[ReportDue]:
    today = books.house.calendar.local(books.now).date()
    for each in days:
        if each.reportable and not filings_for(books, each.player, each.day):
            yield ReportDue(
                player=each.player,
                day=each.day,
                due=each.day + TIME_TO_FILE,
                cash_in=each.cash_in,
                cash_out=each.cash_out,
                overdue=today > each.day + TIME_TO_FILE,
                identified=was_identified(books, each.player),
            )


def _reports_filed(books: Books, days: Iterable[CashDay]) -> Iterator[ReportFiled]:
    for each in days:
        for record, filing in filings_for(books, each.player, each.day):
            since = [row for row in each.rows if row.position > record.position]
            yield ReportFiled(
                player=each.player,
                day=each.day,
                number=filing.number,
                recorded=record.day,
                by=record.by,
                cash_changed_since=any(sums(since)),
            )


def patterns_found(
    books: Books, recent: Sequence[CashDay], first: date, settings: CashPatterns
) -> tuple[CashPattern, ...]:
    """The patterns that reach the day `first` or a later one."""
    found = [*_structuring(recent, settings)]
    own = [each for each in recent if each.day >= first]
    found += *_splits(books, own), *_minimal_play(books, own, settings)
    reaching = (pattern for pattern in found if pattern.last_day >= first)
    return tuple(sorted(reaching, key=lambda pattern: (pattern.day, pattern.player)))


def _structuring(days: Sequence[CashDay], settings: CashPatterns) -> Iterator[CashPattern]:
    near_days = defaultdict[str, list[CashDay]](list)
    for each in days:
        if _near_the_line(each, settings):
            near_days[each.player].append(each)
    for player, near in near_days.items():
        for run in _runs(near, settings):
            listed = ", ".join(f"{_near_the_line(each, settings)} on {each.day}" for each in run)
            yield CashPattern(
                player=player,
                kind="structuring",
                day=run[0].day,
                last_day=run[-1].day,
                summary=f"Just under the line on {len(run)} days: {listed}",
            )


def _near_the_line(day: CashDay, settings: CashPatterns) -> str:
    """The totals of this day that are near the line, in words. It is empty if neither is."""
    line = day.limits.cash_reportable
    return " and ".join(
        f"{money(total)} {way}"
        for way, total in zip(("in", "out"), sums(day.rows), strict=True)
        if total and settings.structuring_from * line <= 100 * total <= 100 * line
    )


def _runs(near: Sequence[CashDay], settings: CashPatterns) -> list[Sequence[CashDay]]:
    """Find each window that holds enough of these days, and join those that share one."""
    needed, runs = settings.structuring_days, list[slice]()
    for start in range(len(near) - needed + 1):
        end = start + needed
        if (near[end - 1].day - near[start].day).days < settings.structuring_within:
            overlaps = runs and start < runs[-1].stop
            runs.append(slice(runs.pop().start if overlaps else start, end))
    return [near[run] for run in runs]


def _splits(books: Books, days: Sequence[CashDay]) -> Iterator[CashPattern]:
    """Players who passed chips to each other, and are over the line only together."""
    for day, of_day in groupby(days, lambda each: each.day):
        by_player = {each.player: each for each in of_day}
        for party in _parties(books, day):
            if own := [by_player[player] for player in sorted(party & by_player.keys())]:
                yield from _split(own[0], "in", {each.player: each.cash_in for each in own})
                yield from _split(own[0], "out", {each.player: each.cash_out for each in own})


def _split(on: CashDay, way: str, parts: dict[str, int]) -> Iterator[CashPattern]:
    """`on` gives the day and its line. Someone who is reportable alone hides nothing."""
    under = {id: part for id, part in parts.items() if part and not is_reportable(on.limits, part)}
    if is_reportable(on.limits, together := sum(under.values())):
        listed = ", ".join(f"{player} {money(part)}" for player, part in under.items())
        summary = f"Passed chips, and together {money(together)} {way}: {listed}"
        for id in under:
            yield CashPattern(player=id, kind="split", day=on.day, last_day=on.day, summary=summary)


def _parties(books: Books, day: date) -> list[set[str]]:
    """The groups of players whom that day's transfers join."""
    parties: list[set[str]] = []
    for row in entries.of_days(books.db, day, day, ["transfer"]):
        passed = books.record(row.position).event
        if passed.type == "ChipsTransferred" and not books.last(streams.reversal(row.position)):
            pair = {books.player(id).id for id in (passed.player, passed.to)}
            joined = pair.union(*(party for party in parties if party & pair))
            parties = [party for party in parties if not party & pair] + [joined]
    return parties


def _minimal_play(
    books: Books, days: Sequence[CashDay], settings: CashPatterns
) -> Iterator[CashPattern]:
    for each in days:
        bought = each.cash_in + sum(row.other_in for row in each.rows)
        cashed = each.cash_out + sum(row.other_out for row in each.rows)
        if bought < settings.minimal_bought or 100 * cashed <= settings.minimal_cashed * bought:
            continue
        bet = 0
        for stake in _stakes(books, each.player, each.day):
            bet += stake
            if 100 * bet >= settings.minimal_bet * bought:
                break
        else:
            yield CashPattern(
                player=each.player,
                kind="minimal_play",
                day=each.day,
                last_day=each.day,
                summary=f"{money(bought)} bought{' for cash' * (bought == each.cash_in)}, "
                f"{money(bet)} bet, {money(cashed)} cashed out",
            )


def _stakes(books: Books, player: str, day: date) -> Iterator[int]:
    """Yield the bets that stand. One that was taken back or voided is no play."""
    ids, start_of = books.ids_of(player), books.house.calendar.start_of
    hours = start_of(day), start_of(day + ONE_DAY) - timedelta(microseconds=1)
    for row in hands.search(books.db, players=ids, between=hours):
        if (hand := books.hand(row.id)).status not in ("betting", "void"):
            bets = *hand.antes.items(), *hand.raises.items()
            yield from (amount for bet, amount in bets if split_bet(bet)[0] in ids)
