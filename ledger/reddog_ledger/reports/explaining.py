"""Why a tray is over or short: the single slips that would give just that amount.

The amount alone says little, so the search keeps to the window in which it arose, and puts first
whatever else in the log points to one slip.
"""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from reddog_ledger.game.hand import bet_of
from reddog_ledger.game.slips import Slip, slips_that_overpay
from reddog_ledger.projections import entries, periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.entries import EntryRow
from reddog_ledger.projections.totals import Counted
from reddog_ledger.reports.receipts import drawers_of_days
from reddog_ledger.reports.variances import Window, note_on, windows_of
from reddog_ledger.state import streams
from reddog_ledger.state.debts import debt_records
from reddog_ledger.state.postings import gain
from reddog_ledger.state.trays import day_of_period
from reddog_ledger.state.words import who
from reddog_ledger.subjects.catalogue import describe, postings
from reddog_ledger.values.calendar import ONE_DAY
from reddog_schemas.answers.errors import Next, NextStep
from reddog_schemas.answers.variances import Candidate, Explanation, WindowLine
from reddog_schemas.errors import Refused, step
from reddog_schemas.money import format_money as money
from reddog_schemas.reads import ExplainVariance
from reddog_schemas.record import Record

FEW = 5
"""More hands than this are too many to say that the amount tells."""
_REASON = "--reason", "TEXT"
_INTO_THE_TRAY = {"fill": 1, "credit": -1, "buy-in": -1}
_Ranked = tuple[int, Candidate]
_HOLDS_THE_CHIPS, _SUPPORTED, _FITS, _NOTHING_ON_RECORD = range(4)


def explain_variance(books: Books, read: ExplainVariance) -> Explanation:
    table = books.table(read.table).id
    if read.period:
        day_of_period(books, table, read.period)
    period = (
        periods.by_id(books.db, read.period)
        if read.period
        else totals.period_with_variance(books, books.db, table)
    )
    [counts] = totals.counted(books.db, [period])
    if (over_short := totals.variance_of(books, counts)) is None:
        cause = f"The tray at {table} has not been counted twice, so it has no variance yet."
        raise Refused("not_a_count", cause, steps=[step("table check", table, "AMOUNT")])
    search = _Search(books, counts)
    off = [each for each in windows_of(books, period, counts.latest) if each.over_short]
    ranked = [*search.of_the_drop(), *(found for each in off for found in search.within(each))]
    candidates = tuple(candidate for _, candidate in sorted(ranked, key=itemgetter(0)))
    to_watch = len({each.hand for each in candidates if each.hand})
    return Explanation(
        table=table,
        period=period.id,
        day=period.day,
        over_short=over_short,
        windows=tuple(_window_line(books, each) for each in off),
        candidates=candidates,
        hands_to_watch=to_watch,
        verdict=_verdict(candidates, to_watch, is_off=bool(off or over_short)),
        note=note_on(books, period.id),
    )


def _window_line(books: Books, window: Window) -> WindowLine:
    local = books.house.calendar.local
    return WindowLine(
        began=local(window.began.at),
        ended=local(window.ended.at),
        hands=len(window.hands),
        dealers=tuple(dict.fromkeys(row.dealer for row in window.hands)),
        over_short=window.over_short,
    )


def _verdict(candidates: Sequence[Candidate], to_watch: int, *, is_off: bool) -> str:
    if not is_off:
        return "The counts agree with the play."
    if not candidates:
        return "No single slip gives that amount. Count again, then look for two slips or a theft."
    fit = "One slip fits" if len(candidates) == 1 else f"{len(candidates):,} slips fit"
    if candidates[0].supported:
        first = sum(each.supported for each in candidates)
        return f"{fit}, and the log has a further sign of the first{f' {first}' * (first > 1)}."
    if to_watch > FEW:
        return (
            f"{fit}, in {to_watch:,} hands, so the amount does not tell which it was. "
            "A check at each change of dealer would narrow it."
        )
    return f"{fit} the amount. That is no proof: watch the recording."


