"""Carrying an audit on from the last close, so that closing a day costs a day.

A close signs a digest of what the next audit will take on trust: every account's closing balance,
and the records that say who and what exists. The next one checks that digest, and then every
record of a day that is still open.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256

from reddog_ledger.audit.page import state_at
from reddog_ledger.projections import accounts, checkpoints, engine, hands, notable, periods, tree
from reddog_ledger.proof.notes import parse_checkpoint
from reddog_ledger.state import streams
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.database import Database, Table
from reddog_schemas.answers.checks import Audit
from reddog_schemas.errors import LedgerError
from reddog_schemas.events.house import FORMAT, AuditAtClose

_STANDING = (
    *(streams.HOUSE, streams.DAYS, streams.FINDINGS),
    *(streams.PLAYERS, streams.STAFF, streams.TABLES, streams.TRAYS, streams.DISPUTES),
    streams.DRAWERS,
)
"""The streams that say who and what exists, in the order in which the digest takes them."""
_STANDING_SINCE_FORMAT_3 = streams.TERMINALS, streams.CLOCK, "filings/", "month/", "period/"


def state_at_close(
    db: Database, day: date, audit: Audit, first_positions: Mapping[date, int]
) -> AuditAtClose:
    later = (position for named, position in first_positions.items() if named > day)
    resume = min(later, default=audit.records + 1) - 1
    return AuditAtClose(since=audit.since, resume=resume, state=_digest(db, day, resume, FORMAT))


@dataclass
class Close:
    """The last close, as an audit that carries on from it needs it."""

    day: date
    resume: int
    """The last position before any record of a later day."""
    state: str
    """The digest that the close signed."""
    format: int
    """The ledger's, at the close."""
    _supplied: set[int] = field(default_factory=set)

    def bankrolls(self, db: Database) -> dict[str, int]:
        """The stored ones at `resume`, taken on trust until `agrees` checks where they end."""
        return _StoredBankrolls(db, self.resume)

    def supply(self, db: Database, rebuilt: Database, positions: set[int]) -> None:
        """Give the new projections what they need from before the audit began."""
        if not self._supplied:
            tree.copy_edge(db, rebuilt, self.resume)
            positions = {*positions, notable.last_close_before(db, self.resume + 1)}
        wanted = sorted(each for each in positions - self._supplied if each <= self.resume)
        self._supplied.update(wanted)
        engine.project(rebuilt, filter(None, map(state_at(db, self.resume).find, wanted)))

    def agrees(self, db: Database, rebuilt: Database, bankrolls: Mapping[str, int]) -> bool:
        """Whether the stored figures are the signed state with the records since then added."""
        with suppress(LedgerError, TypeError):
            return (
                _digest(db, self.day, self.resume, self.format) == self.state
                and all(self._same_rows(db, rebuilt, table) for table in engine.TABLES)
                and all(accounts.checked_funds(db, p).balance == b for p, b in bankrolls.items())
            )
        return False

    def _same_rows(self, db: Database, rebuilt: Database, table: Table) -> bool:
        if table is tree.SUBTREES:
            return tree.are_among(rebuilt, db)
        if table is accounts.BALANCES:
            return True  # The digest and the later days' totals cover it.
        if table is accounts.MOVEMENTS:
            # Their running sums begin before the close, so the bankrolls cover those.
            sql = "SELECT position, day, at, amount, staked FROM movements"
            sql += " WHERE player = ? AND position > ?"
            players = rebuilt.rows("SELECT DISTINCT player FROM movements")
            return all(_same(db, rebuilt, sql, player, self.resume) for (player,) in players)
        if "day" not in table.columns:
            return _same(db, rebuilt, f"{table.select()} WHERE position > ?", self.resume)
        tests = ["day > ?"]
        if table in (periods.ENTRIES, hands.PLAY):
            # The period of an open day can begin, and see play, on the day before.
            tests.append("period IN (SELECT period FROM periods WHERE day > ?)")
        queries = (f"{table.select()} WHERE {test}" for test in tests)
        return all(_same(db, rebuilt, sql, str(self.day)) for sql in queries)


def _same(db: Database, rebuilt: Database, sql: str, *values: object) -> bool:
    return set(db.scan(sql, values)) == set(rebuilt.scan(sql, values))


def last_close(db: Database) -> Close | None:
    """The last close, if it recorded a digest and the house's signature still covers it."""
    state = state_at(db, size := log.head(db).position)
    with suppress(LedgerError, TypeError):
        record = state.last(streams.DAYS)
        if not (record and record.event.type == "DayClosed" and record.event.audit):
            return None
        if not all(map(db.has, (*engine.TABLES, side_tables.CHECKPOINTS))):
            return None
        signed = parse_checkpoint(str(side_tables.checkpoint_at(db, record.position)))
        if (
            signed.size == record.position
            and signed.is_signed_by_any(state.house.public_keys)
            and checkpoints.consistency_proof(db, signed, size) is not None
            and checkpoints.first_edited(db, signed.size - 1, signed.size) is None
        ):
            audit, format = record.event.audit, state.house.format_at(record.position)
            return Close(record.event.day, audit.resume, audit.state, format)
    return None


def _digest(db: Database, day: date, until: int, format: int) -> str:
    """Closes store it, so a released format's method, as formats.md gives it, never changes."""
    digest = sha256()
    for (book, holder), balance in sorted(accounts.closing_balances(db, day).items()):
        if balance:
            digest.update(f"{book} {holder} {balance}\n".encode())
    for prefix in _STANDING + (_STANDING_SINCE_FORMAT_3 if format >= 3 else ()):
        clause = "stream >= ? AND stream < ? AND position + 0 <= ? ORDER BY stream, version"
        for line in db.lines(clause, (prefix, log.after_prefix(prefix), until)):
            digest.update(log.as_text(line[3]).encode() + b"\n")
    return digest.hexdigest()


class _StoredBankrolls(dict[str, int]):
    """Reads each player's balance at one position when it is first asked for."""

    def __init__(self, db: Database, position: int) -> None:
        self._db, self._position = db, position

    def __missing__(self, player: str) -> int:
        balance = accounts.funds(self._db, player, self._position).balance
        return self.setdefault(player, balance if isinstance(balance, int) else 0)
