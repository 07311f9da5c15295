"""The register of players."""

from typing import Annotated

import typer

from reddog_cli.command import command, group
from reddog_cli.options import Name, Player, Reason, argument, day_of, option
from reddog_cli.show import cage as show
from reddog_cli.show.receipts import receipt
from reddog_ledger import Approver, Ledger
from reddog_ledger.parsing import parse_birthday
from reddog_schemas.answers.cage import PlayerDetails, Players
from reddog_schemas.answers.receipts import Receipt

app = typer.Typer()
players = group(app, "player", "Add, find, identify, merge, exclude or forget a player.")


@command(players, "list", show.players, "player list --find garcia")
def list_players(
    ledger: Ledger,
    find: Annotated[
        str | None, option("--find", "TEXT", "Part of a name or id, in any case or accents.")
    ] = None,
) -> Players:
    """List the players, or find one."""
    return ledger.players(find=find)


@command(players, "show", show.player, "player show ann")
def show_player(ledger: Ledger, player: Player) -> PlayerDetails:
    """Show all that the register holds of a player."""
    return ledger.player(player)


@command(players, "rename", receipt, "player rename ann --name 'A. Patron'")
def rename(
    ledger: Ledger,
    ref: str | None,
    accept: list[str],
    player: Player,
    name: Annotated[str, option("--name", "TEXT", "The new name, which is kept outside the log.")],
) -> Receipt:
    """Change a player's name. The id stays."""
    return ledger.rename_player(player, name=name, accept=accept, ref=ref)


@command(players, "identify", receipt, "player identify ann --document 'Passport X1234567'")
def identify(
    ledger: Ledger,
    ref: str | None,
    player: Player,
    document: Annotated[str, option("--document", "TEXT", "Its kind and number.")],
    born: Annotated[
        str | None, option("--born", "DATE", "The date of birth, like 1980-03-04.")
    ] = None,
) -> Receipt:
    """Log that you saw a player's document. Its details stay outside the log."""
    birthday = None if born is None else parse_birthday(born)
    return ledger.identify_player(player, document=document, born=birthday, ref=ref)


@command(players, "merge", receipt, "player merge guest-212 ann --reason 'Gave her card'")
def merge(
    ledger: Ledger,
    ref: str | None,
    approver: Approver | None,
    player: Annotated[str, argument("FROM", "The id that will lead to the other.", "PLAYER")],
    into: Annotated[str, argument("INTO", "The id that is kept.", "PLAYER")],
    reason: Reason,
) -> Receipt:
    """Join two ids of one person: chips, exclusion, cash totals and statement."""
    return ledger.merge_players(player, into, reason=reason, approver=approver, ref=ref)


@command(players, "add", receipt, "player add p1042 --name 'A. Patron'")
def add(
    ledger: Ledger, ref: str | None, accept: list[str], player: Player, name: Name = ""
) -> Receipt:
    """Register a player. The id is in the log for ever, so choose one that is not a name."""
    return ledger.add_player(player, name=name, accept=accept, ref=ref)


@command(players, "exclude", receipt, "player exclude bo --reason 'Asked to be excluded'")
def exclude(
    ledger: Ledger,
    ref: str | None,
    player: Player,
    reason: Reason,
    until: Annotated[str | None, option("--until", "DAY", "The last day that it lasts.")] = None,
) -> Receipt:
    """Bar a player from buy-ins and antes. An open hand finishes, and they can cash out."""
    return ledger.exclude_player(player, reason=reason, until=day_of(until), ref=ref)


@command(players, "reinstate", receipt, "player reinstate bo --reason 'Entered in error'")
def reinstate(ledger: Ledger, ref: str | None, player: Player, reason: Reason) -> Receipt:
    """End an exclusion."""
    return ledger.reinstate_player(player, reason=reason, ref=ref)


@command(players, "forget", receipt, "player forget ann")
def forget(ledger: Ledger, ref: str | None, player: Player) -> Receipt:
    """Erase a player's name and document. Their id and figures stay; old backups keep all."""
    return ledger.forget_player(player, ref=ref)
