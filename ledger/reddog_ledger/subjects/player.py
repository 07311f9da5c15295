"""The register of players: who they are, who is excluded, and the reports filed on their cash.

Two ids of one person can be merged. The old id then leads to the new, which takes its chips and its
exclusion. A merge is two records, one in each player's stream, and so is its undoing. A merged id
holds nothing: what a later correction or reversal pays or charges it is carried to the new id.
"""

from datetime import date
from itertools import takewhile
from typing import TypeVar

from reddog_ledger.game.hand import hands_with
from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import (
    require_new_id,
    require_next,
    require_player,
    require_player_ever,
    require_spelling,
)
from reddog_ledger.state.postings import Posting, transfer
from reddog_ledger.state.rule import Context, Decision, Doubts, Handler, NoMoney, Rule, Rulebook
from reddog_ledger.state.state import State
from reddog_ledger.values.calendar import YEARS, years_after
from reddog_schemas.commands.compliance import RecordFiling
from reddog_schemas.commands.people import (
    AddPlayer,
    ExcludePlayer,
    ForgetPlayer,
    IdentifyPlayer,
    MergePlayers,
    ReinstatePlayer,
    RenamePlayer,
)
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events.house import CashReportFiled
from reddog_schemas.events.people import (
    BalanceCarried,
    MergeUndone,
    PlayerAdded,
    PlayerEvent,
    PlayerExcluded,
    PlayerForgotten,
    PlayerIdentified,
    PlayerLinked,
    PlayerMerged,
    PlayerReinstated,
    PlayerRenamed,
)
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record
from reddog_schemas.text import free_text

E = TypeVar("E", bound=PlayerEvent)
YEARS_ON_RECORD = 5


def add_player(state: State, command: AddPlayer, context: Context) -> Decision:
    id = command.player
    yield PlayerAdded(player=id, namesake=context.excluded_namesake(id, command.name))
    if command.name:
        context.store_private("player", id, command.name)


def rename_player(state: State, command: RenamePlayer, context: Context) -> Decision:
    id = state.player(command.player).id
    yield PlayerRenamed(player=id, namesake=context.excluded_namesake(id, command.name))
    context.store_private("player", id, command.name)


def identify_player(state: State, command: IdentifyPlayer, context: Context) -> Decision:
    id = state.player(command.player).id
    if command.born and command.born > context.today:
        raise BadInput("bad_day", "That date of birth has not come.", "Check the year.")
    yield PlayerIdentified(player=id)
    context.store_private("document", id, command.document)
    if command.born:
        context.store_private("born", id, str(command.born))


def exclude_player(state: State, command: ExcludePlayer, context: Context) -> Decision:
    id = state.player(command.player).id
    yield PlayerExcluded(player=id, reason=command.reason, until=command.until)


def reinstate_player(state: State, command: ReinstatePlayer, context: Context) -> Decision:
    yield PlayerReinstated(player=state.player(command.player).id, reason=command.reason)


def forget_player(state: State, command: ForgetPlayer, context: Context) -> Decision:
    """A cash report, filed or due, must be able to name its player for five years."""
    id, *others = ids = state.ids_of(state.player(command.player).id)
    last = context.last_reportable_day(id)
    if last and context.today <= (until := years_after(last, YEARS_ON_RECORD)):
        raise Refused(
            "kept_by_law",
            f"{id}'s cash on {last} was reportable, so their name and document are kept for "
            f"{YEARS_ON_RECORD} years.",
            f"They can be forgotten after {until}.",
        )
    yield from (PlayerForgotten(player=each) for each in (*others, id))
    context.erase_private(ids)


def merge_players(state: State, command: MergePlayers, context: Context) -> Decision:
    old, into = state.player_as_registered(command.player), state.player(command.into).id
    amount = state.balance(old.id)
    yield PlayerLinked(player=into, other=old.id, linked=True, exclusion=old.exclusion)
    yield PlayerMerged(player=old.id, into=into, amount=amount, reason=command.reason)


def undo_merge(state: State, position: int, merged: PlayerMerged, reason: str) -> Decision:
    old, into = state.player_as_registered(merged.player), merged.into
    if old.merges[-1][0] != position:
        cause = f"The merge of {old.id} into {into} was reversed already."
        raise Refused("already_reversed", cause, "If it was right, merge them again.")
    yield PlayerLinked(player=into, other=old.id, linked=False)
    yield MergeUndone(
        player=old.id, into=into, amount=old.passed_on, position=position, reason=reason
    )


def record_filing(state: State, command: RecordFiling, context: Context) -> Decision:
    id = state.player(command.player).id
    yield CashReportFiled(player=id, day=command.day, number=command.number)


def filings(state: State, id: str, since: date = date.min) -> list[tuple[Record, CashReportFiled]]:
    """A player's filings under any of their ids, entered on or after a day. Oldest first."""
    of_each_id = (state.latest_first(streams.filings(own)) for own in state.ids_of(id))
    records = (r for own in of_each_id for r in takewhile(lambda each: each.day >= since, own))
    in_order = sorted(records, key=lambda record: record.position)
    return [(each, each.event) for each in in_order if each.event.type == "CashReportFiled"]


