"""The answer to an import."""

from reddog_schemas.answers.errors import Warned
from reddog_schemas.base import Day, Money, Shape, Tender
from reddog_schemas.events.house import SheetDoubted, SheetKind


class SheetTotal(Shape):
    day: Day
    """The gaming day."""
    type: str
    """`buy-in` or `cash-out` for slips. `ante`, `raise` or `paid` for hands."""
    tender: Tender | None
    rows: int
    amount: Money


class Preview(Shape):
    """The whole sheet as it was understood, with the entries that the ledger has already."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """The first ten, as text."""
    length: int
    """How many rows are entries."""
    totals: tuple[SheetTotal, ...]


class Imported(Warned):
    """What a sheet added or, in a dry run, would add. The figures are of the new entries alone."""

    kind: SheetKind
    dry_run: bool
    position: int | None
    """Of the record that ends the import. None if nothing was written."""
    added: int
    """Players, slips or hands."""
    skipped: int
    """Those that the ledger had already."""
    first_day: Day | None
    last_day: Day | None
    prior_day_items: int
    buy_ins: Money
    cash_outs: Money
    win: Money
    """The house's."""
    irregularities: int
    """How many of the warnings are also listed among the exceptions."""
    unread_columns: tuple[str, ...]
    doubts: tuple[SheetDoubted, ...] = ()
    """Each is also among the warnings and the irregularities."""
    preview: Preview | None = None
    """A sheet of players has one only in a dry run."""
