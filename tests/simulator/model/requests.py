"""Commands that wait for a supervisor at another screen."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from tests.simulator.model import controls, door

ASKABLE = door.TAKES_TWO | controls.MAY_TAKE_TWO


@dataclass
class Request:
    number: int
    name: str
    arguments: dict
    accept: list
    terminal: door.Terminal
    """As it was when they asked."""
    at: datetime
    day: date
    tick: int
    shown: dict
    is_answered: bool = False

    def is_waiting(self, house):
        has_lapsed = house.staff[self.terminal.by].pin_set > self.tick
        return not (self.is_answered or has_lapsed or house.now > self.at + timedelta(minutes=15))

    def may_be_stale(self, house):
        return house.changed > self.tick or house.today != self.day

    def against_granting(self, house):
        """Each code with which a grant could be refused, before its command is looked at."""
        asker = self.terminal.by
        found = {
            "approval_ended": not self.is_waiting(house),
            "self_approval": house.terminal.by == asker,
            "staff_disabled": not house.staff[asker].active,
            "not_permitted": not door.may(house, asker, self.name, self.arguments),
            "bad_token": self.terminal.registration and not self.terminal.registration.active,
        }
        return {code for code, holds in found.items() if holds}