def filings_for(state: State, id: str, day: date) -> list[tuple[Record, CashReportFiled]]:
    return [(record, filing) for record, filing in filings(state, id, day) if filing.day == day]


class _PlayerRule(Rule[E]):
    def stream(self, event: E) -> str:
        return streams.player(event.player)


class _RegisterRule(_PlayerRule[E], NoMoney[E]):
    def check(self, state: State, record: Record, event: E) -> None:
        require_player(state, event.player)


class PlayerAddedRule(_RegisterRule[PlayerAdded]):
    duty = Duty.ADD_PLAYER

    def sentence(self, event: PlayerAdded) -> str:
        return f"Player {event.player} added"

    def check(self, state: State, record: Record, event: PlayerAdded) -> None:
        require_new_id(event.player, "player")
        if state.last(streams.player(event.player)):
            cause = f"{state.player_as_registered(event.player).id} is a player already."
            raise Refused("already_exists", cause, "Choose another id.")

    def doubts(self, state: State, record: Record, event: PlayerAdded) -> Doubts:
        return _doubt_namesake(event)


class PlayerRenamedRule(_RegisterRule[PlayerRenamed]):
    duty, exception = Duty.REGISTER, "player renamed"

    def sentence(self, event: PlayerRenamed) -> str:
        return f"The name of {event.player} changed"

    def doubts(self, state: State, record: Record, event: PlayerRenamed) -> Doubts:
        return _doubt_namesake(event)


class PlayerIdentifiedRule(_RegisterRule[PlayerIdentified]):
    duty = Duty.REGISTER

    def sentence(self, event: PlayerIdentified) -> str:
        return f"A document of {event.player} seen"


class PlayerExcludedRule(_RegisterRule[PlayerExcluded]):
    duty, exception = Duty.EXCLUDE, "player excluded"

    def sentence(self, event: PlayerExcluded) -> str:
        until = f"through {event.until}" if event.until else "until reinstated"
        return f"{event.player} excluded {until} ({event.reason})"

    def check(self, state: State, record: Record, event: PlayerExcluded) -> None:
        """Cutting an exclusion short is a reinstatement, which takes a manager."""
        present = require_player(state, event.player).exclusion
        standing = (present.until or date.max) if present else date.min
        if event.until and event.until < max(record.day, standing):
            raise Refused(
                "exclusion_too_short",
                f"An exclusion through {event.until} would end before today, or before "
                f"{event.player}'s present one.",
                "Give a later day, or have a manager reinstate them.",
            )


class PlayerReinstatedRule(_RegisterRule[PlayerReinstated]):
    duty, exception = Duty.MANAGE, "player reinstated"

    def sentence(self, event: PlayerReinstated) -> str:
        return f"{event.player} reinstated ({event.reason})"

    def check(self, state: State, record: Record, event: PlayerReinstated) -> None:
        if not require_player(state, event.player).excluded_on(record.day):
            raise Refused("no_change", f"{event.player} is not excluded.", "They may play now.")


class PlayerForgottenRule(_RegisterRule[PlayerForgotten]):
    duty, exception = Duty.MANAGE, "player forgotten"

    def sentence(self, event: PlayerForgotten) -> str:
        return f"The name of {event.player} erased"

    def check(self, state: State, record: Record, event: PlayerForgotten) -> None:
        require_player_ever(state, event.player)


class PlayerLinkedRule(_RegisterRule[PlayerLinked]):
    duty = Duty.MERGE

    def sentence(self, event: PlayerLinked) -> str:
        return f"{event.other} {'now' if event.linked else 'no longer'} leads to {event.player}"

    def check(self, state: State, record: Record, event: PlayerLinked) -> None:
        old, into = map(state.player_as_registered, (event.other, event.player))
        require_spelling(event.other, old.id, "player")
        if event.linked and old.id == into.id:
            raise Refused("no_change", "Those are one player already.", "Name two who differ.")
        for each in (into, old) if event.linked else (into,):
            if each.leads_to():
                undo = step(
                    "reverse", each.merges[-1][0], "--reason", "TEXT", purpose="To undo that"
                )
                cause = f"{each.id} has been merged into {each.leads_to()}."
                raise Refused("already_merged", cause, steps=[undo])
        require_player(state, event.player)
        for hand in hands_with(old.id, state.open_hands()) if event.linked else ():
            cause = f"{old.id} has a stake in {hand.id}."
            raise Refused("live_stake", cause, "Merge them when that hand has ended.")
        if event.exclusion != (old.exclusion if event.linked else None):
            cause = f"{into.id} does not take over the exclusion as it stands."
            raise Refused("wrong_merge", cause)

    def check_next(self, state: State, record: Record, following: Record | None) -> None:
        require_next(following, "wrong_merge", "PlayerMerged", "MergeUndone")


