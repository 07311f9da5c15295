"""What only a house with strict controls refuses, once every other rule is kept."""

from tests.simulator.model.house import refuse_if

COUNTS = {"open_table", "close_table", "count_tray", "drop", "open_drawer", "close_drawer"}
_SALES = {"buy_in": "buy-in", "guest": "buy-in", "cash_out": "cash-out"}


def takes_two(house, name, arguments):
    is_large = name in _SALES and _amount(house, arguments) > house.controls["large"]
    return house.controls["strict"] and (name in COUNTS or is_large)


def doubts_the_clock(house, name, arguments):
    is_own_pin = name == "set_pin" and arguments["staff"] == house.terminal.by
    return (
        house.controls["strict"]
        and house.clock_in_doubt
        and not (name == "confirm_clock" or is_own_pin)
    )


def check(house, name, arguments, approver):
    if not house.controls["strict"]:
        return
    at_the_cage = name in ("fill", "credit") or (name in _SALES and not arguments.get("table"))
    refuse_if(at_the_cage and not arguments["drawer"], "drawer_required")
    if name in _SALES and arguments["tender"] == "cash":
        _check_identity(house, _SALES[name], arguments)
    if approver and (hand := _mended(house, name, arguments)):
        refuse_if(hand.antes and approver[0] in hand.dealers, "approver_dealt")
    refuse_if(
        house.staff and not approver and takes_two(house, name, arguments), "approval_required"
    )


def check_one_table(house, player, hand):
    others = [table.in_play for table in house.tables.values() if table.in_play is not hand]
    elsewhere = any(other and player in other.players for other in others)
    refuse_if(house.controls["strict"] and elsewhere, "stake_elsewhere")


def _amount(house, arguments):
    known = arguments.get("player") in house.players
    return arguments["amount"] or (house.holding(arguments["player"])["balance"] if known else 0)


def _check_identity(house, kind, arguments):
    ids = house.ids_of(house.id_of(arguments["player"])) if "player" in arguments else []
    day = house.day_of(house.now)
    so_far = sum(
        cash for on, id, of, cash in house.cash_entries if (on, of) == (day, kind) and id in ids
    )
    crosses = so_far + _amount(house, arguments) > house.thresholds["cash_reportable"]
    refuse_if(crosses and not any(house.players[id].identified for id in ids), "identity_required")


def _mended(house, name, arguments):
    if name == "resolve_dispute" and (arguments.get("void") or arguments.get("correction")):
        return house.hands[house.disputes[arguments["dispute"]][1]["hand"]]
    return house.hands[arguments["hand"]] if name in ("void", "correct") else None