class _Search:
    def __init__(self, books: Books, counts: Counted) -> None:
        self.books, self.period, self.figures = books, counts.period, counts.latest
        days = self.period.day - ONE_DAY, self.period.day + ONE_DAY
        rows = entries.of_days(books.db, *days, tuple(_INTO_THE_TRAY))
        self.entries = [
            row
            for row in rows
            if row.period and row.amount > 0 and not books.last(streams.reversal(row.position))
        ]
        """What moved chips at any table around then, and stands."""
        around = totals.counted(books.db, periods.of_days(books.db, *days))
        self.elsewhere = {
            each.period.id: each.latest.tray_over_short
            for each in around
            if each.period.table != self.period.table
        }

    def within(self, window: Window) -> Iterator[_Ranked]:
        yield from self._in_hands(window)
        yield from self._in_entries(window)
        yield from self._missing_entries(window)
        yield from self._in_counts(window)

    def of_the_drop(self) -> Iterator[_Ranked]:
        """A box that was counted wrongly leaves the tray right."""
        off = self.figures.drop_variance or 0
        for row in entries.of_period(self.books.db, self.period, "drop") if off else ():
            if _has_two_digits_swapped(row.amount, true := row.amount - off):
                again = step("table drop", row.table_id, _typed(true), "--period", self.period.id)
                undo = step("reverse", row.position, *_REASON)
                yield self._swapped(self.books.record(row.position), "drop", true, undo, again)

    def _in_hands(self, window: Window) -> Iterator[_Ranked]:
        for row in window.hands:
            hand = self.books.hand(row.id)
            for slip in slips_that_overpay(hand, -window.over_short):
                (seat, _), *others = slip.seats
                words = f"{'Every seat' if others else who(seat)}: {slip.words}"
                shown = [s.player for s, extra in slip.seats if self._has_shown(s.player, extra)]
                if shown:
                    words += f". {shown[0]} has shown just that much in unexplained chips"
                settled = self.books.hand_records(hand.id)
                yield self._found(
                    _HOLDS_THE_CHIPS if shown else _FITS,
                    slip.kind,
                    next(each for each in settled if each.event.type == "Settled"),
                    words,
                    *_to_record(hand.id, slip),
                    hand=hand.id,
                    player=None if others else seat.player,
                )

    def _has_shown(self, player: str, amount: int) -> bool:
        """Whether they have had just this much in unexplained chips since the period began."""
        own = debt_records(self.books, self.books.player(player).id)
        since = (each for each in own if each.position > self.period.id)
        shown = [-gain(postings(each), "unexplained") for each in since]
        return 0 < amount <= sum(shown) and amount in (sum(shown), *shown)

    def _in_entries(self, window: Window) -> Iterator[_Ranked]:
        """An entry that moved no chips here, or one at another table that did."""
        off = window.over_short
        for row in self.entries:
            record, moved = self.books.record(row.position), _INTO_THE_TRAY[row.kind] * row.amount
            entry, undo = describe(record.event), step("reverse", row.position, *_REASON)
            if moved == off and self.elsewhere.get(row.period) == -off:
                words = f"{entry} may belong here: {row.table_id} has the opposite variance"
                again = self._entering(row.kind, row.amount, row.player)
                kind = f"{row.kind} at another table"
                yield self._found(_SUPPORTED, kind, record, words, undo, again, player=row.player)
            elif moved == -off and row.period == self.period.id and _is_within(record, window):
                rank, kind, why = self._doubt_about(row, off)
                kind, words = f"{row.kind} {kind}", f"{entry}: {why}"
                yield self._found(rank, kind, record, words, undo, player=row.player)

    def _doubt_about(self, row: EntryRow, off: int) -> tuple[int, str, str]:
        if opposite := [period for period, theirs in self.elsewhere.items() if theirs == -off]:
            table = periods.by_id(self.books.db, opposite[0]).table
            return _SUPPORTED, "at another table", f"{table} has the opposite variance"
        alike = (each for each in self.entries if each._replace(position=row.position) == row)
        if twins := [each.position for each in alike if each.position < row.position]:
            return _SUPPORTED, "doubled", f"it repeats #{twins[-1]}"
        return _FITS, "not made", "it may have been entered, and never made"

    def _missing_entries(self, window: Window) -> Iterator[_Ranked]:
        """Any amount fits an entry that nobody made, so only a round or a matching one is given."""
        off, rules = window.over_short, self.books.table(self.period.table).rules
        for kind in (kind for kind, way in _INTO_THE_TRAY.items() if way * off > 0):
            if kind == "buy-in":
                is_seen = self.figures.drop_variance == -off and "the drop is over by as much"
                is_likely = self.figures.drop is None and not off % rules.min_ante
            else:
                is_seen = self._a_drawer_is_off_by(-off) and "a drawer's chips are off by as much"
                is_likely = not off % max(rules.chips)
            if is_seen or is_likely:
                words = f"A {kind} of {money(abs(off))} may never have been entered"
                words += f": {is_seen}" if is_seen else ""
                rank = _SUPPORTED if is_seen else _NOTHING_ON_RECORD
                yield self._found(
                    rank, f"{kind} missed", None, words, self._entering(kind, abs(off))
                )

    def _a_drawer_is_off_by(self, chips: int) -> bool:
        lines = drawers_of_days(self.books, self.period.day, self.period.day)
        return any(line.chips_over_short == chips for line in lines)

    def _entering(self, kind: str, amount: int, player: str = "") -> NextStep:
        table = self.period.table
        if kind == "buy-in":
            return step("buy-in", player or "PLAYER", _typed(amount), "--table", table)
        return step(f"table {kind}", table, _typed(amount), "--period", self.period.id)

    def _in_counts(self, window: Window) -> Iterator[_Ranked]:
        period, off = self.period, window.over_short
        counts = (
            ("opener", window.began, period.id, self.figures.opener, off),
            ("closer", window.ended, period.ended, self.figures.closer, -off),
        )
        for what, record, position, typed, wrong_by in counts:
            is_here = typed is not None and record.position == position
            if typed and is_here and _has_two_digits_swapped(typed, true := typed + wrong_by):
                how = period.table, _typed(true), "--replaces", position, *_REASON
                yield self._swapped(record, what, true, step("table count", *how))

    def _swapped(self, record: Record, what: str, true: int, *steps: NextStep) -> _Ranked:
        words = f"The {what} would be {money(true)} with two of its digits swapped"
        return self._found(_SUPPORTED, "digits swapped", record, words, *steps)

    def _found(
        self,
        rank: int,
        kind: str,
        record: Record | None,
        words: str,
        *steps: NextStep,
        hand: str | None = None,
        player: str | None = None,
    ) -> _Ranked:
        return rank, Candidate(
            kind=kind,
            hand=hand,
            player=player or None,
            position=record.position if record else None,
            at=self.books.house.calendar.local(record.happened) if record else None,
            summary=f"{words}.",
            supported=rank < _FITS,
            next=tuple(Next(**each._asdict()) for each in steps),
        )


def _is_within(record: Record, window: Window) -> bool:
    """An entry that was made after the last count is held against that count."""
    is_last = window.ended.event.type != "TrayChecked"
    return window.began.position < record.position and (
        is_last or record.position < window.ended.position
    )


def _to_record(hand: str, slip: Slip) -> Iterator[NextStep]:
    for seat, extra in slip.seats:
        if slip.true_raise is None:
            short = ["--short"] * (extra < 0)
            yield step("mispaid", hand, seat.player, _typed(abs(extra)), *short, *_REASON)
        else:
            raised = f"{bet_of(seat)}={_typed(slip.true_raise)}"
            yield step("correct", hand, "--raise", raised, "--as-paid", *_REASON)


def _typed(amount: int) -> str:
    return money(amount).replace(",", "").removesuffix(".00")


def _has_two_digits_swapped(typed: int, true: int) -> bool:
    width = len(str(max(typed, true)))
    differing = [
        pair
        for pair in zip(f"{typed:0{width}}", f"{true:0{width}}", strict=False)
        if pair[0] != pair[1]
    ]
    return true >= 0 and len(differing) == 2 and differing[0] == differing[1][::-1]
