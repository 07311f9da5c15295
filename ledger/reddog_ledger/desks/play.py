"""The dealer's desk: ante, deal, raise, draw."""

from collections.abc import Callable, Mapping, Sequence

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft, drafts
from reddog_ledger.desks.desk import Desk
from reddog_ledger.desks.seeds import commit_to_new_seed, dealing_seed
from reddog_ledger.errors import BadInput, Refused
from reddog_ledger.game import play
from reddog_ledger.game.cards import parse_card
from reddog_ledger.game.hand import Hand, begin, fold, hand_id
from reddog_ledger.money import checked_amount
from reddog_ledger.projections import accounts, hands, periods
from reddog_ledger.reports.hands import hand_view
from reddog_ledger.rules import streams
from reddog_ledger.rules.player import check_covered, check_not_excluded
from reddog_ledger.rules.staff import Duty
from reddog_ledger.text import free_text, id_key
from reddog_schemas.answers.hands import HandView
from reddog_schemas.base import Card
from reddog_schemas.events.hand import HandEvent, HandOpened


class PlayDesk(Desk):
    def ante(self, table: str, player: str, amount: int, *, ref: str | None = None) -> HandView:
        """Place an ante, opening a hand if need be. A second replaces it, and 0 takes it back."""
        return self.antes(table, {player: amount}, ref=ref)

    def antes(self, table: str, bets: Mapping[str, int], *, ref: str | None = None) -> HandView:
        """Place several antes: all of them, or none."""
        request = bets_by_key(bets, zero=True, required=True)

        def decide(books: Books, hand: Hand) -> list[HandEvent]:
            events: list[HandEvent] = []
            for typed, amount in bets.items():
                player = books.player(typed)
                events += play.ante(fold(hand, events), player.id, amount)
                if amount:
                    check_not_excluded(player, books.today)
                _check_funds(books, player.id, amount - hand.antes.get(player.id, 0))
            return events

        return self._play(("ante", request), table, decide, ref)

    def deal(
        self, table: str, cards: Sequence[str] = (), *, cut: str = "", ref: str | None = None
    ) -> HandView:
        """Deal two cards: those given on a physical table, the shuffle's on a seeded one."""
        typed, cut = [parse_card(card) for card in cards], free_text(cut, "cut")

        def decide(books: Books, hand: Hand) -> list[HandEvent]:
            if "deal" not in play.legal_actions(hand):
                return play.deal(hand)
            _check_cards(hand, typed, "deal", 2)
            return play.deal(hand, typed, cut=cut, seed=dealing_seed(books, hand))

        return self._play(("deal", typed, cut), table, decide, ref)

    def raise_bet(
        self, table: str, player: str, amount: int | None = None, *, ref: str | None = None
    ) -> HandView:
        """Raise by the ante, or by less where the table allows it."""
        return self.raise_bets(table, {player: amount}, ref=ref)

    def raise_bets(
        self, table: str, bets: Mapping[str, int | None], *, ref: str | None = None
    ) -> HandView:
        """Raise for several players: all of them, or none. None raises by the ante."""
        request = bets_by_key(bets, zero=False, required=True)

        def decide(books: Books, hand: Hand) -> list[HandEvent]:
            events: list[HandEvent] = []
            for typed, amount in bets.items():
                player = books.player(typed).id
                events += play.raise_bet(fold(hand, events), player, amount)
                _check_funds(books, player, amount or hand.antes[player])
            return events

        return self._play(("raise", request), table, decide, ref)

    def draw(self, table: str, card: str | None = None, *, ref: str | None = None) -> HandView:
        """Draw the third card and settle every seat."""
        typed = [] if card is None else [parse_card(card)]

        def decide(books: Books, hand: Hand) -> list[HandEvent]:
            if "draw" not in play.legal_actions(hand):
                return play.draw(hand)
            _check_cards(hand, typed, "draw", 1)
            return play.draw(hand, *typed, seed=dealing_seed(books, hand))

        return self._play(("draw", typed), table, decide, ref)

    def _play(
        self,
        request: tuple[object, ...],
        table: str,
        action: Callable[[Books, Hand], list[HandEvent]],
        ref: str | None,
    ) -> HandView:
        def decide(books: Books) -> list[Draft]:
            state = books.open_table(table)
            hand = books.latest_hand(state.table)
            if hand and hand.is_open:
                return drafts(streams.hand(hand.id), action(books, hand))
            id = hand_id(state.table, hands.last_number(books.db, state.table) + 1)
            rules = books.rules_position(table)
            # Only an ante passes on an empty hand, so a refusal never makes a key file.
            events = action(books, begin(id, state.rules, HandOpened(rules=rules)))
            seed = commit_to_new_seed(books) if state.rules.cards == "seeded" else {}
            opened = HandOpened(
                rules=rules,
                period=periods.running(books.db, state.table).id,
                commitment=seed.get("commitment"),
                nonce=seed.get("nonce"),
            )
            return drafts(streams.hand(id), [opened, *events])

        return self._write(Duty.DEAL, (*request, id_key(table)), decide, hand_view, ref)


def bets_by_key(
    bets: Mapping[str, int | None], *, zero: bool, required: bool = False
) -> dict[str, int | None]:
    """Checked, and as a ref knows them. With `zero`, each bet must be an amount, and may be 0."""
    keyed = {
        id_key(player): None if amount is None and not zero else checked_amount(amount, zero=zero)
        for player, amount in bets.items()
    }
    if len(keyed) < len(bets) or (required and not bets):
        raise BadInput("bad_bets", "Each player must be named once.", "Check the list.")
    return keyed


def _check_funds(books: Books, player: str, amount: int) -> None:
    check_covered(player, accounts.checked_funds(books.db, player).balance, amount)


def _check_cards(hand: Hand, typed: Sequence[Card], action: str, on_physical: int) -> None:
    seeded = hand.rules.cards == "seeded"
    if len(typed) != (0 if seeded else on_physical):
        needs = "takes no typed cards" if seeded else f"needs {on_physical} typed"
        cause = f"{hand.table} deals {hand.rules.cards} cards, so {action} {needs}."
        raise Refused("wrong_cards", cause, steps=play.next_steps(hand.table, hand.rules, [action]))
