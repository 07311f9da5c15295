"""Each line against its own hash, the line before it, and the columns that index it."""

from collections.abc import Iterable

from reddog_ledger.errors import Unusable
from reddog_ledger.floor.streams import hand_in
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.store import log
from reddog_schemas.answers.checks import Finding
from reddog_schemas.record import Record


def finding(code: str, message: str, position: int, stream: object) -> Finding:
    return Finding(code=code, message=message, position=position, hand=hand_in(str(stream)))


def read_chain(
    page: Iterable[log.Line], before: log.Head
) -> tuple[list[Record], list[Finding], log.Head]:
    """The records that can be read and are in their place, what is wrong, and where it ended."""
    records, findings = [], []
    last, last_hash = before
    for position, stream, version, body, stored_hash in page:
        faults, hashed = [], leaf_hash(body or b"")
        if position != last + 1:
            gap = (
                f"Record {last + 1} is"
                if position == last + 2
                else f"Records {last + 1} to {position - 1} are"
            )
            findings.append(finding("missing_record", f"{gap} missing.", last + 1, stream))
        if hashed != stored_hash:
            faults.append(("hash_mismatch", "does not match its hash: it was changed"))
        try:
            record = log.decode(position, body)
        except Unusable as error:
            findings.append(finding("unreadable_record", str(error.cause), position, stream))
        else:
            if position == last + 1 and record.prev != last_hash.hex():
                faults.append(("chain_broken", "does not follow from the record before it"))
            if (record.position, record.stream, record.version) != (position, stream, version):
                faults.append(("index_mismatch", "is filed under a place that is not its own"))
            if record.position == position:
                records.append(record)
        for code, fault in faults:
            findings.append(finding(code, f"Record {position} {fault}.", position, stream))
        last, last_hash = position, stored_hash if isinstance(stored_hash, bytes) else hashed
    return records, findings, log.Head(last, last_hash)
