"""Two ids of one person. The old id leads to the new, which takes its chips and its exclusion.

A merge is two records, one in each player's stream, and so is its undoing. A merged id holds
nothing: what a later correction or reversal pays or charges it is carried to the id that is kept.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from reddog_ledger.game.hand import hands_with
from reddog_ledger.rules import player, streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.meaning import meaning
from reddog_ledger.rules.postings import gains
from reddog_ledger.rules.spelling import check_spelling
from reddog_schemas.commands.people import MergePlayers
from reddog_schemas.errors import Refused, step
from reddog_schemas.events import Event
from reddog_schemas.events.people import BalanceCarried, MergeUndone, PlayerLinked, PlayerMerged
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

_ABOUT_THE_PAST = ("HandCorrected", "HandVoided", "Reversed")
"""Only these may name an id that has been merged and also move its money."""


def merging(state: State, command: MergePlayers) -> Iterator[Draft]:
    old, into = state.player_as_registered(command.player), state.player(command.into).id
    amount = state.balance(old.id)
    link = PlayerLinked(player=into, other=old.id, linked=True, exclusion=old.exclusion)
    yield Draft(streams.player(into), link)
    merged = PlayerMerged(player=old.id, into=into, amount=amount, reason=command.reason)
    yield Draft(streams.player(old.id), merged)


def undoing(state: State, position: int, merged: PlayerMerged, reason: str) -> Iterator[Draft]:
    old, into = merged.player, merged.into
    merges, amount = (known := state.player_as_registered(old)).merges, known.passed_on
    if merges[-1][0] != position:
        cause = f"The merge of {old} into {into} was reversed already."
        raise Refused("already_reversed", cause, "If it was right, merge them again.")
    yield Draft(streams.player(into), PlayerLinked(player=into, other=old, linked=False))
    undone = MergeUndone(player=old, into=into, amount=amount, position=position, reason=reason)
    yield Draft(streams.player(old), undone)


def with_carries(state: State, drafts: Iterable[Draft]) -> list[Draft]:
    """These drafts, each after the records that keep the merged ids in it at zero."""
    carried = []
    for draft in drafts:
        due = _carries(state, draft.stream, draft.event)
        carried += [*(Draft(streams.player(each.player), each) for each in due), draft]
    return carried


def _carries(state: State, stream: str, event: Event) -> Iterator[BalanceCarried]:
    if event.type not in _ABOUT_THE_PAST:
        return
    for (book, id), amount in gains(meaning(event, stream).postings).items():
        passed = set()
        while book == "bankroll" and amount and id not in passed:
            passed.add(id)
            if into := state.player_as_registered(id).leads_to():
                yield BalanceCarried(player=id, into=into, amount=amount)
                id = into


def check_carries(state: State, record: Record) -> None:
    """The balances carried just before a record must be exactly those that it calls for."""
    type, last = record.event.type, state.previous
    follows_carries = last is not None and last.event.type == "BalanceCarried"
    if type == "BalanceCarried" or not (follows_carries or type in _ABOUT_THE_PAST):
        return
    made, position = list[Event](), state.position
    while (earlier := state.find(position)) and earlier.event.type == "BalanceCarried":
        made, position = [earlier.event, *made], position - 1
    if made != list(_carries(state, record.stream, record.event)):
        raise Refused("wrong_merge", "The record leaves a balance on an id that has been merged.")


def check_link(state: State, link: PlayerLinked) -> None:
    old, into = state.player_as_registered(link.other), state.player_as_registered(link.player)
    check_spelling(link.other, old.id, "player")
    if link.linked and old.id == into.id:
        raise Refused("no_change", "Those are one player already.", "Name two who differ.")
    if merged := next((each for each in (into, *[old] * link.linked) if each.leads_to()), None):
        undo = step("reverse", merged.merges[-1][0], "--reason", "TEXT", purpose="To undo that")
        cause = f"{merged.id} has been merged into {merged.leads_to()}."
        raise Refused("already_merged", cause, steps=[undo])
    player.registered(state, link.player)
    if link.linked:
        _check_no_stake(state, old.id)
    if link.exclusion != (old.exclusion if link.linked else None):
        raise Refused("wrong_merge", f"{into.id} does not take over the exclusion as it stands.")


def check_merge(state: State, event: PlayerMerged | MergeUndone) -> None:
    link, old = state.record(state.position).event, state.player_as_registered(event.player)
    linked = (link.player, link.other, link.linked) if link.type == "PlayerLinked" else None
    if event.type == "PlayerMerged":
        is_right = event.amount == state.balance(old.id)
    else:
        is_latest = old.merges[-1:] == ((event.position, event.into),)
        is_right = is_latest and event.amount == old.passed_on
    if not is_right or linked != (event.into, event.player, event.type == "PlayerMerged"):
        raise Refused("wrong_merge", "The record does not match its link, or the chips held.")


def _check_no_stake(state: State, old: str) -> None:
    for hand in hands_with(old, state.open_hands()):
        cause = f"{old} has a stake in {hand.id}."
        raise Refused("live_stake", cause, "Merge them when that hand has ended.")
