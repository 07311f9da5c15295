"""What the Tab key offers from the ledger. Whatever goes wrong, it offers nothing."""

import os
from collections.abc import Callable, Iterable

import typer

from reddog_cli.command import DEFAULT_DB
from reddog_ledger import Ledger, LedgerError


def tables(ctx: typer.Context, incomplete: str) -> list[str]:
    return _ids(ctx, incomplete, lambda ledger: (each.table for each in ledger.tables().tables))


def players(ctx: typer.Context, incomplete: str) -> list[str]:
    def found(ledger: Ledger) -> Iterable[str]:
        return (each.player for each in ledger.players(find=incomplete or None).players)

    return _ids(ctx, incomplete, found)


def _ids(ctx: typer.Context, begun: str, read: Callable[[Ledger], Iterable[str]]) -> list[str]:
    db = ctx.params.get("db") or os.environ.get("REDDOG_DB", DEFAULT_DB)
    try:
        with Ledger.open(db, by=os.environ.get("REDDOG_STAFF")) as ledger:
            return [id for id in read(ledger) if id.startswith(begun)]
    except LedgerError:
        return []
