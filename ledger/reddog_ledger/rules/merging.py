"""Two ids of one person. The old id leads to the new, which takes its chips and its exclusion.

A merge is two records, one in each player's stream, and so is its undoing.
"""

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

from reddog_ledger.errors import Refused, step
from reddog_ledger.game.hand import players_in
from reddog_ledger.rules import player, streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.spelling import check_spelling
from reddog_schemas.commands.people import MergePlayers
from reddog_schemas.events.people import MergeUndone, PlayerExcluded, PlayerLinked, PlayerMerged

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


def merging(state: "State", command: MergePlayers) -> Iterator[Draft]:
    old, into = state.player_as_registered(command.player).id, state.player(command.into).id
    merged = PlayerMerged(player=old, into=into, amount=state.balance(old), reason=command.reason)
    yield Draft(streams.player(into), _link(state, old, into))
    yield Draft(streams.player(old), merged)


def undoing(position: int, merged: PlayerMerged, reason: str) -> Iterator[Draft]:
    old, into, amount = merged.player, merged.into, merged.amount
    yield Draft(streams.player(into), PlayerLinked(player=into, other=old, linked=False))
    undone = MergeUndone(player=old, into=into, amount=amount, position=position, reason=reason)
    yield Draft(streams.player(old), undone)


def _link(state: "State", old: str, into: str) -> PlayerLinked:
    theirs, own = state.player(old).exclusion, state.player(into).exclusion
    inherited = theirs if _last_day(theirs) > _last_day(own) else None
    return PlayerLinked(player=into, other=old, linked=True, exclusion=inherited)


def _last_day(exclusion: PlayerExcluded | None) -> date:
    return (exclusion.until or date.max) if exclusion else date.min


def check_link(state: "State", link: PlayerLinked) -> None:
    old, into = state.player_as_registered(link.other), state.player_as_registered(link.player)
    check_spelling(link.other, old.id, "player")
    if not link.linked and old.merged_into != into.id:
        cause = f"The merge of {old.id} into {into.id} was reversed already."
        raise Refused("already_reversed", cause, "If it was right, merge them again.")
    if link.linked and old.id == into.id:
        raise Refused("no_change", "Those are one player already.", "Name two who differ.")
    if merged := next((each for each in (into, *[old] * link.linked) if each.merged_into), None):
        undo = step("reverse", merged.merged_at, "--reason", "TEXT", purpose="To undo that")
        cause = f"{merged.id} has been merged into {merged.merged_into}."
        raise Refused("already_merged", cause, steps=[undo])
    player.registered(state, link.player)
    if link.linked:
        _check_no_stake(state, old.id)
    if link.exclusion != (_link(state, old.id, into.id).exclusion if link.linked else None):
        raise Refused("wrong_merge", f"{into.id} does not take over the exclusion as it stands.")


def check_merge(state: "State", event: PlayerMerged | MergeUndone) -> None:
    link, old = state.record(state.position).event, state.player_as_registered(event.player)
    linked = (link.player, link.other, link.linked) if link.type == "PlayerLinked" else None
    if event.type == "PlayerMerged":
        is_right = event.amount == state.balance(old.id)
    else:
        moved = getattr(state.record(event.position).event, "amount", None)
        is_right = (event.position, event.amount) == (old.merged_at, moved)
    if not is_right or linked != (event.into, event.player, event.type == "PlayerMerged"):
        raise Refused("wrong_merge", "The record does not match its link, or the chips held.")


def _check_no_stake(state: "State", old: str) -> None:
    for table in state.tables():
        if (hand := state.open_hand(table.id)) and old in players_in(hand):
            cause = f"{old} has a stake in {hand.id}."
            raise Refused("live_stake", cause, "Merge them when that hand has ended.")
