"""Second persons, documents and doubts, which come up once every other rule is kept."""

from tests.simulator.model.house import Refusal, refuse_if

_COUNTS = {"count_tray", "drop", "open_drawer", "close_drawer", "move_float"}
_MAY_COUNT = {"open_table", "close_table"}
_MAY_BE_LARGE = {"buy_in", "guest", "cash_out", "adjust", "chips_in", "chips_out", "transfer"}
_MAY_BE_LARGE |= {"tip", "fill", "credit", "pay", "pay_tips", "mispaid", "move_float"}
_BETS = {"ante", "antes", "raise_bet", "raise_bets"}
MAY_TAKE_TWO = {*_COUNTS, *_MAY_COUNT, *_MAY_BE_LARGE, *_BETS, "resolve_dispute"}


def takes_two(house, name, arguments):
    is_a_count = name in _COUNTS or (name in _MAY_COUNT and arguments["tray"] is not None)
    return is_a_count or _is_large(house, name, arguments)


def doubts_the_clock(house, name, arguments):
    is_own_pin = name == "set_pin" and arguments["staff"] == house.terminal.by
    return house.clock_in_doubt and not (name == "confirm_clock" or is_own_pin)


def check(house, name, arguments, approver, doubts, accept):
    """Refusals, then all the doubts at once, then the approver. Gives the doubts accepted."""
    if approver and (hand := _mended(house, name, arguments)):
        refuse_if(hand.antes and approver[0] in hand.dealers, "approver_dealt")
    is_large = _is_large(house, name, arguments) or doubts.get("chips", 0) > house.controls["large"]
    is_unseen = is_large and not (house.staff or approver)
    raised = {kind for kind, arises in (doubts | {"large": is_unseen}).items() if arises}
    if waiting := raised - {*accept}:
        raise Refusal("doubt_not_accepted", *sorted(waiting))
    needs_two = is_large or takes_two(house, name, arguments)
    refuse_if(house.staff and not approver and needs_two, "approval_required")
    return raised


def check_one_table(house, player, hand):
    others = [table.in_play for table in house.tables.values() if table.in_play is not hand]
    refuse_if(any(other and player in other.players for other in others), "stake_elsewhere")


def _is_large(house, name, arguments):
    amount = _amount(house, name, arguments) if name in _MAY_BE_LARGE else arguments.get("pay", 0)
    return amount > house.controls["large"]


def _amount(house, name, arguments):
    """With no amount, it is all that the player holds or is owed."""
    given = arguments.get("amount") or arguments.get("chips", 0) + arguments.get("cash", 0)
    if given or arguments.get("player") not in house.players:
        return given
    return abs(house.holding(arguments["player"])["owed" if name == "pay" else "balance"])


def check_identity(house, window):
    if not (window and window.cash_in):
        return
    ids = house.ids_of(house.id_of(window.player)) if window.player else []
    way = house.day_of(house.now), window.cash_in > 0
    so_far = sum(cash for on, id, of, cash in house.cash_entries if (on, of) == way and id in ids)
    crosses = so_far + abs(window.cash_in) > house.thresholds["cash_reportable"]
    refuse_if(crosses and not any(house.players[id].identified for id in ids), "identity_required")


def _mended(house, name, arguments):
    if name == "resolve_dispute" and (arguments.get("void") or arguments.get("correction")):
        return house.hands[house.disputes[arguments["dispute"]][1]["hand"]]
    return house.hands[arguments["hand"]] if name in ("void", "correct", "mispaid") else None
