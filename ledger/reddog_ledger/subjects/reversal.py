"""Undoing an entry of the cage's or a tray's, or a merge, by a further record."""

from datetime import date

from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import require_carries, with_carries
from reddog_ledger.state.postings import Posting
from reddog_ledger.state.rule import Context, Decision, Draft, Handler, Rule, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.subjects import cage, player, tray
from reddog_schemas.commands.cage import Reverse
from reddog_schemas.errors import Refused
from reddog_schemas.events.cage import Reversed, Reversible
from reddog_schemas.record import Record

_RULES_OF_ORIGINALS = cage.RULES | tray.RULES


def reverse(state: State, command: Reverse, context: Context) -> Decision:
    position, original = command.position, state.record(command.position).event
    if original.type == "PlayerMerged":
        yield from player.undo_merge(state, position, original, command.reason)
    elif isinstance(original, Reversible):
        undone = Reversed(position=position, original=original, reason=command.reason)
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
        return f"Reversed #{event.position}: {original} ({event.reason})"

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

    def concerns(self, state: State, stream: str, event: Reversed) -> date:
        original = state.record(event.position)
        return original.prior_day or original.day


COMMANDS = (Handler(Reverse, reverse, Duty.CORRECT_ENTRY, askable=True),)
RULES: Rulebook = {Reversed: ReversedRule()}
