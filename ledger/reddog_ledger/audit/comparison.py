"""What the ledger keeps beside the log, against what the log alone gives."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import islice, starmap, zip_longest
from operator import ne

from reddog_ledger.audit.page import finding
from reddog_ledger.game.hand import hand_id
from reddog_ledger.projections import accounts, engine, periods, tree
from reddog_ledger.projections.totals import counted, day_totals, month_totals
from reddog_ledger.proof.notes import Checkpoint, parse_checkpoint
from reddog_ledger.store.database import REF_INDEX, Database, Row, Table
from reddog_ledger.values.calendar import parse_month
from reddog_schemas.answers.checks import Finding
from reddog_schemas.errors import BadInput
from reddog_schemas.events.house import DayClosed, MonthClosed
from reddog_schemas.money import format_money
from reddog_schemas.record import Record

_MOST_ROWS_NAMED = 20


def check_guards(db: Database) -> Iterator[Finding]:
    for name in db.missing_guards():
        message = f"The trigger {name}, which keeps the log append-only, is missing or altered."
        if name == REF_INDEX:
            message = f"The log's index {name} is missing or altered. Run reddog rebuild."
        yield Finding(code="missing_trigger", message=message)
    for (position,) in db.rows("SELECT position FROM events WHERE position < 1 LIMIT 1"):
        message = f"A row is filed at {position}, before the log begins."
        yield Finding(code="index_mismatch", message=message, position=position)


def check_balance(db: Database) -> Iterator[Finding]:
    """The stored accounts must sum to nothing, as every posting does."""
    amounts = [balance for (balance,) in db.rows("SELECT balance FROM balances")]
    if off := sum(amount for amount in amounts if isinstance(amount, int)):
        message = f"The books are out of balance by {format_money(off)}. Run reddog rebuild."
        yield Finding(code="books_unbalanced", message=message)


def check_projections(db: Database, rebuilt: Database) -> Iterator[Finding]:
    for table in engine.TABLES:
        if not db.has(table):
            message = f"The table {table.name} is missing or altered. Run reddog rebuild."
            yield Finding(code="projection_differs", message=message)
            continue
        if table.name == "balances":
            yield from check_balance(db)
        in_order = f"{table.select()} ORDER BY {', '.join(table.key)}"
        if any(starmap(ne, zip_longest(db.scan(in_order), rebuilt.scan(in_order)))):
            yield from islice(_differences(table, db, rebuilt), _MOST_ROWS_NAMED)


def _differences(table: Table, db: Database, rebuilt: Database) -> Iterator[Finding]:
    by_key = f"{table.select()} WHERE {' AND '.join(f'{column} = ?' for column in table.key)}"
    for row in rebuilt.scan(table.select()):
        if (stored := db.rows(by_key, row[: len(table.key)])) != [row]:
            yield _difference(table, stored[0] if stored else None, row)
    for row in db.scan(table.select()):
        if not rebuilt.rows(by_key, row[: len(table.key)]):
            yield _difference(table, row, None)


def _difference(table: Table, stored: Row | None, true: Row | None) -> Finding:
    named = dict(zip(table.columns, true or stored or (), strict=True))
    if stored and true:
        changed = zip(table.columns, stored, true, strict=True)
        fault = "; ".join(f"{c} is {a!r} and the log gives {b!r}" for c, a, b in changed if a != b)
    else:
        fault = "the row is missing" if true else "the log gives no such row"
    key = ", ".join(str(named[column]) for column in table.key)
    return Finding(
        code="projection_differs",
        message=f"In {table.name} ({key}), {fault}. Run reddog rebuild.",
        position=position if isinstance(position := named.get("position"), int) else None,
        hand=hand_id(named["table_id"], named["number"]) if "number" in named else None,
    )


def check_closes(
    rebuilt: Database, closes: Sequence[tuple[Record, DayClosed]]
) -> Iterator[Finding]:
    held = accounts.held_at_close(rebuilt, [closed.day for _, closed in closes])
    for record, closed in closes:
        if not closed.reason and _lacks_a_count(rebuilt, closed.day):
            message = f"Day {closed.day} was closed with a count missing, and no reason."
            yield finding("items_outstanding", message, record.position, record.stream)
        yield from check_totals(record, closed, day_totals(rebuilt, closed.day, held[closed.day]))


def check_totals(
    record: Record, closed: DayClosed, true: dict[str, int | None]
) -> Iterator[Finding]:
    for name in closed.totals | true:
        if name not in closed.totals or closed.totals[name] != true.get(name):
            recorded = f"{name} at {closed.totals[name]}" if name in closed.totals else f"no {name}"
            message = (
                f"Day {closed.day} was closed with {recorded}, "
                f"and its records give {true.get(name)}."
            )
            yield finding("closed_day_changed", message, record.position, record.stream)


def check_filings(
    rebuilt: Database, filings: Sequence[tuple[Record, MonthClosed]]
) -> Iterator[Finding]:
    for record, closed in filings:
        # The rule book has a finding of its own for a month that does not exist.
        with suppress(BadInput):
            true = month_totals(rebuilt, parse_month(closed.month), record.position)
            for name in (name for name in true if closed.totals.get(name) != true[name]):
                message = (
                    f"Month {closed.month} was closed with {name} at {closed.totals.get(name)}, "
                    f"and its records give {true[name]}."
                )
                yield finding("wrong_filing", message, record.position, record.stream)


def _lacks_a_count(rebuilt: Database, day: date) -> bool:
    of_the_day = counted(rebuilt, periods.of_days(rebuilt, day, day), counts_only=True)
    return any(each.figures.missing() for each in of_the_day)


def check_stored_checkpoints(
    db: Database, rebuilt: Database, notes: dict[int, str], size: int, public_keys: list[str]
) -> Iterator[Finding]:
    for filed_under, note in notes.items():
        try:
            stored = parse_checkpoint(str(note))
        except BadInput as error:
            message = f"The checkpoint stored for {filed_under} records is damaged. {error.cause}"
            yield Finding(code="checkpoint_mismatch", message=message)
        else:
            yield from check_checkpoint(db, rebuilt, stored, size, public_keys, "stored")


def check_checkpoint(
    db: Database, rebuilt: Database, signed: Checkpoint, size: int, public_keys: list[str], how: str
) -> Iterator[Finding]:
    faults = []
    if signed.size > size:
        faults.append(f"the log ends at {size}: its tail was cut off, or this is an older copy")
    elif tree.hasher(rebuilt, db)((0, signed.size)) != signed.root:
        faults.append("those records are not the ones that were signed")
    if not signed.is_signed_by_any(public_keys):
        faults.append("no key named in this log signed it")
    if faults:
        message = f"A {how} checkpoint covers {signed.size} records, and {', and '.join(faults)}."
        yield Finding(code="checkpoint_mismatch", message=message, position=signed.size)
