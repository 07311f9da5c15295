"""Each line against its own hash, the line before it, and the columns that index it."""

from collections.abc import Callable, Iterable, Iterator

from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.rules.streams import hand_in
from reddog_ledger.store import log
from reddog_schemas.answers.checks import Finding
from reddog_schemas.errors import Unusable
from reddog_schemas.record import Record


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
