"""What is owed between the house and a player, and the chips of theirs that nothing explains.

A bankroll is the chips that a player holds. An amount that is owed is above zero if the house
owes it. Winnings are kept apart by table, because they lower its counted win only once paid.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from reddog_ledger.game.hand import table_of
from reddog_ledger.state import streams
from reddog_ledger.state.postings import Posting, gain, gains
from reddog_ledger.state.rule import Context
from reddog_ledger.state.state import State
from reddog_schemas.errors import BadInput
from reddog_schemas.events import Event
from reddog_schemas.events.debts import ChipsExplained, ChipsUnexplained
from reddog_schemas.money import checked_amount
from reddog_schemas.record import Record


class Debts(NamedTuple):
    owed: int
    winnings: dict[str, int]
    """The part of what is owed that each table's hands gave."""
    unexplained: int

    def winnings_in_payment(self, amount: int) -> dict[str, int]:
        """Winnings are paid before goodwill."""
        return self.winnings if amount == self.owed else self._winnings_up_to(amount)

    def winnings_written_off(self, adjustment: int) -> dict[str, int]:
        """What an adjustment against the debt adds to the winnings. Goodwill goes first."""
        cancelled = overlap(-adjustment, self.owed)
        goodwill = overlap(cancelled, self.owed - sum(self.winnings.values()))
        return {table: -part for table, part in self._winnings_up_to(cancelled - goodwill).items()}

    def _winnings_up_to(self, amount: int) -> dict[str, int]:
        parts = {}
        for table, due in self.winnings.items():
            if part := overlap(amount, due):
                parts[table], amount = part, amount - part
        return parts


def overlap(one: int, other: int) -> int:
    """The smaller of two amounts that run the same way, and otherwise 0."""
    return min(one, other, key=abs) if one * other > 0 else 0


def debt_records(state: State, player: str, until: int | None = None) -> list[Record]:
    """Under all the ids that the player has, or had at `until`, with the reversals of payments."""
    ids = state.ids_of(player, until)
    own = [each for id in ids for each in state.stream(streams.debts(id))]
    paid = (each.position for each in own if each.event.type == "DebtPaid")
    reversals = filter(None, map(state.last, map(streams.reversal, paid)))
    return sorted([*own, *reversals], key=lambda record: record.position)


def debts_of(state: State, player: str, until: int | None = None) -> Debts:
    """Now, or just after the record at `until`."""
    moved, winnings = list[Posting](), Counter[str]()
    for record in debt_records(state, player, until):
        if until is None or record.position <= until:
            moved += state.postings(record)
            winnings.update(winnings_owed(record.event))
    by_table = {table: due for table, due in sorted(winnings.items()) if due}
    return Debts(gain(moved, "owed"), by_table, -gain(moved, "unexplained"))


def winnings_owed(event: Event) -> dict[str, int]:
    """What an event adds to the winnings that are owed, by table."""
    match event.type:
        case "Owed":
            return event.winnings
        case "Mispaid":
            return {table_of(event.hand): event.amount}
        case "DebtPaid":
            return {table: -part for table, part in event.winnings.items()}
        case "Reversed":
            return {table: -part for table, part in winnings_owed(event.original).items()}
    return {}


def gains_of_players(state: State, moved: Iterable[Posting]) -> dict[str, int]:
    """What these postings add to each bankroll, under the id that its player now has."""
    gained = Counter[str]()
    for (book, holder), amount in gains(moved).items():
        if book == "bankroll":
            gained[state.player(holder).id] += amount
    return {player: amount for player, amount in gained.items() if amount}


def unexplained_chips(
    state: State, context: Context, spent: Mapping[str, int], table: str | None = None
) -> list[ChipsUnexplained]:
    """What players must hold beyond their bankrolls to spend this, if that is accepted."""
    if "chips" not in context.accept:
        return []
    lacking = {player: amount - state.balance(player) for player, amount in spent.items()}
    return [
        ChipsUnexplained(player=player, amount=checked_amount(amount), table=table)
        for player, amount in lacking.items()
        # Chips from nowhere must not quietly clear a bankroll that is below zero.
        if 0 < amount <= spent[player]
    ]


def explained_chips(state: State, found: Mapping[str, int]) -> Iterator[ChipsExplained]:
    """Chips that players turn out to have been handed may have been booked already."""
    for player, amount in found.items():
        if (known := overlap(amount, debts_of(state, player).unexplained)) > 0:
            yield ChipsExplained(player=player, amount=known)


def require_one_way(from_tray: object, as_paid: object, *, all_owed: bool = False) -> None:
    if bool(from_tray) + bool(as_paid) + all_owed > 1:
        cause = "The chips move now, or were right all along, or are owed."
        raise BadInput("bad_usage", cause, "Give one of --from-tray, --as-paid and --owed all.")
