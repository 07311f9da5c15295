"""The server, and the terminals that it answers."""

import json
import logging
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from reddog_cli import terminal
from reddog_cli.command import DEFAULT_DB, command, group
from reddog_cli.options import argument, option
from reddog_cli.show import receipts as show
from reddog_cli.show.receipts import receipt
from reddog_ledger import Ledger, Unusable
from reddog_ledger.parsing import parse_number
from reddog_schemas.answers.terminals import TerminalReceipt, Terminals

if TYPE_CHECKING:
    from reddog_ledger.serving import DemoFloor

app = typer.Typer()
terminals = group(app, "terminal", "Add, list and revoke the terminals that a server answers.")

Name = Annotated[str, argument("NAME", "The terminal's name, which its records carry.")]


@app.command("serve", epilog="\b\nExample:\n  reddog serve --demo")
def serve(
    host: Annotated[str, option("--host", "HOST", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[str, option("--port", "PORT", "0 takes any that is free.")] = "8421",
    cert: Annotated[str | None, option("--cert", "FILE", "The TLS certificate, as PEM.")] = None,
    key: Annotated[str | None, option("--key", "FILE", "The certificate's private key.")] = None,
    behind_proxy: Annotated[
        bool, typer.Option("--behind-proxy", help="A proxy in front of it does the TLS.")
    ] = False,
    demo: Annotated[
        bool, typer.Option("--demo", help="Make a demo ledger, and keep its tables playing.")
    ] = False,
    db: Annotated[
        str | None, typer.Option("--db", envvar="REDDOG_DB", metavar="DB", help="The ledger.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the address as JSON.")] = False,
) -> int:
    """Serve the ledger to terminals and browsers, until Ctrl-C."""
    try:
        from reddog_cli.server.app import web_app
        from reddog_cli.server.listening import Address, Server, tune_this_process
    except ImportError:
        raise Unusable(
            "missing_extra",
            "The server needs FastAPI, uvicorn and a few more, which are not all installed.",
            "In a clone of reddog's source, run: pip install '.[server]'",
        ) from None
    from reddog_ledger.serving import DemoFloor, Service

    number = 0 if port == "0" else parse_number(port, "port", 65_535)
    address = Address(host, number, cert, key, behind_proxy)
    address.check()
    location = db or ("floor-demo.db" if demo else DEFAULT_DB)
    logging.basicConfig(format="%(asctime)s %(message)s")
    with ExitStack() as stack:
        listening = stack.enter_context(address.listen())
        floor = DemoFloor(location) if demo else None
        service = stack.enter_context(Service(location))
        server = Server(web_app(service, loopback_only=address.loopback_only), address)
        url = address.url(listening)
        terminal.say([_as_json(url, floor)] if as_json else _greeting(url, floor))
        if floor:
            stack.enter_context(floor.playing(service))
        tune_this_process()
        # A signal is the usual way to stop. uvicorn raises it again once it has finished.
        with suppress(KeyboardInterrupt):
            server.run([listening])
    return 0


def _as_json(url: str, floor: "DemoFloor | None") -> str:
    names = ("staff", "pin", "token", "displays") if floor else ()
    return json.dumps({"url": url} | {name: getattr(floor, name) for name in names})


def _greeting(url: str, floor: "DemoFloor | None") -> Iterator[str]:
    yield f"Serving at {url}. Ctrl-C stops it."
    if floor is None:
        return
    *_, free_table = floor.displays
    yield from ("", f"Staff: {', '.join(floor.staff)}. Everyone's PIN is {floor.pin}.", "")
    yield f"The pit, as pit:    {url}/pit"
    yield f"The cage, as cage:  {url}/cage"
    yield from (f"The display of {table}:  {url}{path}" for table, path in floor.displays.items())
    yield from ("", f"To deal at {free_table} yourself, in another shell:")
    yield f"  export REDDOG_DB={url} REDDOG_TOKEN={floor.token}"
    yield f"  reddog console {free_table} --by dealer"


@command(terminals, "add", show.terminal_added, "terminal add pit-1 --table T1")
def add(
    ledger: Ledger,
    ref: str | None,
    name: Name,
    table: Annotated[str | None, option("--table", "TABLE", "Tie it to this table.")] = None,
    display: Annotated[
        bool, typer.Option("--display", help="It is the players' display, and can only show.")
    ] = False,
) -> TerminalReceipt:
    """Let a terminal use the server. Its token is shown this once."""
    return ledger.add_terminal(name, table=table, display=display, ref=ref)


@command(terminals, "list", show.terminals, "terminal list")
def list_terminals(ledger: Ledger) -> Terminals:
    """List the terminals."""
    return ledger.terminals()


@command(terminals, "revoke", receipt, "terminal revoke pit-1")
def revoke(ledger: Ledger, ref: str | None, name: Name) -> TerminalReceipt:
    """Stop a terminal at once, with whoever is signed in at it."""
    return ledger.revoke_terminal(name, ref=ref)
