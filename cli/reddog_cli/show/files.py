"""What was exported, backed up, restored or imported."""

from collections.abc import Iterator, Sequence
from shlex import quote

from reddog_cli.show.checks import accepted
from reddog_cli.show.layout import paragraph, table
from reddog_cli.show.receipts import warnings
from reddog_ledger import format_money as money
from reddog_ledger.display import quoted
from reddog_schemas.answers.archives import BackedUp, Exported, Restored
from reddog_schemas.answers.imports import Imported, Preview, SheetTotal

_READERS = {"csv": "a general ledger"}
_CHECKERS = {"hledger": "hledger check --strict -f", "beancount": "bean-check"}
_NOUNS = {"players": "player", "cage": "slip", "hands": "hand"}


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


def imported(done: Imported) -> Iterator[str]:
    if done.dry_run and done.preview and done.preview.rows:
        yield from _preview(done.preview)
    yield from paragraph(_outcome(done))
    if done.first_day:
        yield from paragraph(_figures(done))
    if done.unread_columns:
        yield from paragraph(f"Columns not read: {', '.join(map(quoted, done.unread_columns))}.")
    yield from warnings(done.warnings)
    if done.irregularities and not done.dry_run:
        yield f"Listed among the exceptions: {_some(done.irregularities, 'warning')}."


def _preview(preview: Preview) -> Iterator[str]:
    filled = [at for at, _ in enumerate(preview.columns) if any(row[at] for row in preview.rows)]
    heads, *rows = ([row[at] for at in filled] for row in (preview.columns, *preview.rows))
    yield from table([head.capitalize() for head in heads], rows)
    if more := preview.length - len(rows):
        yield f"... and {_some(more, 'more row')}."
    yield ""
    if preview.totals:
        tender = ["Tender"] if preview.totals[0].tender else []
        heads = ["Gaming day", "Type", *tender, "Rows", "Amount"]
        yield from table(heads, [[c for c in row if c] for row in _totals(preview.totals)])
        yield ""


def _totals(totals: Sequence[SheetTotal]) -> Iterator[list[str]]:
    """Each day's totals, and below them those for all days and all tenders where they differ."""
    groups: dict[tuple[str, str, str], list[SheetTotal]] = {}
    for each in totals:
        groups.setdefault((str(each.day), each.type, each.tender or ""), []).append(each)
    for each in totals if len({each.day for each in totals}) > 1 else ():
        groups.setdefault(("all", each.type, each.tender or ""), []).append(each)
    for each in totals if len({each.tender for each in totals}) > 1 else ():
        groups.setdefault(("all", each.type, "all"), []).append(each)
    for key in sorted(groups, key=lambda key: (key[0], key[1], key[2] == "all", key[2])):
        rows, amount = sum(e.rows for e in groups[key]), sum(e.amount for e in groups[key])
        yield [*key, f"{rows:,}", money(amount)]


def _outcome(done: Imported) -> str:
    new = _some(done.added, f"new {_NOUNS[done.kind]}")
    known = f", and {done.skipped:,} known already" * bool(done.skipped)
    if done.position:
        return f"#{done.position} Imported {new}{known}."
    return (
        f"{'Dry run: the' if done.dry_run else 'The'} sheet has {new}{known}. Nothing was written."
    )


def _figures(done: Imported) -> str:
    days = f"day {done.first_day}"
    if done.last_day != done.first_day:
        days = f"days {done.first_day} to {done.last_day}"
    sums = f"house win {money(done.win)}"
    if done.kind == "cage":
        sums = f"buy-ins {money(done.buy_ins)}, cash-outs {money(done.cash_outs)}"
    late = f" For days already closed: {_some(done.prior_day_items, 'prior-day item')}."
    return f"Gaming {days}: {sums}.{late * bool(done.prior_day_items)}"


def _some(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
