"""A dealer's call for the supervisor, and the pit's word that it has seen an alert."""

from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import require_player, require_table
from reddog_ledger.state.rule import Context, Decision, Handler, NoMoney, Rulebook
from reddog_ledger.state.state import State
from reddog_schemas.commands.approval import AcknowledgeAlert, CallSupervisor
from reddog_schemas.errors import Refused
from reddog_schemas.events.approval import AlertAcknowledged, SupervisorCalled
from reddog_schemas.record import Record


def call_supervisor(state: State, call: CallSupervisor, context: Context) -> Decision:
    player = None if call.player is None else state.player(call.player).id
    yield SupervisorCalled(table=state.table(call.table).id, about=call.about, player=player)


def acknowledge(state: State, command: AcknowledgeAlert, context: Context) -> Decision:
    yield AlertAcknowledged(alert=command.alert)


class SupervisorCalledRule(NoMoney[SupervisorCalled]):
    duty = Duty.DEAL

    def stream(self, event: SupervisorCalled) -> str:
        return streams.CALLS

    def sentence(self, event: SupervisorCalled) -> str:
        about = ": ".join(filter(None, [event.player, event.about.replace("_", " ")]))
        return f"{event.table} calls the supervisor ({about})"

    def check(self, state: State, record: Record, event: SupervisorCalled) -> None:
        require_table(state, event.table)
        if event.player:
            require_player(state, event.player)


class AlertAcknowledgedRule(NoMoney[AlertAcknowledged]):
    duty = Duty.APPROVE

    def stream(self, event: AlertAcknowledged) -> str:
        return streams.alert(event.alert)

    def sentence(self, event: AlertAcknowledged) -> str:
        return "Alert acknowledged"

    def check(self, state: State, record: Record, event: AlertAcknowledged) -> None:
        if earlier := state.last(record.stream):
            raise Refused("no_change", f"{earlier.by} has acknowledged that already.")


COMMANDS = (
    Handler(CallSupervisor, call_supervisor, Duty.DEAL),
    Handler(AcknowledgeAlert, acknowledge, Duty.APPROVE),
)
RULES: Rulebook = {
    SupervisorCalled: SupervisorCalledRule(),
    AlertAcknowledged: AlertAcknowledgedRule(),
}
