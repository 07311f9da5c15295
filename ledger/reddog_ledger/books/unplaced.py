"""Encoded records that have no place in the log yet, packed so that a million fit in memory."""

import re
import zlib
from collections.abc import Iterator, Mapping
from datetime import datetime

from pydantic import TypeAdapter

from reddog_ledger.books.books import NewLine
from reddog_ledger.proof.merkle import leaf_hash
from reddog_ledger.store import log
from reddog_schemas.base import Instant
from reddog_schemas.record import NO_HASH, Record

_BLOCK = 64
"""Records are compressed this many at a time. Reading one back unpacks its whole block."""
_PLACE = re.compile(rb'\{"position":\d+,("stream":".*?"),"version":\d+,"prev":"\w+","at":"[^"]+"')
_BLANKS = b'{"position":%%d,%b,"version":%%d,"prev":"%%b","at":%%b%b'
_encode_instant = TypeAdapter[datetime](Instant).dump_json


class Unplaced:
    """Each is kept as its body, with blanks for its position, its version, `prev` and `at`."""

    def __init__(self) -> None:
        self._streams: list[str] = []
        self._versions: list[int] = []
        self._packed: list[bytes] = []
        self._loose: list[bytes] = []

    def add(self, record: Record) -> None:
        body = log.encode(record).replace(b"%", b"%%")
        if not (place := _PLACE.match(body)):
            raise ValueError("A record must begin with its place in the log.")
        self._streams.append(record.stream)
        self._versions.append(record.version)
        self._loose.append(_BLANKS % (place[1], body[place.end() :]))
        if len(self._loose) == _BLOCK:
            self._packed.append(zlib.compress(b"\n".join(self._loose), 1))
            self._loose = []

    def record(self, index: int, position: int, at: datetime) -> Record:
        """As the rule book reads it, which is without regard to `prev`."""
        block, offset = divmod(index, _BLOCK)
        place = position, self._versions[index], NO_HASH.hex().encode(), _encode_instant(at)
        return log.decode(position, self._block(block)[offset] % place)

    def chained(self, head: log.Head, at: datetime, grown: Mapping[str, int]) -> Iterator[NewLine]:
        """The rows that follow this head. `grown` is how far to raise the versions of a stream."""
        (position, hashed), when = head, _encode_instant(at)
        bodies = (body for block in range(len(self._packed) + 1) for body in self._block(block))
        for stream, version, blank in zip(self._streams, self._versions, bodies, strict=True):
            position, version = position + 1, version + grown.get(stream, 0)
            body = blank % (position, version, hashed.hex().encode(), when)
            yield position, stream, version, body.decode(), (hashed := leaf_hash(body))

    def _block(self, number: int) -> list[bytes]:
        if number == len(self._packed):
            return self._loose
        return zlib.decompress(self._packed[number]).split(b"\n")
