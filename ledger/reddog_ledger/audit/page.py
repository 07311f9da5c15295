"""Checking one page of the log, which may be damaged anywhere.

Pages do not depend on each other, so any core can take one.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date

from reddog_ledger.projections import accounts, engine, hands, tree
from reddog_ledger.projections.books import StoredLog
from reddog_ledger.projections.disputes import DISPUTES
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.state import streams
from reddog_ledger.state.state import State
from reddog_ledger.state.streams import hand_in
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_ledger.subjects import catalogue, rulebook
from reddog_schemas.answers.checks import Finding
from reddog_schemas.errors import LedgerError, Unusable
from reddog_schemas.events.house import DayClosed, MonthClosed
from reddog_schemas.record import NO_HASH, Record

_CANNOT_FOLLOW = (LedgerError, LookupError, *engine.CANNOT_PROJECT)


def finding(code: str, message: str, position: int, stream: object) -> Finding:
    return Finding(code=code, message=message, position=position, hand=hand_in(str(stream)))


def read_chain(
    page: Iterable[log.Line], before: log.Head, note: Callable[[Finding], object]
) -> Iterator[tuple[str, Record]]:
    """The records that can be read and are in their place, with the stream each is filed under."""
    last, last_hash = before

    def fault(code: str, words: str) -> None:
        note(finding(code, f"Record {position} {words}.", position, stream))

    for line in page:
        position, stream, version, body, stored_hash = line
        follows = last_hash.hex() if position == last + 1 else None
        if follows is None:
            note(finding("missing_record", _missing(last + 1, position - 1), last + 1, stream))
        last, last_hash = position, stored_hash
        if leaf_hash(body or b"") != stored_hash:
            fault("hash_mismatch", "does not match its hash: it was changed")
            last_hash = log.head_at(line).hash
        try:
            record = log.decode(position, body)
        except Unusable as error:
            note(finding("unreadable_record", error.cause, position, stream))
            continue
        if record.prev != follows and follows is not None:
            fault("chain_broken", "does not follow from the record before it")
        in_place = record.position == position
        if not in_place or record.stream != stream or record.version != version:
            fault("index_mismatch", "is filed under a place that is not its own")
        if in_place:
            yield stream, record


def _missing(first: int, last: int) -> str:
    return (
        f"Record {first} is missing."
        if first == last
        else f"Records {first} to {last} are missing."
    )


class AuditedLog(StoredLog):
    def __init__(self, db: Database, bankrolls: Mapping[str, int] | None = None) -> None:
        super().__init__(db)
        self.lenient = True
        self.assumed: dict[str, int] = {}
        """Each bankroll that `balance` has given."""
        self.first_uses: dict[str, int] = {}
        """The first position of each ref that the page carries."""
        self.new_streams: set[str] = set()
        """The streams with no record before the page. Knowing them saves a query for each hand."""
        self._bankrolls = bankrolls
        self._has_hands, self._has_funds = db.has(hands.HANDS), db.has(accounts.MOVEMENTS)

    def last(self, stream: str, until: int) -> Record | None:
        return None if stream in self.new_streams else super().last(stream, until)

    def latest_first(self, stream: str, until: int) -> Iterator[Record]:
        return iter(()) if stream in self.new_streams else super().latest_first(stream, until)

    def pending_disputes(self, until: int) -> list[str]:
        if self.db.has(DISPUTES):
            return super().pending_disputes(until)
        return self.streams(streams.DISPUTES, until)

    def disputes_about(self, hand: str, entry: int | None, until: int) -> list[str]:
        if self.db.has(DISPUTES):
            return super().disputes_about(hand, entry, until)
        return self.streams(streams.DISPUTES, until)

    def first_use(self, ref: str) -> int | None:
        return self.first_uses.get(ref)

    def balance(self, player: str, until: int) -> int:
        """Until the earlier pages are done, the stored figure is the best guess."""
        if self._bankrolls is not None:
            balance = self._bankrolls[player]
        else:
            balance = accounts.funds(self.db, player, until).balance if self._has_funds else 0
        return self.assumed.setdefault(player, balance if isinstance(balance, int) else 0)

    def _likely_number(self, table: str, at_most: int, *, live: bool) -> int:
        return super()._likely_number(table, at_most, live=live) if self._has_hands else 0


def state_at(db: Database, position: int) -> State:
    state = State(AuditedLog(db), catalogue)
    state.move_to(position)
    return state


@dataclass
class Checked:
    """What the check of one page found, and what the rest of the audit needs from it."""

    start: int
    end: int
    findings: list[Finding] = field(default_factory=list)
    changes: engine.Changes = field(default_factory=engine.Changes)
    blocks: dict[int, bytes] = field(default_factory=dict)
    assumed: dict[str, int] = field(default_factory=dict)
    """The bankrolls that the page was taken to begin with."""
    moved: dict[str, int] = field(default_factory=dict)
    """What the page added to each bankroll."""
    hands: int = 0
    unrevealed: list[str] = field(default_factory=list)
    closes: list[tuple[Record, DayClosed]] = field(default_factory=list)
    filings: list[tuple[Record, MonthClosed]] = field(default_factory=list)
    first_positions: dict[date, int] = field(default_factory=dict)
    """Where each gaming day is first named."""
    rests_on: set[int] = field(default_factory=set)
    """The earlier records that the projections need before they can take this page."""


def check_page_apart(db: Database, start: int, end: int) -> Checked:
    """For a worker, which has no transaction and does not know the bankrolls at `start`."""
    with db.reading():
        return check_page(db, start, end)


def check_page(
    db: Database, start: int, end: int, bankrolls: Mapping[str, int] | None = None
) -> Checked:
    """Check the records after `start` up to `end`. `bankrolls` are those at `start`, if known."""
    audited = AuditedLog(db, bankrolls)
    checked, state = Checked(start, end, assumed=audited.assumed), State(audited, catalogue)
    records = _read(audited, checked)
    audited.first_uses = _first_uses(db, records, checked.findings)
    audited.new_streams = log.streams_begun(db, start, end)
    state.move_to(start)
    opened: set[str] = set()
    for record in records:
        checked.findings += _broken_rules(state, record)
        try:
            checked.changes.apply(record, state.evolve(record))
            _gather(checked, state, record, opened)
        except _CANNOT_FOLLOW as error:
            _stop_if_newer(error)
            message = f"Record {record.position} cannot be projected ({error})."
            checked.findings.append(
                finding("unreadable_record", message, record.position, record.stream)
            )
    checked.moved = state.stored()
    return checked


def check_end(db: Database, size: int) -> Iterator[Finding]:
    """Whether the log ends where a command does."""
    return _broken_rules(state_at(db, size), None)


def _read(audited: AuditedLog, checked: Checked) -> list[Record]:
    """Check the page's chain of hashes, and give the records that can be read."""
    db, start, findings = audited.db, checked.start, checked.findings
    page = log.lines(db, start, checked.end)
    before = log.lines(db, start - 1, start) if start else []
    head = log.head_at(before[0]) if before else log.Head(start, NO_HASH)
    records = [record for _, record in read_chain(page, head, findings.append)]
    if not findings:
        checked.blocks = tree.blocks_in(start, [line[-1] for line in page])
    unreadable = {found.position for found in findings if found.code == "unreadable_record"}
    for line in page:
        if line[0] in unreadable:
            audited.note_unreadable(line)
    return records


