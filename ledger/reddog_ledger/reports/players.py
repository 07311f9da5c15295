"""The register of players: what they hold, finding one, and every movement of a bankroll."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime

from reddog_ledger.game.rules import format_cards
from reddog_ledger.projections import accounts
from reddog_ledger.projections.books import Books
from reddog_ledger.reports.cash_days import cash_days
from reddog_ledger.reports.heading import days_asked_or_all, heading
from reddog_ledger.state import streams
from reddog_ledger.state.debts import debt_records
from reddog_ledger.state.folded import Player
from reddog_ledger.state.postings import Book, gain, tip_from
from reddog_ledger.state.streams import hand_in
from reddog_ledger.state.words import owed_in_words
from reddog_ledger.store import side_tables
from reddog_ledger.subjects.catalogue import describe, entry_in_words, postings
from reddog_ledger.values.calendar import ONE_DAY
from reddog_ledger.values.text import name_key, natural_order
from reddog_schemas.answers.cage import PlayerDetails, Players
from reddog_schemas.answers.errors import Caution
from reddog_schemas.answers.receipts import Bankroll, Bankrolls, Entry
from reddog_schemas.answers.reports import Movement, Statement
from reddog_schemas.errors import caution, step
from reddog_schemas.events import Event
from reddog_schemas.money import format_money
from reddog_schemas.reads import ListBankrolls, ListPlayers, ReportStatement, ShowPlayer
from reddog_schemas.text import id_key

_MOST_NAMED = 5


def bankrolls(books: Books, read: ListBankrolls) -> Bankrolls:
    calendar = books.house.calendar
    instant = calendar.instant(read.as_of) if read.as_of else None
    players = [*map(books.player, read.players)] or _in_order(books.players())
    rows = tuple(_bankroll(books, player, instant) for player in players)
    return Bankrolls(as_of=instant and calendar.local(instant), bankrolls=rows)


def find_players(books: Books, read: ListPlayers) -> Players:
    """Each word must be somewhere in the id or the name, under any of the player's ids."""
    if read.find is None:
        return Players(players=bankrolls(books, ListBankrolls()).bankrolls)
    words = [name_key(word) for word in read.find.replace(",", " ").split()]
    names = {streams.player(id): name for id, name in side_tables.names(books.db, "player")}
    found = {}
    for stream in books.log.streams(streams.PLAYERS, books.position):
        key = stream.removeprefix(streams.PLAYERS)
        known_as = f"{name_key(key)} {name_key(names.get(stream, ''))}"
        if all(word in known_as for word in words):
            player = books.player(key)
            found[player.id] = player
    rows = [_bankroll(books, each) for each in _in_order(found.values())]
    exact = [row.player for row in rows if row.name and name_key(row.name) == name_key(read.find)]
    if books.last(streams.player(read.find)):
        exact = [books.player(read.find).id]
    rows.sort(key=lambda row: row.player not in exact)
    return Players(players=tuple(rows), exact=exact[0] if len(exact) == 1 else None)


def player_details(books: Books, read: ShowPlayer) -> PlayerDetails:
    player, local = books.player(read.player), books.house.calendar.local
    ids = books.ids_of(player.id)
    records = [record for id in ids for record in books.stream(streams.player(id))]
    records.sort(key=lambda record: record.position)
    seen = max((books.player_as_registered(id).identified or 0, id) for id in ids)
    identified = books.record(seen[0]) if seen[0] else None
    today = books.house.calendar.day_of(books.now)
    cash = cash_days(books, today, today, player.id)
    is_excluded = player.excluded_on(books.today)
    return PlayerDetails(
        **dict(_bankroll(books, player)),
        other_ids=tuple(ids[1:]),
        excluded_through=player.exclusion.until if player.exclusion and is_excluded else None,
        identified=local(identified.at) if identified else None,
        identified_by=identified.by if identified else None,
        document=side_tables.name_of(books.db, "document", seen[1]),
        born=books.born(player.id),
        cash_in_today=sum(each.cash_in for each in cash),
        cash_out_today=sum(each.cash_out for each in cash),
        events=tuple(
            Entry(**entry_in_words(each, books.house.calendar.zone))
            for each in records
            if each.event.type != "PlayerLinked"
        ),
    )


