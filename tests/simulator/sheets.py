"""Sheets to import: a few new rows, perhaps an old one, now and then a faulty one."""

import csv
from datetime import datetime, timedelta
from typing import get_args

from reddog_schemas.record import DoubtKind
from tests.simulator.model import cards as deck


def random_sheet(moves, players, tables):
    house, pick = moves.house, moves.pick
    if moves.chance(0.1):
        return "import_players", {
            "rows": [{"id": id, "name": ""} for id in moves.random.sample(players, 2)]
        }
    number, new_row = pick([("slip", _slip), ("hand", _hand)])
    physical = [id for id, table in house.tables.items() if table.rules["cards"] == "physical"]
    rows = []
    for minutes in moves.random.sample(range(1, 3 * 24 * 60), pick([1, 2, 3])):
        row = {
            number: str(len(house.paper) + len(rows) + 1),
            "time": house.now.replace(second=0) - timedelta(minutes=minutes),
            "player": pick(players),
            "table": pick(physical if physical and moves.chance(0.95) else tables),
        }
        rows.append(row | new_row(moves))
    if (earlier := [row for row in house.paper.values() if number in row]) and moves.chance(0.4):
        again = pick(earlier)
        if again["time"] <= house.now and all(row["time"] != again["time"] for row in rows):
            rows.append(again | {"player": pick(players)} if moves.chance(0.2) else again)
    return "import_cage" if number == "slip" else "import_hands", {
        "rows": rows,
        "accept": get_args(DoubtKind),
    }


def _slip(moves):
    slip = {"amount": moves.pick([12_34, 400_00, 6_000_00]), "tender": moves.pick(["cash", "wire"])}
    ways = [{}, {"table": ""}, {"table": "", "type": "cash-out"}]
    slip |= {"type": "buy-in"} | moves.pick(ways)
    return slip | {"drawer": moves.pick(["", "", "W1"]) if "table" in slip else ""}


def _hand(moves):
    cards, ante = moves.random.choices(deck.DECK, k=3), moves.pick([50, 25_00, 2_000_00])
    if deck.is_consecutive(cards) != moves.chance(0.03):
        cards[2] = ""
    raised = moves.pick([0, 5_00, ante]) if deck.between(cards) or moves.chance(0.1) else 0
    return {"ante": ante, "raise": raised} | {f"card{n}": card for n, card in enumerate(cards, 1)}


def write_sheet(file, rows):
    with file.open("w", newline="", encoding="utf-8") as sheet:
        csv.writer(sheet).writerows([rows[0], *(map(_cell, row.values()) for row in rows)])
    return file


def _cell(value):
    if isinstance(value, datetime):
        return value.isoformat()
    return f"{value // 100}.{value % 100:02}" if isinstance(value, int) else value
