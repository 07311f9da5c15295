"""Write an entry that may need a reason and a supervisor, and ask only if it can succeed."""

from collections.abc import Generator
from typing import Any

from reddog_cli.console.context import Context
from reddog_cli.console.orders import Justification
from reddog_cli.console.replies import Question, staff_question
from reddog_ledger import Approver, Refused
from reddog_ledger.parsing import free_text
from reddog_schemas.answers.cage import Rehearsal


def rehearsed(context: Context, command: Any) -> Rehearsal | None:
    """Raise whatever refusal the command would meet, before anybody is asked for anything.

    A command whose answer was lost is not rehearsed, as it may already have been written.
    """
    if context.refs.is_unconfirmed(context.ledger.execute, command):
        return None
    return context.ledger.rehearse(command)


def justified(
    context: Context, command: Any, about: str, given: Justification
) -> Generator[Question, str, Any]:
    """Give the command its reason, and write it.

    A pipe is not rehearsed for, because after an early refusal its answers would be run.
    """
    if not (reason := given.reason):
        if context.attended and not context.refs.has_unconfirmed:
            context.ledger.rehearse(command.model_copy(update={"reason": "A rehearsal"}))
        reason = (yield Question("Reason", about)).strip()
    command = command.model_copy(update={"reason": free_text(reason, "reason", required=True)})
    if context.attended:
        rehearsed(context, command)
    return (yield from approved(context, command, f"{about}: {reason}", given.approver))


def approved(
    context: Context, command: Any, about: str, named: str = ""
) -> Generator[Question, str, Any]:
    """Write a command that has been rehearsed, asking for any approval that the ledger demands."""
    approver = Approver(named) if named else None
    while True:
        try:
            return context.refs.write(context.ledger.execute, command, approver=approver)
        except Refused as refusal:
            if refusal.code == "approval_required":
                asked = staff_question("Supervisor's id", about, context.view.house)
                approver = Approver((yield asked).strip())
            elif refusal.code == "approver_pin_required" and approver:
                asked = Question(f"PIN of {approver.id}", about, True, "REDDOG_APPROVER_PIN")
                approver = Approver(approver.id, (yield asked))
            elif refusal.code == "wrong_pin" and approver:
                asked = Question(f"PIN of {approver.id}", about, True, after=refusal)
                approver = Approver(approver.id, (yield asked))
            else:
                raise
