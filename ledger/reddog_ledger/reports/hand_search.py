"""Finding a hand from what someone remembers of it."""

from datetime import date, datetime, timedelta

from reddog_ledger.books.books import Books
from reddog_ledger.game.hand import players_in
from reddog_ledger.projections import hands
from reddog_ledger.reports.hands import hand_line
from reddog_ledger.rules.calendar import ONE_DAY, YEARS, to_micros
from reddog_schemas.answers.hands import HandList
from reddog_schemas.errors import BadInput
from reddog_schemas.text import parse_id

AROUND = timedelta(minutes=30)
MOST_HANDS = 100_000


def find_hands(
    books: Books,
    table: str | None,
    player: str | None,
    dealer: str | None,
    day: date | None,
    around: datetime | None,
    outcome: str | None,
    mended: bool,
    limit: int,
) -> HandList:
    if not 1 <= limit <= MOST_HANDS:
        raise BadInput("bad_number", f"The limit must be 1 to {MOST_HANDS:,}.", "Change it.")
    table = None if table is None else books.table(table).id
    ids = [] if player is None else books.ids_of(books.player(player).id)
    moment = around and books.house.calendar.instant(around)
    if table and not (player or dealer or day or moment or outcome or mended):
        rows = hands.latest_at(books.db, table, limit + 1)
    else:
        rows = hands.search(
            books.db,
            table=table,
            players=ids,
            dealer=dealer and parse_id(dealer, "staff"),
            day=_with_its_hours(books, day) if day else None,
            between=(moment - AROUND, moment + AROUND) if moment else None,
            result=outcome,
            mended=mended,
            # Each table's open hand passes `player`, and may be dropped below.
            limit=MOST_HANDS if moment else limit + 1 + bool(player) * len(books.tables()),
        )
    if player:
        rows = [r for r in rows if r.result != "open" or {*ids} & {*players_in(books.hand(r.id))}]
    nearest = sorted(rows, key=lambda r: abs(r.at - to_micros(moment)) if moment else 0)
    kept = {row.id for row in nearest[:limit]}
    return HandList(
        hands=tuple(hand_line(books, row) for row in reversed(rows) if row.id in kept),
        more=len(rows) > limit,
        around=moment and books.house.calendar.local(moment),
    )


def _with_its_hours(books: Books, day: date) -> tuple[date, datetime, datetime]:
    start_of = books.house.calendar.start_of
    if day.year not in YEARS:
        return day, books.now, books.now
    return day, start_of(day), start_of(day + ONE_DAY)
