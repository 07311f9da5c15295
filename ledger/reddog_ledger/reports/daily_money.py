"""The daily report's money: the cage and its drawers, tips, players and the trial balance."""

from collections import Counter, defaultdict
from datetime import date
from typing import NamedTuple, get_args

from reddog_ledger.projections import accounts, entries, totals
from reddog_ledger.projections.accounts import PRIOR_DAY
from reddog_ledger.projections.books import Books
from reddog_ledger.state.postings import Account, Book
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.reports import (
    AccountDay,
    CageDay,
    CashByDrawer,
    LooseChips,
    PlayerDay,
    TipsDay,
)


class DayMoney(NamedTuple):
    moved: Counter[tuple[Account, str]]
    change: Counter[Account]
    closing: Counter[Account]

    @classmethod
    def of(cls, books: Books, first: date, last: date) -> "DayMoney":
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
                debts_paid=self.moved[account, "debt"],
                tips_paid=self.moved[account, "tips paid"],
                prior_day=-self.moved[account, PRIOR_DAY],
                net=-self.change[account],
            )
            for account in self._active("cage")
        )

    def tips(self) -> tuple[TipsDay, ...]:
        return tuple(
            TipsDay(
                table=box[1],
                tips=self.moved[box, "tip"],
                paid=-self.moved[box, "tips paid"],
                prior_day=self.moved[box, PRIOR_DAY],
            )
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
            debts=self.moved[bankroll, "debt"],
            unexplained=self.moved[bankroll, "unexplained"],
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


def cash_by_drawer(
    books: Books, first: date, last: date, close: int | None, cage_net: int
) -> tuple[CashByDrawer, ...]:
    lines = []
    for opened in entries.drawers_of_days(books.db, first, last):
        drawer = totals.drawer_line(books.db, books, opened, close)
        rows = entries.of_drawer(books.db, opened, close)
        own = sum(totals.cash_taken(row) for row in rows if str(first) <= row.day <= str(last))
        taken = sum(map(totals.cash_taken, rows))
        change = drawer.expected_cash - drawer.opening_cash
        lines.append(
            CashByDrawer(
                drawer=drawer.drawer,
                opened=drawer.day,
                cage_net=own,
                other_days=taken - own,
                vault=change - taken,
                change=change,
            )
        )
    if lines and (rest := cage_net - sum(line.cage_net for line in lines)):
        lines.append(CashByDrawer(drawer="No drawer", opened=None, cage_net=rest, change=0))
    return tuple(lines) if any(line.cage_net != line.change for line in lines) else ()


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
