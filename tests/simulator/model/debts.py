"""What is owed each way, and how it is paid or written off."""

from collections import Counter
from typing import NamedTuple

from tests.simulator.model import controls, drawers
from tests.simulator.model.house import Debt, Window, refuse_if

COMMANDS = ("adjust", "pay", "mispaid")


class Mend(NamedTuple):
    """What a ruling needs to know of its remedy."""

    of: str
    """A hand, or else the player whose bankroll was adjusted."""
    gains: Counter
    only_for: str | None = None


def adjust(house, player, amount, charge, reason, from_tray=None, as_paid=False):
    player, gain = house.id_of(player), -amount if charge else amount
    tray = from_tray and house.open_table(from_tray).periods[-1]
    receipt = yield {"exceeds": tray and tray.lacks(gain)}
    owed = 0 if tray or as_paid else gain - _shared(gain, max(-house.balances[player], 0))
    due, winnings = house.owed(player), house.winnings(player)
    cancelled = _shared(-owed, due)
    goodwill = _shared(cancelled, due - winnings.total())
    owe(house, player, owed, _negated(_taken_from(winnings, cancelled - goodwill)), house.dated())
    house.move(player, "adjustment", gain)
    if tray:
        tray.paid_out, tray.last_entry = tray.paid_out + gain, house.tick
    if receipt:
        house.mends[receipt["position"]] = Mend(player, Counter({player: gain}))
    return house.holding(player)


def pay(house, player, amount, collect, from_tray, drawer):
    player = house.id_of(player)
    if from_tray:
        house.table(from_tray)
    drawers.named(house, drawer)
    due, winnings, day = house.owed(player), house.winnings(player), house.today
    paid = (amount or abs(due)) * (-1 if collect else 1)
    refuse_if(not paid or _shared(paid, due) != paid, "not_owed")
    tray = from_tray and house.open_table(from_tray).periods[-1]
    refuse_if(tray and drawer, "wrong_drawer")
    through = None if tray else drawers.in_use(house, drawer)
    lacking = house.check_chips(player, -paid) if tray else 0
    window = None if tray else Window(through, player, -paid)
    controls.check_identity(house, window)
    exceeds = tray.lacks(paid) if tray else drawers.lacks(through, "cash", paid)
    receipt = yield {"chips": lacking, "exceeds": exceeds}
    house.show_chips(player, lacking)
    parts = winnings if paid == due else _taken_from(winnings, paid)
    cash = window and house.cross_the_window(window)

    def book(sign, back=None):
        dated = house.dated(None if back else day)
        taken = {table: -sign * part for table, part in parts.items()}
        house.debts.append(Debt(dated, player, -sign * paid, taken))
        if tray:
            house.move(player, "debt", sign * paid, dated)
            tray.owed -= sign * parts.total()
            tray.paid_out += sign * (paid - parts.total())
            tray.last_entry = house.tick
        else:
            house.paid_at_cage += [(dated.day, table, -part) for table, part in taken.items()]
            if back or through:
                (back or through).gained["cash"] -= sign * paid
            if sign < 0:
                cash(back)
        return house.holding(player)

    house.reversible[receipt["position"]] = lambda back: book(-1, back)
    house.windows[receipt["position"]] = window
    return book(1)


def mispaid(house, hand, player, amount, short, reason):
    wrong, player, owed = house.hand(hand), house.id_of(player), amount if short else -amount
    refuse_if(wrong.is_open, "not_settled")
    refuse_if(wrong.players.isdisjoint(house.ids_of(player)), "not_in_hand")
    receipt = yield
    explain(house, player, -owed)
    owe(house, player, owed, {wrong.table: owed}, house.dated(wrong.day), wrong.period)
    house.mends[receipt["position"]] = Mend(hand, Counter({player: owed}), player)
    return house.holding(player)


def owe(house, player, amount, winnings, dated, period=None):
    house.move(player, "debt", -amount, dated)
    house.debts.append(Debt(dated, player, amount, winnings))
    if period:
        period.owed, period.last_entry = period.owed + amount, house.tick


def explain(house, player, handed):
    """Chips that a player turns out to have been handed may have been booked as unexplained."""
    shown = sum(house.unexplained[id] for id in house.ids_of(player))
    house.show_chips(player, -max(_shared(handed, shown), 0))


def _shared(one, other):
    return max(min(one, other), 0) + min(max(one, other), 0)


def _taken_from(winnings, amount):
    parts = Counter()
    for table in sorted(winnings):
        if part := _shared(amount - parts.total(), winnings[table]):
            parts[table] = part
    return parts


def _negated(winnings):
    return {table: -part for table, part in winnings.items()}