def others_named(books: Books, player: str, name: str) -> list[str]:
    key = name_key(name)
    alike = (id for id, other in side_tables.names(books.db, "player") if name_key(other) == key)
    ids = {books.player(id).id for id in alike}
    return sorted((id for id in ids if id_key(id) != id_key(player)), key=natural_order)


def namesakes(books: Books, player: str, name: str) -> Iterator[Caution]:
    """A warning if someone else has this name, since two people can, and one may have two ids."""
    if others := others_named(books, own := books.player(player).id, name):
        listed = ", ".join(others[:_MOST_NAMED]) + (" and others" if others[_MOST_NAMED:] else "")
        if_one = "If they are one person"
        merge = step("player merge", own, others[0], "--reason", "TEXT", purpose=if_one)
        yield caution("same_name", f"That is also the name of {listed}.", merge)


def _in_order(players: Iterable[Player]) -> list[Player]:
    return sorted(players, key=lambda player: natural_order(player.id))


def _bankroll(books: Books, player: Player, instant: datetime | None = None) -> Bankroll:
    day = books.house.calendar.day_of(instant) if instant else books.today
    funds, debts = accounts.funds(books.db, player.id), debt_records(books, player.id)
    if instant:
        then = [accounts.funds_as_of(books.db, id, instant) for id in books.ids_of(player.id)]
        funds = accounts.Funds(*map(sum, zip(*then, strict=True)))
    return Bankroll(
        player=player.id,
        name=books.name_of(player.id),
        balance=funds.balance,
        in_play=funds.in_play,
        excluded=player.excluded_on(day),
        owed=sum(gain(postings(each), "owed") for each in debts if each.at <= (instant or each.at)),
    )


def statement(books: Books, read: ReportStatement) -> Statement:
    first, last = days_asked_or_all(books, read.day, read.last)
    player = books.player(read.player).id
    db, local = books.db, books.house.calendar.local
    ids = books.ids_of(player)
    opening = balance = _held(books, "bankroll", ids, first - ONE_DAY)
    moved, movements = Counter[tuple[str, int]](), []
    for id in ids:
        for day, position, amount in accounts.movements(db, id, first, last):
            moved[day, position] += amount
    owed, debts = _held(books, "owed", ids, first - ONE_DAY), Counter[int]()
    for record in (each for each in debt_records(books, player) if first <= each.day <= last):
        moved[str(record.day), record.position] += 0
        debts[record.position] = gain(postings(record), "owed")
    held_over = 0
    for (_, position), amount in sorted(moved.items()):
        record, owed = books.record(position), owed + debts[position]
        # A debt is shown on the line of the correction that follows it. A balance that is carried
        # between two ids moves nothing while they are one player's.
        if record.event.type == "Owed" or (record.event.type == "BalanceCarried" and not amount):
            held_over += amount
            continue
        late = f", for {record.prior_day}" if record.prior_day else ""
        on_account = f"; {owed_in_words(player, -held_over)}" * bool(held_over)
        amount, held_over = amount + held_over, 0
        balance += amount
        movements.append(
            Movement(
                position=position,
                day=record.day,
                at=local(record.happened),
                hand=hand_in(record.stream),
                summary=_own_part(record.event, ids) + on_account + late,
                amount=amount,
                balance=balance,
                owed=owed,
            )
        )
    return Statement(
        **heading(books, "Statement", first, last, *["No movements."] * (not movements)),
        player=player,
        name=books.name_of(player),
        opening=opening,
        closing=balance,
        in_play=_held(books, "stakes", ids, last),
        owed=owed,
        movements=tuple(movements),
    )


def _held(books: Books, book: Book, ids: list[str], day: date) -> int:
    closing = accounts.closing_balances(books.db, day)
    return sum(closing.get((book, id), 0) for id in ids)


def _own_part(event: Event, ids: list[str]) -> str:
    """Describe only this player's part in an event, as a statement must not show other seats."""
    match event.type:
        case "Settled" | "HandCorrected":
            own = [seat for seat in event.seats if seat.player in ids]
            net, tip = sum(seat.net for seat in own), sum(map(tip_from, own))
            verb = "Settled" if event.type == "Settled" else "Corrected to"
            result = f"{event.outcome} {format_money(net, signed=True)}"
            tipped = f", and {format_money(tip)} to the dealer" if tip else ""
            return f"{verb} {format_cards(event.cards)}: {result}{tipped}"
        case "PlayerMerged":
            return f"{event.player} merged into {event.into}"
        case "HandVoided":
            return "Voided"
    return describe(event)
