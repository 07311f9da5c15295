"""The daily report's figures for the money: the cage, the tips, the players and the accounts."""

from collections import Counter, defaultdict
from datetime import date
from typing import NamedTuple, get_args

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.game.hand import table_of
from reddog_ledger.projections import accounts, entries
from reddog_ledger.projections.accounts import PRIOR_DAY
from reddog_ledger.rules.counts import difference
from reddog_ledger.rules.meaning import describe, postings
from reddog_ledger.rules.postings import Account, Book, gain
from reddog_ledger.rules.streams import hand_in
from reddog_ledger.text import natural_order
from reddog_schemas.answers.reports import (
    AccountDay,
    CageDay,
    LooseChips,
    PlayerDay,
    PriorDayItem,
    TipsDay,
)
from reddog_schemas.money import format_money


class Money(NamedTuple):
    moved: Counter[tuple[Account, str]]
    change: Counter[Account]
    closing: Counter[Account]

    @classmethod
    def of(cls, books: Books, first: date, last: date) -> "Money":
        moved, change = Counter(accounts.totals(books.db, first, last)), Counter[Account]()
        for (account, _), amount in moved.items():
            change[account] += amount
        return cls(moved, change, Counter(accounts.closing_balances(books.db, last)))

    def cage(self) -> tuple[CageDay, ...]:
        return tuple(
            CageDay(
                tender=account[1],
                buy_ins=-self.moved[account, "buy-in"],
                cash_outs=self.moved[account, "cash-out"],
                prior_day=-self.moved[account, PRIOR_DAY],
                net=-self.change[account],
            )
            for account in self._active("cage")
        )

    def tips(self) -> tuple[TipsDay, ...]:
        return tuple(
            TipsDay(table=box[1], tips=self.moved[box, "tip"], prior_day=self.moved[box, PRIOR_DAY])
            for box in self._active("tips")
        )

    def players(self) -> tuple[PlayerDay, ...]:
        """One line for each player who moved money or held any."""
        held = (account for account, balance in self.closing.items() if balance)
        names = {name for book, name in (*self.change, *held) if book in ("bankroll", "stakes")}
        return tuple(map(self._player, sorted(names, key=natural_order)))

    def _player(self, player: str) -> PlayerDay:
        bankroll: Account = "bankroll", player
        stakes: Account = "stakes", player
        return PlayerDay(
            player=player,
            opening=self.closing[bankroll] - self.change[bankroll],
            buy_ins=self.moved[bankroll, "buy-in"],
            cash_outs=-self.moved[bankroll, "cash-out"],
            result=self.moved[bankroll, "result"],
            tips=-self.moved[bankroll, "tip"],
            adjustments=self.moved[bankroll, "adjustment"],
            transfers=self.moved[bankroll, "transfer"],
            other_games=self.moved[bankroll, "chips"],
            prior_day=self.moved[bankroll, PRIOR_DAY] + self.moved[stakes, PRIOR_DAY],
            opening_in_play=self.closing[stakes] - self.change[stakes],
            in_play=self.closing[stakes],
            closing=self.closing[bankroll],
        )

    def trial_balance(self) -> tuple[AccountDay, ...]:
        lines = []
        for book in get_args(Book):
            # An account that gave money is in debit. The cage, for one, holds cash for its chips.
            closing = -sum(amount for (of, _), amount in self.closing.items() if of == book)
            change = -sum(amount for (of, _), amount in self.change.items() if of == book)
            if closing or change:
                opening = closing - change
                lines.append(
                    AccountDay(account=book, opening=opening, change=change, closing=closing)
                )
        return tuple(lines)

    def _active(self, book: Book) -> list[Account]:
        own = (account for account in self.change if account[0] == book)
        return sorted(own, key=lambda account: natural_order(account[1]))


def loose_chips(books: Books, first: date, last: date) -> tuple[LooseChips, ...]:
    """A reversal is taken off the total of whoever made the entry."""
    sums = defaultdict[str, Counter[str]](Counter)
    for row in entries.of_days(books.db, first, last, entries.LOOSE_CHIPS):
        event = books.record(row.position).event
        staff = books.record(event.position).by if event.type == "Reversed" else row.staff
        sums[staff].update({row.kind: row.amount, "entries": 1})
    return tuple(
        LooseChips(
            staff=staff,
            entries=of["entries"],
            transfers=of["transfer"],
            chips_in=of["chips in"],
            chips_out=of["chips out"],
        )
        for staff, of in sorted(sums.items())
    )


def prior_day_items(books: Books, first: date, last: date) -> tuple[PriorDayItem, ...]:
    """List each record that moved a closed day's money, then the changes to that day's counts."""
    items = []
    for record in map(books.record, accounts.prior_day_positions(books.db, first, last)):
        if record.prior_day and record.event.type not in ("AntePlaced", "SpotAntePlaced", "Raised"):
            hand = hand_in(record.stream)
            items.append(
                PriorDayItem(
                    concerns=record.prior_day,
                    table=hand and table_of(hand),
                    position=record.position,
                    summary=f"{hand}: " * bool(hand) + describe(record.event),
                    win=gain(postings(record), "win"),
                    counted_win=0,
                    over_short=0,
                )
            )
    for _, period, before, after in days.amendments(books.db, first, last):
        pairs = {name: (getattr(before, name), getattr(after, name)) for name in _AMENDABLE}
        changes = (
            f"{_AMENDABLE[name]} {_change(old, new)}"
            for name, (old, new) in pairs.items()
            if old != new
        )
        items.append(
            PriorDayItem(
                concerns=period.day,
                table=period.table,
                position=None,
                summary=f"Period from #{period.id}: {', '.join(changes)}",
                win=0,
                counted_win=difference(after.counted_win, before.counted_win or 0),
                over_short=difference(after.over_short, before.over_short or 0),
            )
        )
    return tuple(items)


_AMENDABLE = {name: name for name in ("opener", "fills", "credits", "drop", "closer")} | {
    "buy_ins": "buy-ins",
    "win": "win from the hands",
    "paid_out": "paid out",
}


def _change(old: int | None, new: int | None) -> str:
    was, now = ("not counted" if each is None else format_money(each) for each in (old, new))
    return f"counted as {now}" if old is None else f"{was} to {now}"
