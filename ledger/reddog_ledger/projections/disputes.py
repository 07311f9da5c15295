"""One row for each dispute, so that the few that matter are found without reading them all."""

from reddog_ledger.projections.projection import Into, Projection
from reddog_ledger.store.database import Database, Table
from reddog_schemas.record import Record

# `position` is that of the last record that changed the row.
DISPUTES = Table(
    "disputes",
    {"stream": str},
    {"position": int, "hand": str, "entry": int, "is_open": int, "owes_notice": int},
    indexes=(("position",), ("hand", "entry"), ("is_open",), ("owes_notice",)),
)
_CHANGES = {"DisputeResolved": (-1, 1), "DisputeReopened": (1, 1), "RegulatorNotified": (0, 0)}
"""What each event adds to `is_open`, and what it multiplies `owes_notice` by."""


class Disputes(Projection):
    version = 1
    tables = (DISPUTES,)
    reads = "DisputeOpened", *_CHANGES

    def __init__(self) -> None:
        self._opened: dict[str, tuple[object, ...]] = {}
        self._changes: list[tuple[object, ...]] = []

    def apply(self, record: Record) -> None:
        if (event := record.event).type == "DisputeOpened":
            values = record.position, event.hand, event.entry or 0, 1, int(event.needs_notice)
            self._opened[record.stream] = record.stream, *values
        else:
            self._changes.append((record.position, *_CHANGES[event.type], record.stream))

    def write(self, db: Database, into: Into) -> None:
        db.run(into(DISPUTES).put(), self._opened.values())
        db.run(
            f"UPDATE {into(DISPUTES).name} SET position = ?, is_open = is_open + ?,"
            " owes_notice = owes_notice * ? WHERE stream = ?",
            self._changes,
        )


def maybe_pending(db: Database, position: int) -> list[str]:
    """The streams of all that were open or owed notice at this position, and perhaps of more."""
    tests = "is_open > 0", "owes_notice > 0", "position > ?"
    sql = " UNION ".join(f"SELECT stream FROM disputes WHERE {test}" for test in tests)
    return [stream for (stream,) in db.rows(sql, (position,))]


def about(db: Database, hand: str, entry: int | None) -> list[str]:
    sql = "SELECT stream FROM disputes WHERE hand = ? AND entry = ?"
    return [stream for (stream,) in db.rows(sql, (hand, entry or 0))]
