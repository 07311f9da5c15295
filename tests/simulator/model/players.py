"""The register of players, and two ids of one person."""

from datetime import date

from tests.simulator.model.house import Player, refuse_if

COMMANDS = (
    *("add_player", "exclude_player", "reinstate_player", "forget_player"),
    *("rename_player", "identify_player", "merge_players"),
)


def add_player(house, player, name):
    refuse_if(player in house.players, "already_exists")
    yield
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
    yield
    for id in ids:
        house.players[id].name, house.players[id].identified = None, False
    return house.holding(player)


def rename_player(house, player, name):
    renamed = house.player(player)
    yield
    renamed.name = name
    return house.holding(player)


def identify_player(house, player, document):
    seen = house.player(player)
    yield
    seen.identified = True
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

    def undo():
        old.into = None
        del house.players[into].barred[player]
        house.hand_over(into, player, old.passed_on)
        return house.holding(player)

    house.reversible[receipt["position"]], house.merges[receipt["position"]] = undo, into
    return house.holding(into)
