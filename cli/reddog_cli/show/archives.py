"""What was exported, backed up or restored."""

from collections.abc import Iterator
from shlex import quote

from reddog_cli.show.checks import accepted
from reddog_cli.show.layout import paragraph
from reddog_cli.show.receipts import warnings
from reddog_schemas.answers.archives import BackedUp, Exported, Restored

_READERS = {"csv": "a general ledger"}
_CHECKERS = {"hledger": "hledger check --strict -f", "beancount": "bean-check"}


def exported(done: Exported) -> Iterator[str]:
    what = (
        "the log"
        if done.format == "jsonl"
        else f"the books for {_READERS.get(done.format, done.format)}"
    )
    yield from paragraph(f"Wrote {done.file}: {what}, through record {done.records:,}.")
    yield f"Head: {done.head}"
    if done.broken_at:
        so = "restore will refuse" if done.format == "jsonl" else "nobody should trust"
        yield from paragraph(f"The chain is BROKEN at record {done.broken_at}, so {so} this file.")
        yield "Next: reddog audit"
    elif done.format == "jsonl":
        yield "It holds no names, PINs or checkpoints; a backup does."
    elif done.format in _CHECKERS:
        yield f"Next: {_CHECKERS[done.format]} {quote(done.file)}"


def backed_up(done: BackedUp) -> Iterator[str]:
    yield from paragraph(f"Wrote {done.file}, an audited copy of {done.records:,} records.")
    yield f"Head: {done.head}"
    yield from accepted(done.accepted)
    yield "It holds no key. Keep a copy of each of these, apart from it:"
    yield from (f"  {path}" for path in done.key_files)


def restored(done: Restored) -> Iterator[str]:
    yield from paragraph(f"Restored {done.records:,} records into {done.ledger}. The audit passed.")
    yield f"Head: {done.head}"
    yield from accepted(done.accepted)
    if done.source == "export":
        yield "An export holds no names, PINs or checkpoints."
    if done.past_checkpoint:
        covered = done.records - done.past_checkpoint
        yield from paragraph(
            f"No checkpoint covers the log{f' after record {covered:,}' * bool(covered)}. "
            "To know that its end was not cut off or changed, compare this head with the one "
            f"printed when the {done.source} was made."
        )
    yield from warnings(done.warnings)
    for note in done.access:
        yield from paragraph(note)
