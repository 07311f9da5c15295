"""Undoing an entry of the cage's or a tray's, or a merge, by a further record."""

from datetime import date

from reddog_ledger.state import streams
from reddog_ledger.state.currency import require_identity
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import drawer_for, require_carries, require_drawer, with_carries
from reddog_ledger.state.postings import Posting
from reddog_ledger.state.rule import Context, Decision, Draft, Handler, Rule, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.subjects import cage, debt, drawer, player, tray
from reddog_schemas.commands.cage import Reverse
from reddog_schemas.errors import Refused
from reddog_schemas.events.cage import AtTheWindow, Reversed, Reversible
from reddog_schemas.record import Record

_RULES_OF_ORIGINALS = cage.RULES | debt.RULES | drawer.RULES | tray.RULES


def reverse(state: State, command: Reverse, context: Context) -> Decision:
    position, original = command.position, state.record(command.position).event
    if original.type == "PlayerMerged":
        yield from player.undo_merge(state, position, original, command.reason)
    elif isinstance(original, Reversible):
        undone = Reversed(
            position=position,
            original=original,
            reason=command.reason,
            drawer=drawer_for(state, command.drawer, at_the_cage=False),
            as_paid=command.as_paid or None,
        )
        yield from with_carries(state, Draft(streams.reversal(position), undone))
    else:
        raise Refused(
            "not_reversible",
            f"Record {position} is not an entry that can be reversed.",
            "Void or correct a hand, replace a count, or adjust a bankroll.",
        )


class ReversedRule(Rule[Reversed]):
    duty, exception = Duty.CORRECT_ENTRY, "reversal"

    def stream(self, event: Reversed) -> str:
        return streams.reversal(event.position)

    def sentence(self, event: Reversed) -> str:
        original = _RULES_OF_ORIGINALS[type(event.original)].sentence(event.original)
        back = f", handed back at {event.drawer.id}" if event.drawer else ""
        return f"Reversed #{event.position}: {original} ({event.reason}){back}"

    def postings(self, event: Reversed, stream: str) -> list[Posting]:
        original = _RULES_OF_ORIGINALS[type(event.original)].postings(event.original, stream)
        return [(kind, source, to, -amount) for kind, source, to, amount in original]

    def check(self, state: State, record: Record, event: Reversed) -> None:
        if earlier := state.last(streams.reversal(event.position)):
            cause = f"Record {event.position} was reversed already, at {earlier.position}."
            raise Refused("already_reversed", cause, "If it was right, enter it again.")
        original = state.find(event.position)
        if not original or original.event != event.original:
            cause = f"The record does not undo record {event.position} as written."
            raise Refused("wrong_reversal", cause)
        require_carries(state, record)
        _require_money_accounted_for(state, event)
        require_identity(state, record)

    def concerns(self, state: State, stream: str, event: Reversed) -> date | None:
        original = state.record(event.position)
        return None if event.drawer else original.dated


def _require_money_accounted_for(state: State, event: Reversed) -> None:
    """Once a drawer is counted, a guess at where the money is would blame two cashiers."""
    own = event.original.drawer if isinstance(event.original, AtTheWindow) else None
    if event.drawer:
        if event.as_paid or not own:
            cause = "Only money that went through a drawer can be handed back through one."
            raise Refused("wrong_drawer", cause, "Leave the drawer out.")
        require_drawer(state, event.drawer)
    elif own and not event.as_paid and state.house.format >= 3:
        now = state.drawer(own.id)
        if not now.is_open or now.opened != own.opened:
            raise Refused(
                "chips_unclear",
                f"Drawer {own.id} has been closed since #{event.position}. Where is the money?",
                "Add --drawer ID if it is handed back now, or --as-paid if it never moved.",
            )


COMMANDS = (Handler(Reverse, reverse, Duty.CORRECT_ENTRY, askable=True),)
RULES: Rulebook = {Reversed: ReversedRule()}
