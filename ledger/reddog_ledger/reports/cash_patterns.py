"""What one day's totals hide: cash kept under the line, and chips cashed with little play."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from reddog_ledger.books.books import Books
from reddog_ledger.projections import hands
from reddog_ledger.reports.cash_days import CashDay, sums
from reddog_ledger.rules.calendar import ONE_DAY
from reddog_schemas.answers.reports import CashPattern
from reddog_schemas.money import format_money as money
from reddog_schemas.settings import CashPatterns
from reddog_schemas.text import split_bet


def patterns_found(
    books: Books, history: Sequence[CashDay], first: date, settings: CashPatterns
) -> tuple[CashPattern, ...]:
    """The patterns that reach the day `first` or a later one."""
    recent = [each for each in history if (first - each.day).days < settings.structuring_within]
    found = [*_structuring(recent, settings)]
    found += _minimal_play(books, [each for each in recent if each.day >= first], settings)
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


def _minimal_play(
    books: Books, days: Sequence[CashDay], settings: CashPatterns
) -> Iterator[CashPattern]:
    for each in days:
        bought, cashed = each.cash_in, each.cash_out + sum(row.other_out for row in each.rows)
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
                summary=f"{money(bought)} bought for cash, {money(bet)} bet, "
                f"{money(cashed)} cashed out",
            )


def _stakes(books: Books, player: str, day: date) -> Iterator[int]:
    """Yield the bets that stand. One that was taken back or voided is no play."""
    ids, start_of = books.ids_of(player), books.house.calendar.start_of
    hours = start_of(day), start_of(day + ONE_DAY) - timedelta(microseconds=1)
    for row in hands.search(books.db, players=ids, between=hours):
        if (hand := books.hand(row.id)).status not in ("betting", "void"):
            bets = *hand.antes.items(), *hand.raises.items()
            yield from (amount for bet, amount in bets if split_bet(bet)[0] in ids)
