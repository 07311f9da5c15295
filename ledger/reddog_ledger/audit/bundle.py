"""Checking a bundle of closed days, with no ledger and no secret."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, islice, pairwise

from reddog_ledger.audit import signatures
from reddog_ledger.audit.comparison import check_totals
from reddog_ledger.audit.exhibits import Exhibits, check_exhibits, is_key_record, opening_of
from reddog_ledger.audit.page import finding
from reddog_ledger.audit.replay import rerun
from reddog_ledger.audit.signatures import Given
from reddog_ledger.projections import accounts, engine
from reddog_ledger.projections.totals import day_totals
from reddog_ledger.proof import merkle
from reddog_ledger.proof.notes import Checkpoint, from_base64, parse_checkpoint
from reddog_ledger.proof.seals import bundle_contents
from reddog_ledger.state import streams
from reddog_ledger.store import log
from reddog_ledger.store.engines import scratch_database
from reddog_ledger.subjects.catalogue import describe
from reddog_schemas.answers.checks import Finding
from reddog_schemas.answers.evidence import Bundle, DayChecked, Verification
from reddog_schemas.errors import Unusable
from reddog_schemas.events.hand import HandEvent
from reddog_schemas.events.house import DayClosed
from reddog_schemas.events.table import TableState
from reddog_schemas.record import Record
from reddog_schemas.settings import revised

Lines = Callable[[], Iterator[bytes]]
"""Each call reads the run from its first line."""
Close = tuple[Record, DayClosed]


@dataclass
class Survey:
    """What the first reading notes of a bundle's records."""

    keys: list[Record] = field(default_factory=list)
    rules: dict[int, Record] = field(default_factory=dict)
    closes: list[Record] = field(default_factory=list)
    accepted: list[Record] = field(default_factory=list)
    hand_ends: dict[str, int] = field(default_factory=dict)
    commitments: set[str | None] = field(default_factory=set)

    def note(self, record: Record) -> None:
        event = record.event
        if record.stream.startswith(streams.HANDS):
            self.hand_ends[record.stream] = record.position
        if is_key_record(record):
            self.keys.append(record)
        elif event.type == "HandOpened":
            self.commitments.add(event.commitment)
        elif event.type == "DayClosed":
            self.closes.append(record)
        elif event.type == "FindingAccepted":
            self.accepted.append(record)
        elif isinstance(event, TableState):
            self.rules[record.position] = record


def verify_bundle(bundle: Bundle, lines: Lines, given: Given) -> Verification:
    signed, survey = parse_checkpoint(bundle.checkpoint), Survey()
    outside, findings = signatures.read_lines(bundle, signed)
    outside.sort(key=lambda record: record.position)
    earlier = [record for record in outside if record.position < bundle.start]
    for record in earlier:
        survey.note(record)
    findings += _check_run(bundle, signed, lines(), survey)
    for record in outside[len(earlier) :]:
        if record.position > bundle.end and is_key_record(record):
            survey.note(record)
        else:
            message = f"Record {record.position} has no part in this bundle."
            findings.append(finding("foreign_record", message, record.position, record.stream))

    def records() -> Iterator[Record]:
        return chain(earlier, map(log.decode, range(bundle.start, bundle.end + 1), lines()))

    key, days = signatures.signer(signed, survey.keys), list[DayChecked]()
    # After a break in the run, the later checks would only report that break again.
    if not findings:
        listed = bundle_contents(bundle, signed.root, [record.position for record in outside])
        findings += signatures.check_signer(key, given.key, survey.keys)
        findings += signatures.check_contents(bundle.contents, listed, key, None)
        findings += signatures.check_growth(signed, bundle, given.checkpoint, survey.keys)
        findings += check_span(bundle, survey.closes)
    if not findings:
        findings += islice(_replay(records(), survey), signatures.MOST_FINDINGS)
        days, differences = total_days(bundle, records(), survey.closes)
        findings += differences
        shown = given.commitment
        if shown and not any(each and each.startswith(shown) for each in survey.commitments):
            message = "No hand in this bundle was opened with the commitment given."
            findings.append(Finding(code="wrong_commitment", message=message))
    doubts = signatures.doubts_of_bundle(bundle, given)
    checked = signatures.conclude(bundle, "", key, findings, doubts, bundle.end, given)
    if not checked.ok:
        return checked
    held = given.checkpoint
    hands = f"Every hand here ({len(survey.hand_ends):,} in all) follows the rules"
    return revised(
        checked,
        verdict=f"{hands}, and each day's totals follow from its records.",
        established=(*_established(bundle, given), *checked.established),
        not_established=tuple(_left_open(bundle, survey, given)),
        in_earlier_checkpoint=held and held.size >= bundle.end,
        days=tuple(days),
    )


def _check_run(
    bundle: Bundle, signed: Checkpoint, lines: Iterator[bytes], survey: Survey
) -> Iterator[Finding]:
    """The proof alone would fail any change. The chain is followed so as to name the record."""
    leaves: list[bytes] = []
    for position, line in enumerate(lines, bundle.start):
        try:
            record = signatures.read_line(len(leaves) + 1, line)
        except Unusable as error:
            yield Finding(code="unreadable_record", message=error.cause, position=position)
            return
        if record.position != position:
            message = f"Record {record.position} stands where record {position} should."
            yield Finding(code="missing_record", message=message, position=position)
            return
        if leaves and record.prev != leaves[-1].hex():
            message = f"Record {position} does not follow from record {position - 1}: one of them"
            yield Finding(code="not_in_log", message=f"{message} was changed.", position=position)
            return
        leaves.append(merkle.leaf_hash(line))
        survey.note(record)
    proof = [from_base64(each) for each in bundle.proof]
    if (last := bundle.start + len(leaves) - 1) != bundle.end:
        message = f"The records end at {last}, and the bundle says that they end at {bundle.end}."
        yield Finding(code="missing_record", message=message, position=last)
    elif not merkle.is_run_included(leaves, bundle.start - 1, signed.size, signed.root, proof):
        message = "The records are not those of the signed log: they, or their proof, were changed."
        yield Finding(code="not_in_log", message=message)
    elif not opening_of(survey.keys):
        yield finding("missing_record", "The ledger's opening record is missing.", 1, "")


