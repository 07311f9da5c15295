"""The cage's forms, each read into the command that it stands for."""

from typing import Any

from reddog_cli.server.pages.browser import Browser
from reddog_ledger import BadInput
from reddog_ledger.parsing import parse_amount, parse_birthday, parse_count
from reddog_schemas.commands import Command
from reddog_schemas.commands.cage import BuyIn, CashOut
from reddog_schemas.commands.drawer import CloseDrawer, OpenDrawer
from reddog_schemas.commands.people import AddPlayer, IdentifyPlayer
from reddog_schemas.commands.table import EnterSlip
from reddog_schemas.request import built


def command_of(form: Browser, currency: str) -> Command[Any]:
    entry: dict[str, Any] = {"drawer": form["drawer"] or None}
    sale: dict[str, Any] = entry | {"player": form["player"], "tender": form["tender"] or "cash"}
    match form["form"]:
        case "buy-in":
            return built(BuyIn, amount=parse_amount(form["amount"], currency), **sale)
        case "cash-out":
            is_all = form["amount"].strip().lower() == "all"
            amount = None if is_all else parse_amount(form["amount"], currency)
            return built(CashOut, amount=amount, **sale)
        case "add":
            return built(AddPlayer, player=form["player"], name=form["name"])
        case "identify":
            born = parse_birthday(form["born"]) if form["born"].strip() else None
            document = form["document"]
            return built(IdentifyPlayer, player=form["player"], document=document, born=born)
        case "slip" if form["kind"] in ("fill", "credit"):
            slip: dict[str, Any] = entry | {"table": form["table"], "kind": form["kind"]}
            return built(EnterSlip, count=parse_count(form["count"], currency), **slip)
        case "open" | "close":
            cash, chips = (parse_count(form[name], currency).amount for name in ("cash", "chips"))
            shape = OpenDrawer if form["form"] == "open" else CloseDrawer
            return built(shape, drawer=form["drawer"], cash=cash, chips=chips)
    raise BadInput("bad_request", "The cage has no such form.", "Load the page again.")
