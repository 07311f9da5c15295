"""Tables, their trays and their slips."""

from tests.simulator.model import cards as deck
from tests.simulator.model import drawers
from tests.simulator.model.house import DAY, DEFAULT_RULES, Period, Table, refuse_if
from tests.simulator.model.mends import call_off

COMMANDS = (
    *("open_table", "change_rules", "close_table", "seat_players"),
    *("count_tray", "recount_tray", "fill", "credit", "drop"),
    *("check_tray", "note_variance"),
)


def open_table(house, table, tray, day, **changes):
    state = house.tables.get(table, Table(DEFAULT_RULES, open=False))
    refuse_if(state.open, "table_open")
    rules, day = _revised(state.rules, changes), _day_for_a_period(house, day)
    receipt = yield {"odds": deck.players_gain(rules) > 0}
    house.tables[table] = state
    state.history.append((house.now, rules))
    state.open, state.rules, state.seats = True, rules, (None,) * 7
    _start_period(house, table, day, tray, receipt["position"])
    return _receipt(house, state.periods[-1])


def change_rules(house, table, **changes):
    state = house.open_table(table)
    rules = _revised(state.rules, changes)
    refuse_if(rules == state.rules, "no_change")
    limits = {name: state.rules[name] for name in ("min_ante", "max_ante")}
    # Odds that were accepted are not doubted again when only a limit changes.
    doubts = {"odds": 0 < deck.players_gain(rules) != deck.players_gain(state.rules)}
    if rules | limits == state.rules and state.in_play and state.in_play.antes:
        yield doubts
    else:
        yield from _between_hands(house, state, doubts)
    state.rules = rules
    state.history.append((house.now, rules))
    return _receipt(house, state.periods[-1])


def close_table(house, table, tray):
    state = house.open_table(table)
    receipt = yield from _between_hands(house, state)
    state.open = False
    return _receipt(house, _end_period(house, table, tray, receipt["position"]))


def seat_players(house, table, seats):
    state = house.open_table(table)
    seats = [player and house.id_of(player) for player in seats]
    refuse_if(any(player and seats.count(player) > 1 for player in seats), "bad_seats")
    yield
    state.seats = (*seats, *[None] * 7)[:7]
    return {}


def count_tray(house, table, tray, day):
    state = house.table(table)
    period = state.periods[-1]
    if state.open:
        day = _day_for_a_period(house, day)
        receipt = yield from _between_hands(house, state)
        _end_period(house, table, tray, receipt["position"])
        _start_period(house, table, day, tray, receipt["position"])
    else:
        refuse_if(period.closer is not None, "table_closed")
        receipt = yield
        period.closer = tray
        house.counts[receipt["position"]] = table, period.last_count
    return _receipt(house, period)


def check_tray(house, table, tray):
    period = house.open_table(table).periods[-1]
    refuse_if(period.opener is None, "not_a_count")
    yield
    return {"period": period.first_count, "over_short": tray - period.due}


def note_variance(house, place, note):
    if place not in house.drawers:
        house.table(place)
    yield
    return {}


def recount_tray(house, table, tray, replaces, reason):
    state = house.table(table)
    counted_at, count = house.counts.get(replaces, (None, None))
    refuse_if(counted_at != table, "not_a_count")
    receipt = yield
    house.counts[receipt["position"]] = table, count
    bounded = [each for each in state.periods if count in (each.first_count, each.last_count)]
    for period in bounded:
        setattr(period, "opener" if period.first_count == count else "closer", tray)
        period.last_entry = house.tick
    return _receipt(house, bounded[0])


def fill(house, table, chips, day, period, drawer):
    return _slip(house, "fill", _periods_of(house, table, day, period)[-1], chips, drawer)


def credit(house, table, chips, day, period, drawer):
    return _slip(house, "credit", _periods_of(house, table, day, period)[-1], chips, drawer)


def drop(house, table, counted, day, period):
    if period:
        return _slip(house, "drop", *_periods_of(house, table, day, period), counted)
    periods = _periods_of(house, table, day)[0 if day else -2 :]
    waiting = [period for period in periods if period.last_count and period.drop is None]
    if waiting:
        shifts = _periods_of(house, table, waiting[-1].day)
        waiting = [period for period in shifts if period.last_count and period.drop is None][:1]
    elif not periods[-1].last_count:
        # A second box of the period before.
        waiting = [period for period in periods[-2:-1] if period.last_drop > periods[-1].last_entry]
    return _slip(house, "drop", (waiting or periods)[-1], counted)


def _slip(house, kind, period, amount, drawer=None):
    through = None if kind == "drop" else drawers.in_use(house, drawer)
    lacking = {"fill": drawers.lacks(through, "chips", amount), "credit": period.lacks(amount)}
    receipt = yield {"exceeds": lacking.get(kind)}

    def book(sign):
        (period.slips.append if sign > 0 else period.slips.remove)((kind, amount))
        if through:
            through.gained["chips"] += sign * (amount if kind == "credit" else -amount)
        period.last_entry = house.tick
        if kind == "drop":
            period.last_drop = house.tick
        return _receipt(house, period)

    house.reversible[receipt["position"]] = lambda _: book(-1)
    house.slip_numbers[kind] += 1
    return book(1) | {"slip": house.slip_numbers[kind]}


def _periods_of(house, table, day, named=None):
    periods = [period for period in house.table(table).periods if day in (None, period.day)]
    periods = [period for period in periods if named in (None, period.first_count)]
    refuse_if(not periods, "not_a_count" if named else "wrong_day")
    return periods


def _between_hands(house, state, doubts=None):
    refuse_if(state.in_play and state.in_play.antes, "live_stake")
    receipt = yield doubts
    if state.in_play:
        call_off(house, state.in_play)
    return receipt


def _revised(rules, changes):
    rules = rules | changes
    refuse_if(rules["min_ante"] > rules["max_ante"], "bad_setting")
    smallest = min(rules["chips"])
    refuse_if(rules["min_ante"] % smallest or rules["max_ante"] % smallest, "bad_setting")
    return rules


def _day_for_a_period(house, day):
    today = house.today
    refuse_if(day and day <= house.closed_through, "day_closed")
    refuse_if(day not in (None, today - DAY, today, today + DAY), "wrong_day")
    return day or today


def _start_period(house, table, day, tray, position):
    period = Period(table, day, position, tray, house.now, last_entry=house.tick)
    house.tables[table].periods.append(period)
    house.counts[position] = table, position


def _end_period(house, table, tray, position):
    period = house.tables[table].periods[-1]
    period.last_count, period.closer = position, tray
    house.counts[position] = table, position
    return period


def _receipt(house, period):
    return {
        "table": period.table,
        "open": house.tables[period.table].open,
        "rules": house.tables[period.table].rules,
        "period_day": period.day,
        "win": period.win if period.last_count else None,
        "counted_win": period.counted_win,
        "over_short": period.over_short,
    }
