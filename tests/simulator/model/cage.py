"""The chips that players buy, cash, tip and pass on."""

from tests.simulator.model import drawers
from tests.simulator.model.house import Player, refuse_if

COMMANDS = (
    *("buy_in", "guest", "cash_out", "tip", "abandon_entry"),
    *("transfer", "chips_in", "chips_out"),
)


def buy_in(house, player, amount, table, tender, drawer):
    player = house.id_of(player)
    if table:
        house.table(table)
    drawers.named(house, drawer)
    house.check_welcome(player)
    period = table and house.open_table(table).periods[-1]
    refuse_if(table and drawer, "wrong_drawer")
    through = None if table else drawers.in_use(house, drawer)
    receipt = yield {
        "exceeds": period.lacks(amount) if table else drawers.lacks(through, "chips", amount)
    }
    undo = enter(house, player, "buy-in", amount, tender, period, through=through)
    house.reversible[receipt["position"]] = undo
    return house.holding(player)


def guest(house, table, amount, tender):
    period = house.open_table(table).periods[-1]
    receipt = yield {"exceeds": period.lacks(amount)}
    player = f"guest-{house.granting.number if house.granting else receipt['position'] - 1}"
    house.players[player] = Player(None)
    house.reversible[receipt["position"]] = enter(house, player, "buy-in", amount, tender, period)
    return house.holding(player)


def cash_out(house, player, amount, tender, drawer):
    player = house.id_of(player)
    drawers.named(house, drawer)
    paid = amount or house.balances[player]
    refuse_if(not 0 < paid <= house.balances[player], "insufficient_bankroll")
    through = drawers.in_use(house, drawer)
    receipt = yield {"exceeds": tender == "cash" and drawers.lacks(through, "cash", paid)}
    undo = enter(house, player, "cash-out", -paid, tender, through=through)
    house.reversible[receipt["position"]] = undo
    return house.holding(player)


def tip(house, table, player, amount):
    house.open_table(table)
    house.check_covered(player := house.id_of(player), amount)
    receipt = yield
    house.reversible[receipt["position"]] = enter(house, player, "tip", -amount)
    return house.holding(player)


def abandon_entry(house, table, amount, player):
    house.table(table)
    holding = house.holding(player) if player else {}
    yield
    return holding


def transfer(house, player, to, amount):
    player, to = house.id_of(player), house.id_of(to)
    refuse_if(player == to, "no_change")
    house.check_welcome(to)
    house.check_covered(player, amount)

    def move(amount, dated):
        house.hand_over(player, to, amount, dated)
        house.carry_on(player, -amount)
        house.carry_on(to, amount)

    return _loose_chips(house, player, "transfers", amount, move)


def chips_in(house, player, amount):
    house.check_welcome(player := house.id_of(player))
    return _loose_chips(house, player, "chips_in", amount, _to_other_games(house, player, -1))


def chips_out(house, player, amount):
    house.check_covered(player := house.id_of(player), amount)
    return _loose_chips(house, player, "chips_out", amount, _to_other_games(house, player, 1))


def _to_other_games(house, player, way):
    return lambda amount, dated: house.move(player, "chips", -way * amount, dated)


def _loose_chips(house, player, column, amount, move):
    receipt = yield
    day, by = house.today, house.terminal.by

    def book(sign):
        move(sign * amount, dated := house.dated(day))
        house.loose_chips.append((dated.day, by, column, sign * amount))
        return house.holding(player)

    house.reversible[receipt["position"]] = lambda: book(-1)
    return book(1)


def enter(house, player, kind, amount, tender=None, period=None, on_paper=None, through=None):
    """Book an entry, and give the way to undo it."""
    by_the_clock = house.day_of(on_paper or house.now)
    cash_day = by_the_clock if on_paper else house.cash_day
    day = cash_day if on_paper else house.today

    def book(sign, dated):
        house.move(player, kind, sign * amount, dated)
        if period:
            period.buy_ins, period.last_entry = period.buy_ins + sign * amount, house.tick
        if through:
            through.gained.update(chips=-sign * amount, cash=sign * amount * (tender == "cash"))
        if tender == "cash":
            house.cash.append((cash_day, player, sign * max(amount, 0), sign * max(-amount, 0)))
            house.cash_entries.append((by_the_clock, player, kind, sign * abs(amount)))
        return house.holding(player)

    book(1, house.dated(day, on_paper))
    return lambda: book(-1, house.dated(day))
