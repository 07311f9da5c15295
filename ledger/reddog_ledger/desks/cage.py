"""The cage: chips bought, cashed and tipped, and what each player holds."""

from datetime import datetime

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft
from reddog_ledger.desks.desk import Desk
from reddog_ledger.errors import Refused
from reddog_ledger.money import checked_amount, format_money
from reddog_ledger.projections import accounts, periods
from reddog_ledger.reports.receipts import player_receipt
from reddog_ledger.rules import streams
from reddog_ledger.rules.player import check_covered, check_not_excluded
from reddog_ledger.rules.staff import Duty
from reddog_ledger.store import side_tables
from reddog_ledger.text import id_key, natural_order, one_of
from reddog_schemas.answers.receipts import Bankroll, Bankrolls, PlayerReceipt
from reddog_schemas.base import Tender
from reddog_schemas.events.cage import BoughtIn, CashedOut, Tipped


class CageDesk(Desk):
    def buy_in(
        self,
        player: str,
        amount: int,
        *,
        table: str | None = None,
        tender: str = "cash",
        ref: str | None = None,
    ) -> PlayerReceipt:
        """Sell chips at the cage or, into its drop, at a table."""
        amount, paid_by = checked_amount(amount), one_of(tender, Tender, "tender")

        def decide(books: Books) -> list[Draft]:
            buyer = books.player(player)
            check_not_excluded(buyer, books.today)
            where = None if table is None else books.open_table(table).table
            period = periods.running(books.db, where).id if where else None
            bought = BoughtIn(
                player=buyer.id, amount=amount, tender=paid_by, table=where, period=period
            )
            return [Draft(streams.bankroll(player), bought)]

        request = "buy-in", id_key(player), amount, paid_by, table and id_key(table)
        duty = Duty.CAGE if table is None else Duty.TABLE_BUY_IN
        return self._write(duty, request, decide, player_receipt, ref)

    def cash_out(
        self, player: str, amount: int | None, *, tender: str = "cash", ref: str | None = None
    ) -> PlayerReceipt:
        """Redeem chips. An amount of None redeems all that are not in play."""
        asked = None if amount is None else checked_amount(amount)
        paid_by = one_of(tender, Tender, "tender")

        def decide(books: Books) -> list[Draft]:
            id = books.player(player).id
            balance = accounts.checked_funds(books.db, id).balance
            if balance <= 0 or (asked or 0) > balance:
                holds = (
                    f"owes {format_money(-balance)}"
                    if balance < 0
                    else f"has {format_money(balance)}"
                )
                advice = (
                    f"Next: reddog cash-out {id} all" if balance > 0 else "There is nothing to pay."
                )
                raise Refused("insufficient_bankroll", f"{id} {holds}.", advice)
            paid = CashedOut(player=id, amount=checked_amount(asked or balance), tender=paid_by)
            return [Draft(streams.bankroll(id), paid)]

        request = "cash-out", id_key(player), asked, paid_by
        return self._write(Duty.CAGE, request, decide, player_receipt, ref)

    def tip(self, table: str, player: str, amount: int, *, ref: str | None = None) -> PlayerReceipt:
        """Move chips from a player to the table's tip box."""
        amount = checked_amount(amount)

        def decide(books: Books) -> list[Draft]:
            where, id = books.open_table(table).table, books.player(player).id
            check_covered(id, accounts.checked_funds(books.db, id).balance, amount)
            return [Draft(streams.bankroll(id), Tipped(player=id, amount=amount, table=where))]

        request = "tip", id_key(table), id_key(player), amount
        return self._write(Duty.DEAL, request, decide, player_receipt, ref)

    def bankrolls(self, *players: str, as_of: datetime | None = None) -> Bankrolls:
        """Of these players, or of all. A time with no zone is the house's local time."""
        with self._reading() as books:
            db, calendar = books.db, books.house.calendar
            instant = calendar.instant(as_of) if as_of else None
            day = calendar.day_of(instant) if instant else books.today
            everyone = () if players else sorted(books.players(), key=lambda p: natural_order(p.id))
            rows = []
            for player in everyone or map(books.player, players):
                id = player.id
                funds = accounts.funds_as_of(db, id, instant) if instant else accounts.funds(db, id)
                rows.append(
                    Bankroll(
                        player=id,
                        name=side_tables.name_of(db, "player", id),
                        balance=funds.balance,
                        in_play=funds.in_play,
                        excluded=player.excluded_on(day),
                    )
                )
            return Bankrolls(as_of=instant and calendar.local(instant), bankrolls=tuple(rows))

    def bankroll(self, player: str, *, as_of: datetime | None = None) -> Bankroll:
        """What one player holds, and has in play."""
        return self.bankrolls(player, as_of=as_of).bankrolls[0]
