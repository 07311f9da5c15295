"""Carries out a dealer's own orders: the hand, the seats, buy-ins and tips."""

from contextlib import suppress

from reddog_cli.console import orders
from reddog_cli.console.refs import Refs
from reddog_cli.console.replies import Reply
from reddog_cli.console.table_view import Seating, TableView, with_seats_for
from reddog_cli.console.words import amount, bets_in_words
from reddog_ledger import Ledger, Refused, Unusable
from reddog_schemas.answers.hands import HandView
from reddog_schemas.answers.receipts import PlayerReceipt

_REFUSALS_OF_ONE_PLAYER = (
    "insufficient_bankroll",
    "not_in_chips",
    "outside_limits",
    "player_excluded",
    "player_owes",
)


class Dealing:
    """Carries out one order against the table as it stood when the order was typed."""

    def __init__(self, ledger: Ledger, refs: Refs, view: TableView) -> None:
        self._ledger, self._write, self._view = ledger, refs.write, view
        self._table = view.table.table

    def antes(self, order: orders.Antes) -> Reply:
        bets = self._view.by_player(order.bets)
        self._check_room([player for player, ante in bets.items() if ante])
        hand = self._write(self._ledger.antes, self._table, bets)
        return self._played(hand, f"Ante: {bets_in_words(bets)}.")

    def again(self) -> Reply:
        """Repeat the last ante of each seated player who has none down yet."""
        view = self._view
        if view.live and view.live.status == "dealt":
            raise Refused("out_of_turn", f"Betting is over: {view.live.hand} has been dealt.")
        last = self._last_antes()
        bets = {p: last[p] for p in view.seating if p in last and not view.has_stake(p)}
        if not bets:
            if view.live and view.live.seats:
                return Reply("The antes are down.")
            raise Refused("no_antes", "There are no antes to repeat.", "Type them like: 3 25")
        try:
            hand = self._write(self._ledger.antes, self._table, bets)
        except Refused as refusal:
            if refusal.code not in _REFUSALS_OF_ONE_PLAYER:
                raise
            return self._ante_one_by_one(bets, refusal)
        return self._played(hand, f"Antes repeated: {amount(sum(bets.values()))} in all.")

    def deal(self, order: orders.Deal) -> Reply:
        hand = self._write(self._ledger.deal, self._table, order.cards, cut=order.cut)
        return self._played(hand, f"{hand.hand} dealt.")

    def raises(self, order: orders.Raises) -> Reply:
        bets = self._view.by_player(order.bets)
        hand = self._write(self._ledger.raise_bets, self._table, bets)
        raised = {bet.player: bet.raised for bet in hand.seats if bet.player in bets}
        self._offer_seats([bet.player for bet in hand.seats])
        return Reply(" ".join([f"Raise: {bets_in_words(raised)}.", *hand.warnings]))

    def draw(self, order: orders.Draw) -> Reply:
        return self._played(self._write(self._ledger.draw, self._table, order.card), "")

    def sit(self, order: orders.Sit) -> Reply:
        view = self._view
        player = self._ledger.bankroll(view.player(order.who)).player
        if order.seat is None:
            self._check_room([player])
        seat = order.seat or view.seat_of(player) or view.seating.index(None) + 1
        if (taken_by := view.seating[seat - 1]) not in (None, player):
            raise Refused("seat_taken", f"{taken_by} has seat {seat}.", f"To free it: u {seat}")
        seats = [None if seated == player else seated for seated in view.seating]
        seats[seat - 1] = player
        self._record(tuple(seats))
        return Reply(f"{player} has seat {seat}.")

    def leave(self, order: orders.Leave) -> Reply:
        view = self._view
        leaving = list(dict.fromkeys(map(view.player, order.who)))
        for player in leaving:
            if not view.seat_of(player):
                raise Refused("empty_seat", f"{player} has no seat here.", "Check the id.")
            if view.has_stake(player):
                advice = "Take the ante back, or finish the hand."
                raise Refused("live_stake", f"{player} has a stake in this hand.", advice)
        self._record(tuple(None if seated in leaving else seated for seated in view.seating))
        return Reply(f"{', '.join(leaving)} left the table.")

    def add_player(self, order: orders.AddPlayer) -> Reply:
        player = self._write(self._ledger.add_player, order.player, name=order.name).player
        if None not in self._view.seating or not self._view.table.open:
            return Reply(f"{player} added. There is no free seat.")
        self._offer_seats([player])
        return Reply(f"{player} added. Next: b {self._view.seating.index(None) + 1} AMOUNT")

    def buy_in(self, order: orders.BuyIn) -> Reply:
        player, buy_in = self._view.player(order.who), self._ledger.buy_in
        done = self._write(buy_in, player, order.amount, table=self._table, tender=order.tender)
        return _receipt(done)

    def tip(self, order: orders.Tip) -> Reply:
        player = self._view.player(order.who)
        return _receipt(self._write(self._ledger.tip, self._table, player, order.amount))

    def _last_antes(self) -> dict[str, int]:
        hand = self._view.hand
        if hand is None or self._view.live or not hand.seats:
            earlier = next((line for line in self._view.last_hands if line.players), None)
            hand = self._ledger.hand(earlier.hand) if earlier else None
        return {bet.player: bet.ante for bet in hand.seats} if hand else {}

    def _ante_one_by_one(self, bets: dict[str, int], first: Refused) -> Reply:
        """Place each ante apart, so that one player's refusal does not hold up the others."""
        hand, left_out = None, []
        for player, ante in bets.items():
            try:
                hand = self._write(self._ledger.ante, self._table, player, ante)
            except Refused:
                left_out.append(str(self._view.seat_of(player)))
        if hand is None:
            raise first
        if not left_out:
            return self._played(hand, "Antes repeated.")
        text = f"Antes repeated, but not for seat {', '.join(left_out)}. {first.cause}"
        return self._played(hand, text)._replace(error=first)

    def _played(self, hand: HandView, text: str) -> Reply:
        self._offer_seats([bet.player for bet in hand.seats])
        if hand.status == "settled":
            net = sum(bet.net or 0 for bet in hand.seats)
            total = f"{'pay' if net > 0 else 'take'} {amount(abs(net))} in all"
            text = f"{hand.hand} settled: {total if net else 'the stakes go back'}."
        return Reply(" ".join(filter(None, [text, *hand.warnings])), hand)

    def _check_room(self, players: list[str]) -> None:
        standing = [player for player in players if not self._view.seat_of(player)]
        if len(standing) > self._view.seating.count(None):
            cause = f"There is no free seat for {standing[-1]}."
            raise Refused("table_full", cause, "To free one: u SEAT")

    def _offer_seats(self, players: list[str]) -> None:
        # The order has been carried out, so a failure to seat its players is not reported.
        with suppress(Refused, Unusable):
            self._record(with_seats_for(self._view.seating, players))

    def _record(self, seating: Seating) -> None:
        if seating != self._view.table.seats:
            self._write(self._ledger.seat_players, self._table, seating)


def _receipt(done: PlayerReceipt) -> Reply:
    said = f"#{done.position} {done.summary}. Bankroll {amount(done.balance)}."
    # Warnings come first, so that a long line cannot push them off the screen.
    return Reply(" ".join([*done.warnings, said]))
