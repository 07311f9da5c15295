"""Counting a cashier's drawer."""

from typing import Literal

from reddog_schemas.answers.cage import DrawerReceipt
from reddog_schemas.base import Number
from reddog_schemas.request import AmountOrZero, Command, DrawerId, Reason


class _DrawerCount(Command[DrawerReceipt]):
    drawer: DrawerId
    cash: AmountOrZero
    chips: AmountOrZero


class OpenDrawer(_DrawerCount):
    """Open a drawer on a count of its cash and its chips."""

    type: Literal["drawer open"] = "drawer open"


class CloseDrawer(_DrawerCount):
    """Close a drawer on a count, and see whether it is over or short."""

    type: Literal["drawer close"] = "drawer close"


class RecountDrawer(_DrawerCount):
    """Replace a drawer's opening or closing count."""

    type: Literal["drawer recount"] = "drawer recount"
    replaces: Number
    reason: Reason


DrawerCommand = OpenDrawer | CloseDrawer | RecountDrawer
