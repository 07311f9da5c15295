"""What a command keeps beside the log, so that it can be erased: names, documents and PINs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reddog_ledger.books.books import Books
from reddog_ledger.store import side_tables, witnessed

if TYPE_CHECKING:
    from reddog_schemas.commands import Command


def keep(books: Books, command: Command, pin_hash: str | None) -> None:
    """Store the command's private details, in the transaction that appends its records."""
    db = books.db
    match command.type:
        case "player add" if command.name:
            side_tables.keep_name(db, "player", command.player, command.name)
        case "player forget":
            side_tables.erase_players(db, books.ids_of(books.player(command.player).id))
        case "player rename":
            side_tables.keep_name(db, "player", books.player(command.player).id, command.name)
        case "player identify":
            id = books.player(command.player).id
            side_tables.keep_name(db, "document", id, command.document)
            if command.born:
                side_tables.keep_name(db, "born", id, str(command.born))
        case "staff add" if pin_hash:
            side_tables.keep_pin_hash(db, command.staff, pin_hash)
            if command.name:
                side_tables.keep_name(db, "staff", command.staff, command.name)
        case "staff pin" | "staff recover" if pin_hash:
            side_tables.keep_pin_hash(db, books.staff(command.staff).id, pin_hash)
        case "witness remove":
            witnessed.end_outage(db, command.url, int(books.now.timestamp()))
