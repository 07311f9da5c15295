"""Counting a cashier's drawer."""

from typing import Annotated, Literal

from reddog_schemas.answers.cage import DrawerReceipt
from reddog_schemas.base import Number
from reddog_schemas.request import COUNT_HELP, AmountOrZero, Command, DrawerId, Option, Reason


class _DrawerCount(Command[DrawerReceipt]):
    drawer: DrawerId
    cash: Annotated[
        AmountOrZero, Option("AMOUNT", f"The notes and coins. {COUNT_HELP}", read_as="TOTAL")
    ]
    chips: Annotated[AmountOrZero, Option("AMOUNT", f"The chips. {COUNT_HELP}", read_as="TOTAL")]


class OpenDrawer(_DrawerCount):
    """Open a drawer on a count of its cash and its chips."""

    example = "drawer open W2 --cash 20,000 --chips 50,000"
    type: Literal["drawer open"] = "drawer open"


class CloseDrawer(_DrawerCount):
    """Close a drawer on a count, and see whether it is over or short."""

    example = "drawer close W2 --cash 20,500 --chips 49,500"
    type: Literal["drawer close"] = "drawer close"


class RecountDrawer(_DrawerCount):
    """Replace a drawer's opening or closing count."""

    example = "drawer recount W2 --replaces 57 --cash 20,050 --chips 49,500 --reason 'Miskeyed'"
    type: Literal["drawer recount"] = "drawer recount"
    replaces: Annotated[Number, Option("POSITION", "The # of the wrong count.")]
    reason: Reason


DrawerCommand = OpenDrawer | CloseDrawer | RecountDrawer
