"""Hands from a sheet, played through the rules. Table, day and number decide what is new."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import count

from reddog_ledger.game import play
from reddog_ledger.game import rules as rulebook
from reddog_ledger.game.cards import format_cards
from reddog_ledger.game.hand import Hand, begin, bet_in_words, fold, hand_id
from reddog_ledger.imports.intake import Intake
from reddog_ledger.imports.seats import bets_of, mispaid
from reddog_ledger.imports.sheets.hands import PaperHand, PaperSeat
from reddog_ledger.imports.source import Source
from reddog_ledger.projections import periods
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.hand import check_takes_paper
from reddog_ledger.rules.postings import tip_from
from reddog_ledger.rules.refs import PAPER_REFS, digest_of
from reddog_ledger.rules.table import rules_of_paper
from reddog_ledger.rules.words import who
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.hand import HandEvent, HandOpened, Payout
from reddog_schemas.money import format_money
from reddog_schemas.record import Paper, Record, Ref
from reddog_schemas.settings import Rules
from reddog_schemas.text import id_key


def enter_hands(intake: Intake, papers: Iterable[PaperHand]) -> Iterator[Draft]:
    numbers = cache(lambda table: count(intake.books.hand_numbers(table).last + 1))
    for paper in papers:
        table, seats = intake.table(paper.row, paper.table), bets_of(intake, paper)
        if not (table and paper.cards):
            continue
        whole = paper.whole and len(seats) == len(paper.seats)
        if earlier := intake.earlier(_key(paper)):
            if whole:
                _compare(intake, paper, earlier)
        elif hand := _opened(intake, paper, table, next(numbers(table))):
            dealer = _Dealer(intake, hand)
            if dealer.play_out(paper, seats) and whole:
                intake.added += 1
                intake.new_rows |= dict.fromkeys((seat.row for seat in seats.values()), paper)
                _note_doubts(intake, paper)
                yield from _enter(intake, paper, dealer)


class _Dealer:
    """Takes a hand through the same four actions as live play, noting each refusal by its cell."""

    def __init__(self, intake: Intake, hand: Hand) -> None:
        self.hand, self.events = hand, list[HandEvent]([hand.opened])
        self._faults, self._sound = intake.faults, True

    def play_out(self, paper: PaperHand, seats: Mapping[str, PaperSeat]) -> bool:
        for bet, seat in seats.items():
            self._act(seat.row, "player", play.ante, bet, seat.ante)
        if not (seats and self._act(paper.row, "card2", play.deal, paper.cards[:2])):
            return False
        if not self.hand.is_open:
            self._check_no_more(paper, seats)
            return self._sound
        for bet, seat in seats.items():
            if seat.raised and bet in self.hand.antes:
                self._act(seat.row, "raise", play.raise_bet, bet, seat.raised)
        if len(paper.cards) == 2:
            self._refuse(paper.row, "card3", f"{_showing(paper)}, which takes a third card.")
        else:
            self._act(paper.row, "card3", play.draw, paper.cards[2])
        return self._sound

    def _check_no_more(self, paper: PaperHand, seats: Mapping[str, PaperSeat]) -> None:
        for bet, seat in seats.items():
            if seat.raised:
                cause = f"{bet_in_words(bet)} cannot raise: {_showing(paper)}."
                self._refuse(seat.row, "raise", cause)
        if len(paper.cards) > 2:
            self._refuse(paper.row, "card3", f"{_showing(paper)}, so no third card is drawn.")

    def _act(
        self, row: int, column: str, action: Callable[..., list[HandEvent]], *operands: object
    ) -> bool:
        try:
            events = action(self.hand, *operands)
        except Refused as refusal:
            # Its advice is a dealer's next command, and no help with a sheet.
            self._refuse(row, column, refusal.cause)
            return False
        self.hand = fold(self.hand, events)
        self.events += events
        return True

    def _refuse(self, row: int, column: str, cause: str) -> None:
        self._faults.add(row, column, Refused("rows_refused", cause))
        self._sound = False


def _showing(paper: PaperHand) -> str:
    return f"{format_cards(paper.cards[:2])} is {rulebook.spread_in_words(paper.cards)}"


def _key(paper: PaperHand) -> str:
    table, day, number = paper.key
    return f"{PAPER_REFS}hand/{table}/{day}/{number}"


def _ref(paper: PaperHand, mispayments: Iterable[tuple[Payout, int]]) -> Ref:
    """`paid` is content only where it differs from the rules, so the column may come and go."""
    differing = sorted((id_key(due.player), paid) for due, paid in mispayments)
    return Ref(key=_key(paper), digest=digest_of((paper.meaning, differing)))


def _compare(intake: Intake, paper: PaperHand, earlier: Record) -> None:
    payouts = earlier.event.seats if earlier.event.type == "Settled" else ()
    if earlier.ref == _ref(paper, mispaid(intake, paper, payouts)):
        intake.skipped += 1
        return
    id = streams.hand_in(earlier.stream)
    cause = f"Hand {paper.number} of {paper.day} was imported as {id}, with other content."
    see = [step("hand show", id, purpose="See")]
    intake.faults.add(paper.row, "hand", Refused("ref_reused", cause, steps=see))


def _note_doubts(intake: Intake, paper: PaperHand) -> None:
    for seat in paper.seats:
        intake.note_if_large(seat.row, "ante", seat.ante)
        intake.note_if_large(seat.row, "raise", seat.raised)
    if twin := intake.live.hand(paper):
        words = f"Hand {paper.number} may count twice, as it matches {twin}, entered live."
        intake.doubts.add("live", paper.row, words)


def _opened(intake: Intake, paper: PaperHand, table: str, number: int) -> Hand | None:
    books = intake.books
    rules = books.rules_at(position := rules_of_paper(books, table, paper.at))
    try:
        check_takes_paper(table, rules)
    except Refused as refusal:
        for seat in paper.seats:
            intake.faults.add(seat.row, "table", refusal)
        return None
    period = periods.at_time(books.db, table, paper.at, paper.day)
    opened = HandOpened(rules=position, period=period.id if period else None)
    return begin(hand_id(table, number), rules, opened, on_paper=True)


def _enter(intake: Intake, paper: PaperHand, dealer: _Dealer) -> Iterator[Draft]:
    hand, stream = dealer.hand, streams.hand(dealer.hand.id)
    name = f"{hand.id}, paper hand {paper.number}"
    source = Source(name, paper.day, Paper(at=paper.at, number=paper.number), hand.id)
    overdrafts, irregular, bettors = intake.overdrafts, list[Draft](), set[str]()
    for seat in hand.payouts:
        staked = seat.ante + seat.raised
        irregular += overdrafts.pay(source, seat.player, staked, "staked")
        if seat.player not in bettors:
            irregular += intake.exclusion(source, seat.player)
        bettors.add(seat.player)
        irregular += _outside_limits(source, hand.rules, seat)
    # One spot's winnings cannot cover another's stake, so they come in after all the stakes.
    for seat in hand.payouts:
        overdrafts.receive(source, seat.player, seat.ante + seat.raised + seat.net - tip_from(seat))
    for due, paid in (mispayments := mispaid(intake, paper, hand.payouts)):
        written, posted = format_money(paid, signed=True), format_money(due.net, signed=True)
        what = f"{who(due)} was paid {written} on paper, and the rules' {posted} is posted"
        irregular.append(source.irregular("mispaid", due.player, what))
    *played, settled = dealer.events
    yield from (source.draft(stream, event) for event in played)
    yield source.draft(stream, settled, _ref(paper, mispayments))
    yield from irregular


def _outside_limits(source: Source, rules: Rules, seat: Payout) -> Iterator[Draft]:
    try:
        rulebook.check_ante(rules, seat.ante, seat.spot)
        if seat.raised:
            rulebook.check_raise(rules, seat.ante, seat.raised)
    except Refused as refusal:
        why = refusal.cause[0].lower() + refusal.cause[1:].rstrip(".")
        yield source.irregular("limits", seat.player, f"for {who(seat)}, {why}")
