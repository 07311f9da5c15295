"""Writing an order: its ref, and any reason, doubt or supervisor that it needs."""

from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any, NamedTuple, ParamSpec, TypeVar
from uuid import uuid4

from reddog_cli.console.orders import Justification
from reddog_cli.console.replies import Question, doubts_in, staff_question
from reddog_cli.console.table_view import TableView
from reddog_ledger import Approver, Ledger, Refused, Unusable
from reddog_ledger.parsing import free_text
from reddog_schemas.answers.cage import Rehearsal

P = ParamSpec("P")
T = TypeVar("T")
NO_REASON_YET = "A rehearsal"
_ASK = "?"
_SERVED = ("http://", "https://")


class Refs:
    def __init__(self) -> None:
        self._unconfirmed: tuple[object, str] | None = None

    @property
    def has_unconfirmed(self) -> bool:
        return self._unconfirmed is not None

    @property
    def unconfirmed_command(self) -> object:
        match self._unconfirmed:
            case (_, (command,), _), _:
                return command
        return None

    def is_unconfirmed(self, method: object, *args: object) -> bool:
        """Whether this is the call whose outcome is unknown."""
        return self._unconfirmed is not None and self._unconfirmed[0] == (method, args, {})

    def write(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a method of `Ledger` with a fresh ref.

        A repeat of a call whose outcome is unknown reuses its ref, so that it cannot count twice.
        After any write succeeds, the same call is a new action again.
        """
        # These two are no part of what a ref stands for, and the approver holds a PIN.
        call = (
            method,
            args,
            {name: value for name, value in kwargs.items() if name not in ("approver", "accept")},
        )
        last_call, ref = self._unconfirmed or (None, "")
        kwargs["ref"] = ref = ref if call == last_call else f"console:{uuid4().hex}"
        try:
            answer = method(*args, **kwargs)
        except Unusable:
            self._unconfirmed = call, ref
            raise
        self._unconfirmed = None
        return answer


class Context(NamedTuple):
    ledger: Ledger
    refs: Refs
    view: TableView
    """The table as it stood when the order was typed."""
    attended: bool
    """Whether a person is typing. A pipe is never asked whether it is sure."""

    @property
    def table(self) -> str:
        return self.view.table.table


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
            context.ledger.rehearse(command)
        reason = (yield Question("Reason", about)).strip()
    command = command.model_copy(update={"reason": free_text(reason, "reason", required=True)})
    if context.attended:
        rehearsed(context, command)
    return (yield from approved(context, command, f"{about}: {reason}", given.approver))


def approved(
    context: Context, command: Any, about: str, named: str = "", accept: tuple[str, ...] = ()
) -> Generator[Question, str, Any]:
    """Write a command that has been rehearsed, asking about any doubt and for any approval."""
    approver, asks_the_pit = Approver(named) if named else None, False
    while True:
        try:
            if asks_the_pit:
                return (yield from _approved_in_the_pit(context, command, about, accept))
            return context.refs.write(
                context.ledger.execute, command, approver=approver, accept=accept
            )
        except Refused as refusal:
            if refusal.accept == ("chips",) and context.attended:
                question = Question("Are the chips there (y or n)", refusal.cause, keys="yn")
                if (yield question).strip().lower() not in ("y", "yes"):
                    raise
                accept += refusal.accept
            elif refusal.accept and context.attended:
                yield from confirmed(about, doubts_in(refusal))
                accept += refusal.accept
                # A supervisor who is called next should see what the dealer was asked.
                about += f". {doubts_in(refusal).removesuffix('.')}"
            elif refusal.code == "approval_required":
                has_a_pit = context.attended and context.view.house.ledger.startswith(_SERVED)
                prompt = (
                    f"Supervisor's id, or {_ASK} for the pit" if has_a_pit else "Supervisor's id"
                )
                named = (yield staff_question(prompt, about, context.view.house)).strip()
                approver, asks_the_pit = Approver(named), has_a_pit and named == _ASK
            elif refusal.code == "approver_pin_required" and approver:
                asked = Question(f"PIN of {approver.id}", about, True, "REDDOG_APPROVER_PIN")
                approver = Approver(approver.id, (yield asked))
            elif refusal.code == "wrong_pin" and approver:
                asked = Question(f"PIN of {approver.id}", about, True, after=refusal)
                approver = Approver(approver.id, (yield asked))
            else:
                raise


def confirmed(about: str, doubts: str) -> Generator[Question, str, None]:
    check_yes((yield Question("Is it right (yes or no)", f"{about}? {doubts}")))


def check_yes(answer: str) -> None:
    """The answer is a word, which neither a scanner nor a line typed ahead will give."""
    if answer.strip().lower() != "yes":
        raise Refused("not_confirmed", "That was not a yes, so nothing was entered.")


def _approved_in_the_pit(
    context: Context, command: Any, about: str, accept: tuple[str, ...]
) -> Generator[Question, str, Any]:
    """Ask, and wait. It is the supervisor's grant that writes the command."""
    ledger = context.ledger
    request = context.refs.write(ledger.ask_approval, command, accept=accept)
    waiting = Question(f"Waiting for the pit (#{request.approval})", about, awaited=True)
    try:
        while request.status == "waiting":
            yield waiting
            with suppress(Unusable):  # The request outlasts a server that is away.
                request = ledger.approval(request.approval)
    except GeneratorExit:
        _take_back(context, request.approval)
        raise
    if request.status != "granted":
        ended = f"{request.answered_by} declined it." if request.answered_by else "Nobody answered."
        raise Refused("approval_ended", ended, "Nothing was done.")
    return request.outcome


def _take_back(context: Context, number: int) -> None:
    """Never raise `Refused`, which callers take to mean that nothing was written."""
    try:
        context.ledger.decline_approval(number)
    except Unusable as away:
        cause = f"Request #{number} could not be taken back, and may still be granted."
        raise Unusable("approval_ended", cause, "Tell the supervisor.") from away
    except Refused:
        if (request := context.ledger.approval(number)).status == "granted":
            cause = f"{request.answered_by} approved it first, so it is done."
            raise Unusable("approval_ended", cause) from None
