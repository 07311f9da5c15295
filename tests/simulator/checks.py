"""The ledger's answers, against the model's."""

from datetime import UTC, datetime, timedelta

from tests.simulator.model import figures, play
from tests.simulator.model.house import DAY


def holds(actual, expected, where="answer"):
    """Equal, except that a dict may have more in it than is expected."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            holds(actual[key], value, f"{where}.{key}")
    elif isinstance(expected, list | tuple):
        assert len(actual) == len(expected), f"{where} is {actual!r:.999}, not {expected!r:.999}"
        for index, (one, other) in enumerate(zip(actual, expected, strict=True)):
            holds(one, other, f"{where}[{index}]")
    else:
        # Python holds a local time in a repeated hour to be unequal to any other.
        if isinstance(actual, datetime) and isinstance(expected, datetime):
            actual, expected = actual.astimezone(UTC), expected.astimezone(UTC)
        assert actual == expected, f"{where} is {actual!r}, and should be {expected!r}"


def rows_hold(rows, key, expected, where):
    by_key = {row[key]: row for row in rows}
    holds(sorted(by_key), sorted(expected), where)
    holds(by_key, expected, where)


def bankrolls(ledger, house):
    today = house.today
    expected = {
        id: house.holding(id)
        | {"name": next(filter(None, (house.players[of].name for of in house.ids_of(id))), None)}
        | {"excluded": today <= player.excluded_through}
        for id, player in house.players.items()
        if not player.into
    }
    rows_hold(ledger.bankrolls().model_dump()["bankrolls"], "player", expected, "bankrolls")


def _seats(house, table):
    """Two ids that were merged since they sat down leave one seat."""
    ids = [id and house.id_of(id) for id in table.seats]
    return [None if id in ids[:index] else id for index, id in enumerate(ids)]


def floor(ledger, house):
    tables = {
        id: {"open": table.open, "rules": table.rules, "hand": table.latest and table.latest.id}
        | {"seats": _seats(house, table) if table.open else (None,) * 7}
        for id, table in house.tables.items()
    }
    rows_hold(ledger.tables().model_dump()["tables"], "table", tables, "tables")
    staff = {id: {"role": each.role, "active": each.active} for id, each in house.staff.items()}
    rows_hold(ledger.staff().model_dump()["staff"], "staff", staff, "staff")
    cases = [case for _, case in house.disputes.values()]
    holds(ledger.disputes().model_dump()["disputes"], cases, "disputes")
    info = {"today": house.today, "thresholds": house.thresholds, "controls": bool(house.staff)}
    holds(ledger.info().model_dump(), info, "info")


def history(ledger, house, random):
    """A few hands, a statement and an earlier moment, picked at random."""
    for id in random.sample(list(house.hands), min(5, len(house.hands))):
        story = ledger.hand(id).model_dump()
        holds(story, play.expected_view(house, house.hands[id], story), id)
        holds(ledger.replay(id).findings, (), f"replay of {id}")
    then = house.now - timedelta(hours=random.randint(0, 72))
    held = {row.player: row.balance for row in ledger.bankrolls(as_of=then).bankrolls}
    holds(held, figures.balances_as_of(house, then), f"bankrolls as of {then}")
    if house.players:
        player, last = random.choice(list(house.players)), house.today + 30 * DAY
        held, ids = house.holding(player), {*house.ids_of(house.id_of(player))}
        whole = {"opening": 0, "closing": held["balance"], "in_play": held["in_play"]}
        holds(dict(ledger.statement(player, last=last)), whole, f"statement of {player}")
        listed = sorted(line.hand for line in ledger.hands(player=player, limit=10_000).hands)
        holds(listed, sorted(id for id, hand in house.hands.items() if ids & hand.players))


def reports(ledger, house, day):
    report, expected = (
        ledger.daily_report(day).model_dump(),
        dict(figures.daily(house, day)),
    )
    rows_hold(report["tables"], "table", expected.pop("tables"), f"{day}.tables")
    players = [row for row in report["players"] if any(map(row.get, figures.PLAYER_COLUMNS))]
    rows_hold(players, "player", expected.pop("players"), f"{day}.players")
    rows_hold(report["loose_chips"], "staff", expected.pop("loose_chips"), f"{day}.loose_chips")
    drawers = [row for row in report["drawers"] if row["day"] == day]
    rows_hold(drawers, "opened", expected.pop("drawers"), f"{day}.drawers")
    holds(sum(row["amount"] for row in report["owed"]), expected.pop("owed"), f"{day}.owed")
    holds(report, expected, str(day))
    for column in ("opening", "change", "closing"):
        holds(sum(row[column] for row in report["trial_balance"]), 0, f"{day}.trial_balance")
    lines = {line.player: dict(line) for line in ledger.cash_report(day).players}
    for player, line, must_be_listed in figures.cash(house, day):
        if must_be_listed or player in lines:
            holds(lines, {player: line}, f"{day}.cash")


def as_printed(ledger, day):
    """What may never change once the day is closed. A house without a name may yet take one."""
    return {
        "daily": ledger.daily_report(day).model_dump(exclude={"house"}),
        "exceptions": ledger.exceptions_report(day).model_dump(exclude={"house"}),
    }


def audit(ledger, house, kept):
    expected = {"findings": (), "hands": len(house.hands), "unrevealed": tuple(house.unrevealed)}
    holds(dict(ledger.audit(kept)), expected, "audit")
