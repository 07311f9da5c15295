"""The pit: the floor, one table and one player."""

from fastapi import Response

from reddog_cli.server.pages.browser import Browser, View
from reddog_cli.server.pages.cage import search
from reddog_schemas.reads import ListCageEntries

_ENTRIES, _HANDS = 12, 8


def _floor(browser: Browser) -> Response:
    floor, waiting = browser.ledger.floor(), browser.ledger.approvals().approvals
    return browser.page("pit.html", floor=floor, waiting=waiting)


def _table(browser: Browser) -> Response:
    ledger = browser.ledger
    floor, id = ledger.floor(), ledger.table(browser["table"]).table
    return browser.page(
        "table.html",
        floor=floor,
        table=next(each for each in floor.tables if each.table == id),
        entries=ledger.recent_entries(id, limit=_ENTRIES).entries,
        hands=ledger.hands(table=id, limit=_HANDS).hands,
        drawers=[each.drawer for each in ledger.drawers().drawers if each.open],
    )


def _player(browser: Browser) -> Response:
    ledger = browser.ledger
    floor, found = ledger.floor(), search(browser)
    player = ledger.player(browser["player"]) if browser["player"] else None
    entries = player and ledger.read(ListCageEntries(player=player.player)).entries
    return browser.page("player.html", floor=floor, found=found, player=player, entries=entries)


VIEWS: dict[str, View] = {"/pit": _floor, "/pit/table": _table, "/pit/player": _player}
