"""What the reports should say, by adding up everything that ever happened."""

from collections import Counter, defaultdict

_COLUMNS = {
    "buy-in": ("buy_ins", 1),
    "cash-out": ("cash_outs", -1),
    "result": ("result", 1),
    "tip": ("tips", -1),
    "adjustment": ("adjustments", 1),
    "transfer": ("transfers", 1),
    "chips": ("other_games", 1),
    "debt": ("debts", 1),
    "unexplained": ("unexplained", 1),
}
PLAYER_COLUMNS = (
    *("opening", "closing", "in_play", "prior_day"),
    *(column for column, _ in _COLUMNS.values()),
)


def daily(house, day):
    if day in house.closed:
        return house.closed[day][0]
    periods = [p for table in house.tables.values() for p in table.periods if p.day == day]
    play = [row for row in house.play if row[0].day == day]
    paid = [row for row in house.paid_at_cage if row[0] == day]
    tables = {
        name: _table(
            [period for period in periods if period.table == name],
            *([row for row in rows if row[1] == name] for rows in (play, paid)),
        )
        for name in {period.table for period in periods} | {row[1] for row in play + paid}
    }
    whole = _table(periods, play, paid)
    summed = ("hands", "win", "prior_day", "drop", "counted_win", "over_short")
    return {name: whole[name] for name in summed} | {
        "tables": tables,
        "players": _players(house, day),
        "owed": sum(debt.amount for debt in house.debts if debt.dated.day <= day),
        "loose_chips": _loose_chips(house, day),
        "drawers": {
            stretch.opened: stretch.results
            for stretch, _ in house.drawer_counts.values()
            if stretch.day == day
        },
    }


def _loose_chips(house, day):
    rows = defaultdict(lambda: dict.fromkeys(("transfers", "chips_in", "chips_out"), 0))
    for on, staff, column, amount in house.loose_chips:
        if on == day:
            rows[staff][column] += amount
    return dict(rows)


def _table(periods, play, paid_at_cage):
    own = [figures for dated, _, *figures in play if not dated.late]
    row = {
        name: sum(figures[index] for figures in own)
        for index, name in enumerate(["hands", "antes", "raises", "win"])
    }
    for name in ("drop", "counted_win", "over_short"):
        amounts = [getattr(period, name) for period in periods]
        amounts += [-paid * (name == "counted_win") for *_, paid in paid_at_cage]
        row[name] = sum(amounts) if amounts and None not in amounts else None
    return row | {
        "prior_day": sum(win for dated, *_, win in play if dated.late),
        "opener": periods[0].opener if periods else None,
        "closer": periods[-1].closer if periods else None,
        "fills": sum(period.sum_of("fill") for period in periods),
        "credits": sum(period.sum_of("credit") for period in periods),
        "buy_ins": sum(period.buy_ins for period in periods),
        "period_win": sum(period.win for period in periods),
    }


def _players(house, day):
    rows = defaultdict(lambda: dict.fromkeys(PLAYER_COLUMNS, 0))
    for dated, player, kind, amount in house.movements:
        if dated.day > day:
            continue
        row = rows[player]
        row["closing"] += amount
        row["opening"] += amount * (dated.day < day)
        if kind == "stake":
            row["in_play"] -= amount
        elif dated.day == day:
            column, sign = ("prior_day", 1) if dated.late else _COLUMNS[kind]
            row[column] += sign * amount
    return {player: row for player, row in rows.items() if any(row.values())}


def cash(house, day):
    """Each player's line, and whether the report must list it."""
    # A day from before the ledger began may have been closed along with a later one.
    closed = min((each for each in house.closed if each >= day), default=None)
    limits = house.closed[closed][1] if closed else house.thresholds
    paid_in, paid_out = Counter(), Counter()
    for on, player, cash_in, cash_out in house.cash:
        player = house.id_of(player)
        paid_in[player] += cash_in * (on == day)
        paid_out[player] += cash_out * (on == day)
    for player in paid_in:
        most = max(paid_in[player], paid_out[player])
        line = {"cash_in": paid_in[player], "cash_out": paid_out[player]}
        line["reportable"] = most > limits["cash_reportable"]
        yield player, line, line["reportable"] or most >= limits["cash_listed"]


def balances_as_of(house, instant):
    balances = dict.fromkeys(map(house.id_of, house.players), 0)
    for dated, player, _, amount in house.movements:
        balances[house.id_of(player)] += amount * (dated.at <= instant)
    return balances
