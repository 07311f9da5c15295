"""Following a patron's claim, from complaint to ruling."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from reddog_schemas.answers.checks import DisputeView
from reddog_schemas.base import Number, Ruling, Text
from reddog_schemas.commands.hand import TruePlay
from reddog_schemas.errors import BadInput
from reddog_schemas.request import (
    Amount,
    AmountOrZero,
    Argument,
    AsPaid,
    Command,
    DisputeId,
    FromTray,
    HandId,
    Moment,
    Option,
    OwedTo,
    PlayerId,
    Reason,
    TableId,
    choice_of,
    text_of,
)


class OpenDispute(Command[DisputeView]):
    """Record a claim. A hand is replayed, and a checkpoint is signed."""

    type: Literal["dispute open"] = "dispute open"
    hand: HandId | None = None
    player: PlayerId
    amount: AmountOrZero
    claim: Annotated[Text, text_of("claim"), Option("TEXT", "What they say. Use no names.")]
    entry: Annotated[Number | None, Option("POSITION", "The # of a buy-in or a cash-out.")] = None
    table: TableId | None = None
    around: Annotated[Moment | None, Option("TIME", "For a table: about when.")] = None


class NoteDispute(Command[DisputeView]):
    """Add a note. It is in the log for ever, so leave names out."""

    example = "dispute note D1 'Footage asked for'"
    type: Literal["dispute note"] = "dispute note"
    dispute: DisputeId
    note: Annotated[Text, text_of("note"), Argument("TEXT", "The note. Use no names.")]


class RecordNotice(Command[DisputeView]):
    """Record that the regulator was notified."""

    example = "dispute notice D1"
    type: Literal["dispute notice"] = "dispute notice"
    dispute: DisputeId
    at: Annotated[Moment | None, Option("TIME", "When, if not now.")] = None


class ResolveDispute(Command[DisputeView]):
    """Rule on a claim. Unless it is denied, give one remedy, or link one already made."""

    type: Literal["dispute resolve"] = "dispute resolve"
    dispute: DisputeId
    ruling: Annotated[
        Ruling, choice_of(Ruling, "ruling"), Argument("RULING", "upheld, denied or goodwill.")
    ]
    reason: Reason
    pay: Annotated[Amount | None, Option("AMOUNT", "Grant the player this.")] = None
    correction: TruePlay | None = None
    void: Annotated[bool, Option("", "Void the hand.")] = False
    link: Annotated[
        Number | None, Option("POSITION", "A correction, void or payment already made.")
    ] = None
    from_tray: FromTray = None
    as_paid: AsPaid = False
    owed: OwedTo = ()
    """A remedy is owed to everyone, unless one of these three says otherwise."""

    @property
    def remedies(self) -> int:
        """How many it makes. A linked one was made before."""
        return bool(self.pay) + bool(self.correction) + bool(self.void)

    @model_validator(mode="after")
    def _has_the_right_remedies(self) -> Self:
        check_remedies(self.ruling, self.remedies + bool(self.link))
        if (self.from_tray or self.as_paid or self.owed) and not self.remedies:
            cause = "This ruling makes no payment, correction or void, so no chips are due."
            raise BadInput("wrong_remedy", cause, "Leave out --from-tray, --as-paid and --owed.")
        return self


class ReopenDispute(Command[DisputeView]):
    """Set a ruling aside, so that there can be another. Its remedy stands."""

    example = "dispute reopen D1 --reason 'Footage found'"
    type: Literal["dispute reopen"] = "dispute reopen"
    dispute: DisputeId
    reason: Reason


def check_remedies(ruling: Ruling, remedies: int) -> None:
    if remedies != (ruling != "denied"):
        raise BadInput(
            "wrong_remedy",
            f"A ruling of '{ruling}' takes {'no' if ruling == 'denied' else 'one'} remedy.",
            "The remedies: --pay AMOUNT; --raise, --ante or --card; --void; --link POSITION.",
        )


DisputeCommand = OpenDispute | NoteDispute | RecordNotice | ResolveDispute | ReopenDispute
