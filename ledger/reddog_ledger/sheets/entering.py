"""From rows to events. A player's id, a slip's number or a hand's decides what is new."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import count
from typing import Any, NamedTuple

from reddog_ledger.documents.files import File
from reddog_ledger.game import play
from reddog_ledger.game import rules as rulebook
from reddog_ledger.game.hand import Hand, begin, bet_in_words, fold, hand_id
from reddog_ledger.game.rules import format_cards
from reddog_ledger.projections import periods
from reddog_ledger.projections.books import Books
from reddog_ledger.sheets import rows
from reddog_ledger.sheets.cells import number_key
from reddog_ledger.sheets.header import LAYOUTS
from reddog_ledger.sheets.intake import Intake, Source
from reddog_ledger.sheets.read import read_sheet
from reddog_ledger.sheets.rows import (
    PaperHand,
    PaperPlayer,
    PaperSeat,
    PaperSlip,
    preview_hands,
    preview_players,
    preview_slips,
)
from reddog_ledger.sheets.sheet import Reading, Sheet
from reddog_ledger.state import streams
from reddog_ledger.state.postings import tip_from
from reddog_ledger.state.refs import PAPER_REFS, digest_of
from reddog_ledger.state.rule import Draft
from reddog_ledger.state.trays import require_takes_paper, rules_of_paper
from reddog_ledger.state.words import who
from reddog_ledger.store import side_tables
from reddog_ledger.subjects.catalogue import describe
from reddog_ledger.values.calendar import Calendar
from reddog_ledger.values.progress import Progress
from reddog_ledger.values.text import name_key
from reddog_schemas.answers.imports import Preview
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.cage import BoughtIn, CashedOut
from reddog_schemas.events.hand import HandEvent, HandOpened, Payout
from reddog_schemas.events.house import SheetKind
from reddog_schemas.events.people import PlayerAdded
from reddog_schemas.events.table import InDrawer
from reddog_schemas.money import format_money
from reddog_schemas.record import Paper, Record, Ref
from reddog_schemas.settings import Rules
from reddog_schemas.text import bet_key, id_key

_MOST_NAMESAKES = 10
# The part of the progress bar, in thousandths, that each stage fills.
_READING, _ENTERING = range(100), range(100, 1_000)


def enter_players(intake: Intake, players: Iterable[PaperPlayer]) -> Iterator[Draft]:
    seen, supplied = dict[str, PaperPlayer](), 0
    for player in players:
        first = seen.setdefault(id_key(player.id), player)
        if first is not player:
            intake.skipped += 1
            _compare_names(intake, player, first.name, f"in row {first.row}")
        elif intake.books.last(streams.player(player.id)):
            intake.skipped += 1
            if _meet_again(intake, player):
                supplied += 1
                intake.new_rows[player.row] = None
        else:
            intake.added += 1
            intake.new_rows[player.row] = None
            if player.name:
                intake.names[player.id] = player.name
            yield Draft(streams.player(player.id), PlayerAdded(player=player.id))
    if supplied:
        intake.warnings.append(f"Names are supplied for players who had none: {supplied:,}.")
    alike = list(_namesakes(intake, seen))
    intake.warnings += alike[:_MOST_NAMESAKES]
    if more := len(alike[_MOST_NAMESAKES:]):
        intake.warnings.append(f"More players with the name of another: {more:,}.")


def _namesakes(intake: Intake, rows: Mapping[str, PaperPlayer]) -> Iterator[str]:
    """A warning for each new name that another id has or, if that one is excluded, a doubt."""
    books, stored = intake.books, side_tables.names(intake.books.db, "player")
    known = {name_key(name): id for id, name in stored}
    barred = {
        name_key(name): id for id, name in stored if books.player(id).excluded_on(books.today)
    }
    for id, name in intake.names.items():
        other = barred.get(name_key(name)) or known.setdefault(name_key(name), id)
        if other == id or (other := _kept_id(books, other)) == _kept_id(books, id):
            continue
        if name_key(name) in barred:
            words = f"{id} has the name of {other}, who is excluded."
            intake.doubts.add("namesake", rows[id_key(id)].row, words)
        else:
            yield f"{id} has the same name as {other}. If they are one person, merge them."


def _kept_id(books: Books, id: str) -> str:
    return books.player(id).id if books.last(streams.player(id)) else id


def _meet_again(intake: Intake, player: PaperPlayer) -> bool:
    """Whether a name is supplied: one that is missing, as after a restore, and not forgotten."""
    known = intake.books.player_as_registered(player.id)
    id, forgotten = known.id, known.forgotten
    if name := side_tables.name_of(intake.books.db, "player", id):
        _compare_names(intake, player, name, "in the ledger")
    elif player.name and forgotten:
        intake.warnings.append(f"{id} was forgotten, so the name in row {player.row} is not kept.")
    elif player.name:
        intake.names[id] = player.name
    return id in intake.names


def _compare_names(intake: Intake, player: PaperPlayer, name: str, where: str) -> None:
    if player.name and name_key(player.name) != name_key(name):
        cause = f"{player.id} has another name {where}."
        advice = "Give a new player a new id, or leave the name empty."
        intake.faults.add(player.row, "name", Refused("already_exists", cause, advice))


def enter_slips(intake: Intake, slips: Iterable[PaperSlip]) -> Iterator[Draft]:
    seen: dict[str, PaperSlip] = {}
    for slip in slips:
        ref = Ref(key=f"{PAPER_REFS}slip/{number_key(slip.number)}", digest=digest_of(slip.meaning))
        player = intake.player(slip.row, slip.player)
        table = _table(intake, slip)
        if _is_new(intake, slip, ref, seen.setdefault(ref.key, slip)) and player:
            intake.added += 1
            intake.new_rows[slip.row] = slip
            registered = slip._replace(player=player, table=table)
            _doubt_slip(intake, registered)
            yield from _enter_slip(intake, registered, ref)


def _table(intake: Intake, slip: PaperSlip) -> str | None:
    if slip.table and slip.type == "cash-out":
        refusal = Refused("rows_refused", "A cash-out is at the cage.", "Leave its table empty.")
        intake.faults.add(slip.row, "table", refusal)
        return None
    return slip.table and intake.table(slip.row, slip.table)


def _drawer(intake: Intake, slip: PaperSlip) -> InDrawer | None:
    """The one that was open at the slip's time. A table's sale goes through none."""
    then = [] if slip.table else intake.drawers_open_at(slip.at)
    meant = [each for each in then if id_key(slip.drawer or each.id) == id_key(each.id)]
    if len(meant) == 1 or not (meant or slip.drawer):
        return next(iter(meant), None)
    named = ", ".join(each.id for each in then) or "none"
    cause = f"The drawers that could have taken slip {slip.number}: {named}."
    advice = "Name its own in a column headed drawer." if then else "Leave its drawer empty."
    intake.faults.add(slip.row, "drawer", Refused("drawer_required", cause, advice))
    return None


def _is_new(intake: Intake, slip: PaperSlip, ref: Ref, first: PaperSlip) -> bool:
    if first is not slip:
        same, other = first.meaning == slip.meaning, f"in row {first.row}"
        if same:
            intake.warnings.append(f"Slip {slip.number} is on the sheet twice, and counts once.")
    elif earlier := intake.earlier(ref.key):
        when = f"{intake.calendar.local(earlier.happened):%Y-%m-%d %H:%M}"
        same, other = (
            earlier.ref == ref,
            f"as #{earlier.position} ({describe(earlier.event)}, {when})",
        )
    else:
        return True
    if same:
        intake.skipped += 1
    else:
        cause = f"Slip {slip.number} is there with other content {other}."
        advice = "Give each slip its own number."
        intake.faults.add(slip.row, "slip", Refused("ref_reused", cause, advice))
    return False


def _doubt_slip(intake: Intake, slip: PaperSlip) -> None:
    intake.note_if_large(slip.row, slip.type, slip.amount)
    if twin := intake.live.slip(slip):
        when = f"{intake.calendar.local(twin.at):%Y-%m-%d %H:%M}"
        entry = f"#{twin.position} ({describe(twin.event)}, {when})"
        words = f"Slip {slip.number} may count twice, as it matches {entry}, entered live."
        intake.doubts.add("live", slip.row, words)


def _enter_slip(intake: Intake, slip: PaperSlip, ref: Ref) -> Iterator[Draft]:
    day, player, amount = intake.calendar.day_of(slip.at), slip.player, slip.amount
    source = Source(f"Slip {slip.number}", day, Paper(at=slip.at, number=slip.number))
    drawer = _drawer(intake, slip)
    if slip.type == "cash-out":
        overdraft = list(intake.overdrafts.pay(source, player, amount, "cashed out"))
        paid = CashedOut(player=player, amount=amount, tender=slip.tender, drawer=drawer)
        yield source.draft(streams.bankroll(player), paid, ref)
        yield from overdraft
        return
    intake.overdrafts.receive(source, player, amount)
    period = periods.at_time(intake.books.db, slip.table, slip.at, day) if slip.table else None
    bought = BoughtIn(
        player=player,
        amount=amount,
        tender=slip.tender,
        table=slip.table,
        period=period.id if period else None,
        drawer=drawer,
    )
    yield source.draft(streams.bankroll(player), bought, ref)
    yield from intake.exclusion(source, player)


def bets_of(intake: Intake, paper: PaperHand) -> dict[str, PaperSeat]:
    """The rows of known players, in the sheet's order, by the key of each bet.

    A sheet may number a player's spots or the table's seats. Either way, a player's lowest number
    is their first bet and the next is their second spot.
    """
    bets: dict[str, PaperSeat] = {}
    for seat in sorted(paper.seats, key=_number):
        if not (player := intake.player(seat.row, seat.player)):
            continue
        bet = bet_key(player, "dealer" if seat.place == "dealer" else None)
        if bet in bets and seat.place != "dealer" and _as_written(seat) != _as_written(bets[bet]):
            bet = bet_key(player, "2")
        if (taken := bets.setdefault(bet, seat)) is not seat:
            cause = f"{player} is in hand {paper.number} already, in row {taken.row}."
            advice = "A further bet needs 2 or dealer in a column headed spot, and each only once."
            intake.faults.add(seat.row, "player", Refused("rows_refused", cause, advice))
    return dict(sorted(bets.items(), key=lambda item: paper.seats.index(item[1])))


def mispaid(
    intake: Intake, paper: PaperHand, payouts: Iterable[Payout]
) -> list[tuple[Payout, int]]:
    """Each payout for which the sheet gives another figure, with that figure."""
    if all(seat.paid is None for seat in paper.seats):
        return []

    def alike(bet: PaperSeat | Payout, is_for_the_dealer: bool) -> object:
        # An id may have been merged since the hand was first imported.
        return intake.books.player(bet.player).id, is_for_the_dealer, bet.ante, bet.raised

    written = defaultdict[object, list[int | None]](list)
    for seat in sorted(paper.seats, key=_number):
        written[alike(seat, seat.place == "dealer")].append(seat.paid)
    found = []
    for due in payouts:
        figures = written[alike(due, due.spot == "dealer")]
        if figures and (paid := figures.pop(0)) is not None and paid != due.net:
            found.append((due, paid))
    return found


def _number(seat: PaperSeat) -> int:
    return 0 if seat.place == "dealer" else seat.place


def _as_written(seat: PaperSeat) -> object:
    return id_key(seat.player), seat.place


def enter_hands(intake: Intake, papers: Iterable[PaperHand]) -> Iterator[Draft]:
    numbers = cache(lambda table: count(intake.books.hand_numbers(table).last + 1))
    for paper in papers:
        table, seats = intake.table(paper.row, paper.table), bets_of(intake, paper)
        if not (table and paper.cards):
            continue
        whole = paper.whole and len(seats) == len(paper.seats)
        if earlier := intake.earlier(_key(paper)):
            if whole:
                _compare_hands(intake, paper, earlier)
        elif hand := _opened(intake, paper, table, next(numbers(table))):
            dealer = _Dealer(intake, hand)
            if dealer.play_out(paper, seats) and whole:
                intake.added += 1
                intake.new_rows |= dict.fromkeys((seat.row for seat in seats.values()), paper)
                _doubt_hand(intake, paper)
                yield from _enter_hand(intake, paper, dealer)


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
            # The refusal's advice is a dealer's next command, and no help with a sheet.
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


def _compare_hands(intake: Intake, paper: PaperHand, earlier: Record) -> None:
    payouts = earlier.event.seats if earlier.event.type == "Settled" else ()
    if earlier.ref == _ref(paper, mispaid(intake, paper, payouts)):
        intake.skipped += 1
        return
    id = streams.hand_in(earlier.stream)
    cause = f"Hand {paper.number} of {paper.day} was imported as {id}, with other content."
    see = [step("hand show", id, purpose="See")]
    intake.faults.add(paper.row, "hand", Refused("ref_reused", cause, steps=see))


def _doubt_hand(intake: Intake, paper: PaperHand) -> None:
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
        require_takes_paper(table, rules)
    except Refused as refusal:
        for seat in paper.seats:
            intake.faults.add(seat.row, "table", refusal)
        return None
    period = periods.at_time(books.db, table, paper.at, paper.day)
    opened = HandOpened(rules=position, period=period.id if period else None)
    return begin(hand_id(table, number), rules, opened, on_paper=True)


def _enter_hand(intake: Intake, paper: PaperHand, dealer: _Dealer) -> Iterator[Draft]:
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


class _Kind(NamedTuple):
    read: Callable[[Sheet, Reading], Sequence[Any]]
    enter: Callable[[Intake, Iterable[Any]], Iterator[Draft]]
    preview: Callable[[Sequence[Any], Calendar], Preview]


_KINDS = {
    "players": _Kind(rows.read_players, enter_players, preview_players),
    "cage": _Kind(rows.read_slips, enter_slips, preview_slips),
    "hands": _Kind(rows.read_hands, enter_hands, preview_hands),
}


class Contents:
    def __init__(self, kind: SheetKind, file: File, reading: Reading, progress: Progress) -> None:
        self.kind, self._progress = kind, progress
        read, self._enter, preview = _KINDS[kind]
        self.sheet = read_sheet(file, LAYOUTS[kind], reading, partial(self._show, _READING))
        self._entries = read(self.sheet, reading)
        self.sheet.rows.clear()
        self.preview = preview(self._entries, reading.house.calendar)

    def request(self) -> tuple[object, ...]:
        """What a ref stands for."""
        return "import", self.kind, [entry.meaning for entry in self._entries]

    def drafts(self, intake: Intake) -> Iterator[Draft]:
        """The drafts of each entry that is new to the intake's books."""
        return self._enter(intake, self._watched())

    def _watched(self) -> Iterator[Any]:
        for done, entry in enumerate(self._entries, 1):
            yield entry
            if done % 500 == 0 or done == len(self._entries):
                self._show(_ENTERING, done, len(self._entries))

    def _show(self, stage: range, done: int, total: int) -> None:
        self._progress(stage.start + len(stage) * done // total, _ENTERING.stop)
