"""Sending a checkpoint to every witness, over HTTP that is bounded in time and in size.

No transaction is open while one is being waited for.
"""

import re
import socket
import ssl
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from threading import Thread
from typing import NamedTuple
from urllib.parse import urlsplit

from reddog_ledger.projections import tree
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.checkpoints import cosigned_at, sign_now
from reddog_ledger.proof import merkle
from reddog_ledger.proof.notes import (
    Cosignature,
    cosignature_by,
    parse_note,
    parse_witness_key,
    to_base64,
)
from reddog_ledger.reports.witnesses import witness_list
from reddog_ledger.store import side_tables, witnessed
from reddog_ledger.subjects.house import witnesses
from reddog_ledger.values import clock
from reddog_ledger.values.text import is_loopback
from reddog_schemas.answers.errors import Caution
from reddog_schemas.answers.receipts import Signed
from reddog_schemas.answers.witnesses import CheckpointSent, Trouble
from reddog_schemas.errors import BadInput, LedgerError, Refused, caution, step

_ANOTHER_LOG = "If an older backup was restored, tell its operator; if not, run an audit."
_OTHER_RECORDS = f"It holds records that are not this log's. {_ANOTHER_LOG}"
_REFUSALS = {
    403: "It does not know this ledger or its signing key. Give its operator the public key.",
    404: "It does not know this ledger. Check its address, and give its operator the public key.",
    409: _OTHER_RECORDS,
    422: _OTHER_RECORDS,
}
PATIENCE = 5.0
"""Seconds for a whole exchange, from looking up the name to the last byte."""
MOST_BYTES = 65_536


class Failure(NamedTuple):
    trouble: Trouble
    detail: str
    """One sentence for the cause, and then any advice. It has none of the witness's own words."""


Outcomes = dict[str, Cosignature | Failure]


class Reply(NamedTuple):
    status: int
    body: bytes


class NoReply(NamedTuple):
    why: str


def send_checkpoint(books: Books) -> CheckpointSent:
    with books.reading():
        keys = witnesses(books)
        held = {url: witnessed.last_cosigned(books.db, key) for url, key in keys.items()}
    if not keys:
        add = step("witness add", "URL", "--key", "KEY")
        raise Refused("no_witness", "The house has no witness.", steps=[add])
    signed = _sign(books, keys)
    outcomes = _ask(books, signed, keys, held)
    _store(books, keys, signed.size, outcomes)
    with books.reading():
        return CheckpointSent(
            **dict(witness_list(books)),
            ok=all(isinstance(each, Cosignature) for each in outcomes.values()),
            checkpoint=cosigned_at(books, signed.size) or signed.checkpoint,
        )


def send_after_close(books: Books) -> list[Caution]:
    """Give warnings and raise nothing, as the day is closed whatever happens here."""
    try:
        rows = send_checkpoint(books).witnesses
    except LedgerError as error:
        uncosigned = error.as_caution("No witness has cosigned this.")
        return [] if error.code == "no_witness" else [uncosigned]
    return [caution("witness_trouble", row.warning) for row in rows if row.warning]


def _sign(books: Books, keys: dict[str, str]) -> Signed:
    try:
        return sign_now(books)
    except LedgerError as error:
        if error.code in ("signing_key_lost", "bad_key_file", "checkpoint_mismatch"):
            why = Failure("unsent", "The house cannot sign a checkpoint. Sign one to see why.")
            _store(books, keys, 0, dict.fromkeys(keys, why))
        raise


def _ask(books: Books, signed: Signed, keys: dict[str, str], held: dict[str, int]) -> Outcomes:
    """A witness that holds another size than was thought says so, and is asked once more."""
    outcomes: Outcomes = {}
    asking = {url: min(size, signed.size) for url, size in held.items()}
    for _ in range(2):
        with books.reading():
            bodies = {url: _request(books, old, signed) for url, old in asking.items()}
        asking = {}
        for url, reply in add_checkpoint(bodies).items():
            outcomes[url] = read_reply(reply, signed.checkpoint, keys[url])
            if (size := size_held(reply)) is not None:
                if size <= signed.size:
                    asking[url] = size
                elif not _was_signed(books, size):
                    outcomes[url] = holds_more(size, signed.size)
                else:
                    # Another sender has just overtaken this one, so the witness is not at fault.
                    del outcomes[url]
    return outcomes


def _was_signed(books: Books, size: int) -> bool:
    with books.reading():
        return side_tables.checkpoint_at(books.db, size) is not None


def _request(books: Books, old_size: int, signed: Signed) -> str:
    spans = merkle.consistency_spans(old_size, signed.size) if old_size else []
    return request_body(old_size, map(tree.hasher(books.db, books.db), spans), signed.checkpoint)


