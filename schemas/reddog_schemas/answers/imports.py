"""The answer to an import."""

from reddog_schemas.base import Day, Money, Shape
from reddog_schemas.events.house import SheetKind


class Imported(Shape):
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
    warnings: tuple[str, ...]
    unread_columns: tuple[str, ...]
