"""A table's rules, its seats and its tray."""

from typing import Literal

from reddog_schemas.base import Amount, Day, Id, Net, Number, Shape, Text
from reddog_schemas.settings import Rules


class Count(Shape):
    """A counted amount, with its (denomination, number) stacks if it was counted that way."""

    amount: Amount
    stacks: tuple[tuple[Amount, Number], ...] = ()


class InDrawer(Shape):
    """The drawer that an entry went through, and the position at which that had been opened."""

    id: Id
    opened: Number


class InTray(Shape):
    """The tray that paid or took the chips for a correction, and the period that was running."""

    table: Id
    period: Number


class TableOpened(Shape):
    type: Literal["TableOpened"] = "TableOpened"
    table: Id
    rules: Rules
    day: Day
    """The gaming day of the period that starts here."""
    tray: Count | None = None


class RulesChanged(Shape):
    type: Literal["RulesChanged"] = "RulesChanged"
    table: Id
    rules: Rules


class TableClosed(Shape):
    type: Literal["TableClosed"] = "TableClosed"
    table: Id
    rules: Rules
    period: Number
    tray: Count | None = None


class SeatsChanged(Shape):
    type: Literal["SeatsChanged"] = "SeatsChanged"
    table: Id
    seats: tuple[Id | None, ...]


class TrayCounted(Shape):
    """Ends the running period and starts the next, which belongs to `day`."""

    type: Literal["TrayCounted"] = "TrayCounted"
    table: Id
    period: Number
    """The one that ends here. A period is known by the position of its first count."""
    day: Day
    tray: Count


class TrayRecounted(Shape):
    """Replaces, or supplies, the count made at `position`."""

    type: Literal["TrayRecounted"] = "TrayRecounted"
    table: Id
    position: Number
    tray: Count
    reason: Text


class PeriodMoved(Shape):
    """The count that began a period was entered under the wrong gaming day."""

    type: Literal["PeriodMoved"] = "PeriodMoved"
    table: Id
    period: Number
    day: Day
    reason: Text


class TrayChecked(Shape):
    """A quick count, which ends no period."""

    type: Literal["TrayChecked"] = "TrayChecked"
    table: Id
    period: Number
    tray: Count
    expected: Net
    """What the tray should have held."""
    after_hand: Number | None = None
    """The number of the last hand that had ended at the table."""


class VarianceNoted(Shape):
    type: Literal["VarianceNoted"] = "VarianceNoted"
    place: Id
    """A table or a drawer."""
    period: Number
    """The position at which the table's period began, or the drawer was opened."""
    note: Text


SlipKind = Literal["fill", "credit", "drop"]


class SlipEntered(Shape):
    type: Literal["SlipEntered"] = "SlipEntered"
    kind: SlipKind
    slip: Number
    """Fills, credits and drops each have one unbroken series for the house."""
    table: Id
    period: Number
    count: Count
    drawer: InDrawer | None = None


TableState = TableOpened | RulesChanged | TableClosed
TrayEvent = TrayCounted | TrayRecounted | TrayChecked | PeriodMoved | SlipEntered | VarianceNoted
TableEvent = TableState | SeatsChanged | TrayEvent