def _store(books: Books, keys: dict[str, str], size: int, outcomes: Outcomes) -> None:
    with books.writing():
        now, still = int(books.now.timestamp()), witnesses(books)
        for url, outcome in outcomes.items():
            if isinstance(outcome, Cosignature):
                witnessed.store_cosignature(books.db, keys[url], size, outcome.line)
                witnessed.end_outage(books.db, url, now)
            elif url in still:
                witnessed.note_trouble(books.db, url, now, *outcome)


def request_body(old_size: int, proof: Iterable[bytes], note: str) -> str:
    return "".join([f"old {old_size}\n", *(f"{to_base64(each)}\n" for each in proof), "\n", note])


def size_held(reply: Reply | NoReply) -> int | None:
    """The size of the witness's last checkpoint, if it answered with that."""
    if isinstance(reply, NoReply) or reply.status != 409:
        return None
    size = re.fullmatch(rb"([0-9]{1,19})\n?", reply.body)
    return int(size[1]) if size else None


def holds_more(held: int, size: int) -> Failure:
    cause = f"It has cosigned {held:,} records, and this log has only {size:,}."
    return Failure("refusing", f"{cause} {_ANOTHER_LOG}")


def read_reply(reply: Reply | NoReply, note: str, key: str) -> Cosignature | Failure:
    if isinstance(reply, NoReply):
        return Failure("away", reply.why)
    if reply.status == 200:
        with suppress(BadInput, UnicodeDecodeError):
            cosigned = parse_note(note + reply.body.decode())
            # A reply with a blank line in it would move the end of the signed text.
            if cosigned.text == parse_note(note).text and (
                found := cosignature_by(parse_witness_key(key), cosigned)
            ):
                return found
        cause = "Its answer has no sound cosignature by the key that was added."
        return Failure("refusing", f"{cause} Check that key with its operator.")
    if 300 <= reply.status < 400:
        return Failure("away", "It answers with a redirect. Ask its operator for its address.")
    is_passing = reply.status >= 500 or reply.status in (408, 429)
    detail = _REFUSALS.get(reply.status, f"It answers with HTTP status {reply.status}.")
    return Failure("away" if is_passing else "refusing", detail)


def add_checkpoint(bodies: Mapping[str, str]) -> dict[str, Reply | NoReply]:
    """Post each body to the witness at its address, all at once."""
    exchanges = {url: _Exchange(url, body) for url, body in bodies.items()}
    deadline = clock.monotonic() + PATIENCE
    for exchange in exchanges.values():
        exchange.start()
    return {url: exchange.outcome(deadline) for url, exchange in exchanges.items()}


class _Exchange(Thread):
    """One post, in a thread, as a socket's timeout bounds neither a look-up nor a slow reply."""

    def __init__(self, url: str, body: str) -> None:
        super().__init__(daemon=True)
        self._url, self._body = urlsplit(url), body.encode()
        self._socket: socket.socket | None = None
        self._outcome: Reply | NoReply = _too_slow()
        self._given_up = False

    def outcome(self, deadline: float) -> Reply | NoReply:
        self.join(max(deadline - clock.monotonic(), 0))
        outcome, self._given_up = self._outcome, True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
        return outcome

    def run(self) -> None:
        try:
            with closing(self._connection()) as connection:
                connection.connect()
                self._socket = connection.sock
                if not self._given_up:
                    self._outcome = self._post(connection)
        except TimeoutError:
            self._outcome = _too_slow()
        except ssl.SSLCertVerificationError as error:
            why = error.verify_message.rstrip(".")
            self._outcome = NoReply(f"Its certificate is not trusted ({why}).")
        except ssl.SSLError:
            self._outcome = NoReply("No secure connection could be made with it.")
        except OSError as error:
            self._outcome = NoReply(f"It cannot be reached ({error.strerror or 'it hung up'}).")
        except (HTTPException, ValueError):
            self._outcome = NoReply("Its answer is not HTTP.")

    def _connection(self) -> HTTPConnection:
        host, port = self._url.hostname or "", self._url.port
        if self._url.scheme == "http" and is_loopback(host):
            return HTTPConnection(host, port or 80, timeout=PATIENCE)
        trust = ssl.create_default_context()
        return HTTPSConnection(host, port or 443, timeout=PATIENCE, context=trust)

    def _post(self, connection: HTTPConnection) -> Reply | NoReply:
        headers = {"Content-Type": "text/plain; charset=utf-8", "User-Agent": "reddog"}
        connection.request("POST", f"{self._url.path}/add-checkpoint", self._body, headers)
        with connection.getresponse() as response:
            body = response.read(MOST_BYTES + 1)
        if len(body) > MOST_BYTES:
            return NoReply(f"Its answer is over {MOST_BYTES:,} bytes.")
        return Reply(response.status, body)


def _too_slow() -> NoReply:
    return NoReply(f"It gave no answer within {PATIENCE:g} seconds.")
