"""The chips that players buy, cash, tip and pass on."""

from tests.simulator.model import controls, drawers
from tests.simulator.model.house import Player, Refusal, Window, refuse_if

COMMANDS = (
    *("buy_in", "guest", "cash_out", "tip", "pay_tips", "abandon_entry"),
    *("transfer", "chips_in", "chips_out"),
)


def buy_in(house, player, amount, table, tender, drawer):
    player = house.id_of(player)
    if table:
        house.table(table)
    drawers.named(house, drawer)
    house.check_welcome(player)
    period, through, doubts = _selling(house, player, amount, table, tender, drawer)
    receipt = yield doubts
    enter(house, player, "buy-in", amount, tender, period, through=through, receipt=receipt)
    return house.holding(player)


def guest(house, table, amount, tender, drawer):
    table = None if table == "cage" else table
    if table:
        house.open_table(table)
    if tender == "chips":
        receipt = yield
    else:
        drawers.named(house, drawer)
        period, through, doubts = _selling(house, None, amount, table, tender, drawer)
        receipt = yield doubts
    player = f"guest-{house.granting.number if house.granting else receipt['position'] - 1}"
    house.players[player] = Player(None)
    if tender == "chips":
        house.show_chips(player, amount)
    else:
        enter(house, player, "buy-in", amount, tender, period, through=through, receipt=receipt)
    return house.holding(player)


def _selling(house, player, amount, table, tender, drawer):
    period = table and house.open_table(table).periods[-1]
    refuse_if(table and drawer, "wrong_drawer")
    through = None if table else drawers.in_use(house, drawer)
    controls.check_identity(house, Window(through, player, amount * (tender == "cash")))
    exceeds = period.lacks(amount) if table else drawers.lacks(through, "chips", amount)
    return period, through, {"exceeds": exceeds}


def cash_out(house, player, amount, tender, drawer):
    player = house.id_of(player)
    drawers.named(house, drawer)
    paid = amount or house.balances[player]
    lacking = house.lacking(player, paid)
    if not 0 < paid <= house.balances[player] + lacking:
        may_hold_more = bool(amount) and house.balances[player] >= 0
        raise Refusal("insufficient_bankroll", *["chips"] * may_hold_more)
    through, cash = drawers.in_use(house, drawer), paid * (tender == "cash")
    controls.check_identity(house, Window(through, player, -cash))
    receipt = yield {"chips": lacking, "exceeds": cash and drawers.lacks(through, "cash", cash)}
    house.show_chips(player, lacking)
    enter(house, player, "cash-out", -paid, tender, through=through, receipt=receipt)
    return house.holding(player)


def tip(house, table, player, amount):
    house.open_table(table)
    lacking = house.check_chips(player := house.id_of(player), amount)
    receipt = yield {"chips": lacking}
    house.show_chips(player, lacking)
    day = house.today

    def book(sign):
        house.move(player, "tip", -sign * amount, house.dated(day))
        house.tips[table] += sign * amount
        return house.holding(player)

    house.reversible[receipt["position"]] = lambda _: book(-1)
    return book(1)


def pay_tips(house, table, amount, drawer):
    house.table(table)
    through = drawers.in_use(house, drawer)
    receipt = yield {
        "exceeds": drawers.lacks(through, "cash", amount) or amount > house.tips[table]
    }

    def book(sign, through):
        house.tips[table] -= sign * amount
        if through:
            through.gained.update(chips=sign * amount, cash=-sign * amount)
        return {}

    house.reversible[receipt["position"]] = lambda back: book(-1, back or through)
    house.windows[receipt["position"]] = Window(through)
    return book(1, through)


def abandon_entry(house, table, amount, player):
    house.table(table)
    holding = house.holding(player) if player else {}
    yield
    return holding


def transfer(house, player, to, amount):
    player, to = house.id_of(player), house.id_of(to)
    refuse_if(player == to, "no_change")
    house.check_welcome(to)
    lacking = house.check_chips(player, amount)

    def move(amount, dated):
        house.hand_over(player, to, amount, dated)
        house.carry_on(player, -amount)
        house.carry_on(to, amount)

    return _loose_chips(house, player, "transfers", amount, move, lacking)


def chips_in(house, player, amount):
    house.check_welcome(player := house.id_of(player))
    return _loose_chips(house, player, "chips_in", amount, _to_other_games(house, player, -1))


def chips_out(house, player, amount):
    lacking = house.check_chips(player := house.id_of(player), amount)
    move = _to_other_games(house, player, 1)
    return _loose_chips(house, player, "chips_out", amount, move, lacking)


def _to_other_games(house, player, way):
    return lambda amount, dated: house.move(player, "chips", -way * amount, dated)


def _loose_chips(house, player, column, amount, move, lacking=0):
    receipt = yield {"chips": lacking}
    house.show_chips(player, lacking)
    day, by = house.today, house.terminal.by

    def book(sign):
        move(sign * amount, dated := house.dated(day))
        house.loose_chips.append((dated.day, by, column, sign * amount))
        return house.holding(player)

    house.reversible[receipt["position"]] = lambda _: book(-1)
    return book(1)


def enter(house, player, kind, amount, tender, period=None, *, through, at=None, receipt=None):
    """Book a buy-in or a cash-out, which happened `at` some time if it is from paper."""
    day = house.day_of(at) if at else house.today
    window = Window(through, player, amount * (tender == "cash"))
    undo_cash = house.cross_the_window(window, at)

    def book(sign, dated, through):
        house.move(player, kind, sign * amount, dated)
        if period:
            period.buy_ins, period.last_entry = period.buy_ins + sign * amount, house.tick
        if through:
            through.gained.update(chips=-sign * amount, cash=sign * window.cash_in)
        return house.holding(player)

    def undo(back):
        undo_cash(back)
        return book(-1, house.dated(None if back else day), back or through)

    book(1, house.dated(day, at), through)
    if receipt:
        house.reversible[receipt["position"]], house.windows[receipt["position"]] = undo, window
