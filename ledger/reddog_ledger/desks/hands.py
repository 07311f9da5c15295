"""The auditor's desk: find a hand, read it, replay it, and audit the whole log."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from reddog_ledger.desks.desk import Desk
from reddog_ledger.errors import BadInput
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections import hands
from reddog_ledger.reports.hands import hand_line, hand_view, story
from reddog_ledger.rules.calendar import to_micros
from reddog_ledger.text import one_of, parse_id
from reddog_schemas.answers.checks import Audit, Replay
from reddog_schemas.answers.hands import HandList, HandStory, HandView
from reddog_schemas.answers.receipts import Rebuilt
from reddog_schemas.base import Result

AROUND = timedelta(minutes=30)
MOST_HANDS = 100_000


class HandDesk(Desk):
    def hand(self, hand: str) -> HandStory:
        """A hand's whole story."""
        with self._reading() as books:
            return story(books, hand)

    def latest_hand(self, table: str) -> HandView | None:
        """The hand in play at a table, or else the last one dealt there."""
        with self._reading() as books:
            hand = books.latest_hand(books.table(table).table)
            return hand and hand_view(books, books.hand_records(hand.id)[-1])

    def hands(
        self,
        *,
        table: str | None = None,
        player: str | None = None,
        dealer: str | None = None,
        day: date | None = None,
        around: datetime | None = None,
        outcome: str | None = None,
        mended: bool = False,
        limit: int = 200,
    ) -> HandList:
        """The latest hands that match, or the nearest within half an hour of `around`, in order."""
        if not 1 <= limit <= MOST_HANDS:
            raise BadInput("bad_number", f"The limit must be 1 to {MOST_HANDS:,}.", "Change it.")
        with self._reading() as books:
            table = None if table is None else books.table(table).table
            player = None if player is None else books.player(player).id
            moment = around and books.house.calendar.instant(around)
            if table and not (player or dealer or day or moment or outcome or mended):
                rows = hands.latest_at(books.db, table, limit + 1)
            else:
                rows = hands.search(
                    books.db,
                    table=table,
                    player=player,
                    dealer=dealer and parse_id(dealer, "staff"),
                    day=day,
                    between=(moment - AROUND, moment + AROUND) if moment else None,
                    result=outcome and one_of(outcome, Result, "result"),
                    mended=mended,
                    # Each table's open hand passes `player`, and may be dropped below.
                    limit=MOST_HANDS if moment else limit + 1 + bool(player) * len(books.tables()),
                )
            if player:
                rows = [r for r in rows if r.result != "open" or player in books.hand(r.id).antes]
            nearest = sorted(rows, key=lambda r: abs(r.at - to_micros(moment)) if moment else 0)
            kept = {row.id for row in nearest[:limit]}
            lines = tuple(hand_line(books, row) for row in reversed(rows) if row.id in kept)
            return HandList(
                hands=lines,
                more=len(rows) > limit,
                around=moment and books.house.calendar.local(moment),
            )

    def replay(self, hand: str) -> Replay:
        """Shuffle again from the seed, and play the recorded decisions through the rules."""
        from reddog_ledger.audit.stored_hand import replay_stored

        with self._reading() as books:
            return replay_stored(books, hand)

    def audit(self, checkpoints: Iterable[str] = (), *, progress: Progress = unwatched) -> Audit:
        """Check everything, also against checkpoints that were kept elsewhere. It only reads."""
        from reddog_ledger.audit.audit import audit
        from reddog_ledger.proof.checkpoint import parse_checkpoint

        return audit(self._db, [parse_checkpoint(note) for note in checkpoints], progress)

    def rebuild(self, *, progress: Progress = unwatched) -> Rebuilt:
        """Make every projection anew from the log alone. Tables play on meanwhile."""
        from reddog_ledger.projections.rebuilding import rebuild

        return Rebuilt(records=rebuild(self._db, progress))
