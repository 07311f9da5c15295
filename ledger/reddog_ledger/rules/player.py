"""A player's standing, and what their bankroll allows."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from reddog_ledger.errors import Refused, step
from reddog_ledger.money import format_money
from reddog_schemas.events.people import PlayerExcluded
from reddog_schemas.record import Record


class Player(NamedTuple):
    id: str
    exclusion: PlayerExcluded | None = None

    def excluded_on(self, day: date) -> bool:
        return self.exclusion is not None and day <= (self.exclusion.until or date.max)


def fold_player(records: Iterable[Record]) -> Player:
    player = Player("")
    for record in records:
        event = record.event
        match event.type:
            case "PlayerAdded":
                player = Player(event.player)
            case "PlayerExcluded":
                player = Player(player.id, event)
            case "PlayerReinstated":
                player = Player(player.id)
    return player


def check_not_excluded(player: Player, day: date) -> None:
    if player.exclusion and player.excluded_on(day):
        until = f" through {player.exclusion.until}" if player.exclusion.until else ""
        raise Refused(
            "player_excluded",
            f"{player.id} is excluded from play{until}.",
            "They may still cash out. Call a supervisor.",
        )


def check_covered(player: str, balance: int, amount: int) -> None:
    """`amount` is what would leave the bankroll; giving chips back needs no cover."""
    if amount <= 0 or amount <= balance:
        return
    buy_in = [step("buy-in", player, "AMOUNT")]
    if balance < 0:
        raise Refused("player_owes", f"{player} owes {format_money(-balance)}.", steps=buy_in)
    raise Refused(
        "insufficient_bankroll",
        f"{player} has {format_money(balance)}, and that takes {format_money(amount)}.",
        "Make it smaller, or buy in.",
        steps=buy_in,
        figures={"has": balance, "needs": amount},
    )
