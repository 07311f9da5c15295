"""Counting a cashier's drawer."""

from typing import ClassVar, Literal

from reddog_schemas.answers.cage import DrawerReceipt
from reddog_schemas.base import Amount, Id, Number, Shape, Text


class _OfADrawer(Shape):
    answer: ClassVar[type[DrawerReceipt]] = DrawerReceipt
    drawer: Id
    cash: Amount
    chips: Amount


class OpenDrawer(_OfADrawer):
    type: Literal["drawer open"] = "drawer open"


class CloseDrawer(_OfADrawer):
    type: Literal["drawer close"] = "drawer close"


class RecountDrawer(_OfADrawer):
    type: Literal["drawer recount"] = "drawer recount"
    replaces: Number
    reason: Text


DrawerCommand = OpenDrawer | CloseDrawer | RecountDrawer