class PlayerMergedRule(_PlayerRule[PlayerMerged]):
    duty, exception = Duty.MERGE, "merge"

    def sentence(self, event: PlayerMerged) -> str:
        merged = f"{event.player} merged into {event.into}"
        return f"{merged}, with {money(event.amount)} ({event.reason})"

    def postings(self, event: PlayerMerged, stream: str) -> list[Posting]:
        return [transfer(event.player, event.into, event.amount)]

    def check(self, state: State, record: Record, event: PlayerMerged) -> None:
        held = state.balance(state.player_as_registered(event.player).id)
        _require_link(state, event, is_right=event.amount == held)


class MergeUndoneRule(_PlayerRule[MergeUndone]):
    duty, exception = Duty.MERGE, "reversal"

    def sentence(self, event: MergeUndone) -> str:
        apart = f"{event.player} is apart from {event.into} again"
        return f"Reversed #{event.position}: {apart} ({event.reason})"

    def postings(self, event: MergeUndone, stream: str) -> list[Posting]:
        return [transfer(event.into, event.player, event.amount)]

    def check(self, state: State, record: Record, event: MergeUndone) -> None:
        old = state.player_as_registered(event.player)
        is_latest = old.merges[-1:] == ((event.position, event.into),)
        _require_link(state, event, is_right=is_latest and event.amount == old.passed_on)


class BalanceCarriedRule(_PlayerRule[BalanceCarried]):
    duty = None

    def sentence(self, event: BalanceCarried) -> str:
        return f"{money(event.amount)} carried from {event.player} to {event.into}"

    def postings(self, event: BalanceCarried, stream: str) -> list[Posting]:
        return [transfer(event.player, event.into, event.amount)]

    def check(self, state: State, record: Record, event: BalanceCarried) -> None:
        """The correction or reversal that follows checks it, with `require_carries`."""

    def check_next(self, state: State, record: Record, following: Record | None) -> None:
        require_next(
            following, "wrong_merge", "BalanceCarried", "HandCorrected", "HandVoided", "Reversed"
        )


class CashReportFiledRule(NoMoney[CashReportFiled]):
    duty = Duty.RECORD_FILING

    def stream(self, event: CashReportFiled) -> str:
        return streams.filings(event.player)

    def sentence(self, event: CashReportFiled) -> str:
        return f"Cash report {event.number} filed for {event.player} on {event.day}"

    def check(self, state: State, record: Record, event: CashReportFiled) -> None:
        """Any past day may be filed, as the house's other games can make it reportable."""
        require_player(state, event.player)
        free_text(event.number, "number", required=True)
        if event.day > record.day or event.day.year not in YEARS:
            cause = f"No cash can have been reported for {event.day}."
            raise Refused("wrong_day", cause, "Give the gaming day on which the cash moved.")
        earlier = [each.number for _, each in filings_for(state, event.player, event.day)]
        if earlier[-1:] == [event.number]:
            cause = f"{event.number} is on record already for {event.player} on {event.day}."
            raise Refused("no_change", cause, "For an amended report, give its own number.")


def _doubt_namesake(event: PlayerAdded | PlayerRenamed) -> Doubts:
    if event.namesake:
        yield "namesake", f"{event.player} has the name of {event.namesake}, who is excluded."


def _require_link(state: State, event: PlayerMerged | MergeUndone, *, is_right: bool) -> None:
    link = state.record(state.position).event
    linked = (link.player, link.other, link.linked) if link.type == "PlayerLinked" else None
    if not is_right or linked != (event.into, event.player, event.type == "PlayerMerged"):
        raise Refused("wrong_merge", "The record does not match its link, or the chips held.")


COMMANDS = (
    Handler(AddPlayer, add_player, Duty.ADD_PLAYER, doubtful=True, of_no_table=True),
    Handler(RenamePlayer, rename_player, Duty.REGISTER, doubtful=True, of_no_table=True),
    Handler(IdentifyPlayer, identify_player, Duty.REGISTER, of_no_table=True),
    Handler(MergePlayers, merge_players, Duty.MERGE, askable=True, of_no_table=True),
    Handler(ExcludePlayer, exclude_player, Duty.EXCLUDE, of_no_table=True),
    Handler(ReinstatePlayer, reinstate_player, Duty.MANAGE),
    Handler(ForgetPlayer, forget_player, Duty.MANAGE, slow=True),
    Handler(RecordFiling, record_filing, Duty.RECORD_FILING),
)
RULES: Rulebook = {
    PlayerAdded: PlayerAddedRule(),
    PlayerRenamed: PlayerRenamedRule(),
    PlayerIdentified: PlayerIdentifiedRule(),
    PlayerExcluded: PlayerExcludedRule(),
    PlayerReinstated: PlayerReinstatedRule(),
    PlayerForgotten: PlayerForgottenRule(),
    PlayerLinked: PlayerLinkedRule(),
    PlayerMerged: PlayerMergedRule(),
    MergeUndone: MergeUndoneRule(),
    BalanceCarried: BalanceCarriedRule(),
    CashReportFiled: CashReportFiledRule(),
}
