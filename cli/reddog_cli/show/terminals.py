"""Terminals, and requests for approval."""

from collections.abc import Iterator

from reddog_cli.show.layout import paragraph, table
from reddog_cli.show.receipts import receipt, warnings
from reddog_ledger import format_money as money
from reddog_schemas.answers.approvals import Approval, Approvals
from reddog_schemas.answers.terminals import TerminalReceipt, Terminals


def added(done: TerminalReceipt) -> Iterator[str]:
    yield from receipt(done)
    if done.path:
        yield from ("Open this path on the server. It is shown only now:", f"  {done.path}")
    elif done.token:
        yield from (
            "Set this on the terminal. It is shown only now:",
            f"  REDDOG_TOKEN={done.token}",
        )


def terminals(answer: Terminals) -> Iterator[str]:
    if not answer.terminals:
        yield "There are no terminals. To add one: reddog terminal add NAME"
        return
    rows = [
        (
            row.name,
            "display" if row.display else "staff",
            row.table or "any",
            "active" if row.active else "revoked",
            f"{row.added:%Y-%m-%d %H:%M}",
        )
        for row in answer.terminals
    ]
    yield from table(("Terminal", "Kind", "Table", "State", "Added"), rows)


def approval(request: Approval) -> Iterator[str]:
    where = f" at {request.terminal}" if request.terminal else ""
    yield f"#{request.approval} {request.by}{where}, {request.asked:%H:%M}: {request.status}"
    if request.hand:
        yield f"  Hand {request.hand}"
    for summary in (*request.summaries, *request.details):
        yield from paragraph(summary, "  ")
    for gain in request.gains:
        yield f"  {money(gain.amount, signed=True):>12}  {gain.book} {gain.holder}"
    yield from warnings(request.warnings)


def approvals(answer: Approvals) -> Iterator[str]:
    for request in answer.approvals:
        yield from approval(request)
    yield "Next: reddog approval grant NUMBER" if answer.approvals else "Nothing is waiting."
