"""Players, and the chips that they buy, cash and tip."""

from datetime import date

from tests.simulator.model.house import Player, refuse_if

COMMANDS = (
    *("add_player", "exclude_player", "reinstate_player", "forget_player"),
    *("buy_in", "cash_out", "tip"),
)


def add_player(house, player, name):
    refuse_if(player in house.players, "already_exists")
    yield
    house.players[player] = Player(name or None)
    return house.holding(player)


def exclude_player(house, player, until, reason):
    barred, until = house.player(player), until or date.max
    refuse_if(until < house.today or until < barred.excluded_through, "exclusion_too_short")
    yield
    barred.excluded_through = until
    return house.holding(player)


def reinstate_player(house, player, reason):
    refuse_if(house.player(player).excluded_through < house.today, "no_change")
    yield
    house.players[player].excluded_through = date.min
    return house.holding(player)


def forget_player(house, player):
    house.player(player)
    yield
    house.players[player].name = None
    return house.holding(player)


def buy_in(house, player, amount, table, tender):
    house.player(player)
    if table:
        house.table(table)
    house.check_welcome(player)
    period = table and house.open_table(table).periods[-1]
    receipt = yield
    house.reversible[receipt["position"]] = enter(house, player, "buy-in", amount, tender, period)
    return house.holding(player)


def cash_out(house, player, amount, tender):
    house.player(player)
    paid = amount or house.balances[player]
    refuse_if(not 0 < paid <= house.balances[player], "insufficient_bankroll")
    receipt = yield
    house.reversible[receipt["position"]] = enter(house, player, "cash-out", -paid, tender)
    return house.holding(player)


def tip(house, table, player, amount):
    house.open_table(table)
    house.player(player)
    house.check_covered(player, amount)
    receipt = yield
    house.reversible[receipt["position"]] = enter(house, player, "tip", -amount)
    return house.holding(player)


def enter(house, player, kind, amount, tender=None, period=None, on_paper=None):
    """Book an entry, and give the way to undo it."""
    cash_day = house.day_of(on_paper) if on_paper else house.cash_day
    day = cash_day if on_paper else house.today

    def book(sign, dated):
        house.move(player, kind, sign * amount, dated)
        if period:
            period.buy_ins, period.last_entry = period.buy_ins + sign * amount, house.tick
        if tender == "cash":
            house.cash.append((cash_day, player, sign * max(amount, 0), sign * max(-amount, 0)))
        return house.holding(player)

    book(1, house.dated(day, on_paper))
    return lambda: book(-1, house.dated(day))
