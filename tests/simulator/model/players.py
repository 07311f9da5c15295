"""The register of players, and two ids of one person."""

import unicodedata
from datetime import date

from tests.simulator.model import figures
from tests.simulator.model.house import Player, refuse_if

COMMANDS = (
    *("add_player", "exclude_player", "reinstate_player", "forget_player"),
    *("rename_player", "identify_player", "merge_players"),
)


def add_player(house, player, name):
    refuse_if(player in house.players, "already_exists")
    yield {"namesake": _is_barred_name(house, player, name)}
    house.players[player] = Player(name or None)
    return house.holding(player)


def exclude_player(house, player, until, reason):
    barred, until = house.player(player), until or date.max
    refuse_if(until < house.today or until < barred.excluded_through, "exclusion_too_short")
    yield
    barred.barred[house.id_of(player)] = until
    return house.holding(player)


def reinstate_player(house, player, reason):
    barred = house.player(player)
    refuse_if(barred.excluded_through < house.today, "no_change")
    yield
    barred.barred = dict.fromkeys(barred.barred, date.min)
    return house.holding(player)


def forget_player(house, player):
    ids = house.ids_of(house.id_of(player))
    # No run lasts the five years after which the law lets go.
    days = {day for day, id, *_ in house.cash if id in ids}
    lines = (line for day in days for id, line, _ in figures.cash(house, day) if id == ids[0])
    is_filed = any(id in ids for id, *_ in house.filings)
    refuse_if(is_filed or any(line["reportable"] for line in lines), "kept_by_law")
    yield
    for each in map(house.players.get, ids):
        each.name, each.born, each.identified = None, None, False
    return house.holding(player)


def rename_player(house, player, name):
    renamed = house.player(player)
    yield {"namesake": _is_barred_name(house, house.id_of(player), name)}
    renamed.name = name
    return house.holding(player)


def _is_barred_name(house, player, name):
    others = (id for id in house.players if house.id_of(id) != player)
    barred = (id for id in others if house.today <= house.player(id).excluded_through)
    return name and any(_plainly(house.players[id].name or "") == _plainly(name) for id in barred)


def _plainly(name):
    letters = unicodedata.normalize("NFD", name.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each)).split()


def identify_player(house, player, document, born):
    seen = house.player(player)
    yield
    born = born or (seen.born and seen.born[1])
    seen.identified, seen.born = True, born and (house.tick, born)
    return house.holding(player)


def merge_players(house, player, into, reason):
    house.player(player)
    old, into = house.players[player], house.id_of(into)
    refuse_if(player == into, "no_change")
    refuse_if(old.into, "already_merged")
    refuse_if(house.in_play[player], "live_stake")
    receipt = yield
    old.into, old.passed_on = into, house.balances[player]
    house.players[into].barred[player] = old.excluded_through
    house.hand_over(player, into, old.passed_on)

    def undo(_):
        old.into = None
        del house.players[into].barred[player]
        house.hand_over(into, player, old.passed_on)
        return house.holding(player)

    house.reversible[receipt["position"]], house.merges[receipt["position"]] = undo, into
    return house.holding(into)
