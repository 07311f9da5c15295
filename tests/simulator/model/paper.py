"""Sheets: what happened on paper is booked on its own day, and no limit turns it away."""

from datetime import timedelta

from tests.simulator.model import cage, drawers, play
from tests.simulator.model import cards as deck
from tests.simulator.model.house import Hand, Player, refuse_if

COMMANDS = ("import_players", "import_cage", "import_hands")


def import_players(house, rows):
    new = [row["id"] for row in rows if row["id"] not in house.players]
    yield
    house.players |= {id: Player(None) for id in new}
    return {"added": len(new), "skipped": len(rows) - len(new)}


def import_cage(house, rows, accept):
    new = _new(house, "slip", rows)
    through = {row["slip"]: _drawer_of(house, row) for row in new}
    answer = yield
    _check_order_doubts(house, answer, rows, new, lambda row: "one series")
    for row in new:
        house.paper[row["slip"]], at = row, row["time"]
        amount = row["amount"] if row["type"] == "buy-in" else -row["amount"]
        period = row["table"] and _period_at(house, row["table"], at)
        entry = house.id_of(row["player"]), row["type"], amount, row["tender"], period
        cage.enter(house, *entry, through=through[row["slip"]], at=at)
    return {"added": len(new), "skipped": len(rows) - len(new)}


def _drawer_of(house, row):
    then = {} if row["table"] else drawers.open_at(house, row["time"])
    meant = [stretch for id, stretch in then.items() if row["drawer"] in ("", id)]
    refuse_if(len(meant) > 1 or (row["drawer"] and not meant), "rows_refused")
    return meant[0] if meant else None


def import_hands(house, rows, accept):
    new = _new(house, "hand", rows)
    for row in new:
        rules, cards = _rules_then(house, row), _cards(row)
        refuse_if(deck.too_many_of_one(rules, cards), "rows_refused")
        refuse_if(deck.is_consecutive(cards) != (len(cards) == 2), "rows_refused")
        refuse_if(row["raise"] and not deck.between(cards), "rows_refused")
    answer = yield
    _check_order_doubts(house, answer, rows, new, lambda row: row["table"])
    win = -sum(_enter_hand(house, row) for row in new)
    return {"added": len(new), "skipped": len(rows) - len(new), "win": win}


def _rules_then(house, row):
    """A seeded table's paper counts once it has gone over to physical cards at the same odds."""
    history = house.tables[row["table"]].history
    then = max((n for n, (since, _) in enumerate(history) if since <= row["time"]), default=0)
    onwards = [rules for _, rules in history[then:]]
    wanted = {"cards": "physical"} | {odds: onwards[0][odds] for odds in ("pays", "trips_pay")}
    serving = [rules for rules in onwards if rules | wanted == rules]
    refuse_if(not serving, "rows_refused")
    return serving[0]


def _new(house, number, rows):
    for row in rows:
        refuse_if(row["time"] > house.now, "rows_refused")
        refuse_if(row["player"] not in house.players, "rows_refused")
        refuse_if(row["table"] and row["table"] not in house.tables, "rows_refused")
        refuse_if(house.paper.get(row[number], row) != row, "rows_refused")
    new = (row for row in rows if row[number] not in house.paper)
    return sorted(new, key=lambda row: row["time"])


def _check_order_doubts(house, answer, rows, new, series):
    """On a sheet that is all new, a long step back to a time before 13:00 is doubted."""
    before, doubted = {}, []
    for number, row in enumerate(rows, 2):
        back = before.get(series(row), row["time"]) - row["time"]
        before[series(row)] = row["time"]
        if 4 <= back / timedelta(hours=1) < 24 and row["time"].astimezone(house.zone).hour <= 12:
            doubted.append(number)
    if len(new) == len(rows):
        assert [doubt["row"] for doubt in answer["doubts"] if doubt["kind"] == "order"] == doubted


def _enter_hand(house, row):
    name, player, at = row["table"], house.id_of(row["player"]), row["time"]
    table, day = house.tables[name], house.day_of(at)
    table.hands += 1
    hand = Hand(
        f"{name}-{table.hands}", name, _rules_then(house, row), _period_at(house, name, at), day, at
    )
    hand.cards, hand.antes, hand.on_paper = _cards(row), {player: row["ante"]}, True
    hand.dealers.add(house.terminal.by)
    hand.raises = {player: row["raise"]} if row["raise"] else {}
    house.move(player, "stake", -hand.staked_by(player), house.dated(day, at))
    play.settle(house, hand, house.dated(day, at))
    hand.day, house.hands[hand.id], house.paper[row["hand"]] = day, hand, row
    return hand.nets[player]


def _cards(row):
    return tuple(filter(None, [row["card1"], row["card2"], row["card3"]]))


def _period_at(house, table, at):
    """The one that was running then or, if the table was closed, one of the same day."""
    periods, day = house.tables[table].periods, house.day_of(at)
    for period in [period for period in periods if period.started <= at][-1:]:
        played_on = period.last_count in (None, *(each.first_count for each in periods))
        if played_on or period.day == day:
            return period
    return next((period for period in periods if period.day == day), None)