def _first_uses(db: Database, records: list[Record], findings: list[Finding]) -> dict[str, int]:
    """JSON can spell a ref so that the log's index misses it, and it could then be used again."""
    carried = [(record.ref.key, record) for record in records if record.ref]
    uses = set(db.ref_uses({key for key, _ in carried}) if carried else ())
    for key, record in carried:
        if (key, record.position) not in uses:
            message = f"Record {record.position} spells its ref so that the log's index misses it."
            findings.append(finding("index_mismatch", message, record.position, record.stream))
            uses.add((key, record.position))
    return dict(sorted(uses, reverse=True))


def _broken_rules(state: State, record: Record | None) -> Iterator[Finding]:
    """The rules that this record would break by coming next. None stands for the log's end."""
    try:
        broken = rulebook.check(state, record) if record else rulebook.check_finished(state, None)
        for position, refusal in broken:
            at_fault = record if record and position == record.position else state.record(position)
            yield finding(refusal.code, refusal.cause, position, at_fault.stream)
    except _CANNOT_FOLLOW as error:
        _stop_if_newer(error)
        # With no opening record nothing can be judged, and that has one finding of its own.
        if record and state.last(streams.HOUSE):
            why = error.cause if isinstance(error, LedgerError) else f"({error})"
            message = f"Record {record.position} cannot be held to the rules. {why}"
            yield finding("unchecked_record", message, record.position, record.stream)


def _stop_if_newer(error: Exception) -> None:
    if isinstance(error, LedgerError) and error.code == "newer_format":
        raise error


def _gather(checked: Checked, state: State, record: Record, opened: set[str]) -> None:
    """Keep what the end of the audit needs of a record. `opened` are the page's own hands."""
    event, position = record.event, record.position
    checked.first_positions.setdefault(record.day, position)
    match event.type:
        case "HandOpened":
            checked.hands += 1
            opened.add(record.stream)
        case "Settled" | "HandCorrected" | "HandVoided":
            if event.type == "HandVoided" and event.unrevealed:
                checked.unrevealed.append(record.stream.removeprefix(streams.HANDS))
            if record.stream not in opened:
                checked.rests_on |= {each.position for each in state.stream(record.stream)}
        case "DisputeResolved" | "DisputeReopened" | "RegulatorNotified":
            checked.rests_on |= {each.position for each in state.stream(record.stream)}
        case "TableOpened":
            checked.first_positions.setdefault(event.day, position)
        case "TrayCounted":
            checked.first_positions.setdefault(event.day, position)
            checked.rests_on.add(event.period)
        case "TableClosed":
            checked.rests_on.add(event.period)
        case "TrayRecounted" | "Reversed":
            earlier = state.find(event.position)
            ended = getattr(earlier and earlier.event, "period", None)
            checked.rests_on |= {event.position, ended or event.position}
        case "PeriodMoved":
            named = checked.first_positions.get(event.day, position)
            checked.first_positions[event.day] = min(named, event.period)
        case "MonthClosed":
            checked.filings.append((record, event))
        case "DayClosed":
            checked.closes.append((record, event))
