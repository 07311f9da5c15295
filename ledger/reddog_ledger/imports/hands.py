"""Hands from a sheet, played through the rules. Table, day and number decide what is new."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count

from reddog_ledger.errors import Refused, step
from reddog_ledger.game import play
from reddog_ledger.game import rules as rulebook
from reddog_ledger.game.cards import format_cards
from reddog_ledger.game.hand import Hand, begin, fold, hand_id
from reddog_ledger.imports.intake import Entries, Intake, Source
from reddog_ledger.imports.overdrafts import Overdrafts
from reddog_ledger.imports.sheets.hands import PaperHand, PaperSeat
from reddog_ledger.money import format_money
from reddog_ledger.projections import periods
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.hand import check_takes_paper
from reddog_ledger.rules.refs import PAPER_REFS, digest_of
from reddog_ledger.text import id_key
from reddog_schemas.events.hand import HandEvent, HandOpened, Payout
from reddog_schemas.record import Paper, Record, Ref
from reddog_schemas.settings import Rules


def enter_hands(intake: Intake, papers: Iterable[PaperHand]) -> Entries:
    db = intake.books.db
    overdrafts = Overdrafts(db)
    numbers = cache(lambda table: count(intake.books.hand_numbers(table).last + 1))
    for paper in papers:
        table, seats = intake.table(paper.row, paper.table), _seats(intake, paper)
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
                intake.new_rows |= dict.fromkeys((seat.row for seat in seats), paper)
                _note_doubts(intake, paper)
                yield _enter(intake, overdrafts, paper, dealer)
    yield overdrafts.left_owing()


class _Dealer:
    """Takes a hand through the same four actions as live play, noting each refusal by its cell."""

    def __init__(self, intake: Intake, hand: Hand) -> None:
        self.hand, self.events = hand, list[HandEvent]([hand.opened])
        self._faults, self._sound = intake.faults, True

    def play_out(self, paper: PaperHand, seats: Sequence[PaperSeat]) -> bool:
        for seat in seats:
            self._act(seat.row, "player", play.ante, seat.player, seat.ante)
        if not (seats and self._act(paper.row, "card2", play.deal, paper.cards[:2])):
            return False
        if not self.hand.is_open:
            self._check_no_more(paper, seats)
            return self._sound
        for seat in seats:
            if seat.raised and seat.player in self.hand.antes:
                self._act(seat.row, "raise", play.raise_bet, seat.player, seat.raised)
        if len(paper.cards) == 2:
            self._refuse(paper.row, "card3", f"{_showing(paper)}, which takes a third card.")
        else:
            self._act(paper.row, "card3", play.draw, paper.cards[2])
        return self._sound

    def _check_no_more(self, paper: PaperHand, seats: Sequence[PaperSeat]) -> None:
        for seat in seats:
            if seat.raised:
                self._refuse(seat.row, "raise", f"{seat.player} cannot raise: {_showing(paper)}.")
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


def _seats(intake: Intake, paper: PaperHand) -> list[PaperSeat]:
    """Those of known players, under their registered ids."""
    seats: dict[str, PaperSeat] = {}
    for seat in paper.seats:
        if (player := intake.player(seat.row, seat.player)) in seats:
            cause = f"{player} is in hand {paper.number} already, in row {seats[player].row}."
            refusal = Refused("rows_refused", cause, "A player has one row in a hand.")
            intake.faults.add(seat.row, "player", refusal)
        elif player:
            seats[player] = seat._replace(player=player)
    return list(seats.values())


def _key(paper: PaperHand) -> str:
    table, day, number = paper.key
    return f"{PAPER_REFS}hand/{table}/{day}/{number}"


def _ref(paper: PaperHand, payouts: Iterable[Payout]) -> Ref:
    """`paid` is content only where it differs from the rules, so the column may come and go."""
    mispaid = sorted((id_key(due.player), paid) for due, paid in _mispaid(paper, payouts))
    return Ref(key=_key(paper), digest=digest_of((paper.meaning, mispaid)))


def _mispaid(paper: PaperHand, payouts: Iterable[Payout]) -> list[tuple[Payout, int]]:
    paid = {id_key(seat.player): seat.paid for seat in paper.seats if seat.paid is not None}
    pairs = [(due, paid.get(id_key(due.player), due.net)) for due in payouts] if paid else []
    return [(due, amount) for due, amount in pairs if amount != due.net]


def _compare(intake: Intake, paper: PaperHand, earlier: Record) -> None:
    if earlier.event.type == "Settled" and earlier.ref == _ref(paper, earlier.event.seats):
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
    books, rules = intake.books, intake.table_state(table).rules
    try:
        check_takes_paper(table, rules)
    except Refused as refusal:
        for seat in paper.seats:
            intake.faults.add(seat.row, "table", refusal)
        return None
    period = periods.at_time(books.db, table, paper.at, paper.day)
    opened = HandOpened(
        rules=intake.table_state(table).position, period=period.id if period else None
    )
    return begin(hand_id(table, number), rules, opened, on_paper=True)


def _enter(
    intake: Intake, overdrafts: Overdrafts, paper: PaperHand, dealer: _Dealer
) -> Iterator[Draft]:
    hand, stream = dealer.hand, streams.hand(dealer.hand.id)
    name = f"{hand.id}, paper hand {paper.number}"
    source = Source(name, paper.day, Paper(at=paper.at, number=paper.number), hand.id)
    irregular: list[Draft] = []
    for seat in hand.payouts:
        staked = seat.ante + seat.raised
        irregular += overdrafts.pay(source, seat.player, staked, "staked")
        overdrafts.receive(source, seat.player, staked + seat.net)
        irregular += intake.exclusion(source, seat.player)
        irregular += _outside_limits(source, hand.rules, seat)
    for due, paid in _mispaid(paper, hand.payouts):
        written, posted = format_money(paid, signed=True), format_money(due.net, signed=True)
        what = f"{due.player} was paid {written} on paper, and the rules' {posted} is posted"
        irregular.append(source.irregular("mispaid", due.player, what))
    *played, settled = dealer.events
    yield from (source.draft(stream, event) for event in played)
    yield source.draft(stream, settled, _ref(paper, hand.payouts))
    yield from irregular


def _outside_limits(source: Source, rules: Rules, seat: Payout) -> Iterator[Draft]:
    try:
        rulebook.check_ante(rules, seat.ante)
        if seat.raised:
            rulebook.check_raise(rules, seat.ante, seat.raised)
    except Refused as refusal:
        why = refusal.cause[0].lower() + refusal.cause[1:].rstrip(".")
        yield source.irregular("limits", seat.player, f"for {seat.player}, {why}")
