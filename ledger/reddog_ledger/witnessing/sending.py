"""Sending a checkpoint to every witness. No transaction is open while one is being waited for."""

from reddog_ledger.books.books import Books
from reddog_ledger.books.checkpoints import sign_now
from reddog_ledger.books.cosigned import cosigned_at
from reddog_ledger.projections import tree
from reddog_ledger.proof import merkle
from reddog_ledger.proof.cosignature import Cosignature
from reddog_ledger.reports.witnesses import witness_list
from reddog_ledger.rules.witness import witnesses
from reddog_ledger.store import side_tables, witnessed
from reddog_ledger.witnessing import client, protocol
from reddog_ledger.witnessing.protocol import Failure
from reddog_schemas.answers.receipts import Signed
from reddog_schemas.answers.witnesses import CheckpointSent
from reddog_schemas.errors import LedgerError, Refused, step

Outcomes = dict[str, Cosignature | Failure]


def send(books: Books) -> CheckpointSent:
    with books.reading():
        keys = witnesses(books)
        held = {url: witnessed.last_cosigned(books.db, key) for url, key in keys.items()}
    if not keys:
        add = step("witness add", "URL", "--key", "KEY")
        raise Refused("no_witness", "The house has no witness.", steps=[add])
    signed = _sign(books, keys)
    outcomes = _ask(books, signed, keys, held)
    _keep(books, keys, signed.size, outcomes)
    with books.reading():
        return CheckpointSent(
            **dict(witness_list(books)),
            ok=all(isinstance(each, Cosignature) for each in outcomes.values()),
            checkpoint=cosigned_at(books, signed.size) or signed.checkpoint,
        )


def send_after_close(books: Books) -> list[str]:
    """Return warnings and raise nothing, as the day is closed whatever happens here."""
    try:
        return [row.warning for row in send(books).witnesses if row.warning]
    except LedgerError as error:
        return [] if error.code == "no_witness" else [f"No witness has cosigned this. {error}"]


def _sign(books: Books, keys: dict[str, str]) -> Signed:
    try:
        return sign_now(books)
    except LedgerError as error:
        if error.code in ("signing_key_lost", "bad_key_file", "checkpoint_mismatch"):
            why = Failure("unsent", "The house cannot sign a checkpoint. Sign one to see why.")
            _keep(books, keys, 0, dict.fromkeys(keys, why))
        raise


def _ask(books: Books, signed: Signed, keys: dict[str, str], held: dict[str, int]) -> Outcomes:
    """A witness that holds another size than was thought says so, and is asked once more."""
    outcomes: Outcomes = {}
    asking = {url: min(size, signed.size) for url, size in held.items()}
    for _ in range(2):
        with books.reading():
            bodies = {url: _request(books, old, signed) for url, old in asking.items()}
        asking = {}
        for url, reply in client.add_checkpoint(bodies).items():
            outcomes[url] = protocol.read_reply(reply, signed.checkpoint, keys[url])
            if (size := protocol.size_held(reply)) is not None:
                if size <= signed.size:
                    asking[url] = size
                elif not _was_signed(books, size):
                    outcomes[url] = protocol.holds_more(size, signed.size)
                else:
                    # Another sender has just overtaken this one, so the witness is not at fault.
                    del outcomes[url]
    return outcomes


def _was_signed(books: Books, size: int) -> bool:
    with books.reading():
        return side_tables.checkpoint_at(books.db, size) is not None


def _request(books: Books, old_size: int, signed: Signed) -> str:
    spans = merkle.consistency_spans(old_size, signed.size) if old_size else []
    return protocol.request(
        old_size, map(tree.hasher(books.db, books.db), spans), signed.checkpoint
    )


def _keep(books: Books, keys: dict[str, str], size: int, outcomes: Outcomes) -> None:
    with books.writing():
        now, still = int(books.now.timestamp()), witnesses(books)
        for url, outcome in outcomes.items():
            if isinstance(outcome, Cosignature):
                witnessed.keep_cosignature(books.db, keys[url], size, outcome.line)
                witnessed.end_outage(books.db, url, now)
            elif url in still:
                witnessed.note_trouble(books.db, url, now, *outcome)
