"""All that can be checked on one page of the log with no database, and so on any core."""

from dataclasses import dataclass, field

from reddog_ledger.audit.chain import about, finding, read_chain
from reddog_ledger.audit.conduct import ENDS, check_hand
from reddog_ledger.audit.standing import Standing
from reddog_ledger.projections import engine, tree
from reddog_ledger.rules import streams
from reddog_ledger.store import log
from reddog_schemas.answers.checks import Finding
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules


@dataclass
class Checked:
    start: int
    end: int
    findings: list[Finding] = field(default_factory=list)
    changes: engine.Changes = field(default_factory=engine.Changes)
    blocks: dict[int, bytes] = field(default_factory=dict)
    hands: int = 0
    unrevealed: list[str] = field(default_factory=list)
    loose: dict[str, list[Record]] = field(default_factory=dict)
    """By stream, the records of hands that do not both begin and end on the page."""


def is_of_a_hand(stream: object) -> bool:
    """The column can hold anything, in a file that was tampered with."""
    return isinstance(stream, str) and stream.startswith(streams.HANDS)


def check_page(page: list[log.Line], before: log.Head, standing: Standing) -> Checked:
    checked, rules = Checked(before.position, page[-1][0]), dict[str, Rules]()
    findings, loose = checked.findings, checked.loose
    for stream, record in read_chain(page, before, findings.append):
        findings += standing.check(record)
        try:
            checked.changes.take(record)
        except engine.CANNOT_PROJECT as error:
            message = f"Record {record.position} cannot be projected ({error})."
            findings.append(finding("unreadable_record", message, record.position, stream))
        if not is_of_a_hand(stream):
            standing.follow(record)
            continue
        event = record.event
        loose.setdefault(stream, []).append(record)
        if event.type == "HandOpened":
            checked.hands += 1
            if in_force := standing.rules_of(stream, event):
                rules[stream] = in_force
            else:
                findings.append(about(record, "wrong_rules", "names rules that were not in force"))
        elif event.type in ENDS:
            if event.type == "HandVoided" and event.unrevealed:
                checked.unrevealed.append(stream.removeprefix(streams.HANDS))
            if stream in rules:
                findings += check_hand(rules.pop(stream), loose.pop(stream))
    if not findings:
        checked.blocks = tree.blocks_in(before.position, [line[-1] for line in page])
    return checked
