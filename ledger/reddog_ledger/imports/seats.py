"""The rows of one hand on paper, as the bets of registered players."""

from collections import defaultdict
from collections.abc import Iterable

from reddog_ledger.imports.intake import Intake
from reddog_ledger.imports.sheets.hands import PaperHand, PaperSeat
from reddog_schemas.errors import Refused
from reddog_schemas.events.hand import Payout
from reddog_schemas.text import bet_key, id_key


def bets_of(intake: Intake, paper: PaperHand) -> dict[str, PaperSeat]:
    """The rows of known players, in the sheet's order, by the key of each bet.

    A sheet may number a player's spots or the table's seats. Either way, a player's lowest number
    is their first bet and the next is their second spot.
    """
    bets: dict[str, PaperSeat] = {}
    for seat in sorted(paper.seats, key=_number):
        if not (player := intake.player(seat.row, seat.player)):
            continue
        bet = bet_key(player, "dealer" if seat.place == "dealer" else None)
        if bet in bets and seat.place != "dealer" and _as_written(seat) != _as_written(bets[bet]):
            bet = bet_key(player, "2")
        if (taken := bets.setdefault(bet, seat)) is not seat:
            cause = f"{player} is in hand {paper.number} already, in row {taken.row}."
            advice = "A further bet needs 2 or dealer in a column headed spot, and each only once."
            intake.faults.add(seat.row, "player", Refused("rows_refused", cause, advice))
    return dict(sorted(bets.items(), key=lambda item: paper.seats.index(item[1])))


def mispaid(
    intake: Intake, paper: PaperHand, payouts: Iterable[Payout]
) -> list[tuple[Payout, int]]:
    """Each payout for which the sheet gives another figure, with that figure."""
    if all(seat.paid is None for seat in paper.seats):
        return []

    def alike(bet: PaperSeat | Payout, is_for_the_dealer: bool) -> object:
        # An id may have been merged since the hand was first imported.
        return intake.books.player(bet.player).id, is_for_the_dealer, bet.ante, bet.raised

    written = defaultdict[object, list[int | None]](list)
    for seat in sorted(paper.seats, key=_number):
        written[alike(seat, seat.place == "dealer")].append(seat.paid)
    found = []
    for due in payouts:
        figures = written[alike(due, due.spot == "dealer")]
        if figures and (paid := figures.pop(0)) is not None and paid != due.net:
            found.append((due, paid))
    return found


def _number(seat: PaperSeat) -> int:
    return 0 if seat.place == "dealer" else seat.place


def _as_written(seat: PaperSeat) -> object:
    return id_key(seat.player), seat.place
