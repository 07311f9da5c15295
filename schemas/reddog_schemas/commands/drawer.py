"""Counting a cashier's drawer, and topping it up."""

from typing import Annotated, Literal

from reddog_schemas.answers.cage import DrawerReceipt
from reddog_schemas.base import Number
from reddog_schemas.request import (
    COUNT_HELP,
    AmountOrZero,
    Argument,
    Command,
    DrawerId,
    Option,
    Reason,
    choice_of,
)

_Way = Literal["in", "out"]
_Cash = Annotated[
    AmountOrZero, Option("AMOUNT", f"The notes and coins. {COUNT_HELP}", read_as="TOTAL")
]
_Chips = Annotated[AmountOrZero, Option("AMOUNT", f"The chips. {COUNT_HELP}", read_as="TOTAL")]


class _DrawerCount(Command[DrawerReceipt]):
    drawer: DrawerId
    cash: _Cash
    chips: _Chips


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


class MoveFloat(Command[DrawerReceipt]):
    """Enter cash or chips that come into a drawer from the vault, or go out to it."""

    example = "drawer move W2 in --cash 5,000 --reason 'Top-up'"
    type: Literal["drawer move"] = "drawer move"
    drawer: DrawerId
    way: Annotated[_Way, choice_of(_Way, "way"), Argument("in|out", "Into the drawer, or out.")]
    cash: _Cash = 0
    chips: _Chips = 0
    reason: Reason


DrawerCommand = OpenDrawer | CloseDrawer | RecountDrawer | MoveFloat
