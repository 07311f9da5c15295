"""Players from a sheet. The id decides who is new."""

from collections.abc import Iterable, Iterator, Mapping

from reddog_ledger.books.books import Books
from reddog_ledger.imports.intake import Intake
from reddog_ledger.imports.sheets.players import PaperPlayer
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.store import side_tables
from reddog_ledger.text import name_key
from reddog_schemas.errors import Refused
from reddog_schemas.events.people import PlayerAdded
from reddog_schemas.text import id_key

_MOST_NAMESAKES = 10


def enter_players(intake: Intake, players: Iterable[PaperPlayer]) -> Iterator[Draft]:
    seen, supplied = dict[str, PaperPlayer](), 0
    for player in players:
        first = seen.setdefault(id_key(player.id), player)
        if first is not player:
            intake.skipped += 1
            _compare(intake, player, first.name, f"in row {first.row}")
        elif intake.books.last(streams.player(player.id)):
            intake.skipped += 1
            if _meet_again(intake, player):
                supplied += 1
                intake.new_rows[player.row] = None
        else:
            intake.added += 1
            intake.new_rows[player.row] = None
            if player.name:
                intake.names[player.id] = player.name
            yield Draft(streams.player(player.id), PlayerAdded(player=player.id))
    if supplied:
        intake.warnings.append(f"Names are supplied for players who had none: {supplied:,}.")
    alike = list(_namesakes(intake, seen))
    intake.warnings += alike[:_MOST_NAMESAKES]
    if more := len(alike[_MOST_NAMESAKES:]):
        intake.warnings.append(f"More players with the name of another: {more:,}.")


def _namesakes(intake: Intake, rows: Mapping[str, PaperPlayer]) -> Iterator[str]:
    """A warning for each new name that another id has or, if that one is excluded, a doubt."""
    books, stored = intake.books, side_tables.names(intake.books.db, "player")
    known = {name_key(name): id for id, name in stored}
    barred = {
        name_key(name): id for id, name in stored if books.player(id).excluded_on(books.today)
    }
    for id, name in intake.names.items():
        other = barred.get(name_key(name)) or known.setdefault(name_key(name), id)
        if other == id or (other := _kept_id(books, other)) == _kept_id(books, id):
            continue
        if name_key(name) in barred:
            words = f"{id} has the name of {other}, who is excluded."
            intake.doubts.add("namesake", rows[id_key(id)].row, words)
        else:
            yield f"{id} has the same name as {other}. If they are one person, merge them."


def _kept_id(books: Books, id: str) -> str:
    return books.player(id).id if books.last(streams.player(id)) else id


def _meet_again(intake: Intake, player: PaperPlayer) -> bool:
    """Whether a name is supplied: one that is missing, as after a restore, and not forgotten."""
    id, _, forgotten, *_ = intake.books.player_as_registered(player.id)
    if name := side_tables.name_of(intake.books.db, "player", id):
        _compare(intake, player, name, "in the ledger")
    elif player.name and forgotten:
        intake.warnings.append(f"{id} was forgotten, so the name in row {player.row} is not kept.")
    elif player.name:
        intake.names[id] = player.name
    return id in intake.names


def _compare(intake: Intake, player: PaperPlayer, name: str, where: str) -> None:
    if player.name and name_key(player.name) != name_key(name):
        cause = f"{player.id} has another name {where}."
        advice = "Give a new player a new id, or leave the name empty."
        intake.faults.add(player.row, "name", Refused("already_exists", cause, advice))
