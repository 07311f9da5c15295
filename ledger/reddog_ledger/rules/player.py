"""The register of players, and who is excluded."""

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, assert_never

from reddog_ledger.errors import Refused
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.spelling import check_new_id, check_spelling
from reddog_schemas.commands.people import PlayerCommand
from reddog_schemas.events.people import (
    PlayerAdded,
    PlayerEvent,
    PlayerExcluded,
    PlayerForgotten,
    PlayerReinstated,
)
from reddog_schemas.record import Record

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


class Player(NamedTuple):
    id: str
    exclusion: PlayerExcluded | None = None
    forgotten: bool = False

    def excluded_on(self, day: date) -> bool:
        return self.exclusion is not None and day <= (self.exclusion.until or date.max)


def evolve(player: Player | None, record: Record) -> Player | None:
    event = record.event
    if player is None:
        return Player(event.player) if event.type == "PlayerAdded" else None
    match event.type:
        case "PlayerExcluded":
            return player._replace(exclusion=event)
        case "PlayerReinstated":
            return player._replace(exclusion=None)
        case "PlayerForgotten":
            return player._replace(forgotten=True)
    return player


def decide(state: "State", command: PlayerCommand, context: Context) -> Iterator[Draft]:
    id = command.player if command.type == "player add" else state.player(command.player).id
    event: PlayerEvent
    match command.type:
        case "player add":
            event = PlayerAdded(player=id)
        case "player exclude":
            event = PlayerExcluded(player=id, reason=command.reason, until=command.until)
        case "player reinstate":
            event = PlayerReinstated(player=id, reason=command.reason)
        case "player forget":
            event = PlayerForgotten(player=id)
        case _:
            assert_never(command)
    yield Draft(streams.player(id), event)


def check(state: "State", record: Record) -> None:
    event = record.event
    match event.type:
        case "PlayerAdded":
            check_new_id(event.player, "player")
            if state.last(streams.player(event.player)):
                cause = f"{state.player(event.player).id} is a player already."
                raise Refused("already_exists", cause, "Choose another id.")
        case "PlayerExcluded":
            _check_long_enough(registered(state, event.player), event.until, record.day)
        case "PlayerReinstated" if not registered(state, event.player).excluded_on(record.day):
            raise Refused("no_change", f"{event.player} is not excluded.", "They may play now.")
        case "PlayerForgotten":
            registered(state, event.player)


def registered(state: "State", id: str) -> Player:
    """The player that a record names."""
    player = state.player(id)
    check_spelling(id, player.id, "player")
    return player


def check_not_excluded(player: Player, day: date) -> None:
    if player.exclusion and player.excluded_on(day):
        until = f" through {player.exclusion.until}" if player.exclusion.until else ""
        raise Refused(
            "player_excluded",
            f"{player.id} is excluded from play{until}.",
            "They may still cash out. Call a supervisor.",
            figures={"player": player.id},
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
