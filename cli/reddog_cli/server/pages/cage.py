"""The cashier's window."""

from fastapi import Response

from reddog_cli.server.pages.browser import Browser, View
from reddog_ledger.parsing import parse_number
from reddog_schemas.answers.cage import Players, PrintedReceipt
from reddog_schemas.reads import ListCageEntries, ListOwnRequests


def _cage(browser: Browser) -> Response:
    ledger, found = browser.ledger, search(browser)
    if getattr(browser.answer, "type", None) == "PlayerAdded":
        browser.query = {"player": browser.answer.player}
    drawers = sorted(ledger.drawers().drawers, key=lambda each: (each.open, each.opened))
    own = next((each for each in reversed(drawers) if each.opened_by == browser.staff), None)
    player = ledger.player(browser["player"]) if browser["player"] else None
    return browser.page(
        "cage.html",
        found=found,
        player=player,
        players_entries=player and ledger.read(ListCageEntries(player=player.player)).entries,
        own=own,
        drawers_entries=own and ledger.read(ListCageEntries(drawer=own.drawer)).entries,
        others=[each for each in drawers if each.open and each is not own],
        requests=ledger.read(ListOwnRequests()).approvals,
        receipt=_receipt(browser),
        tables=ledger.tables().tables,
    )


def search(browser: Browser) -> Players | None:
    """The players to choose from. Only an exact match becomes the page's `player` by itself."""
    found = browser.ledger.players(find=browser["find"]) if browser["find"] else None
    if found is None or not found.exact:
        return found
    browser.query |= {"find": "", "player": found.exact}
    return None


def _receipt(browser: Browser) -> PrintedReceipt | None:
    sale = browser.followed.outcome if browser.followed else browser.answer
    if isinstance(sale, PrintedReceipt):
        browser.query["receipt"] = str(sale.position)
    number = browser["receipt"] and parse_number(browser["receipt"], "receipt")
    return browser.ledger.receipt(number) if number else None


VIEWS: dict[str, View] = {"/cage": _cage}
