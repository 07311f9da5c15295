"""The register of players, and who is excluded."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, assert_never

from reddog_ledger.rules import merging, streams
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.spelling import check_new_id, check_spelling
from reddog_ledger.values.calendar import years_after
from reddog_schemas.commands.people import PlayerCommand
from reddog_schemas.errors import BadInput, Refused
from reddog_schemas.events.people import (
    PlayerAdded,
    PlayerEvent,
    PlayerExcluded,
    PlayerForgotten,
    PlayerIdentified,
    PlayerReinstated,
    PlayerRenamed,
)
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


YEARS_ON_RECORD = 5


class Link(NamedTuple):
    """An id that was merged into a player's, with the exclusion that it brought."""

    other: str
    exclusion: PlayerExcluded | None


class Player(NamedTuple):
    id: str
    own_exclusion: PlayerExcluded | None = None
    forgotten: bool = False
    identified: int | None = None
    """The position at which someone last saw their document."""
    merges: tuple[tuple[int, str | None], ...] = ()
    """Each position from which this id led to another or, with None, no longer did."""
    passed_on: int = 0
    """What the last merge has moved to the id that is kept, which its undoing moves back."""
    links: tuple[Link, ...] = ()

    @property
    def exclusion(self) -> PlayerExcluded | None:
        """The one that lasts longest, under any of their ids."""
        if not self.links:
            return self.own_exclusion
        every = filter(None, [self.own_exclusion, *(link.exclusion for link in self.links)])
        return max(every, key=lambda each: each.until or date.max, default=None)

    def excluded_on(self, day: date) -> bool:
        exclusion = self.exclusion
        return exclusion is not None and day <= (exclusion.until or date.max)

    def leads_to(self, until: int | None = None) -> str | None:
        """The id that this one is merged into, now or at the position `until`."""
        then = [into for since, into in self.merges if until is None or since <= until]
        return then[-1] if then else None


def evolve(player: Player | None, record: Record) -> Player | None:
    event = record.event
    if player is None:
        return Player(event.player) if event.type == "PlayerAdded" else None
    match event.type:
        case "PlayerExcluded":
            return player._replace(own_exclusion=event)
        case "PlayerReinstated":
            links = tuple(Link(link.other, None) for link in player.links)
            return player._replace(own_exclusion=None, links=links)
        case "PlayerForgotten":
            return player._replace(forgotten=True, identified=None)
        case "PlayerIdentified":
            return player._replace(identified=record.position)
        case "PlayerMerged":
            merges = (*player.merges, (record.position, event.into))
            return player._replace(merges=merges, passed_on=event.amount)
        case "BalanceCarried":
            return player._replace(passed_on=player.passed_on + event.amount)
        case "MergeUndone":
            return player._replace(merges=(*player.merges, (record.position, None)))
        case "PlayerLinked":
            others = [link for link in player.links if link.other != event.other]
            added = [Link(event.other, event.exclusion)] if event.linked else []
            return player._replace(links=(*others, *added))
    return player


def decide(state: State, command: PlayerCommand, context: Context) -> Iterator[Draft]:
    if command.type == "player merge":
        yield from merging.merging(state, command)
        return
    id = command.player if command.type == "player add" else state.player(command.player).id
    event: PlayerEvent
    match command.type:
        case "player add":
            event = PlayerAdded(player=id, namesake=context.excluded_namesake(id, command.name))
        case "player exclude":
            event = PlayerExcluded(player=id, reason=command.reason, until=command.until)
        case "player reinstate":
            event = PlayerReinstated(player=id, reason=command.reason)
        case "player forget":
            _check_may_forget(id, context)
            for other in state.ids_of(id)[1:]:
                yield Draft(streams.player(other), PlayerForgotten(player=other))
            event = PlayerForgotten(player=id)
        case "player rename":
            event = PlayerRenamed(player=id, namesake=context.excluded_namesake(id, command.name))
        case "player identify":
            if command.born and command.born > context.today:
                raise BadInput("bad_day", "That date of birth has not come.", "Check the year.")
            event = PlayerIdentified(player=id)
        case _:
            assert_never(command)
    yield Draft(streams.player(id), event)


def check(state: State, record: Record) -> None:
    event = record.event
    match event.type:
        case "PlayerAdded":
            check_new_id(event.player, "player")
            if state.last(streams.player(event.player)):
                cause = f"{state.player_as_registered(event.player).id} is a player already."
                raise Refused("already_exists", cause, "Choose another id.")
        case "PlayerExcluded":
            _check_long_enough(registered(state, event.player), event.until, record.day)
        case "PlayerReinstated" if not registered(state, event.player).excluded_on(record.day):
            raise Refused("no_change", f"{event.player} is not excluded.", "They may play now.")
        case "PlayerForgotten":
            ever_registered(state, event.player)
        case "PlayerRenamed" | "PlayerIdentified":
            registered(state, event.player)
        case "PlayerLinked":
            merging.check_link(state, event)
        case "PlayerMerged" | "MergeUndone":
            merging.check_merge(state, event)


def registered(state: State, id: str) -> Player:
    """The player that a record names, under the id that they now have."""
    player = state.player(id)
    check_spelling(id, player.id, "player")
    return player


def ever_registered(state: State, id: str) -> None:
    """What concerns the past may name an id that has since been merged."""
    check_spelling(id, state.player_as_registered(id).id, "player")


def check_may_play(state: State, player: Player, day: date) -> None:
    if player.exclusion and player.excluded_on(day):
        until = f" through {player.exclusion.until}" if player.exclusion.until else ""
        raise Refused(
            "player_excluded",
            f"{player.id} is excluded from play{until}.",
            "They may still cash out. Call a supervisor.",
            figures={"player": player.id},
        )
    if is_under_age(state, player, day):
        raise Refused(
            "under_age",
            f"{player.id} is under {state.house.controls_at(None).min_age}, by their document.",
            "They may still cash out. If the date of birth is wrong, identify them again.",
            figures={"player": player.id},
        )


def is_under_age(state: State, player: Player, day: date) -> bool:
    born = state.born(player.id) if player.identified or player.links else None
    return born is not None and day < years_after(born, state.house.controls_at(None).min_age)


def _check_may_forget(id: str, context: Context) -> None:
    """A cash report, filed or due, must be able to name its player for five years."""
    last = context.last_reportable_day(id)
    if last and context.today <= (until := years_after(last, YEARS_ON_RECORD)):
        raise Refused(
            "kept_by_law",
            f"{id}'s cash on {last} was reportable, so their name and document are kept for "
            f"{YEARS_ON_RECORD} years.",
            f"They can be forgotten after {until}.",
        )


def _check_long_enough(player: Player, until: date | None, today: date) -> None:
    """Cutting an exclusion short is a reinstatement, which takes a manager."""
    standing = player.exclusion.until if player.exclusion else date.min
    if until and until < max(today, standing or date.max):
        raise Refused(
            "exclusion_too_short",
            f"An exclusion through {until} would end before today, or before {player.id}'s "
            "present one.",
            "Give a later day, or have a manager reinstate them.",
        )
