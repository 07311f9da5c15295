"""The two commands that run until they are stopped: the console and the server."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from reddog_cli import prompts, terminal
from reddog_cli.command import DEFAULT_DB, By, Commands, Db, open_ledger
from reddog_ledger import BadInput, Unusable
from reddog_ledger.parsing import parse_number
from reddog_schemas.request import Option, TableId

if TYPE_CHECKING:
    from reddog_ledger.serving import DemoFloor

commands = Commands()


@commands.add("console T1", show=None)
def console(
    table: TableId,
    plain: Annotated[bool, Option("", "Use plain lines of text, for screen readers.")] = False,
    lock_after: Annotated[
        str, Option("MINUTES", "Lock when idle for this long; 0 is never.")
    ] = "5",
    db: Db = DEFAULT_DB,
    by: By = None,
) -> int:
    """Deal a whole shift from one screen, or from lines piped in. Type ? there for its commands."""
    from reddog_cli.console.shift import Shift

    if db.startswith(("postgresql://", "postgres://")):
        raise BadInput(
            "bad_location",
            "A console reaches a PostgreSQL ledger only through reddog serve.",
            "Give --db that server's address, and set REDDOG_TOKEN to the token from: "
            "reddog terminal add NAME --table TABLE",
        )
    idle = 0 if lock_after.strip() == "0" else parse_number(lock_after, "number of minutes", 1_440)
    run: Callable[[Shift], int]
    if plain or not _has_a_screen():
        from reddog_cli.console import plain as lines

        run = lines.run
    else:
        _set_up_textual()
        from reddog_cli.console import screen

        run = screen.run

    with open_ledger(db, by) as ledger:
        # A server shows a table only to someone who has signed in.
        prompts.asking_for_pins(ledger, lambda ledger: ledger.info(), {})
        with closing(Shift(ledger, table, idle_seconds=idle * 60)) as shift:
            return run(shift)


def _has_a_screen() -> bool:
    streams = sys.stdin, sys.stdout, sys.stderr
    capable = all(s and s.isatty() and not terminal.is_ascii(s) for s in streams)
    return capable and os.environ.get("TERM", "dumb") != "dumb"


def _set_up_textual() -> None:
    # Textual's environment variables can make it load code, save screenshots or log a PIN's keys.
    for name in [name for name in os.environ if name.startswith("TEXTUAL")]:
        del os.environ[name]
    # A key that follows Esc within this many milliseconds swallows it.
    os.environ.setdefault("ESCDELAY", "30")


@commands.add("serve --demo", show=None)
def serve(
    host: Annotated[str, Option("HOST", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[str, Option("PORT", "0 takes any that is free.")] = "8421",
    cert: Annotated[str | None, Option("FILE", "The TLS certificate, as PEM.")] = None,
    key: Annotated[str | None, Option("FILE", "The certificate's private key.")] = None,
    behind_proxy: Annotated[bool, Option("", "A proxy in front of it does the TLS.")] = False,
    demo: Annotated[bool, Option("", "Make a demo ledger, and keep its tables playing.")] = False,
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
    yield f"The office, as audit or manager:  {url}/office"
    yield from (f"The display of {table}:  {url}{path}" for table, path in floor.displays.items())
    yield from ("", f"To deal at {free_table} yourself, in another shell:")
    yield f"  export REDDOG_DB={url} REDDOG_TOKEN={floor.token}"
    yield f"  reddog console {free_table} --by dealer"
