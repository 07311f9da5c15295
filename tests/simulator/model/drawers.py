"""The cage's drawers."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime

from tests.simulator.model.house import refuse_if

COMMANDS = ("open_drawer", "close_drawer", "recount_drawer", "move_float")


@dataclass
class Stretch:
    """One drawer, from its opening count to its closing one."""

    drawer: str
    day: date
    opened: int
    opener: dict
    opened_at: datetime
    closer: dict | None = None
    closed_at: datetime | None = None
    gained: Counter = field(default_factory=Counter)

    @property
    def due(self):
        return {what: held + self.gained[what] for what, held in self.opener.items()}

    @property
    def results(self):
        due = self.due
        return {"drawer": self.drawer} | {
            f"{what}_over_short": self.closer and self.closer[what] - due[what] for what in due
        }


def open_drawer(house, drawer, **count):
    refuse_if(drawer in house.drawers and not house.drawers[drawer].closer, "drawer_open")
    receipt = yield
    stretch = Stretch(drawer, house.today, receipt["position"], count, house.now)
    house.drawers[drawer] = stretch
    house.drawer_counts[receipt["position"]] = stretch, "opener"
    return stretch.results


def close_drawer(house, drawer, **count):
    stretch = check_open(named(house, drawer))
    receipt = yield
    stretch.closer, house.drawer_counts[receipt["position"]] = count, (stretch, "closer")
    stretch.closed_at = house.now
    return stretch.results


def recount_drawer(house, drawer, replaces, reason, **count):
    named(house, drawer)
    stretch, end = house.drawer_counts.get(replaces, (None, None))
    refuse_if(not stretch or stretch.drawer != drawer, "not_a_count")
    receipt = yield
    setattr(stretch, end, count)
    house.drawer_counts[receipt["position"]] = stretch, end
    return stretch.results


def move_float(house, drawer, way, reason, **moved):
    stretch = check_open(named(house, drawer))
    refuse_if(not any(moved.values()), "no_change")
    lacking = (amount and lacks(stretch, what, amount) for what, amount in moved.items())
    receipt = yield {"exceeds": way == "out" and any(lacking)}

    def book(sign):
        sign *= 1 if way == "in" else -1
        stretch.gained.update({what: sign * amount for what, amount in moved.items()})
        return {}

    house.reversible[receipt["position"]] = lambda _: book(-1)
    book(1)
    return stretch.results


def open_at(house, at):
    """By id. Paper gives its times to the minute, and the earlier shift has that minute."""
    every = {stretch.opened: stretch for stretch, _ in house.drawer_counts.values()}.values()
    found = {}
    for stretch in sorted(every, key=lambda each: each.opened_at):
        if stretch.opened_at.replace(second=0) <= at <= (stretch.closed_at or at):
            found.setdefault(stretch.drawer, stretch)
    return found


def named(house, drawer):
    refuse_if(drawer and drawer not in house.drawers, "unknown_drawer")
    return house.drawers.get(drawer)


def in_use(house, drawer):
    """The one named, or else the only open one. A house that never had one needs none."""
    if drawer or not house.drawers:
        return check_open(named(house, drawer))
    open_now = [stretch for stretch in house.drawers.values() if not stretch.closer]
    refuse_if(len(open_now) != 1, "drawer_required")
    return open_now[0]


def lacks(stretch, what, amount):
    return stretch and max(stretch.due[what], 0) < amount


def check_open(stretch):
    refuse_if(stretch and stretch.closer, "drawer_closed")
    return stretch