def _replay(records: Iterator[Record], survey: Survey) -> Iterator[Finding]:
    hands: dict[str, list[Record]] = {}
    for record in records:
        if id := streams.hand_in(record.stream):
            hands.setdefault(id, []).append(record)
            if record.position == survey.hand_ends[record.stream]:
                yield from _check_hand(id, hands.pop(id), survey)
        elif isinstance(record.event, HandEvent):
            message = f"Record {record.position} is a step of a hand, and is filed under no hand."
            yield finding("foreign_record", message, record.position, record.stream)


def _check_hand(id: str, records: list[Record], survey: Survey) -> Iterator[Finding]:
    table = survey.rules.get(getattr(records[0].event, "rules", 0))
    exhibits = Exhibits(id, survey.keys, table, records, cases=[], strays=[])
    yield from check_exhibits(exhibits)
    if exhibits.rules:
        yield from rerun(id, exhibits.rules, records).findings


def _established(bundle: Bundle, given: Given) -> Iterator[str]:
    by = "the key given" if given.key else "the key that the file names"
    yield (
        f"Records {bundle.start:,} to {bundle.end:,} are all here, with no gap, and are in a log"
        f" that was signed by {by}."
    )
    yield "They begin no later than the house recorded that these days do, and end at their close."
    if given.commitment:
        yield "A hand here was opened with the commitment given."
    if held := given.checkpoint:
        yield f"The log has only grown since the checkpoint given, of {held.size:,} records."


def _left_open(bundle: Bundle, survey: Survey, given: Given) -> Iterator[str]:
    for record in survey.accepted:
        yield f"That the house's own audit finds its log sound. {describe(record.event)}."
    if not given.key:
        yield signatures.WHO_SIGNED
    yield from signatures.unseen_digits(given)
    if not (given.witnesses or (given.checkpoint and given.checkpoint.size >= bundle.end)):
        yield "That the records are as old as they say. Give a witness's key with --witness."
    yield "That no hand was corrected or voided after the last close. A later bundle shows that."
    yield "That the bets, counts and physical cards were those on the tables: they are as entered."
    yield (
        "That the opening bankrolls were right, and that each record kept the rules on funds,"
        " duties, dates and settings. Only an audit of the whole log shows that."
    )


def check_span(bundle: Bundle, closes: Sequence[Record]) -> Iterator[Finding]:
    """The close before the days says where their records can begin."""
    before, own = _sort_closes(bundle, closes)
    versions = [before[0].version if before else 0, *(record.version for record, _ in own)]
    first = 1
    if before:
        # A close by the first release does not say, which leaves the signed list of contents.
        first = before[1].audit.resume + 1 if before[1].audit else bundle.start
    if not own or (own[0][1].day, own[-1][1].day) != (bundle.first_day, bundle.last_day):
        message = "The closes here are not those of the days that the bundle names."
    elif own[-1][0].position != bundle.end:
        message = f"The records do not end with the close of {bundle.last_day}."
    elif any(later != earlier + 1 for earlier, later in pairwise(versions)):
        message = "The close of one of these days, or of the day before them, is missing."
    elif bundle.start > first:
        message = f"These days' records begin at {first}, and the bundle begins at {bundle.start}."
    else:
        return
    yield Finding(code="missing_record", message=message)


def total_days(
    bundle: Bundle, records: Iterator[Record], closes: Sequence[Record]
) -> tuple[list[DayChecked], list[Finding]]:
    """Project the records afresh, with the code that gave the totals at each close."""
    before, own = _sort_closes(bundle, closes)
    since, opening = (before[1].day, before[1].totals) if before else (date.min, {})
    days, findings = [], list[Finding]()
    with closing(scratch_database()) as rebuilt, rebuilt.writing():
        engine.reset(rebuilt)
        try:
            while page := list(islice(records, log.PAGE)):
                engine.project(rebuilt, page)
        except engine.CANNOT_PROJECT as error:
            message = f"The records cannot be added up ({error})."
            return [], [Finding(code="unreadable_record", message=message)]
        held = accounts.held_at_close(rebuilt, [since, *(closed.day for _, closed in own)])
        for record, closed in own:
            at_close = Counter(bankroll=opening.get("bankrolls") or 0)
            at_close["stakes"] = opening.get("in_play") or 0
            at_close.update(held[closed.day])
            at_close.subtract(held[since])
            totals = day_totals(rebuilt, closed.day, at_close)
            findings += check_totals(record, closed, totals)
            days.append(DayChecked(day=closed.day, totals=totals))
    return days, findings


def _sort_closes(bundle: Bundle, records: Sequence[Record]) -> tuple[Close | None, list[Close]]:
    """The last close before the bundle's days, and their own."""
    closes = [(record, record.event) for record in records if record.event.type == "DayClosed"]
    before = [close for close in closes if close[1].day < bundle.first_day]
    own = [close for close in closes if close[1].day >= bundle.first_day]
    return before[-1] if before else None, own
